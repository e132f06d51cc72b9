"""Where a model's own turn ends, in a reply that runs on into new questions or turns of a chat."""

import re

from spokenqa_metrics.markup import without_tokens
from spokenqa_metrics.statements import ANSWER_WORDS, is_preamble, is_short
from spokenqa_metrics.thoughts import outside_thoughts

_END_TOKEN = re.compile(
    r"""
      </s> | <eos> | <(?:end|start)_of_(?:turn|utterance)> | <turn\|> | \[INST\]
    | <[|｜] (?: eo[stm] (?:_id)? | im_end | im_start | start_header_id | return | user
              | end (?: [_▁]?of[_▁]? (?:text|turn|sentence) (?:_token)? )? ) [|｜]>
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PROMPT_WORDS = r"""
    question | q | user | human | instruction | (?P<source> passage | context )
    | frage | pregunta | pergunta | domanda | vraag | вопрос | سؤال | प्रश्न | 问题 | 問題 | 问 | 用户 | 質問 | 질문
"""
_PROMPT_LABEL = re.compile(
    rf"""
    (?<!\w) (?: ^ [ \t#*]*+ | (?<=[.!]\ ) | (?<=。) | (?<=\ ) (?=(?-i:Question|User|Human):) )
    (?: (?:next|new|another)\ )? (?:{_PROMPT_WORDS}) \ ?\d*+ \** [:：]
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_ANSWER_LABEL = re.compile(rf"\b (?:{ANSWER_WORDS}|a|assistant) \ ?\d*+ \** [:：]", re.IGNORECASE | re.VERBOSE)
_ANSWERED_QUESTION = re.compile(rf"\n [^\n?？]++ [?？] [\s#*]++ {_ANSWER_LABEL.pattern}", re.IGNORECASE | re.VERBOSE)


def own_turn(reply: str, context: str = "") -> str:
    """What follows a reply's reasoning, up to where the model starts a turn that nobody asked for."""
    for stretch in outside_thoughts(reply):
        turn = _before_end_token(stretch)
        if turn not in context:
            turn = _before_new_question(turn)
        if turn and turn != stretch:
            break
    return without_tokens(turn).strip()


def _before_end_token(text: str) -> str:
    """The text up to its first end-of-text token. The token that opens the model's own turn ends nothing."""
    end = _END_TOKEN.search(text)
    if end and end.start() == 0 and "start" in end[0]:
        end = _END_TOKEN.search(text, end.end())
    if end:
        return text[: end.start()].strip()
    return text


def _before_new_question(text: str) -> str:
    """The text up to the first question that follows an answer."""
    if ":" not in text and "：" not in text:
        return text
    turn = _before_bare_question(_before_prompt_label(text))
    # A model may put questions to itself on the way to a final answer.
    if "final answer" in text.lower() and "final answer" not in turn.lower() and not is_short(turn):
        return text
    return turn


def _before_prompt_label(text: str) -> str:
    """The text up to a label such as "Question:" or "User:". A reply may repeat its prompt before it answers."""
    label = _PROMPT_LABEL.search(text)
    if label and is_preamble(text[: label.start()]):
        answer = _ANSWER_LABEL.search(text, label.end())
        if answer is None:
            return text
        label = _PROMPT_LABEL.search(text, answer.end())
    if label is None:
        return text
    turn = text[: label.start()].strip()
    # After a sentence, "Context:" starts a new prompt only if a question follows. Otherwise it explains.
    if label["source"] and not is_short(turn) and not _PROMPT_LABEL.search(text, label.end()):
        return text
    return turn


def _before_bare_question(text: str) -> str:
    """The text up to an unlabelled question that it goes on to answer, if a short or labelled answer came first."""
    question = _ANSWERED_QUESTION.search(text)
    if question is None:
        return text
    turn = text[: question.start()].strip()
    if not is_preamble(turn) and (is_short(turn) or _ANSWER_LABEL.search(turn)):
        return turn
    return text
