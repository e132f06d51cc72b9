"""Read a prediction file, and check that it answers what it is scored against."""

from collections.abc import Collection

import msgspec

from spokenqa import benchmarks
from spokenqa.benchmarks import own
from spokenqa.benchmarks.benchmark import Benchmark
from spokenqa.benchmarks.input import AUDIO
from spokenqa.common.errors import InputError, blaming, quoted
from spokenqa.common.files import PathLike
from spokenqa.inputs.answer_values import check_size, parse_answer
from spokenqa.inputs.records import Number, Records, Source, read_records
from spokenqa.predictions.matching import match
from spokenqa.predictions.predictions import FORMAT, Header, Predictions
from spokenqa.predictions.transcripts import read_transcripts
from spokenqa_metrics.answers import Answer

ANSWER_COLUMNS = ("prediction_text", "prediction", "predicted_answer", "predicted")


def read_header(records: Records) -> Header | None:
    fields = records.header
    if not {"format", "benchmark"} & fields.keys():
        return None
    if str(version := fields.get("format")) != str(FORMAT):
        cause = f"format {version}, from a later release. Upgrade spokenqa"
        raise InputError(f"{records.name} has {cause if isinstance(version, Number) else 'no valid format number'}.")
    try:
        return msgspec.convert({"representation": None, **fields, "format": FORMAT}, Header)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{records.name}: {error}.") from None


def read_predictions(
    source: Source,
    benchmark: PathLike | Benchmark,
    split: str = "dev",
    representation: str | None = None,
    *,
    ids: Collection[str] | None = None,
    transcripts: Source | None = None,
    any_input: bool = False,
    name: str | None = None,
) -> Predictions:
    """With `any_input`, a file that answers the same questions in another form is read as what it says it is."""
    benchmark = benchmarks.find(benchmark)
    records = read_records(source, ANSWER_COLUMNS, "predictions", name)
    for key, value in records.pairs:
        if isinstance(value, list | tuple):
            with blaming(f"{records.name}: id {quoted(key)}"):
                check_size(value)
    header = read_header(records)
    if header:
        said = benchmarks.BENCHMARKS.get(header.benchmark)
        if any_input and said and said.dataset is benchmark.dataset:
            benchmark = said
        _check_fit(header, records.name, benchmark, split, representation)
        representation = header.representation
        ids = header.subset if ids is None else ids
        transcripts = header.transcripts if transcripts is None else transcripts
    gold = benchmarks.load(benchmark, split, representation).subset(ids)
    if header and not records.pairs:  # Every request of a run failed, or its shard was empty.
        answers, ignored = dict[str, Answer](), 0
    else:
        answers, ignored = match(records, gold, lambda value, q: parse_answer(value, q.context, gold.task.multi_span))
    heard = read_transcripts(transcripts, gold, required=answers) if transcripts else None
    return Predictions(
        gold=gold,
        answers=answers,
        input=benchmark.input.heard(heard) if heard or (header and header.input == AUDIO) else benchmark.input,
        name=records.name,
        aligned=bool(header and header.aligned),
        ignored=ignored,
        shard=header.shard if header else None,
        described=header is not None,
    )


def _check_fit(header: Header, name: str, benchmark: Benchmark, split: str, representation: str | None) -> None:
    if header.benchmark != benchmark.name:
        is_own = header.benchmark.startswith(own.PREFIX)
        answers = "another gold file, with other ids or contexts" if is_own else quoted(header.benchmark)
        raise InputError(f"{name} answers {answers}, not {benchmark.name}. Score it against that.")
    if benchmark.split(header.split) != benchmark.split(split):
        raise InputError(f"{name} answers the {header.split} split, not {split}. Pass --split {header.split}.")
    its = benchmark.representation(header.representation)
    if representation is not None and benchmark.representation(representation) != its:
        raise InputError(f"{name} answers the {its} representation, not {representation}. Leave out --representation.")
    if header.input != benchmark.input.name and not (header.input == AUDIO and benchmark.input.spoken):
        raise InputError(
            f"{name} says that its input was {quoted(header.input)}. {benchmark.name} gives {benchmark.input.name}."
        )
