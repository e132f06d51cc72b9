"""A prediction file with all that belongs to it: what its run left beside it, and another threshold."""

import os
from pathlib import Path

from spokenqa.benchmarks.benchmark import Benchmark
from spokenqa.common.console import note
from spokenqa.common.errors import InputError
from spokenqa.common.files import PathLike
from spokenqa.common.side_files import DETAILS, side_file
from spokenqa.inputs.records import read_answers
from spokenqa.predictions.predictions import Predictions
from spokenqa.predictions.reading import read_header, read_predictions
from spokenqa.results.result import score_predictions


def with_side_files(predictions: Predictions, source: object) -> Predictions:
    """They count only if the run record beside the file is its own."""
    if not (predictions.described and isinstance(source, str | os.PathLike)):
        return predictions
    if not any(side_file(Path(source), kind).is_file() for kind in DETAILS):
        return predictions  # The runners are not imported for nothing.
    from spokenqa.predictions.details import with_details
    from spokenqa.runs.outputs import record_of, saved_details

    return with_details(predictions, saved_details(Path(source))) if record_of(Path(source)) else predictions


def with_threshold(
    predictions: Predictions, threshold: float | None, tuning_run: PathLike | None, protocol: str | None = None
) -> Predictions:
    if tuning_run is None:
        return predictions if threshold is None else predictions.at_threshold(threshold)
    if threshold is not None:
        raise InputError("Give --null-threshold or --threshold-from, not both.")
    tuning = _read_tuning_run(Path(tuning_run), predictions.gold.benchmark)
    tuning.require_candidates()
    result = score_predictions(tuning, protocol)
    best, threshold = result.best[result.scores.main]
    note(f"The threshold {threshold} gives {tuning_run} its best {result.scores.main.label}, {best:.1f}.")
    return predictions.at_threshold(threshold, tuned_on=tuning.gold.key)


def _read_tuning_run(path: Path, benchmark: Benchmark) -> Predictions:
    header = read_header(read_answers(path))
    return with_side_files(read_predictions(path, benchmark, header.split if header else "dev"), path)
