"""What a chat model's reply says, without its reasoning and its dressing. The gold answers play no part."""

import json
import re
from contextlib import suppress

_TAG = r"(?:think|thinking|thought|thoughts|reasoning|seed:think)"
THOUGHT_OPENS = re.compile(
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>|<\|channel\|?>(?:analysis|thought)"
    r"|\AHere is my thought process:|\A(?-i:analysis(?=[A-Z]))",
    re.IGNORECASE,
)
THOUGHT_CLOSES = re.compile(
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>|<\|channel\|>final<\|message\|>"
    r"|<channel\|>|assistantfinal|Here is my response:",
    re.IGNORECASE,
)

_CONTROL = re.compile(r"<\|\w{1,40}\|>|</?(?:answer|response|final_answer)>|```\w*\n|```", re.IGNORECASE)
_TAGGED = re.compile(r"<answer>([^<]*)|\\boxed\{(?:\\text\w*\{)?([^{}]*)", re.IGNORECASE)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`)(?=[^\s*_`])([^\n]{1,2000}?)(?<!\s)\1(?![\w*])")
_LINE_START = re.compile(r"^[ \t]*(?:#{1,6}|>|[-*•])[ \t]+", re.MULTILINE)
_LABEL = re.compile(
    r"(?:^|(?<=[.!?] ))[ \t]*(?:(?:the|my|final|short|correct|exact) ){0,3}(?:answer|response)[ \t]*(?::|：|$| [-–—] )"
    r"|\Athe (?:\w+ ){0,2}(?:phrase|quote)(?: \w+){0,8} (?:is|was)(?::|(?= [\"“]))"
    r"|\AA:|\bthe (?:(?:final|short|correct) )?answer(?: to (?:the|this|your) question)? (?:is|was|would be)\b:?",
    re.IGNORECASE | re.MULTILINE,
)
_AFTERTHOUGHT = re.compile(r"\s\(?(?:Explanation|Reasoning|Reason|Evidence|Source|Note|Justification):")
_IN_QUOTES = re.compile(r"""["“„«]([^"“”„«»]*)["”“»][.,!]?|['‘](.*)['’][.,!]?""", re.DOTALL)
_SOURCE = r"(?:the |this )?(?:given |provided )?(?:passage|context|text|transcript|meeting|information)"
_DECLINES = re.compile(
    r"\W*(?:(?:sorry|i'm sorry|unfortunately|based on [\w ]{1,40}|according to [\w ]{1,40}),? (?:but )?)?(?:"
    r"(?:(?:the|this) question is |it is |it's |this is )?(?:unanswerable|unanswered|not answerable)\b.*"
    r"|n/a|(?:there (?:is|was) )?no answer(?: (?:was|is|given|found|provided|in|to)\b.*)?"
    r"|(?:nobody|no one) (?:answered|answers)\b.*"
    r"|(?:(?:the|this) (?:question|answer) |it |this )?(?:cannot|can't|can not) be (?:answered|determined|found)\b.*"
    r"|(?:the|this) question (?:was|is) (?:not|never) answered\b.*"
    rf"|{_SOURCE} (?:does not|doesn't) (?:say|answer|mention|contain|provide|specify|state|include|give)\b.*"
    rf"|(?:it is |it's )?not (?:(?:mentioned|stated|specified|provided|given|found) )?in {_SOURCE}"
    r"|i (?:don't|do not) know(?: the answer)?|i (?:cannot|can't) (?:answer|determine|tell)\b.*"
    r")\W*",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"(?<!sorry,)(?<!sorry) (?:but|however)\b", re.IGNORECASE)


def holds_reasoning(reply: str) -> bool:
    return bool(THOUGHT_CLOSES.search(reply) or THOUGHT_OPENS.match(reply.lstrip()))


def after_reasoning(reply: str) -> str:
    """What follows the last thought. A template may have opened it, and one that never closes leaves nothing."""
    return THOUGHT_OPENS.split(THOUGHT_CLOSES.split(reply.strip())[-1], maxsplit=1)[0].strip()


def undressed(text: str) -> str:
    """Without tags, Markdown, a label and what precedes it, an explanation that follows, and quotation marks."""
    if tagged := _TAGGED.findall(text):
        text = "".join(tagged[-1])
    text = _CONTROL.sub("", text).strip()
    with suppress(ValueError, RecursionError, AttributeError, KeyError):
        text = str({key.lower(): value for key, value in json.loads(text).items()}["answer"] or "")
    text = _LINE_START.sub("", _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text)))
    *before, text = _LABEL.split(text)
    text = _AFTERTHOUGHT.split(text.strip(), maxsplit=1)[0]
    return unquoted(text.partition("\n\n")[0] if before else text)


def unquoted(text: str) -> str:
    inside = _IN_QUOTES.fullmatch(text := text.strip())
    return (inside[1] or inside[2] or "").strip() if inside else text


def declines(text: str) -> bool:
    """Whether its first sentence says that there is no answer, and it does not go on to give one."""
    first = re.split(r"(?<=[.!?])\s|\n", text.replace("’", "'"), maxsplit=1)[0]
    return bool(_DECLINES.fullmatch(first)) and not _HEDGE.search(text)
