"""Have a model judge free-text answers. It goes through the same runner as any system, so it resumes."""

import re
from dataclasses import replace

from spokenqa import benchmarks
from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.own import own_benchmark
from spokenqa.common.errors import InputError, first_few, quoted
from spokenqa.common.files import cache_folder, fingerprint
from spokenqa.results.result import Result
from spokenqa.results.scored import Grades
from spokenqa.runs.answering import answer
from spokenqa.runs.outputs import Output
from spokenqa.systems.chat.prompting import STOCK_PROMPTS
from spokenqa.systems.request import ChatOptions, Request
from spokenqa.tasks.question import Question
from spokenqa_metrics.answers import answer_text
from spokenqa_metrics.scorer import CORRECT

_VERDICT = re.compile(r"\W*(?:(yes|correct|right|true)|no|incorrect|wrong|false)\b", re.IGNORECASE)


def graded(result: Result, request: Request) -> Result:
    """Abstentions, and questions with no answer, need no opinion and keep the rule's verdict."""
    gold, answers = result.gold, result.predictions.answers if result.predictions else {}
    if CORRECT not in result.scores.values:
        raise InputError(f"{gold} has no free-text score for --grader to give.")
    cases = []
    for question, typed in zip(gold.questions, gold.typed, strict=True):
        if (given := answers.get(question.id)) and any(question.judges):
            accepted = dict.fromkeys(answer_text(question.context, judge) for judge in question.judges)
            case = f"Accepted answers: {' | '.join(accepted)}\n\nReply: {answer_text(question.context, given)}"
            cases.append(Question(question.id, typed, case, group=question.group, judges=()))
    return replace(result, grades=Grades(request.system, _verdicts(cases, gold, request) if cases else {}))


def _verdicts(cases: list[Question], gold: Gold, request: Request) -> dict[str, float]:
    asked = benchmarks.load(own_benchmark("verdicts", cases, gold.task))
    request = replace(request, chat=ChatOptions(prompt=str(STOCK_PROMPTS / "grader-1.txt")))
    path = cache_folder() / "verdicts" / f"{fingerprint([request.system, asked.checksum])[:16]}.json"
    run = answer(asked, request, Output(path, in_cache=True))
    if run.failures:
        raise InputError(
            f"{request.system} gave no verdict on {first_few(run.failures)} ({next(iter(run.failures.values()))}). "
            "The other verdicts are kept for when you repeat the command."
        )
    said = {key: answer_text(asked.by_id[key].context, found) for key, found in run.predictions.answers.items()}
    verdicts = {key: 100.0 * bool(match[1]) for key, text in said.items() if (match := _VERDICT.match(text))}
    if unclear := [key for key in said if key not in verdicts]:
        raise InputError(
            f"{request.system} answered neither yes nor no on {first_few(unclear)}, but {quoted(said[unclear[0]])}. "
            "Choose a grader that follows instructions."
        )
    return verdicts
