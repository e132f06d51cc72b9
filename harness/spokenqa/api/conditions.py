"""From a command's options to the condition that it runs under."""

from collections.abc import Sequence

from spokenqa.benchmarks.audio import with_recordings
from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError
from spokenqa.common.files import PathLike
from spokenqa.conditions.condition import Condition
from spokenqa.conditions.step import Stage, Step
from spokenqa.conditions.steps import stored_steps
from spokenqa.systems.record import RunRecord


def chosen_condition(
    gold: Gold, steps: Sequence[Step], *, heard: bool = False, audio: PathLike | None = None
) -> tuple[Gold, Condition]:
    """The benchmark's own condition with these steps, and the questions that can be asked under it.

    Naming clips, or any step that changes sound, means that the questions are heard.
    """
    condition = gold.condition_of(gold.source, *gold.benchmark.steps, *steps)
    if heard or audio or gold.benchmark.heard or condition.until_heard.steps:
        return with_recordings(gold, condition, audio)
    return gold, condition


def condition_of_transcripts(gold: Gold, steps: Sequence[Step], recogniser: RunRecord | None) -> Condition:
    """The condition of a run on transcripts that an earlier command made. Its record says what was heard."""
    if any(step.stage < Stage.RECOGNISER for step in steps):
        raise InputError("--questions holds transcripts, whose sound cannot change. Give such options to transcribe.")
    if recogniser is None:
        return gold.condition_of(gold.audio_source(clips=None), *gold.benchmark.steps, *steps)
    after_hearing = [step for step in gold.benchmark.steps if step.stage > Stage.RECOGNISER]
    heard_under = stored_steps(recogniser.step_options())
    return gold.condition_of(gold.audio_source(recogniser.audio), *heard_under, *after_hearing, *steps)
