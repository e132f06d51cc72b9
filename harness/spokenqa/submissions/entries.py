"""Load stored entries. Nothing in them is trusted: whatever is wrong becomes a fault that names file and field."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.benchmarks.types import AUDIO, Gold
from spokenqa.errors import InputError, printable, shown
from spokenqa.files import MB, file_checksum
from spokenqa.predictions.file import Predictions, read_predictions
from spokenqa.predictions.transcripts import read_transcripts
from spokenqa.run_record import RunRecord, read_record
from spokenqa.submissions import schema
from spokenqa.submissions.meaning import claim_faults, meaning_faults
from spokenqa.submissions.schema import Claim, Submission
from spokenqa.systems.baselines import BASELINES, baseline_predictions

MAX_STORED = 10 * MB
FOLDERS = ("predictions", "runs", "transcripts")

_TEXT_BESIDE_OFFSETS = re.compile(rb'"(?:text|answer)"')
_BESIDE_ENTRIES = {"README.md", ".gitkeep"}


@dataclass(frozen=True)
class Stored:
    """One claim of an entry, with its files read."""

    slug: str
    submission: Submission
    claim: Claim
    predictions: Predictions | None
    """None while the entry waits for CI to run its model."""
    record: RunRecord | None = None

    @property
    def reproduced(self) -> bool:
        return bool(self.submission.baseline or (self.record and self.record.reproduced_by))

    def _among(self, splits: Collection[str]) -> bool:
        """Benchmarks of one data set share their answers, so training on one is training on all."""
        dataset = benchmarks.BENCHMARKS[self.claim.benchmark].dataset
        return any(
            f"{b.name}.{self.claim.split}" in splits for b in benchmarks.BENCHMARKS.values() if b.dataset == dataset
        )

    @property
    def trained(self) -> bool:
        return self._among([*self.submission.trained_on, *(self.record.trained_on if self.record else ())])

    @property
    def tuned(self) -> bool:
        return self._among([*self.submission.tuned_on, *(self.record.tuned_on if self.record else ())])


@dataclass
class Loaded:
    slug: str
    submission: Submission | None = None
    results: list[Stored] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def slugs(folder: Path) -> list[str]:
    """Everything that claims to be an entry, stray files included."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Run this in a clone of the board, or pass --submissions.")
    return sorted(
        path.name for path in folder.iterdir() if path.name not in _BESIDE_ENTRIES and path.name != ".DS_Store"
    )


def slug_fault(slug: str, folder: Path) -> str | None:
    if not re.fullmatch(schema.SLUG, slug):
        return "an entry's name is up to 64 letters, digits, dots, dashes and underscores"
    if twins := [other for other in os.listdir(folder) if other != slug and other.lower() == slug.lower()]:  # noqa: PTH208
        return f"differs only in letter case from {twins[0]}"
    return None


def load_entry(folder: Path, slug: str, only: Collection[str] | None = None) -> Loaded:
    """`only` limits the claims that are read, by their keys. Failing to get a benchmark is no fault of an entry's."""
    root, entry = folder / slug, Loaded(slug)
    if problem := slug_fault(slug, folder):
        entry.faults.append(f"{shown(slug)}: {problem}")
    if root.is_symlink() or not root.is_dir():
        entry.faults.append(f"{shown(slug)}: an entry is a folder, not a link or a file")
        return entry
    files, problems = _files(root)
    if schema.FILE in files:
        entry.submission, wrong = schema.read(root / schema.FILE)
        problems += [f"{schema.FILE}: {fault}" for fault in wrong]
    else:
        problems.append(f"{schema.FILE}: missing")
    expected = {schema.FILE}
    if submission := entry.submission:
        problems += [f"{schema.FILE}: {fault}" for fault in meaning_faults(slug, submission)]
        for claim in {claim.key: claim for claim in submission.results}.values():
            expected |= {claim.file(name) for name in FOLDERS if not submission.baseline}
            if (only is None or claim.key in only) and not any(claim_faults(claim, submission)):
                entry.results += _read_claim(root, files, Stored(slug, submission, claim, None), problems)
    else:
        expected |= {name for name in files if name.partition("/")[0] in FOLDERS and name.endswith(".json")}
    problems += [f"{printable(name)}: a stray file" for name in sorted(files - expected)]
    entry.faults += [f"{printable(slug)}/{problem}" for problem in problems]
    return entry


def _files(root: Path) -> tuple[set[str], list[str]]:
    """The plain files that are safe to open, and what is wrong with the rest."""
    files, problems = set(), []
    for parent, folders, names in os.walk(root):
        for path in sorted(Path(parent, name) for name in (*folders, *names) if name != ".DS_Store"):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                problems.append(f"{printable(name)}: a symbolic link or special file")
            elif path.is_file() and path.stat().st_size > MAX_STORED:
                problems.append(f"{printable(name)}: over the limit of {MAX_STORED // MB} MB")
            elif path.is_file():
                files.add(name)
    return files, problems


def _read_claim(root: Path, files: set[str], blank: Stored, problems: list[str]) -> list[Stored]:
    claim, submission = blank.claim, blank.submission
    gold = benchmarks.load(claim.benchmark, claim.split)
    answers, run, heard = (claim.file(name) for name in FOLDERS)
    if claim.rerun and not files & {answers, run, heard}:
        return [blank]
    reading = answers
    try:
        if submission.baseline in BASELINES:
            reading = schema.FILE
            return [replace(blank, predictions=baseline_predictions(submission.baseline, gold))]
        if answers not in files:
            raise InputError("missing")
        predictions = read_predictions(root / answers, gold.benchmark, claim.split)
        _check_stored(predictions, gold, claim)
        if heard in files:
            reading = heard
            if claim.input != AUDIO:
                raise InputError(f"only an entry whose input is {AUDIO} has transcripts")
            predictions = replace(predictions, transcripts=read_transcripts(root / heard, gold))
        reading = run
        record = read_record(root / run) if run in files else None
        if record and record.reproduced_by:
            model = submission.model or schema.Model()
            same_model = (record.system, record.revision) == (model.id, model.revision)
            if not same_model or record.output_sha256 != file_checksum(root / answers):
                raise InputError("reproduced_by: this record is of another model or other predictions")
        return [replace(blank, predictions=predictions, record=record)]
    except InputError as error:
        cause = str(error).removeprefix(f"{root / reading}: ").replace(str(root / reading), "the file")
        problems.append(f"{reading}: {cause}")
        return []


def _check_stored(predictions: Predictions, gold: Gold, claim: Claim) -> None:
    if not predictions.described or predictions.gold.representation != gold.representation or predictions.transcripts:
        raise InputError("not in the stored format. Make it with: spokenqa submit")
    if predictions.gold.whole:
        raise InputError("a subset, and subsets are never ranked")
    predictions.require_complete("An entry answers every question.")
    if predictions.ignored:
        raise InputError(f"{predictions.ignored:,} ids are not questions of {gold}")
    if predictions.input != claim.input:
        raise InputError(f"input: it says {predictions.input}, and {schema.FILE} says {claim.input}")
    if not gold.benchmark.dataset.open_text:
        quoted = any(str in map(type, answer) for answer in predictions.answers.values())
        if quoted or _TEXT_BESIDE_OFFSETS.search(Path(predictions.name).read_bytes()):
            raise InputError("holds text, which may not be republished. spokenqa submit stores offsets alone")
