"""A benchmark's questions: choosing some, and handing them out."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from spokenqa import benchmarks
from spokenqa.benchmarks.benchmark import Benchmark
from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note, progress
from spokenqa.common.errors import InputError, quoted, require, unknown
from spokenqa.common.files import PathLike, write
from spokenqa.inputs.ids import Ids
from spokenqa.predictions.matching import select

if TYPE_CHECKING:
    import datasets


def find_benchmark(name: PathLike | Benchmark, split: str) -> Benchmark:
    found = benchmarks.find(name)
    if split.lower() == "test" and "test" in found.split_aliases and found is not name:
        note(f"{found.name} has one evaluation set: --split {split} is another name for {found.split(split)}.")
    return found


def load_gold(
    name: PathLike | Benchmark,
    split: str,
    representation: str | None = None,
    *,
    ids: Ids | None = None,
    limit: int | None = None,
) -> Gold:
    return narrow(benchmarks.load(find_benchmark(name, split), split, representation), ids=ids, limit=limit)


def narrow(gold: Gold, *, ids: Ids | None, limit: int | None) -> Gold:
    if limit is not None and limit < 1:
        raise InputError("--limit must be at least 1.")
    gold = select(gold, ids)
    return gold.sample(limit) if limit else gold


def questions(
    benchmark: PathLike,
    split: str = "dev",
    *,
    representation: str | None = None,
    ids: Ids | None = None,
    limit: int | None = None,
) -> list[dict[str, str]]:
    """The `id`, `question` and `context` of each question, without answers."""
    return [
        question.asked() for question in load_gold(benchmark, split, representation, ids=ids, limit=limit).questions
    ]


def export(
    benchmark: PathLike,
    output: PathLike,
    split: str = "dev",
    *,
    representation: str | None = None,
    ids: Ids | None = None,
    limit: int | None = None,
    audio: PathLike | None = None,
    overwrite: bool = False,
) -> None:
    """Write the questions as JSON Lines. With `audio`, their clips go to that folder and stand in for their text."""
    from spokenqa.runs.outputs import Output

    file = Output(Path(output), inputs=[benchmark, ids], overwrite=overwrite)
    file.claim()
    gold = load_gold(benchmark, split, representation, ids=ids, limit=limit)
    rows = [question.asked() for question in gold.questions]
    if audio:
        paths = _write_clips(gold, Path(audio), overwrite)
        rows = [
            {"id": q.id, "audio": paths[q.id].as_posix(), "context": q.context} for q in gold.questions if q.id in paths
        ]
    file.write(msgspec.json.Encoder().encode_lines(rows))


def _write_clips(gold: Gold, folder: Path, overwrite: bool) -> dict[str, Path]:
    """Byte for byte as they were released."""
    from spokenqa.runs.outputs import Output
    from spokenqa.systems.speech.clips import find_clips, suffix_of

    clips, paths = find_clips(gold, None)[1], {}
    with progress("Writing clips", len(clips.ids)) as advance:
        for key, source in clips.read(clips.ids):
            content = source if isinstance(source, bytes) else source.read_bytes()
            if not content or Path(key).name != key:
                raise InputError(f"The clip of {quoted(key)} is empty, or its id cannot name a file.")
            paths[key] = path = folder / f"{key}{suffix_of(content)}"
            if not path.is_file() or path.read_bytes() != content:
                Output(path, overwrite=overwrite).claim()
                write(path, content)
            advance(1)
    return paths


def load_dataset(benchmark: PathLike, split: str = "dev", *, representation: str | None = None) -> "datasets.Dataset":
    """A benchmark with its answers, one row for each question. Rows serve as `references` for `metric_path`."""
    require("evaluate", "datasets")
    import datasets

    gold = load_gold(benchmark, split, representation)
    rows: list[dict[str, Any]] = [
        {**q.asked(), "group": q.group, **gold.task.answers.reference(q)} for q in gold.questions
    ]
    return datasets.Dataset.from_list(rows)


def metric_path(name: str) -> str:
    """The local module to pass to `evaluate.load`: "meeqa" or "squad"."""
    if name not in ("meeqa", "squad"):
        raise unknown("metric", name, ("meeqa", "squad"))
    return os.fspath(Path(__file__).parent.with_name("evaluate_modules") / f"{name}.py")
