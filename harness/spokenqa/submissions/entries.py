"""Load stored entries. Nothing in them is trusted: whatever is wrong becomes a fault that names file and field."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.benchmarks.types import AUDIO, Benchmark, Gold
from spokenqa.errors import InputError, shown, some, unknown
from spokenqa.files import MB, file_checksum
from spokenqa.predictions.file import Predictions, read_predictions
from spokenqa.run_record import RunRecord, read_record
from spokenqa.submissions import schema
from spokenqa.submissions.schema import Claim, Submission
from spokenqa.systems.baselines import BASELINES, baseline_rule

MAX_STORED = 10 * MB
FOLDERS = ("predictions", "runs", "transcripts")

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
        return self._among(self.submission.trained_on)

    @property
    def tuned(self) -> bool:
        return self._among(self.submission.tuned_on)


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


def baseline_predictions(name: str, gold: Gold) -> Predictions:
    rule = baseline_rule(name, gold)
    return Predictions(gold, {q.id: rule(q.context) for q in gold.questions}, gold.benchmark.input, name)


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
            if (only is None or claim.key in only) and not any(_claim_faults(claim, submission)):
                entry.results += _read_claim(root, files, Stored(slug, submission, claim, None), problems)
    else:
        expected |= {name for name in files if name.partition("/")[0] in FOLDERS and name.endswith(".json")}
    problems += [f"{shown(name)[1:-1]}: a stray file" for name in sorted(files - expected)]
    entry.faults += [f"{shown(slug)[1:-1]}/{problem}" for problem in problems]
    return entry


def _files(root: Path) -> tuple[set[str], list[str]]:
    """The plain files that are safe to open, and what is wrong with the rest."""
    files, problems = set(), []
    for parent, folders, names in os.walk(root):
        for path in sorted(Path(parent, name) for name in (*folders, *names) if name != ".DS_Store"):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                problems.append(f"{shown(name)[1:-1]}: a symbolic link or special file")
            elif path.is_file() and path.stat().st_size > MAX_STORED:
                problems.append(f"{shown(name)[1:-1]}: over the limit of {MAX_STORED // MB} MB")
            elif path.is_file():
                files.add(name)
    return files, problems


def meaning_faults(slug: str, submission: Submission) -> Iterator[str]:
    """What the schema cannot say."""
    known = [f"{b.name}.{split}" for b in benchmarks.BENCHMARKS.values() for split in b.splits]
    for name in ("trained_on", "tuned_on"):
        yield from (f"{name}: {unknown('split', key, known)}" for key in getattr(submission, name) if key not in known)
    if submission.baseline and (submission.baseline not in BASELINES or submission.baseline != slug):
        yield f"baseline: only the entries {', '.join(BASELINES)} are baselines, each under its own name"
    for i, claim in enumerate(submission.results):
        yield from (f"results[{i}].{fault}" for fault in _claim_faults(claim, submission))
        if claim.key in [other.key for other in submission.results[:i]]:
            yield f"results[{i}]: {claim.key} is listed twice"


def _claim_faults(claim: Claim, submission: Submission) -> Iterator[str]:
    benchmark = benchmarks.BENCHMARKS.get(claim.benchmark)
    if benchmark is None:
        yield f"benchmark: {unknown('benchmark', claim.benchmark, benchmarks.BENCHMARKS)}"
        return
    if claim.split not in benchmark.splits:
        yield f"split: {unknown('split', claim.split, benchmark.splits)}"
    inputs = [benchmark.input, AUDIO] if benchmark.typed and benchmark.input != "typed" else [benchmark.input]
    if claim.input not in inputs:
        yield f"input: {benchmark.name} takes {' or '.join(inputs)}. Each other input has a benchmark of its own"
    if claim.representation not in (None, *benchmark.representations.values()):
        known = dict.fromkeys(benchmark.representations.values())
        yield f"representation: {unknown('representation', str(claim.representation), known)}"
    model = submission.model
    if claim.rerun and not (model and model.id and model.revision and claim.input == benchmark.input):
        yield "rerun: CI needs model.id and model.revision, and runs only the released inputs"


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
            from spokenqa.predictions.transcripts import read_transcripts

            reading = heard
            if claim.input != AUDIO:
                raise InputError(f"only an entry whose input is {AUDIO} has transcripts")
            predictions = replace(predictions, transcripts=read_transcripts(root / heard, gold))
        reading = run
        record = read_record(root / run) if run in files else None
        if record and record.reproduced_by:
            model = submission.model or schema.Model()
            if (record.system, record.revision, record.output_sha256) != (
                model.id,
                model.revision,
                file_checksum(root / answers),
            ):
                raise InputError("reproduced_by: this record is of another model or other predictions")
        return [replace(blank, predictions=predictions, record=record)]
    except InputError as error:
        problems.append(
            f"{reading}: {str(error).replace(f'{root / reading}: ', '').replace(str(root / reading), 'the file')}"
        )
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
        quoting = [key for key, answer in predictions.answers.items() if str in map(type, answer)]
        if quoting:
            raise InputError(
                f"holds text, which may not be republished: {some(quoting)}. spokenqa submit stores offsets"
            )


def named_predictions(
    name: str,
    folder: Path,
    benchmark: Benchmark,
    split: str,
    representation: str | None,
    ids: Collection[str] | None,
) -> Predictions:
    """What `compare` is given: a file, an entry or a baseline. `slug@benchmark` takes another of an entry's inputs."""
    if Path(name).is_file():
        return read_predictions(Path(name), benchmark, split, representation, ids=ids, any_input=True)
    slug, _, other = name.partition("@")
    gold = benchmarks.load(other or benchmark, split)
    gold = gold if ids is None else gold.subset(ids)
    if slug in BASELINES:
        return baseline_predictions(slug, gold)
    if not (folder / slug / schema.FILE).is_file():
        raise unknown(
            "file, entry or baseline",
            name,
            dict.fromkeys([*(slugs(folder) if folder.is_dir() else ()), *BASELINES]),
        )
    entry = load_entry(folder, slug, only=[f"{gold.benchmark.name}.{gold.split}"])
    if entry.faults or not entry.results or not (predictions := entry.results[0].predictions):
        raise InputError(entry.faults[0] if entry.faults else f"The entry {slug} has no predictions for {gold}.")
    return replace(predictions, gold=gold, name=name)
