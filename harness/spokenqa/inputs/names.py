"""The column names that leave no doubt, alone or as the set that another tool writes. No others are guessed."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

CLIP_COLUMN = "audio_filepath"
"""NeMo names a clip, and so its question, by its path."""

INDEX_COLUMNS = ("index", "__index_level_0__")
NO_ANSWER_COLUMN = "no_answer_probability"

SURE_NAMES: Mapping[str, Sequence[str]] = {
    "id": ("question_id", "id", "qid", CLIP_COLUMN),  # Beside question_id, a plain id is only a row number.
    "question": ("question", "questions"),
    "context": ("context", "passage", "paragraph"),
    "choices": (
        "choices",
        "options",
        "answer_choices",
        "answer_options",
        "question.choices",
        "doc.choices",
        "doc.options",
    ),
    "answer": ("judges", "answers"),
    "prediction": ("prediction_text", "prediction", "predicted_answer", "predicted", "predictions", "reply"),
    "transcript": ("pred_text", "hypothesis", "hyp"),
}
ANSWER_NAME = re.compile(r"(?:gold_)?answers?(?:_text)?(?P<number>_?\d+)?|gold")
"""The answer columns of a sheet, which may have several."""
OPTION_STEMS = ("option", "choice", "options", "choices", "opt", "op", "")
"""What stands before the letter or number in the names of columns that hold one option each."""


@dataclass(frozen=True, kw_only=True)
class ToolOutput:
    """The columns in which another harness saves its replies beside the gold."""

    signs: Collection[str]
    """A file that has all these columns is this tool's."""
    names: Mapping[str, Sequence[str]]
    """Each role's columns, best first. They differ between the tool's versions and data sets."""
    others: Collection[str] = ()
    """Its other columns of text, which are no passage."""


TOOL_OUTPUTS = {
    "VoiceBench": ToolOutput(
        signs=("prompt", "response"),
        names={"question": ("question", "prompt"), "answer": ("reference",), "prediction": ("response",)},
    ),
    "AudioBench": ToolOutput(
        signs=("model_prediction", "task_type"),
        names={
            "question": ("question", "text", "instruction"),
            "answer": ("reference",),
            "prediction": ("model_prediction",),
        },
    ),
    "Ultravox": ToolOutput(
        signs=("generated_answer", "expected_answer"),
        names={"question": ("transcript",), "answer": ("expected_answer",), "prediction": ("generated_answer",)},
        others=("question", "history"),
    ),
    "Kimi-Audio": ToolOutput(
        signs=("real_prompt", "prediction"),
        names={"question": ("audio_content",), "prediction": ("prediction",)},
        others=("question", "real_prompt"),
    ),
    "lmms-eval and lm-evaluation-harness": ToolOutput(
        signs=("filtered_resps", "target"),
        names={
            "id": ("doc.question_id", "doc.id", "doc.qid"),
            "question": ("doc.question", "input"),
            "context": ("doc.context",),
            "answer": ("doc.answers", "target"),
            "prediction": ("filtered_resps",),
        },
        others=("input", "arguments", "resps", "target"),
    ),
}


def tool_of(columns: Collection[str]) -> ToolOutput | None:
    for tool in TOOL_OUTPUTS.values():
        if all(sign in columns for sign in tool.signs):
            return tool
    return None
