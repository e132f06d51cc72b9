"""HeySQuAD's 1,002 questions: typed, and transcribed from a synthetic voice and from people."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from spokenqa.benchmarks.benchmark import Benchmark, SplitFile
from spokenqa.benchmarks.download import Repository
from spokenqa.benchmarks.heysquad_clips import HUMAN_SPEECH, MACHINE_SPEECH
from spokenqa.common.files import file_checksum
from spokenqa.conditions.source import HUMAN_TRANSCRIPTS, MACHINE_TRANSCRIPTS, TYPED
from spokenqa.inputs.gold_files import read_gold
from spokenqa.tasks.passage import PASSAGE
from spokenqa_leaderboard.dataset import Dataset

REPOSITORY = Repository("yijingjoanna", "HeySQuAD", "81241f60f3c9b0c3127c54ff094cd87e6e555e11")

_SHA256 = {
    "original": "e2170fc5a3e85fced5db4c44ccaae1f12e78537901401947cd24048c88814830",
    "machine-transcribed": "29dcbf584e38a511a0b7187587b0e66c08ef9b0e66061b92c7493d67768e7f58",
    "human-transcribed": "9e2e1e19489f086a3a7472542931e46117dd35b35d7aaa81e98c4048c2b0b06a",
}

DATASET = Dataset(
    key="heysquad",
    title="HeySQuAD",
    about="SQuAD questions read aloud by people and by a synthetic voice, then transcribed by a speech "
    "recogniser. The same 1,002 questions in three forms show what transcription errors cost.",
    credit="Recorded and released by Wu, Rallabandi, Srinivasamurthy, Dakle, Gon and Raghavan (MIT licence). "
    "Passages, questions and answers are SQuAD's (Rajpurkar et al., CC BY-SA 4.0), written by its crowdworkers.",
    citation="""@misc{wu2023heysquad,
  title = {{HeySQuAD}: A Spoken Question Answering Dataset},
  author = {Yijing Wu and SaiKrishna Rallabandi and Ravisutha Srinivasamurthy
            and Parag Pravin Dakle and Alolika Gon and Preethi Raghavan},
  year = {2023}, eprint = {2304.13689}, archivePrefix = {arXiv}
}""",
    open_text=True,
)


def _read(condition: str, split: str, representation: str | None) -> SplitFile:
    if split == "train":
        path = REPOSITORY.fetch(f"HeySQuAD_json/HeySQuAD_train/train-common-{condition}-48849.json", None)
        return SplitFile(read_gold(path)[0], file_checksum(path))
    path = REPOSITORY.fetch(f"HeySQuAD_json/HeySQuAD_test/dev-common-{condition}-1002.json", _SHA256[condition])
    return SplitFile(read_gold(path)[0], _SHA256[condition])


TEXT = Benchmark(
    name="heysquad-text",
    dataset=DATASET,
    task=PASSAGE,
    read=partial(_read, "original"),
    source=TYPED,
    split_aliases={"test": "dev"},
    trainable=True,
    family="squad-dev",
)


def _spoken(speaker: str) -> Benchmark:
    return replace(
        TEXT,
        name=f"heysquad-{speaker}",
        read=partial(_read, f"{speaker}-transcribed"),
        typed=TEXT.read,
        published_wer=True,
        cosines=Path(__file__).with_name("similarity") / f"heysquad-{speaker}.csv",
    )


MACHINE = replace(_spoken("machine"), source=MACHINE_TRANSCRIPTS, audio=MACHINE_SPEECH)
HUMAN = replace(_spoken("human"), source=HUMAN_TRANSCRIPTS, audio=HUMAN_SPEECH)
