"""A few invented questions in both formats, which need no download."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from spokenqa.benchmarks.benchmark import Benchmark, SplitFile
from spokenqa.common.files import fingerprint
from spokenqa.conditions import source as sources
from spokenqa.inputs.gold_files import read_gold
from spokenqa.tasks.meeting import MEETING
from spokenqa.tasks.passage import PASSAGE
from spokenqa_leaderboard.dataset import Dataset

FOLDER = Path(__file__).with_name("sample_data")

_MEETINGS = Dataset(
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


def _read(name: str, split: str, representation: str | None) -> SplitFile:
    questions = read_gold(FOLDER / f"{name}.json")[0]
    return SplitFile(questions, fingerprint(questions))


MEETINGS = Benchmark(
    name="sample-meetings",
    dataset=_MEETINGS,
    task=MEETING,
    read=partial(_read, "meetings"),
    source=sources.MEETING_TRANSCRIPT,
)
TYPED = Benchmark(
    name="sample-typed", dataset=_PASSAGES, task=PASSAGE, read=partial(_read, "typed"), source=sources.TYPED
)
SPOKEN = replace(
    TYPED,
    name="sample-spoken",
    read=partial(_read, "spoken"),
    source=sources.HUMAN_TRANSCRIPTS,
    typed=TYPED.read,
)
