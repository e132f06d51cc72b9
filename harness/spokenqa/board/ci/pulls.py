"""Review a pull request with the default branch's code. Only its files under submissions/ are read, as data."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.board import git
from spokenqa.board.checks.checking import MAX_FILES, add_ranks, find_faults, gold_faults, too_many_files
from spokenqa.board.checks.review import Review
from spokenqa.board.ci import github, matrix
from spokenqa.board.ci.comment import review_markdown
from spokenqa.board.entries import schema
from spokenqa.board.entries.stored import EntryResult
from spokenqa.common.errors import InputError, first_few

FOLDER = "submissions"


@dataclass
class CheckedPull:
    folder: Path
    """The entries as they would be after the merge."""
    review: Review
    warnings: list[str]


@contextmanager
def _checked(repository: Path, number: int, commit: str) -> Iterator[CheckedPull]:
    """Check a pull request's entries in a copy of the board, which lasts as long as the context."""
    git.git(repository, "fetch", "--no-tags", "--no-recurse-submodules", "origin", f"refs/pull/{number}/head")
    paths = git.changed(repository, git.line(repository, "merge-base", "HEAD", commit), commit)
    inside = [path.removeprefix(f"{FOLDER}/") for path in paths if path.startswith(f"{FOLDER}/")]
    inside = [path for path in inside if path != "README.md"]
    base, touched = repository / FOLDER, sorted({path.partition("/")[0] for path in inside})
    warnings = _warnings([path for path in paths if path.removeprefix(f"{FOLDER}/") not in inside], touched, base)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(base, Path(scratch, FOLDER), symlinks=True))
        # Such changes are refused before any of them is written to disk.
        if fault := _unsafe_to_write(paths, inside):
            yield CheckedPull(folder, Review(faults=[fault]), warnings)
            return
        for path in inside:
            with suppress(OSError):
                (folder / path).unlink()
                for parent in Path(path).parents[:-1]:
                    (folder / parent).rmdir()
        unread = list(git.extract(base, commit, inside, folder))
        review = find_faults(folder, touched, base)
        review.faults = [*unread, *gold_faults(paths, review), *review.faults]
        yield CheckedPull(folder, review, warnings)


def _unsafe_to_write(paths: list[str], inside: list[str]) -> str | None:
    """Why a pull request's files cannot be put on disk. `inside` are those of its paths that belong to entries."""
    if len(inside) > MAX_FILES:
        return too_many_files(len(inside))
    if FOLDER in paths or not all(map(git.is_plain_path, inside)):
        return f"{FOLDER}/: files need plain names"
    return None


def _to_run(review: Review) -> list[EntryResult]:
    """The results whose models are run. A pull request with a fault starts none."""
    if review.faults:
        return []
    return review.to_run


def _warnings(outside: list[str], touched: list[str], base: Path) -> list[str]:
    workflows = [path for path in outside if path.startswith((".github/", ".ci/"))]
    scorer = [path for path in outside if path.startswith(("metrics/", "harness/", "leaderboard/"))]
    cards = [path for path in outside if path.startswith(f"{benchmarks.CARDS}/")]
    groups = {
        "a workflow": workflows,
        "the scorer or the site's code, which was not used here": scorer,
        "a benchmark, which was not used here": cards,
        "an entry that is already on the board": [
            slug for slug in touched if git.is_plain_path(slug) and (base / slug[:100]).exists()
        ],
        "other files": sorted({*outside} - {*workflows, *scorer, *cards}),
    }
    return [f"It changes {what}: {first_few(paths)}" for what, paths in groups.items() if paths]


def plan(repository: Path) -> list[object]:
    """The model jobs that this pull request needs."""
    if (pull := github.find_pull()) is None:
        return []
    with _checked(repository, *pull) as checked:
        return matrix.jobs(_to_run(checked.review))


def comment(repository: Path, outputs: Path) -> bool:
    """Post the review and set the commit's status. Returns whether the check passed."""
    if (pull := github.find_pull()) is None:
        return True
    number, commit = pull
    with _checked(repository, number, commit) as checked:
        review = checked.review
        for stored in _to_run(review):
            try:
                review.results[review.results.index(stored)] = matrix.collect(stored, outputs)
                review.notes.append(f"The scores of {stored.slug} on {stored.listed.key} are from CI's own run.")
            except InputError as error:
                review.faults.append(f"{stored.slug}/{schema.FILE}: model: {error}")
        add_ranks(review, checked.folder)
    if github.find_pull() == pull:  # A newer push has its own review, which this one must not overwrite.
        github.post_comment(number, review_markdown(review, checked.warnings, commit))
    github.set_status(commit, not review.faults)
    return not review.faults
