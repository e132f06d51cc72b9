"""A card is a short YAML file that makes benchmarks of someone's files. It is data, and runs no code."""

import filecmp
import re
import unicodedata
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from msgspec import Meta

from spokenqa.benchmarks.benchmark import Benchmark, SplitFile
from spokenqa.benchmarks.cache import cached_questions
from spokenqa.benchmarks.download import Repository, data_folder
from spokenqa.benchmarks.listed_clips import ListedClips
from spokenqa.common.errors import InputError, blaming, first_few, printable, unknown
from spokenqa.common.files import file_checksum, fingerprint, read_text
from spokenqa.common.plain_yaml import PlainLoader
from spokenqa.conditions.source import MEETING_TRANSCRIPT, TYPED, Source
from spokenqa.conditions.step import Stage, Step
from spokenqa.conditions.steps import card_steps, without_steps
from spokenqa.inputs.columns import Columns, parse_columns
from spokenqa.inputs.gold_files import TASKS, read_gold
from spokenqa.tasks.task import Task
from spokenqa_leaderboard.dataset import Dataset

SHIPPED = Path(__file__).with_name("cards")
_MAX_CARD = 64_000

_NAME = r"^[a-z0-9][a-z0-9-]{0,39}$(?!\n)"
Name = Annotated[str, Meta(pattern=_NAME)]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    sha256: str | None = None


class _ClipList(msgspec.Struct, forbid_unknown_fields=True):
    checksums: str


class _Condition(msgspec.Struct, forbid_unknown_fields=True):
    """One form of the questions, without the options of its steps."""

    files: dict[Name, _File | str] = {}
    """Empty for the typed questions' files."""
    audio: str | _ClipList | None = None
    name: Name | None = None


