"""HeySQuAD's 1,002 questions: typed, and transcribed from a synthetic voice and from people."""

import csv
from functools import partial
from pathlib import Path

from spokenqa.benchmarks.download import Repository
from spokenqa.benchmarks.formats import read_gold
from spokenqa.benchmarks.slices import as_asked, spoken_slices, type_slices, typed_from
from spokenqa.benchmarks.types import PASSAGE, Benchmark, Gold, Loaded
from spokenqa.files import file_checksum
from spokenqa_leaderboard.model import DataSet
from spokenqa_metrics.scores import Slices
from spokenqa_metrics.transcription import similarity_slices

REPOSITORY = Repository("yijingjoanna", "HeySQuAD", "81241f60f3c9b0c3127c54ff094cd87e6e555e11")

_SHA256 = {
    "original": "e2170fc5a3e85fced5db4c44ccaae1f12e78537901401947cd24048c88814830",
    "machine-transcribed": "29dcbf584e38a511a0b7187587b0e66c08ef9b0e66061b92c7493d67768e7f58",
    "human-transcribed": "9e2e1e19489f086a3a7472542931e46117dd35b35d7aaa81e98c4048c2b0b06a",
}

DATASET = DataSet(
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


def _read(condition: str, split: str, representation: str | None) -> Loaded:
    if split == "train":
        path = REPOSITORY.fetch(f"HeySQuAD_json/HeySQuAD_train/train-common-{condition}-48849.json", None)
        return read_gold(path, PASSAGE)[0], file_checksum(path)
    path = REPOSITORY.fetch(f"HeySQuAD_json/HeySQuAD_test/dev-common-{condition}-1002.json", _SHA256[condition])
    return read_gold(path, PASSAGE)[0], _SHA256[condition]


def _spoken_slices(gold: Gold) -> Slices:
    # Remade by: spokenqa similarity BENCHMARK -o harness/spokenqa/benchmarks/similarity/BENCHMARK.csv
    table = Path(__file__).with_name("similarity") / f"{gold.benchmark.name}.csv"
    cosine = {row["id"]: float(row["cosine"]) for row in csv.DictReader(table.read_text("utf-8").splitlines())}
    return {**spoken_slices(gold), "similarity": similarity_slices([cosine[q.id] for q in gold.questions])}


def _condition(name: str, condition: str, given: str) -> Benchmark:
    spoken = condition != "original"
    return Benchmark(
        name,
        DATASET,
        PASSAGE,
        partial(_read, condition),
        input=given,
        split_aliases={"test": "dev"},
        trainable=True,
        typed=partial(typed_from, partial(_read, "original")) if spoken else as_asked,
        slices=_spoken_slices if spoken else type_slices,
    )


TEXT = _condition("heysquad-text", "original", "typed")
MACHINE = _condition("heysquad-machine", "machine-transcribed", "machine-transcripts")
HUMAN = _condition("heysquad-human", "human-transcribed", "human-transcripts")
