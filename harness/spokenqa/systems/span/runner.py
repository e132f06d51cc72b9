"""Span models. They run in bf16 where that is faster, and every close call is redone in fp32."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import msgspec
import numpy as np
import torch

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, printable
from spokenqa.conditions.item import Item
from spokenqa.systems.batches import BatchBudget
from spokenqa.systems.devices import open_device
from spokenqa.systems.fast.layers import bf16_twin, has_bf16, pack_linears, packing_helps_encoders
from spokenqa.systems.model_files import ModelFiles
from spokenqa.systems.record import MIXED_PRECISION, RunSettings
from spokenqa.systems.request import Request, Settings
from spokenqa.systems.span.decoding import Best, Decision, Logits, best_span
from spokenqa.systems.span.reader import ReaderCard, load_reader, read_card
from spokenqa.systems.span.windows import Window, Windower
from spokenqa.systems.worker import Batches
from spokenqa.tasks.response import Candidate, Response

CHUNK = 64
"""Questions that are tokenised, run and saved together. It bounds memory, and what a kill can cost."""

MARGIN_FACTOR = 6
"""A call is close within this many times the bf16 error that the model shows between its leading logits."""

_CALIBRATION_WINDOWS = 8
_FEW_QUESTIONS = 32  # Measuring the error would cost more than bf16 saves.
_CPU_BATCH_TOKENS = 1024
_MOST_BATCH_TOKENS = 16_384


def _span_budget(model: Any) -> BatchBudget:
    return BatchBudget.of(model, on_cpu=_CPU_BATCH_TOKENS, most=_MOST_BATCH_TOKENS)


def run_windows(
    model: Any, windower: Windower, windows: Sequence[Window], budget: BatchBudget | None = None
) -> list[Logits]:
    """Logits in fp32 for each window. Batches hold windows of like length, so little is spent on padding."""
    device = next(model.parameters()).device

    def read(taken: list[int]) -> list[Logits]:
        inputs = windower.batch([windows[i] for i in taken])
        output = model(**{name: torch.from_numpy(array).to(device) for name, array in inputs.items()})
        start, end = output.start_logits.float().cpu().numpy(), output.end_logits.float().cpu().numpy()
        votes = getattr(output, "has_answer_logits", torch.zeros(len(taken), 2))
        odds = (votes[:, 1] - votes[:, 0]).tolist()
        return [Logits(start[row], end[row], odds[row]) for row in range(len(taken))]

    budget = budget or _span_budget(model)
    results: dict[int, Logits] = {}
    with torch.inference_mode():
        for batch in budget.run({i: len(window.ids) for i, window in enumerate(windows)}, read):
            results |= batch
    return [results[i] for i in range(len(windows))]


def run_questions(
    model: Any, windower: Windower, cut: Sequence[list[Window]], budget: BatchBudget | None = None
) -> list[list[Logits]]:
    logits = iter(run_windows(model, windower, [window for windows in cut for window in windows], budget))
    return [list(islice(logits, len(windows))) for windows in cut]


class SpanModel:
    def __init__(self, files: ModelFiles, request: Request, gold: Gold) -> None:
        request.refuse_chat_options("a span model")
        if request.form.has_clip or not request.form.has_context:
            raise InputError(
                f"{files.name} is a span model. It needs the passage, and for audio a recogniser: use --asr."
            )
        device, card = open_device(request.model.device), read_card(files)
        self.model = (load_reader(files) if card else _load_hub_head(files)).to(device)
        self.budget = _span_budget(self.model)
        settings = request.settings
        if card and card.task == gold.task.name:
            settings = msgspec.structs.replace(card.reading, **settings.chosen())
            if card.representation and gold.representation not in (card.representation, None):
                note(f"Warning: {files.name} was trained on --representation {card.representation}.")
        positions = getattr(self.model.config, "max_position_embeddings", None)
        self.windower = Windower(files.part("AutoTokenizer"), positions, gold.task, settings)
        self.decision = _decision(settings, card, gold)

        self.fast, self.margin = None, math.inf
        if request.model.precision == "auto" and has_bf16(device) and len(gold.questions) >= _FEW_QUESTIONS:
            self._calibrate([question.item() for question in gold.questions])
        precision = MIXED_PRECISION if self.fast else "fp32"
        described = RunSettings(
            **self.windower.settings().chosen(), **msgspec.to_builtins(self.decision), precision=precision
        )
        self.record = files.record("span", self.model, described)
        if packing_helps_encoders():
            trial = self.windower.cut(gold.questions[0].item())[:1]
            pack_linears(self.model, lambda: run_windows(self.model, self.windower, trial))
        if self.fast:
            self.record.close_calls = {"margin": round(self.margin, 4), "redone": 0}
        if card:
            self.record.trained_on, self.record.tuned_on = card.trained_on, card.tuned_on
            self.record.training_data, self.record.recipe = card.training_data, card.recipe

    def _calibrate(self, questions: Sequence[Item]) -> None:
        """Measure what bf16 does to this model, on windows that are the same for every shard and restart."""
        spread = questions[:: len(questions) // _CALIBRATION_WINDOWS][:_CALIBRATION_WINDOWS]
        windows = [self.windower.cut(question)[0] for question in spread]
        try:
            twin = bf16_twin(self.model)
            rough = run_windows(twin, self.windower, windows)
        except (RuntimeError, TypeError, ValueError, AttributeError, NotImplementedError) as cause:
            note(f"Running in fp32, which is slower, because bf16 failed here: {printable(str(cause))}")
            return
        errors: list[float] = []
        for window, fast, exact in zip(windows, rough, run_windows(self.model, self.windower, windows), strict=True):
            for ours, theirs in ((fast.start, exact.start), (fast.end, exact.end)):
                leading = np.append(np.argsort(theirs[: len(window.ids)])[-8:], window.null)
                error = (ours - theirs)[leading]
                errors.extend(error - error.mean())  # A shift of all logits changes no answer.
        margin = MARGIN_FACTOR * float(np.sqrt(np.mean(np.square(errors))))
        if margin < 1:  # Beyond this most calls would be close. It is also False for NaN.
            self.fast, self.margin = twin, margin

    def _best(self, model: Any, cut: Sequence[list[Window]]) -> list[Best]:
        pairs = zip(cut, run_questions(model, self.windower, cut, self.budget), strict=True)
        return [best_span(windows, logits, self.decision.max_answer_tokens) for windows, logits in pairs]

    def work(self, items: Sequence[Item]) -> Batches:
        ordered = sorted(items, key=lambda question: -len(question.context))
        for at in range(0, len(ordered), CHUNK):
            chunk = ordered[at : at + CHUNK]
            cut = [self.windower.cut(question) for question in chunk]
            best = self._best(self.fast or self.model, cut)
            if self.record.close_calls:
                close = [i for i, found in enumerate(best) if not self.decision.margin(found) > self.margin]
                for i, found in zip(close, self._best(self.model, [cut[i] for i in close]), strict=True):
                    best[i] = found
                self.record.close_calls["redone"] += len(close)
            yield {q.id: self._response(found) for q, found in zip(chunk, best, strict=True)}

    def _response(self, best: Best) -> Response:
        """The answer, with the best span and the no-answer score, so that another threshold needs no second run."""
        no_answer = round(min(self.decision.no_answer_score(best), 1e9), 4)
        candidate = Candidate((best.span,) if best.span else (), no_answer)
        return Response(answer=self.decision.answer(best), candidate=candidate)


def _load_hub_head(files: ModelFiles) -> Any:
    model, missing = files.load("AutoModelForQuestionAnswering")
    if missing:
        raise InputError(
            f"{files.name} has no question-answering head (no {min(missing)}), so its answers would be random. "
            "Choose a fine-tuned model, or fine-tune this one with: spokenqa train"
        )
    return model


def _decision(settings: Settings, card: ReaderCard | None, gold: Gold) -> Decision:
    """The user's choices, then what a checkpoint was tuned to on this task, then the benchmark's defaults."""
    tuned = card.decision if card and card.task == gold.task.name else Decision(gold.task.spans.max_answer_tokens, True)
    abstain = gold.has_unanswerable if settings.abstain is None else settings.abstain
    length = settings.max_answer_tokens or tuned.max_answer_tokens
    threshold = settings.null_threshold
    if threshold is not None and (not math.isfinite(threshold) or (not abstain and settings.abstain is None)):
        raise InputError("--null-threshold takes a finite number, and needs a run that may --abstain.")
    if not abstain:
        return Decision(length, abstain=False)
    if threshold is not None:
        return Decision(length, abstain=True, null_threshold=threshold)
    return msgspec.structs.replace(tuned, max_answer_tokens=length, abstain=True)
