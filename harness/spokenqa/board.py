"""Score every stored entry, and describe the results to the site builder."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from spokenqa import benchmarks
from spokenqa.benchmarks.types import AUDIO, MEETING, Gold
from spokenqa.console import note
from spokenqa.errors import InputError
from spokenqa.scoring import Result, evaluate
from spokenqa.submissions import git, schema
from spokenqa.submissions.entries import FOLDERS, Stored, load_entry, slugs
from spokenqa_leaderboard.model import Board, Entry, Item, Run, Table, Track
from spokenqa_leaderboard.site import render_report

Runs = defaultdict[tuple[str, str, str], list[Run]]
"""By benchmark, split and input."""

_INPUTS = {
    "typed": "Typed",
    "machine-transcripts": "Machine transcripts",
    "human-transcripts": "Human transcripts",
}


def _protocols(gold: Gold) -> list[str]:
    return list(gold.task.protocols) if gold.task is MEETING else [gold.task.protocol(None)]


def _run(entry: Entry, result: Result, text: bool, **about: Any) -> Run:
    gold, predictions = result.gold, result.predictions
    results = [result.under(protocol) for protocol in dict.fromkeys([result.protocol, *_protocols(gold)])]
    errors = result.word_errors
    return Run(
        entry,
        scores={other.protocol: other.scores for other in results},
        signatures={other.protocol: other.signature for other in results},
        slices=result.masks,
        wer=errors.summarise(gold.resampler) if errors else None,
        answers=[predictions.answers.get(key) if predictions else None for key in gold.by_id] if text else None,
        heard=result.heard if text else None,
        **about,
    )


def _stored_run(folder: Path, stored: Stored, with_text: bool) -> Run:
    assert stored.predictions
    submission, claim, model = stored.submission, stored.claim, stored.submission.model or schema.Model()
    entry = Entry(
        stored.slug,
        submission.name,
        submission.authors,
        submission.date.isoformat(),
        submission.description or "",
        submission.training_data,
        submission.links,
        model.id,
        model.revision,
        (stored.record.parameters if stored.record and stored.reproduced else None) or model.parameters,
        bool(submission.baseline),
        submission.trained_on,
        submission.tuned_on,
    )
    names = [schema.FILE, *(claim.file(kind) for kind in FOLDERS)]
    return _run(
        entry,
        result := evaluate(stored.predictions),
        with_text or result.gold.benchmark.dataset.open_text,
        label="reproduced" if stored.reproduced else "submitted",
        trained=stored.trained,
        tuned=stored.tuned,
        commands=[shlex.join(["spokenqa", *command]) for command in _commands(stored)],
        facts={name: str(value) for name, value in _facts(stored, result).items() if value},
        downloads={name: path.read_bytes() for name in names if (path := folder / stored.slug / name).is_file()},
        recogniser=claim.recogniser,
    )


def _commands(stored: Stored) -> Iterator[list[str]]:
    claim, model = stored.claim, stored.submission.model
    split, file = ["--split", claim.split], f"submissions/{stored.slug}/{claim.file('predictions')}"
    if stored.submission.baseline:
        yield ["run", claim.benchmark, stored.submission.baseline, *split, "-o", file := "predictions.json"]
    elif claim.rerun and model:
        options = ["--revision", str(model.revision), "--precision", "fp32"]
        options += ["--representation", claim.representation] if claim.representation else []
        for name, value in msgspec.to_builtins(claim.settings).items():
            flag = name.replace("_", "-")
            options.append(f"--{'' if value else 'no-'}{flag}" if isinstance(value, bool) else f"--{flag}={value}")
        yield ["run", claim.benchmark, str(model.id), *split, *options, "-o", file := "predictions.json"]
    yield ["score", claim.benchmark, file, *split]


def _facts(stored: Stored, result: Result) -> dict[str, object]:
    claim, record = stored.claim, stored.record
    settings = record.settings if record else msgspec.to_builtins(claim.settings)
    return {
        "Input": claim.input,
        "Representation": claim.representation,
        "Recogniser": claim.recogniser,
        "Unplaced answers": result.unplaced,
        "Settings": ", ".join(f"{name} {value}" for name, value in settings.items()),
        "Hardware": record and record.hardware,
        "Libraries": record and ", ".join(f"{name} {version}" for name, version in record.libraries.items()),
        "CI run": record and record.reproduced_by,
    }


def _track(gold: Gold, given: str, runs: list[Run], text: bool, protocols: list[str]) -> Track:
    name, own = gold.benchmark.name, given != gold.benchmark.input
    title = (
        f"Own use of {gold.benchmark.input.partition('-')[0]} audio" if own else _INPUTS.get(given, given.capitalize())
    )
    items = None
    if text:
        typed = gold.typed if gold.benchmark.typed else [None] * len(gold.questions)
        items = [
            Item(q.id, said if own and said else q.question, said, q.context, q.judges)
            for q, said in zip(gold.questions, typed, strict=True)
        ]
    human = {protocol: gold.judge(protocol).human for protocol in protocols}
    key = f"{name}.{gold.split}" + (f".{AUDIO}" if own else "")
    return Track(key, name, given, title, runs, human, gold.slices_for(given), items)


def _table(gold: Gold, tracks: list[Track]) -> Table:
    dataset, splits = gold.benchmark.dataset, gold.benchmark.splits
    key, title = (
        (f"{dataset.key}-{gold.split}", f"{dataset.title} {gold.split}")
        if len(splits) > 1
        else (dataset.key, dataset.title)
    )
    return Table(
        dataset, gold.split, key, title, gold.task.groups, gold.task is MEETING, gold.split == splits[-1], tracks
    )


def _score_entries(folder: Path, with_text: bool) -> Runs:
    """One bad entry fails the whole board."""
    runs: Runs = defaultdict(list)
    faults = []
    for slug in slugs(folder):
        entry = load_entry(folder, slug)
        faults += entry.faults
        for stored in entry.results if not faults else ():
            claim = stored.claim
            if stored.predictions:
                runs[claim.benchmark, claim.split, claim.input].append(_stored_run(folder, stored, with_text))
            else:
                note(f"Left out: {slug} on {claim.key}, which waits for CI to run its model.")
    if faults:
        raise InputError("\n".join([f"Nothing was built, because of faults in {folder}:", *faults]))
    return runs


def _tables(runs: Runs, with_text: bool) -> Iterator[Table]:
    """A table for each split of each data set that has an entry. Own uses of the audio follow the released inputs."""
    used = {benchmarks.BENCHMARKS[name].dataset for name, _, _ in runs}
    registered = [benchmark for benchmark in benchmarks.BENCHMARKS.values() if benchmark.dataset in used]
    for dataset, split in dict.fromkeys((b.dataset, split) for b in registered for split in b.splits):
        golds = [benchmarks.load(benchmark, split) for benchmark in registered if benchmark.dataset == dataset]
        inputs = [(gold, gold.benchmark.input) for gold in golds]
        inputs += [(gold, AUDIO) for gold in golds if (gold.benchmark.name, split, AUDIO) in runs]
        text, protocols = with_text or dataset.open_text, _protocols(golds[0])
        tracks = [_track(g, given, runs[g.benchmark.name, split, given], text, protocols) for g, given in inputs]
        yield _table(golds[0], tracks)


def load_board(folder: Path, with_text: bool = False, url: str | None = None, repository: str | None = None) -> Board:
    """`with_text` includes text that may not be published."""
    tables = list(_tables(_score_entries(folder, with_text), with_text))
    return Board(tables, git.describe(folder), url, repository, schema.json_schema())


def report_page(result: Result) -> bytes:
    name = Path(result.predictions.name).name if result.predictions else "Human"
    facts = {
        "Missing": str(result.missing),
        "Unplaced": str(result.unplaced),
        "Other ids ignored": str(result.ignored),
    }
    run = _run(Entry("report", name), result, True, label="submitted", facts=facts)
    return render_report(_table(result.gold, [_track(result.gold, result.input, [run], True, list(run.scores))]))
