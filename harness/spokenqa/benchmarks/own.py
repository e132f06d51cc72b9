"""A user's own gold file as a benchmark."""

from collections.abc import Sequence
from dataclasses import replace

from spokenqa.benchmarks.benchmark import OWN_PREFIX, Benchmark, SplitFile
from spokenqa.common.files import fingerprint
from spokenqa.conditions.source import OWN_TEXT
from spokenqa.tasks.question import Question
from spokenqa.tasks.task import Task
from spokenqa_leaderboard.dataset import Dataset


def own_name(questions: Sequence[Question]) -> str:
    """A gold file's name as a benchmark. It comes from the ids and contexts, so moving the file does not change it."""
    return OWN_PREFIX + fingerprint(sorted((question.id, question.context) for question in questions))[:8]


def own_benchmark(title: str, questions: list[Question], task: Task) -> Benchmark:
    name = own_name(questions)
    file = SplitFile(questions, fingerprint(questions))
    return Benchmark(
        name=name,
        dataset=Dataset(name, title, open_text=True),
        task=task,
        read=lambda split, representation: file,
        source=replace(OWN_TEXT, spoken="question" if task.questions.can_be_spoken else None),
        language=None,
        official_arithmetic=False,
        split_aliases={"test": "dev"},
    )
