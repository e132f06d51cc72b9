"""After a merge: run the new model entries, and commit their predictions with the label "reproduced"."""

import re
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from spokenqa.board import git
from spokenqa.board.checks.rerun import awaiting, rerun_faults
from spokenqa.board.ci import github, matrix
from spokenqa.board.ci.pulls import FOLDER
from spokenqa.board.entries.stored import EntryResult, load_entry, slugs
from spokenqa.board.entries.storing import result_files, write_result
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, unknown

_PUSH_TRIES = 6
_AUTHOR = (
    "-c",
    "user.name=github-actions[bot]",
    "-c",
    "user.email=41898282+github-actions[bot]@users.noreply.github.com",
)


def chosen_slugs(repository: Path) -> list[str]:
    """The entries that this push changed, or those that a maintainer named."""
    happened, present = github.event(), slugs(repository / FOLDER)
    if "inputs" in happened:
        named = re.findall(r"[^\s,]+", (happened["inputs"] or {}).get("entries") or "")
        if strangers := [slug for slug in named if slug not in present]:
            raise unknown("entry", strangers[0], present)
        return named or present
    if not happened["before"].strip("0"):  # The repository's first push.
        return []
    paths = git.changed(repository, happened["before"], happened["after"])
    return [slug for slug in present if any(path.startswith(f"{FOLDER}/{slug}/") for path in paths)]


def _awaiting(repository: Path, chosen: Sequence[str]) -> list[EntryResult]:
    return awaiting([stored for slug in chosen for stored in load_entry(repository / FOLDER, slug).results])


def plan(repository: Path) -> list[object]:
    """The model jobs that the chosen entries need."""
    results = _awaiting(repository, chosen_slugs(repository))
    if faults := list(rerun_faults(results)):
        raise InputError("\n".join(faults))
    return matrix.jobs(results)


def store(repository: Path, outputs: Path) -> None:
    """Commit and push CI's predictions.

    Each try starts from the branch as it is now, so whatever was merged meanwhile stays.
    """
    chosen, branch = chosen_slugs(repository), github.event()["repository"]["default_branch"]
    for attempt in range(_PUSH_TRIES):
        git.git(repository, "fetch", "origin", branch)
        git.git(repository, "checkout", "--detach", "FETCH_HEAD")
        written, faults = _write(repository, chosen, outputs)
        if not written:
            break
        git.git(repository, "add", "--", *(f"{FOLDER}/{slug}" for slug in written))
        git.git(repository, *_AUTHOR, "commit", "-m", f"Reproduce {', '.join(written)}", "-m", github.run_url())
        try:
            git.git(repository, "push", "origin", f"HEAD:refs/heads/{branch}")
            note(f"Stored CI's predictions for {', '.join(written)}.")
            break
        except InputError:
            if attempt == _PUSH_TRIES - 1:
                raise
            time.sleep(attempt)
    if faults:
        raise InputError("\n".join(faults))


def _write(repository: Path, chosen: Sequence[str], outputs: Path) -> tuple[list[str], list[str]]:
    """Write CI's results into their entries. Returns the entries that changed, and the faults of the others."""
    written, faults = set(), []
    for stored in _awaiting(repository, chosen):
        try:
            fresh = matrix.collect(stored, outputs)
        except InputError as error:
            faults.append(f"{stored.slug}: {error}")
            continue
        assert fresh.predictions and fresh.record
        record = msgspec.structs.replace(fresh.record, reproduced_by=github.run_url())
        write_result(
            repository / FOLDER / stored.slug, stored.listed, result_files(stored.listed, fresh.predictions, record)
        )
        written.add(stored.slug)
    return sorted(written), faults
