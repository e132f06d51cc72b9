"""A system's predictions: what every system ends in, and the one thing that the scorer takes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec

from spokenqa import benchmarks
from spokenqa.benchmarks.types import AUDIO, MEETING, Benchmark, Gold
from spokenqa.errors import InputError, shown, some
from spokenqa.files import PathLike
from spokenqa.predictions.matching import match
from spokenqa.predictions.records import Number, Records, Source, read_records
from spokenqa.predictions.transcripts import read_transcripts
from spokenqa.predictions.values import check_size, parse_answer, plain_answer
from spokenqa_metrics.answers import Answer

FORMAT = 1
ANSWER_COLUMNS = ("prediction_text", "prediction", "predicted_answer", "predicted")


class Header(msgspec.Struct, omit_defaults=True):
    """What a file that spokenqa wrote says about itself."""

    format: int
    benchmark: str
    split: str
    representation: str | None
    input: str
    aligned: bool = False
    subset: list[str] | None = None
    shard: Annotated[str, msgspec.Meta(pattern=r"^[1-9][0-9]{0,3}/[1-9][0-9]{0,3}$")] | None = None
    transcripts: dict[str, str] | None = None


@dataclass(frozen=True)
class Predictions:
    gold: Gold
    answers: Mapping[str, Answer]
    input: str
    name: str = "the predictions"
    aligned: bool = False
    ignored: int = 0
    transcripts: Mapping[str, str] | None = None
    """The questions as the system heard them, if it made its own use of the audio."""
    shard: str | None = None
    described: bool = False
    """Whether the file itself said what it answers."""

    @property
    def missing(self) -> list[str]:
        return [key for key in self.gold.by_id if key not in self.answers]

    def require_complete(self, remedy: str) -> None:
        if self.shard:
            raise InputError(f"{self.name} is shard {self.shard} of a run. Join the shards with: spokenqa merge")
        if missing := self.missing:
            total = len(self.gold.questions)
            raise InputError(
                f"{self.name}: {len(missing):,} of the {total:,} questions of {self.gold} have no prediction: "
                f"{some(missing)}. {remedy}"
            )

    def align(self) -> "Predictions":
        """Move loose quotes onto the transcript."""
        from spokenqa_metrics.alignment import align

        if self.gold.task is not MEETING:
            raise InputError(f"--align is for meeting transcripts. {self.gold} compares answers as text.")
        aligned = {key: align(self.gold.by_id[key].context, answer) for key, answer in self.answers.items()}
        return replace(self, answers=aligned, aligned=True)

    def encode(self) -> bytes:
        """Our format, with one question to a line so that changes read well in git."""
        gold = self.gold
        subset = list(gold.by_id) if gold.whole else None
        header = Header(
            FORMAT,
            gold.benchmark.name,
            gold.split,
            gold.representation,
            self.input,
            self.aligned,
            subset,
            self.shard,
        )
        tables = {"predictions": {key: plain_answer(self.answers[key]) for key in gold.by_id if key in self.answers}}
        if self.transcripts is not None:
            tables["transcripts"] = {key: self.transcripts[key] for key in gold.by_id if key in self.transcripts}
        body = b"".join(b',\n"%s":%s' % (name.encode(), encode_table(table)) for name, table in tables.items())
        return msgspec.json.encode(header)[:-1] + body + b"}\n"


def encode_table(table: Mapping[str, Any]) -> bytes:
    return b"{\n" + b",\n".join(msgspec.json.encode({key: value})[1:-1] for key, value in table.items()) + b"\n}"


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
    name: PathLike | Benchmark,
    split: str = "dev",
    representation: str | None = None,
    *,
    ids: Collection[str] | None = None,
    transcripts: Source | None = None,
    any_input: bool = False,
) -> Predictions:
    """With `any_input`, a file that answers the same questions in another form is read as what it says it is."""
    benchmark = benchmarks.find(name)
    records = read_records(source, ANSWER_COLUMNS, "predictions")
    for key, value in records.pairs:
        try:
            check_size(value)
        except InputError as error:
            raise InputError(f"{records.name}: id {shown(key)}: {error}") from None
    header = read_header(records)
    if header:
        said = benchmarks.BENCHMARKS.get(header.benchmark)
        if any_input and said and said.dataset is benchmark.dataset:
            benchmark = said
        _check_fit(header, records.name, benchmark, split, representation)
        representation = header.representation
    gold = benchmarks.load(benchmark, split, representation)
    if ids is not None or (header and (ids := header.subset) is not None):
        gold = gold.subset(ids)
    multi_span = gold.task is MEETING
    if header and not records.pairs:  # Every request of a run failed, or its shard was empty.
        answers, ignored = dict[str, Answer](), 0
    else:
        answers, ignored = match(records, gold, lambda value, q: parse_answer(value, q.context, multi_span))
    heard = transcripts if transcripts is not None else header and header.transcripts
    return Predictions(
        gold,
        answers,
        AUDIO if heard else header.input if header else benchmark.input,
        records.name,
        bool(header and header.aligned),
        ignored,
        read_transcripts(heard, gold, required=answers) if heard else None,
        header.shard if header else None,
        header is not None,
    )


def _check_fit(header: Header, name: str, benchmark: Benchmark, split: str, representation: str | None) -> None:
    if header.benchmark != benchmark.name:
        own = header.benchmark.startswith("own-")
        answers = "another gold file, with other ids or contexts" if own else shown(header.benchmark)
        raise InputError(f"{name} answers {answers}, not {benchmark.name}. Score it against that.")
    if benchmark.split(header.split) != benchmark.split(split):
        raise InputError(f"{name} answers the {header.split} split, not {split}. Pass --split {header.split}.")
    its = benchmark.representation(header.representation)
    if representation is not None and benchmark.representation(representation) != its:
        raise InputError(f"{name} answers the {its} representation, not {representation}. Leave out --representation.")
    if header.input != benchmark.input and not (header.input == AUDIO and benchmark.typed):
        raise InputError(
            f"{name} says that its input was {shown(header.input)}. {benchmark.name} gives {benchmark.input}."
        )
