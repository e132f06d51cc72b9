"""What a task decides. The rest of the harness reads these fields, and never asks which task it has."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from spokenqa.common.errors import unknown
from spokenqa.tasks.question import Question
from spokenqa_metrics.answers import Answer, locate
from spokenqa_metrics.scorer import Metric, Scorer, leave_one_out
from spokenqa_metrics.scores import Slices, slice_masks

_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_PLAIN = {**_PLAIN_QUOTES, **str.maketrans("‐‑–—\u00a0\u202f", "----  ")}


def label_slices(questions: Sequence[Question], typed: Sequence[str]) -> Slices:
    """A label that no question has a value for is no slice."""
    slices = {name: slice_masks([q.labels[name] for q in questions], ("yes", "no")) for name in questions[0].labels}
    return {name: masks for name, masks in slices.items() if set(masks) - {"unlabelled", "other"}}


def as_written(context: str, text: str) -> Answer:
    """In the context's own typography, if the two differ only in that."""
    plain = text.translate(_PLAIN)
    for wanted in (plain, plain.removesuffix(".")):
        if wanted and (at := context.translate(_PLAIN).find(wanted)) >= 0:
            return locate(context, (context[at : at + len(wanted)],))
    return (text.translate(_PLAIN_QUOTES),)


def each_judge(question: Question) -> dict[str, Any]:
    return {"judges": [question.hub_layout(answer) for answer in question.judges]}


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """Only `name`, `groups` and `protocols` are needed."""

    name: str
    groups: str
    """What questions come in, in the plural."""

    # Scoring
    protocols: Mapping[str, type[Scorer[Any]]]
    """The default first. Each names its own metrics."""
    protocol_aliases: Mapping[str, str] = field(default_factory=dict)
    reported_protocols: Sequence[str] = ()
    """Those that reports and the site show beside the chosen one."""
    slices: Callable[[Sequence[Question], Sequence[str]], Slices] = label_slices
    """Takes the questions, and each as it was typed."""
    judges_abstain: bool = False
    """Whether each judge decided if there is an answer. Then systems may abstain, and human scores cover that."""
    human_title: str = "Human"
    gold_copy_share: float = 0.95
    """The share of answers equal to some judge's above which no known system gets."""

    # Answers
    multi_span: bool = False
    per_judge_ids: bool = False
    """Whether `<question id>_<judge>` also names a question."""
    turns: re.Pattern[str] | None = None
    """What marks a speaker, where texts are turns. The question proper then ends what leads up to it."""
    store: Callable[[Answer, str, str], Answer] = lambda answer, context, target: locate(target, answer)
    """An answer to a context, as an entry stores it for the same context in a target representation."""
    align: Callable[[str, Answer], Answer] | None = None
    """Moves loose quotes onto the context, where answers are scored by position."""
    quote: Callable[[str, str], Answer] = as_written
    """The answer that a reply's text gives in a context."""
    reference: Callable[[Question], dict[str, Any]] = each_judge
    """The gold columns of `load_dataset`."""

    # Systems
    baselines: Mapping[str, Callable[[Question], Answer]] = field(default_factory=dict)
    """Those beyond no-answer."""
    prompt: str = "passage-1"
    abstaining_prompt: str = "passage-or-none-1"
    closed_book_prompt: str | None = None
    """Where questions can be asked without their context. `closed_book_metric` then ranks."""
    closed_book_metric: Metric | None = None
    audio_prompts: Mapping[str, str] = field(default_factory=dict)
    """What replaces a stock prompt when the question is a clip."""
    max_answer_tokens: int = 30
    windows: Literal["first", "all"] = "all"

    # Training
    loss: Literal["fhl", "span"] = "span"
    targets: Callable[[Question], Sequence[Answer]] = lambda question: question.judges[:1] or ((),)
    tuned_lengths: Sequence[int] = (30,)
    """The limits on an answer's tokens that tuning chooses from."""

    def protocol(self, name: str | None = None) -> str:
        name = self.protocol_aliases.get(name, name) if name else next(iter(self.protocols))
        if name not in self.protocols:
            raise unknown("protocol", name, self.protocols)
        return name

    def beside_people(self, protocol: str) -> str:
        """A judge is scored against the others, so only the n-1 rule puts a system on that footing."""
        fair = (name for name in (protocol, *self.protocols) if self.protocols[name].combine is leave_one_out)
        return next(fair, protocol)

    def reported_with(self, protocol: str | None = None) -> list[str]:
        return list(dict.fromkeys([self.protocol(protocol), *self.reported_protocols]))
