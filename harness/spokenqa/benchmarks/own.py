"""A user's own gold file as a benchmark."""

from spokenqa.benchmarks.benchmark import Benchmark, SplitFile
from spokenqa.benchmarks.input import Input
from spokenqa.common.files import fingerprint
from spokenqa.tasks.question import Question
from spokenqa.tasks.task import Task
from spokenqa_leaderboard.dataset import Dataset

PREFIX = "own-"


def own_benchmark(title: str, questions: list[Question], task: Task) -> Benchmark:
    """It is named after its ids and contexts, so predictions still fit it when it is moved or its answers change."""
    name = PREFIX + fingerprint(sorted((question.id, question.context) for question in questions))[:8]
    file = SplitFile(questions, fingerprint(questions))
    return Benchmark(
        name=name,
        dataset=Dataset(name, title, open_text=True),
        task=task,
        read=lambda split, representation: file,
        input=Input(name="own", spoken="question" if task.questions.can_be_spoken else None),
        split_aliases={"test": "dev"},
    )
