"""A few invented questions in both formats, which need no download."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from spokenqa.benchmarks.formats import read_gold
from spokenqa.benchmarks.slices import as_asked, label_slices, spoken_slices, type_slices, typed_from
from spokenqa.benchmarks.types import MEETING, PASSAGE, Benchmark, Loaded
from spokenqa.files import fingerprint
from spokenqa_leaderboard.model import DataSet

FOLDER = Path(__file__).with_name("sample_data")

_MEETINGS = DataSet(
    key="sample-meetings",
    title="Invented meetings",
    about="An invented sample in MeeQA's format. Its scores show how spokenqa works and mean nothing else.",
    credit="Invented for this demonstration. The text is model-written and the answers are model-labelled.",
    open_text=True,
    invented=True,
)
_PASSAGES = replace(
    _MEETINGS,
    key="sample-passages",
    title="Invented passages",
    about=_MEETINGS.about.replace("MeeQA", "HeySQuAD"),
)


def _read(name: str, split: str, representation: str | None) -> Loaded:
    questions = read_gold(FOLDER / f"{name}.json")[0]
    return questions, fingerprint(questions)


MEETINGS = Benchmark(
    "sample-meetings", _MEETINGS, MEETING, partial(_read, "meetings"), input="transcript", slices=label_slices
)
TYPED = Benchmark(
    "sample-typed", _PASSAGES, PASSAGE, partial(_read, "typed"), input="typed", typed=as_asked, slices=type_slices
)
SPOKEN = replace(
    TYPED,
    name="sample-spoken",
    read=partial(_read, "spoken"),
    input="human-transcripts",
    typed=partial(typed_from, TYPED.read),
    slices=spoken_slices,
)