class _Card(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    format: Literal[1]
    name: Name
    task: str
    title: str = ""
    about: str = ""
    caveat: str = ""
    licence: str = ""
    credit: str = ""
    citation: str = ""
    publish_text: bool = False
    language: Annotated[str, Meta(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$(?!\n)")] | None = None
    files: dict[Name, _File | str] = {}
    audio: str | _ClipList | None = None
    conditions: dict[Name, dict[str, Any]] = {}
    spoken: Literal["question", "passage"] = "question"
    group: Annotated[str, Meta(pattern=r"^[\w -]{1,40}$(?!\n)")] | None = None
    slices: list[str] = []
    columns: dict[str, str | list[str]] = {}
    answer_separator: str | None = None
    speaker_marker: str | None = None
    questions_from: Name | None = None
    github: Annotated[str, Meta(pattern=r"^[\w-]+/\w[\w.-]*@[0-9a-f]{40}$")] | None = None
    secondary: bool = False


def read_card(path: Path, pinned: bool = False) -> list[Benchmark]:
    """A benchmark for each condition. With `pinned`, as on a board, every file needs its checksum."""
    with blaming(str(path)):
        return _benchmarks(path.resolve(), read_text(path, _MAX_CARD, name="the card"), pinned)


@lru_cache(maxsize=64)
def _benchmarks(path: Path, text: str, pinned: bool) -> list[Benchmark]:
    try:
        fields = msgspec.convert(yaml.load(text, PlainLoader), dict[str, Any])
        fields = {name.lower(): value for name, value in fields.items() if value != ""}
        if not re.search(_NAME, str(fields.get("name", ""))):
            raise InputError("not a benchmark card: its name must be up to 40 small letters, digits and dashes.")
        card = msgspec.convert(fields, _Card, strict=False)
        conditions = _conditions(card)
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError, UnicodeError) as error:
        raise InputError(f"not a benchmark card: {printable(' '.join(str(error).split()), 200)}") from None
    first, task = next(iter(conditions.values())), _task(card)
    splits = [split for split in first.files if split != "train"]
    if not splits or any(set(condition.files) - {"train"} != set(splits) for condition in conditions.values()):
        raise InputError("every condition needs a file for each of the same splits, and one must not be train.")
    dataset = Dataset(
        key=card.name,
        title=card.title or card.name,
        about=card.about,
        credit=" ".join(filter(None, [card.credit, card.licence and f"Licence: {card.licence}."])),
        citation=card.citation.strip(),
        open_text=card.publish_text,
        caveat=card.caveat,
        secondary=card.secondary,
    )
    reader = _Reader(path, card, task, conditions, pinned)
    typed, is_shipped = conditions.get("typed"), path.parent == SHIPPED.resolve()
    found = []
    for key, condition in conditions.items():
        steps = card_steps(card.conditions.get(key, {}), path.parent)
        heard = _is_heard(key, conditions, steps, path.parent)
        as_typed = None
        if key != "typed" and (typed or heard):
            as_typed = partial(reader.read, typed or condition)
        benchmark = Benchmark(
            name=condition.name or f"{card.name}-{key}",
            dataset=dataset,
            task=task,
            read=partial(reader.read, condition),
            source=_source(key, card, task),
            heard=heard,
            language=card.language,
            official_arithmetic=is_shipped,
            steps=steps,
            splits=splits,
            split_aliases={name: splits[0] for name in ("dev", "test") if name not in splits and len(splits) == 1},
            trainable="train" in condition.files,
            has_passages=_has_passages(card),
            typed=as_typed,
            family=card.questions_from,
            at_hand=reader.at_hand,
            audio=reader.clips(condition),
            card=None if is_shipped else path,
        )
        found.append(benchmark)
    return found


def _conditions(card: _Card) -> dict[str, _Condition]:
    """Each condition with its files. The card's own `files` are the condition called typed."""
    conditions = {}
    if card.files:
        conditions["typed"] = _Condition(card.files, card.audio, name=card.name)
    elif card.audio or not card.conditions:
        raise InputError("give files, or conditions that each have their files and audio.")
    for key, fields in card.conditions.items():
        if key in conditions:
            raise InputError("its files are the typed questions already. Give them once.")
        conditions[key] = msgspec.convert(without_steps(fields), _Condition, strict=False)
    for key, condition in conditions.items():
        if not condition.files and "typed" in conditions:
            condition.files = conditions["typed"].files
            condition.audio = condition.audio or conditions["typed"].audio
        if not condition.files:
            raise InputError(f"the condition {key} has no files. Give it some, or give the card's typed questions.")
    return conditions


def _is_heard(key: str, conditions: dict[str, _Condition], steps: tuple[Step, ...], folder: Path) -> bool:
    """Whether a condition's systems hear the questions. Its text is a transcript only if no other condition has it."""
    if any(step.stage < Stage.RECOGNISER for step in steps):
        return True
    own = conditions[key]
    if key == "typed" or not own.audio:
        return False
    split = next(name for name in own.files if name != "train")
    others = (other.files[split] for other in conditions.values() if other is not own)
    return any(_same_contents(folder / _file(own.files[split]).path, folder / _file(other).path) for other in others)


def _same_contents(one: Path, other: Path) -> bool:
    return one == other or (one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False))


def _file(entry: _File | str) -> _File:
    if isinstance(entry, str):
        return _File(entry)
    return entry


def _task(card: _Card) -> Task:
    if card.task not in TASKS:
        raise unknown("task", card.task, TASKS)
    task = TASKS[card.task] if card.speaker_marker is None else _with_marker(card)
    if card.group:
        return replace(task, groups=f"{card.group} groups")
    if not _has_passages(card):
        return replace(task, groups="questions")
    return task


def _has_passages(card: _Card) -> bool:
    return parse_columns(card.columns).get("context") != []


def _with_marker(card: _Card) -> Task:
    before, slot, after = str(card.speaker_marker).strip().partition("{speaker}")
    with_marker = TASKS[card.task].questions.with_speaker_marker
    if not with_marker or not slot or not (before or after):
        raise InputError('speaker_marker is for meetings, and looks like "[{speaker}]" or "{speaker}:".')
    letters = rf"\w{_characters('Mn', 'Mc')}"  # Devanagari's vowels, and accents typed apart, are no \w.
    if before and after:
        name = rf"\w[{letters}.' -]{{0,39}}?"
    elif before:
        name = rf"[{letters}]+"
    else:  # A name is told from other words by its capital, in the scripts that have them.
        name = rf"(?<!\S)[{_characters('Lu', 'Lt', 'Lo')}][{letters}]{{0,39}}"
    return with_marker(re.compile(f"{re.escape(before)}({name}){re.escape(after)}"))


@lru_cache
def _characters(*categories: str) -> str:
    """The characters of these Unicode categories, as the inside of a class that JavaScript reads alike."""
    ranges = []
    for wanted, run in groupby(map(chr, range(0x10000)), lambda char: unicodedata.category(char) in categories):
        if wanted:
            chars = list(run)
            ranges.append(f"{chars[0]}-{chars[-1]}")
    return "".join(ranges)


def _source(key: str, card: _Card, task: Task) -> Source:
    """What a condition's text is: as typed if the condition is called that, and otherwise a transcript."""
    if not task.questions.can_be_spoken:
        if key == "typed":
            return MEETING_TRANSCRIPT
        return Source(name=f"{key}-transcripts")
    spoken: Literal["question", "context"] = "question" if card.spoken == "question" else "context"
    if key == "typed":
        return Source(name=TYPED.name, spoken=spoken)
    return Source(name=f"{key}-transcripts", spoken=spoken, speaker=key)


class _Reader:
    def __init__(self, path: Path, card: _Card, task: Task, conditions: dict[str, _Condition], pinned: bool) -> None:
        self.path, self.card, self.task, self.pinned = path, card, task, pinned
        self.first = next(iter(conditions.values()))
        self.typed_files = conditions.get("typed", _Condition()).files
        self.named = parse_columns(card.columns)
        self.repository = Repository(*re.split("[/@]", card.github)) if card.github else None

    def at_hand(self) -> bool:
        local = data_folder()
        return not (self.repository and local) or (local / self.repository.name).is_dir()

    def clips(self, condition: _Condition) -> ListedClips | Path | None:
        if not isinstance(condition.audio, _ClipList):
            return self.path.parent / condition.audio if condition.audio else None
        if not self.repository:
            raise InputError("a list of checksums is for clips to download. Add github, or name a folder as audio.")
        return ListedClips(self.repository, self.path.parent / condition.audio.checksums)

    def _file(self, condition: _Condition, split: str) -> SplitFile:
        file = _file(condition.files[split])
        path = self.repository.fetch(file.path, file.sha256) if self.repository else self.path.parent / file.path
        if not path.is_file():
            raise InputError(f"{self.path} names {printable(file.path)}, and there is no such file beside it.")
        checksum = file_checksum(path)
        if file.sha256 not in (None, checksum) or (self.pinned and not file.sha256):
            problem = "does not match its checksum" if file.sha256 else "needs its checksum on a board"
            raise InputError(
                f"{self.path}: {printable(file.path)} {problem}. If it is the right file, write: "
                f"{split}: {{path: {printable(file.path)}, sha256: {checksum}}}"
            )
        card = self.card
        columns = Columns(
            named=self.named,
            answer_separator=card.answer_separator,
            group=card.group,
            slices=card.slices,
            in_card=True,
            misheard=bool(card.conditions) and condition.files != self.typed_files,
        )
        reading: list[Any] = [checksum, card.task, card.speaker_marker, card.group, card.slices]
        if self.named or card.answer_separator:  # A card without these keeps its checksum.
            reading += [self.named, card.answer_separator]
        key = fingerprint(reading)
        return SplitFile(cached_questions(key, lambda: read_gold(path, self.task, columns)[0]), key)

    def read(self, condition: _Condition, split: str, representation: str | None) -> SplitFile:
        """Every condition has the first one's questions, in its order and groups, so that their scores pair."""
        own = self._file(condition, split)
        if condition is self.first or split not in self.first.files:
            return own
        model, by_id = self._file(self.first, split).questions, {question.id: question for question in own.questions}
        if odd := by_id.keys() ^ {question.id for question in model}:
            raise InputError(
                f"{self.path}: its conditions do not have the same ids in {split}: {first_few(sorted(odd))}."
            )
        return SplitFile([msgspec.structs.replace(by_id[q.id], group=q.group) for q in model], own.checksum)
