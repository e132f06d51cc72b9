"""Score every stored entry, and describe the results to the site builder."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from spokenqa import benchmarks
from spokenqa.benchmarks.gold import Gold
from spokenqa.board import git
from spokenqa.board.entries import schema
from spokenqa.board.entries.stored import EntryResult, load_entry, slugs
from spokenqa.board.entries.storing import result_files
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, flag
from spokenqa.common.files import read_text
from spokenqa.conditions.condition import Condition
from spokenqa.results import per_gold
from spokenqa.results.result import Result
from spokenqa.systems.chat.prompting import STOCK_PROMPTS
from spokenqa.systems.record import RunRecord
from spokenqa_leaderboard.model import Board, Entry, Run, ShownQuestion, Table, Track
from spokenqa_leaderboard.site import render_report

Runs = defaultdict[str, dict[Condition, list[Run]]]
"""By benchmark and split, and then by track."""


def _people(gold: Gold, given: Condition) -> dict[str, str]:
    if given.closed_book or all(len(question.judges) < 2 for question in gold.questions):
        return {}
    return {protocol: gold.task.scoring.beside_people(protocol) for protocol in gold.task.scoring.reported_with()}


def _run(entry: Entry, result: Result, text: bool, **about: Any) -> Run:
    gold, predictions = result.gold, result.predictions
    results = [result.under(protocol) for protocol in gold.task.scoring.reported_with(result.protocol)]
    errors, fair = (
        result.word_errors,
        set(_people(gold, result.condition).values()) - {other.protocol for other in results},
    )
    return Run(
        entry,
        scores={other.protocol: other.scores for other in results},
        signatures={other.protocol: other.signature for other in results},
        slices=result.masks,
        beside_people={protocol: result.under(protocol).scores for protocol in fair},
        abstained=result.abstained,
        error_kinds=result.error_kinds if gold.source.spoken == "question" else None,
        wer=errors.summarise(result.scores.groups) if errors else None,
        answers=[predictions.answers.get(key) if predictions else None for key in gold.by_id] if text else None,
        heard=result.heard if text else None,
        **about,
    )


def _stored_run(stored: EntryResult, described: bytes, with_text: bool) -> Run:
    submission, listed, model = stored.submission, stored.listed, stored.submission.model or schema.Model()
    entry = Entry(
        slug=stored.slug,
        name=submission.name,
        authors=submission.authors,
        date=submission.date.isoformat(),
        description=submission.description or "",
        training_data=submission.training_data,
        links=submission.links,
        model=model.id,
        revision=model.revision,
        parameters=(stored.record.parameters if stored.record and stored.reproduced else None) or model.parameters,
        baseline=bool(submission.baseline),
        trained_on=submission.trained_on,
        tuned_on=submission.tuned_on,
        recipe=[shlex.join(["spokenqa", "train", *shlex.split(arguments)]) for arguments in submission.recipe],
    )
    text = with_text or stored.scored.gold.benchmark.dataset.open_text
    # Our own encoding is published, so nothing that the formats do not define can ride along.
    downloads = {schema.FILE: described}
    if stored.predictions and not submission.baseline:
        downloads |= result_files(listed, stored.predictions, stored.record, as_read=True)
        if not text:
            downloads.pop(listed.files.transcripts, None)
            if any(str in map(type, answer) for answer in stored.predictions.answers.values()):
                del downloads[listed.files.predictions]
    return _run(
        entry,
        stored.scored,
        text=text,
        label="reproduced" if stored.reproduced else "submitted",
        trained=stored.trained,
        tuned=stored.tuned,
        commands=[shlex.join(["spokenqa", *command]) for command in _commands(stored)],
        facts={name: str(value) for name, value in _facts(stored).items() if value},
        prompts=_prompts(stored.record),
        downloads=downloads,
        recogniser=listed.recogniser,
    )


def _commands(stored: EntryResult) -> Iterator[list[str]]:
    listed, model, baseline = stored.listed, stored.submission.model, stored.submission.baseline
    split, file = ["--split", listed.split], f"submissions/{stored.slug}/{listed.files.predictions}"
    if baseline or listed.rerun:
        file, system, options = "predictions.json", baseline, []
        if model and not baseline:
            system, options = model.id, ["--revision", str(model.revision), "--precision", "fp32"]
            options += ["--representation", listed.representation] if listed.representation else []
            for name, value in listed.settings.chosen().items():
                options.append(
                    flag(name if value else f"no_{name}") if isinstance(value, bool) else f"{flag(name)}={value}"
                )
        yield ["run", listed.benchmark, str(system), *split, *options, "-o", file]
    yield ["score", listed.benchmark, file, *split]


def _listed(fields: msgspec.Struct) -> str:
    return ", ".join(f"{name} {value}" for name, value in msgspec.to_builtins(fields).items())


def _prompts(record: RunRecord | None) -> dict[str, str]:
    if record is None:
        return {}
    stock = {path.stem: path for path in STOCK_PROMPTS.iterdir()}.get(record.settings.prompt or "")
    texts = {"System prompt": record.system_prompt_text, "Prompt": read_text(stock) if stock else record.prompt_text}
    return {name: text for name, text in texts.items() if text}


def _facts(stored: EntryResult) -> dict[str, object]:
    listed, record = stored.listed, stored.record
    return {
        "Input": stored.scored.condition,
        "Representation": listed.representation,
        "Clips": stored.scored.condition.source.clips,
        "Recogniser": listed.recogniser,
        "Unplaced answers": stored.scored.unplaced,
        "Settings": _listed(record.published().settings if record else listed.settings),
        "Sent": record and record.sent and _listed(record.sent),
        "Usage": record and record.usage and _listed(record.usage),
        "Latency": record and record.latency and _listed(record.latency),
        "Caveats": record and " ".join(record.caveats()),
        "Hardware": record and record.hardware,
        "Libraries": record and ", ".join(f"{name} {version}" for name, version in record.libraries.items()),
        "CI run": record and record.reproduced_by,
    }


def _track(gold: Gold, given: Condition, runs: list[Run], text: bool, protocols: list[str]) -> Track:
    items = [
        ShownQuestion(
            id=question.id,
            question=typed if given.source.is_audio else question.question,
            typed=typed if given.source.spoken == "question" else None,
            context=question.context,
            judges=question.judges,
        )
        for question, typed in (zip(gold.questions, gold.typed, strict=True) if text else ())
    ]
    human = {protocol: per_gold.answer_key(gold, protocol).human for protocol in protocols}
    if given.closed_book and (main := gold.task.scoring.closed_book_metric):
        human = {protocol: replace(scores, main=main) for protocol, scores in human.items()}
    source, parts = given.source, [gold.benchmark.name, gold.split]
    name = source.name
    if source.is_audio:
        parts.append(source.name)
        name = f"{source.speaker or 'the'}-{source.name}"
    if given.variant:
        parts.append(given.variant)
        name += f"-{given.variant}"
    if given.closed_book:
        parts.append("closed-book")
    return Track(
        key=".".join(parts),
        benchmark=gold.benchmark.name,
        input=source.name,
        name=name,
        title=given.title,
        runs=runs,
        human=human,
        slices={
            **per_gold.question_slices(gold),
            **(per_gold.released_slices(gold) if given.source.is_released_transcript else {}),
        },
        gold=gold.answers_checksum[:8],
        people={protocol: fair for protocol, fair in _people(gold, given).items() if protocol in protocols},
        items=items or None,
    )


def _table(gold: Gold, tracks: list[Track], closed_book: bool) -> Table:
    dataset, splits = gold.benchmark.dataset, gold.benchmark.splits
    variant = [gold.split] * (len(splits) > 1) + ["closed book"] * (closed_book and not gold.is_closed_book)
    return Table(
        dataset=dataset,
        split=gold.split,
        key="-".join([dataset.key, *variant]).replace(" ", "-"),
        title=" ".join([dataset.title, *variant]),
        variant=" ".join(variant) or "with the passage",
        groups=gold.task.groups,
        turns=gold.task.questions.speaker_marker,
        headline=gold.split == splits[-1] and closed_book == gold.is_closed_book,
        closed_book=closed_book,
        ids=list(gold.by_id),
        tracks=tracks,
    )


def _score_entries(folder: Path, with_text: bool) -> Runs:
    """One bad entry fails the whole board."""
    runs: Runs = defaultdict(dict)
    faults = []
    for slug in slugs(folder):
        entry = load_entry(folder, slug)
        faults += entry.faults
        described = schema.dump(entry.submission).encode() if entry.submission else b""
        for stored in entry.results if not faults else ():
            listed = stored.listed
            if stored.predictions:
                track = runs[listed.key].setdefault(stored.predictions.condition.track, [])
                track.append(_stored_run(stored, described, with_text))
            else:
                note(f"Left out: {entry.slug} on {listed.key}, which waits for CI to run its model.")
    if faults:
        raise InputError("\n".join([f"Nothing was built, because of faults in {folder}:", *faults]))
    return runs


def _tables(runs: Runs, with_text: bool) -> Iterator[Table]:
    """A table for each split of each data set that has an entry. Own uses of the audio follow the released inputs."""
    used = {benchmarks.find(key.rpartition(".")[0]).dataset for key in runs}
    registered = [benchmark for benchmark in benchmarks.registry().values() if benchmark.dataset in used]
    for dataset, split in dict.fromkeys((b.dataset, split) for b in registered for split in b.splits):
        golds = [benchmarks.load(benchmark, split) for benchmark in registered if benchmark.dataset == dataset]
        text, protocols = with_text or dataset.open_text, golds[0].task.scoring.reported_with()
        # A benchmark's own condition has its track even while no entry has answered it.
        found: list[tuple[Gold, Condition, list[Run]]] = []
        for gold in golds:
            found += [(gold, given, own) for given, own in {gold.condition: [], **runs[gold.key]}.items()]
        found.sort(key=lambda track: (track[1].source.is_audio, track[1].variant))
        for closed_book in (False, True):
            tracks = [
                _track(gold, given, own, text, protocols)
                for gold, given, own in found
                if given.closed_book == closed_book
            ]
            if tracks:
                yield _table(golds[0], tracks, closed_book)


def load_board(folder: Path, with_text: bool = False, url: str | None = None, repository: str | None = None) -> Board:
    """`with_text` includes text that may not be published."""
    tables = list(_tables(_score_entries(folder, with_text), with_text))
    return Board(tables, commit=git.describe(folder), url=url, repository=repository, schema=schema.json_schema())


def report_page(result: Result) -> bytes:
    path = Path(result.predictions.name if result.predictions else "Human")
    record = result.record
    entry = Entry("report", record.system, description=f"From {path.name}.") if record else Entry("report", path.name)
    facts = {
        "Abstained": f"{result.abstained:.1f}%",
        "Missing": str(result.missing),
        "Unplaced": str(result.unplaced),
        "Other ids ignored": str(result.ignored),
    }
    run = _run(entry, result, text=True, label="submitted", facts=facts)
    return render_report(
        _table(
            result.gold,
            [_track(result.gold, result.condition, [run], True, list(run.scores))],
            result.condition.closed_book,
        )
    )
