"""A user's own gold file as a benchmark."""

from pathlib import Path

from spokenqa.benchmarks.formats import read_gold
from spokenqa.benchmarks.slices import as_asked, label_slices, type_slices
from spokenqa.benchmarks.types import MEETING, Benchmark
from spokenqa.files import fingerprint
from spokenqa_leaderboard.model import DataSet


def own_benchmark(path: Path) -> Benchmark:
    """It is named after its ids and contexts, so predictions still fit it when it is moved or its answers change."""
    questions, task = read_gold(path)
    name = "own-" + fingerprint(sorted((question.id, question.context) for question in questions))[:8]
    loaded = questions, fingerprint(questions)
    return Benchmark(
        name,
        DataSet(name, path.name, open_text=True),
        task,
        lambda split, representation: loaded,
        input="own",
        split_aliases={"test": "dev"},
        typed=None if task is MEETING else as_asked,
        slices=label_slices if task is MEETING else type_slices,
    )
