"""Review a pull request with the default branch's code. Only its files under submissions/ are read, as data."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.ci import github, shards
from spokenqa.errors import InputError, some
from spokenqa.reports.review import review_markdown
from spokenqa.submissions import git, schema
from spokenqa.submissions.entries import Stored
from spokenqa.submissions.rerun import newly_awaiting, size_faults
from spokenqa.submissions.review import Review, inspect, place

FOLDER = "submissions"
MAX_FILES = 200
MAX_RUNS = 8
"""Model runs that one pull request may start."""


@dataclass
class Proposal:
    folder: Path
    """The entries as they would be after the merge."""
    review: Review
    warnings: list[str]
    to_run: list[Stored]


@contextmanager
def _proposal(repository: Path, number: int, commit: str) -> Iterator[Proposal]:
    git.git(repository, "fetch", "--no-tags", "--no-recurse-submodules", "origin", f"refs/pull/{number}/head")
    paths = git.changed(repository, git.line(repository, "merge-base", "HEAD", commit), commit)
    inside = [path.removeprefix(f"{FOLDER}/") for path in paths if path.startswith(f"{FOLDER}/")]
    inside = [path for path in inside if path != "README.md"]
    base, touched = repository / FOLDER, sorted({path.partition("/")[0] for path in inside})
    warnings = _warnings([path for path in paths if path.removeprefix(f"{FOLDER}/") not in inside], touched, base)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(base, Path(scratch, FOLDER), symlinks=True))
        if len(inside) > MAX_FILES or FOLDER in paths or not all(map(git.is_plain_path, inside)):
            yield Proposal(
                folder,
                Review([f"{FOLDER}/: at most {MAX_FILES} files may change, all with plain names"]),
                warnings,
                [],
            )
            return
        for path in inside:
            with suppress(OSError):
                (folder / path).unlink()
                for parent in Path(path).parents[:-1]:
                    (folder / parent).rmdir()
        unread = list(git.extract(base, commit, inside, folder))
        review = inspect(folder, touched, base)
        review.faults[:0] = unread
        for stored in review.results:
            if benchmarks.BENCHMARKS[stored.claim.benchmark].dataset.invented:
                review.flags.append(f"{stored.slug} answers {stored.claim.benchmark}, which is an invented sample.")
        to_run = newly_awaiting(review.results, folder, base)
        if len(to_run) > MAX_RUNS:
            review.faults.append(f"{FOLDER}/: one pull request may ask for {MAX_RUNS} model runs, not {len(to_run)}")
        else:
            review.faults += size_faults(to_run)
        yield Proposal(folder, review, warnings, [] if review.faults else to_run)


def _warnings(outside: list[str], touched: list[str], base: Path) -> list[str]:
    workflows = [path for path in outside if path.startswith((".github/", ".ci/"))]
    scorer = [path for path in outside if path.startswith(("metrics/", "harness/", "leaderboard/"))]
    groups = {
        "a workflow": workflows,
        "the scorer or the site's code, which was not used here": scorer,
        "an entry that is already on the board": [
            slug for slug in touched if git.is_plain_path(slug) and (base / slug[:100]).exists()
        ],
        "other files": sorted({*outside} - {*workflows, *scorer}),
    }
    return [f"It changes {what}: {some(paths)}" for what, paths in groups.items() if paths]


def plan(repository: Path) -> list[object]:
    """The model jobs that this pull request needs."""
    if (pull := github.find_pull()) is None:
        return []
    with _proposal(repository, *pull) as proposal:
        return shards.matrix(proposal.to_run)


def comment(repository: Path, outputs: Path) -> bool:
    """Post the review and set the commit's status. Returns whether the check passed."""
    if (pull := github.find_pull()) is None:
        return True
    number, commit = pull
    with _proposal(repository, number, commit) as proposal:
        review = proposal.review
        for stored in proposal.to_run:
            try:
                review.results[review.results.index(stored)] = shards.collect(stored, outputs)
                review.notes.append(f"The scores of {stored.slug} on {stored.claim.key} are from CI's own run.")
            except InputError as error:
                review.faults.append(f"{stored.slug}/{schema.FILE}: model: {error}")
        place(review, proposal.folder)
    if github.find_pull() == pull:  # A newer push has its own review, which this one must not overwrite.
        github.post_comment(number, review_markdown(review, proposal.warnings, commit))
    github.set_status(commit, not review.faults)
    return not review.faults
