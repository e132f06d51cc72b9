"""Find the predictions that a name on the command line stands for."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.benchmarks.types import Benchmark
from spokenqa.errors import InputError, unknown
from spokenqa.predictions.file import Predictions, read_predictions
from spokenqa.submissions import schema
from spokenqa.submissions.entries import load_entry, slugs
from spokenqa.systems.baselines import BASELINES, baseline_predictions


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
