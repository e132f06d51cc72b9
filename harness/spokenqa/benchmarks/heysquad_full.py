"""The Hub's whole human validation split of HeySQuAD: 4,158 questions, most of them unanswerable."""

from dataclasses import replace
from functools import partial

import msgspec

from spokenqa.benchmarks import heysquad
from spokenqa.benchmarks.benchmark import Benchmark, SplitFile
from spokenqa.benchmarks.cache import cached_questions
from spokenqa.benchmarks.download import data_folder
from spokenqa.benchmarks.hub import HUMAN_SPEECH
from spokenqa.common.errors import InputError
from spokenqa.common.files import fingerprint
from spokenqa.conditions.source import HUMAN_TRANSCRIPTS
from spokenqa.inputs.gold_files import check_ids
from spokenqa.tasks.passage import PASSAGE, passage_question
from spokenqa.tasks.question import Question

QUESTIONS = 4158


class _Answer(msgspec.Struct):
    text: str
    answer_start: int


class _Row(msgspec.Struct):
    id: str
    question: str
    transcription: str
    context: str
    is_impossible: bool
    answers: list[_Answer]


def _questions() -> list[Question]:
    """Only the text columns are fetched."""
    try:
        rows = msgspec.convert(list(HUMAN_SPEECH.rows("dev", _Row.__struct_fields__)), list[_Row])
    except msgspec.ValidationError as error:
        raise InputError(f"{HUMAN_SPEECH.repository} does not have the documented schema: {error}.") from None
    if len(rows) != QUESTIONS:
        raise InputError(f"{HUMAN_SPEECH.repository} gave {len(rows):,} validation questions, not {QUESTIONS:,}.")
    questions = []
    for row in rows:
        answers = [(answer.text, answer.answer_start) for answer in row.answers if not row.is_impossible]
        questions.append(passage_question(row.id, row.transcription, row.context, answers))
        questions[-1].labels["typed"] = row.question
    check_ids(questions, HUMAN_SPEECH.repository)
    return questions


def _read(typed: bool, split: str, representation: str | None) -> SplitFile:
    both = _questions() if HUMAN_SPEECH.local_copy() else cached_questions(HUMAN_SPEECH.revision, _questions)
    questions = [
        msgspec.structs.replace(q, question=q.labels["typed"] if typed else q.question, labels={}) for q in both
    ]
    return SplitFile(questions, fingerprint(both))


HUMAN_FULL = Benchmark(
    name="heysquad-human-full",
    dataset=replace(
        heysquad.DATASET,
        key="heysquad-human-full",
        title="HeySQuAD full",
        about="All 4,158 human-spoken validation questions on the Hub, most of them unanswerable, under "
        "SQuAD 2.0's rules. Scores here do not compare with those on the paper's 1,002.",
        credit="The Hub release of HeySQuAD (CC BY 4.0), with SQuAD 2.0's passages and answers (CC BY-SA 4.0).",
    ),
    task=PASSAGE,
    read=partial(_read, False),
    source=HUMAN_TRANSCRIPTS,
    split_aliases={"test": "dev"},
    typed=partial(_read, True),
    family=heysquad.TEXT.family,
    at_hand=lambda: bool(HUMAN_SPEECH.local_copy()) or not data_folder(),
    audio=HUMAN_SPEECH,
)
