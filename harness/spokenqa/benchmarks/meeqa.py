"""MeeQA: questions that people asked in meetings, answered in the transcript that follows."""

from spokenqa.benchmarks.benchmark import Benchmark, SplitFile
from spokenqa.benchmarks.cache import cached
from spokenqa.benchmarks.download import Repository
from spokenqa.common.files import file_checksum
from spokenqa.conditions.source import MEETING_TRANSCRIPT
from spokenqa.inputs.gold_files import read_gold
from spokenqa.tasks.meeting import MEETING
from spokenqa.tasks.question import Question
from spokenqa_leaderboard.dataset import Dataset

REPOSITORY = Repository("reutapel", "MeeQA", "7b9a6c43eef4e0830336862ffc19b48ff52615a6")

_FOLDERS = {
    "k1": "1_pre_only_switch_speaker",
    "k0": "only_switch_speaker",
    "k2": "2_pre_only_switch_speaker",
    "original": "original",
}
_SHA256 = {
    ("k1", "dev"): "a06d46e052c946092d61323e15ec77e071e36d3ca192eac8587fb6885e5fec84",
    ("k1", "test"): "28dcc673b6c1732cfffb076d96425716973f3d0b18540db7f46b0e7bf46c1cfd",
    ("k0", "dev"): "505eb1b46b5ae9ca4a1892fb181d4b05a7fa917c18b0a4b0bae430dbef32e798",
    ("k0", "test"): "9a65185b8be59aa5956dca730f3242d485e5c4c1d8fa205c39fcc06239db29b8",
    ("k2", "dev"): "73ad4432ec6db98587d10e4fd53e45050cf56bb6acc39ba4d2c2388036d333d6",
    ("k2", "test"): "0b6b3534c574550ee37393f1faaa877de3ae46e9dd7666821a3a39eb502e305d",
    ("original", "dev"): "80291048f20b02aec4922295a4bd7fcbe8328c94d1a83658012b1764fce9d564",
    ("original", "test"): "ce151ef0f574e7254e630f113260449f998444183a7eb45f563b941cef596b05",
}

DATASET = Dataset(
    key="meeqa",
    title="MeeQA",
    about="Questions that people asked in real meetings. A system marks the answer in the transcript that "
    "follows, or says that nobody gave one. Up to three judges answered each question.",
    credit="Collected by Apel, Braude, Kantor and Kolman and labelled by their judges, from the AMI and ICSI "
    "corpora, FOMC transcripts and public board meetings. It states no licence, so its text is not republished.",
    citation="""@misc{apel2023meeqa,
  title = {{MeeQA}: Natural Questions in Meeting Transcripts},
  author = {Reut Apel and Tom Braude and Amir Kantor and Eyal Kolman},
  year = {2023}, eprint = {2305.08502}, archivePrefix = {arXiv}
}""",
)


def _read(split: str, representation: str | None) -> SplitFile:
    assert representation
    their_split = "validation" if split == "dev" else split
    file = f"Data/{_FOLDERS[representation]}/{their_split}_data.json.zip"
    pinned = _SHA256.get((representation, split))
    path = REPOSITORY.fetch(file, pinned)
    if pinned is None:
        return SplitFile(read_gold(path)[0], file_checksum(path))
    return SplitFile(cached(pinned, list[Question], lambda: read_gold(path)[0]), pinned)


MEEQA = Benchmark(
    name="meeqa",
    dataset=DATASET,
    task=MEETING,
    read=_read,
    source=MEETING_TRANSCRIPT,
    splits=("dev", "test"),
    trainable=True,
    representations={
        name: short for short, folder in _FOLDERS.items() for name in (short, folder, short.replace("k", "k="))
    },
)
