"""A small board from the invented sample: two toy systems are run, submitted and scored beside the baselines."""

import datetime
import re
from collections.abc import Callable
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.benchmarks import sample
from spokenqa.board.entries import schema
from spokenqa.board.submitting.new_results import from_predictions, listing
from spokenqa.board.submitting.writer import EntryWriter
from spokenqa.common.files import write
from spokenqa.predictions.reading import read_predictions
from spokenqa.systems.baselines import baselines_of
from spokenqa.tasks.question import Question
from spokenqa_metrics.squad import normalise

_ABOUT = {"authors": "The spokenqa demo", "training_data": "None", "date": datetime.date(2027, 1, 1)}


def _closest_sentence(question: Question) -> str:
    asked = set(normalise(question.question).split())
    return max(re.split(r"(?<=[.?!]) ", question.context), key=lambda s: len(asked & set(normalise(s).split())))


def _new_words(question: Question) -> str:
    """The end of that sentence, after the last word that it shares with the question."""
    asked, words = set(normalise(question.question).split()), _closest_sentence(question).split()
    last = max((i for i, word in enumerate(words[:-1]) if normalise(word) in asked), default=-1)
    return " ".join(words[last + 1 :])


_TOYS: dict[str, Callable[[Question], str]] = {"closest-sentence": _closest_sentence, "new-words": _new_words}


def write_entries(folder: Path) -> None:
    for name in baselines_of(sample.MEETINGS.task):
        listed = listing(benchmarks.load(sample.MEETINGS))
        fields = {"format": 1, "name": _title(name), **_ABOUT, "trained_on": [], "tuned_on": [], "baseline": name}
        write(folder / name / schema.FILE, schema.dump({**fields, "results": [listed]}))
    for name, system in _TOYS.items():
        for benchmark in (sample.MEETINGS, sample.TYPED, sample.SPOKEN):
            gold = benchmarks.load(benchmark)
            predictions = read_predictions({q.id: system(q) for q in gold.questions}, benchmark)
            entry = EntryWriter(folder, name, gold, {"name": f"{_title(name)} (toy)", **_ABOUT}, overwrite=True)
            entry.write(from_predictions(predictions, None))


def _title(slug: str) -> str:
    return slug.replace("-", " ").title()
