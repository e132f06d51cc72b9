"""Step 4: weigh what a reply says of each option that it names."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from spokenqa_metrics.choices.letters import OPTION_WORDS
from spokenqa_metrics.choices.mentions import Mention
from spokenqa_metrics.free_text.statements import Statement
from spokenqa_metrics.free_text.tokens import Role, Token, Tokens, written
from spokenqa_metrics.statements import ANSWER_WORDS

_FLAGS = re.IGNORECASE | re.VERBOSE
_REACH = 20  # Tokens that are read on either side of a mention.
_FILLER = rf"""
    (?: [\s:(,–—] | \b (?: {OPTION_WORDS} | the | an? | most | likely | probably | \w+ly | therefore | thus | then
                         | indeed | actually | still | either | both ) \b )*
"""
_COPULA = r"(?: \b (?: is | are | was | be | s | es | est | ist | é | è | это ) | [是为為は:–—] )"
_GOOD = r"(?: correct | right | best | final | closest | most\ \w+ )"
_DECLARES = re.compile(
    rf"""
    (?: (?: (?<![a-z]) (?:{ANSWER_WORDS}) | \b {_GOOD}\ (?:option|choice|one|statement|letter)
          | \b my\ (?:choice|pick) )
        (?: [^,;:]{{0,100}} {_COPULA} | \ ?(?:는|은) )?
      | \A \W* (?: option | choice ) \ ?:
      | \b (?: choose | chose | pick | select | go(?:ing)?\ (?:with|for) | opt\ for | (?:i|d|would|ll)\ say ) | [选選] )
    {_FILLER} \Z
    """,
    _FLAGS,
)
_PREDICATE = re.compile(rf"{_COPULA} {_FILLER} \Z", _FLAGS)
_ONLY_INTRODUCES = re.compile(rf"(?: {_FILLER} (?: ok(?:ay)? | well | um+ | uh+ | hm+ | sure ) )? {_FILLER}", _FLAGS)
_VERB = r"""
    (?: (?: which | that | this | it )\ )?
    (?: is | are | s | was | seems (?:\ to\ be|\ like)? | would\ be | must\ be | as )\ (?: (?:also|\w+ly)\ )?
"""
_APPROVES = re.compile(
    rf"""
    [\s):,.–—]* (?: {_VERB} (?: (?:the|my|our)\ )? (?: {_GOOD} | answer | true | one ) \b
                 | \(?\ ? (?: correct | right | yes ) \ ?(?: [.,)!–—] | \Z ) | [✓✔✅] | fits\ best | 是?正确 )
    """,
    _FLAGS,
)
_REJECTS = re.compile(
    rf"""
    [\s):,.(–—]*
    (?: (?:{_VERB})? (?: wrong | incorrect | false | unlikely | out | ruled\ out | impossible ) \b (?!\ of)
      | (?: (?:{_VERB})? not | isn't | aren't | can't\ be | cannot\ be )
        (?: \ (?: (?:the|an?)\ )? (?: {_GOOD} | answer | it | true | possible ) \b | \ ?[.,] | \Z )
      | (?: does\ not | doesn't | don't | do\ not )\ (?: fit | work | apply | make\ sense )
      | can\ be\ (?: eliminated | ruled\ out | excluded ) | no\ ?(?:[.,]|\Z) | [✗✘❌] | 不对 | 不正确 | 是?错 )
    """,
    _FLAGS,
)
_DISMISSES = re.compile(
    rf"""
    \b (?: rul(?:e|es|ing)\ out | eliminat(?:e|es|ing) | exclud(?:e|es|ing) | except | tempted\ to\ \w+
         | (?:wrong|incorrect)\ (?:answer|option|choice)s? (?:\ is|\ are)?
         | (?:n't|not|never)\ (?: think | believe | choose | pick | select | say | go\ with ) (?:\ \w+){{0,3}}
         | (?:some|many|people|one|you)\ (?:might|may|would|often)\ (?:think|say|choose|pick) (?:\ \w+){{0,3}} )
    {_FILLER} \Z
    """,
    _FLAGS,
)
_ASKS_FOR_THE_ODD_ONE = re.compile(r"\b(?:not|incorrect|false|wrong|except|untrue)\b", re.IGNORECASE)
_CONCLUDES = re.compile(
    r"\b (?: so | therefore | thus | hence | final(?:ly)? | overall | leaves | leaving | but | however ) \b", _FLAGS
)
_LINKS = frozenset([",", "/", "(", ")", "option", "either", "the", "a", "an", "it", "s", "is", "be"])
_LINKING_ROLES = frozenset([Role.AND, Role.OR, Role.HEDGE])


class Force(IntEnum):
    """How plainly a reply offers an option as its answer. The strongest comes last."""

    REJECTED = auto()
    """It is negated, called wrong, or only supposed."""
    NAMED = auto()
    ASSERTED = auto()
    """It follows "it is", or its sentence restates the question."""
    ALONE = auto()
    """Its sentence holds nothing else."""
    APPROVED = auto()
    """It is called right, as in "B is correct"."""
    DECLARED = auto()
    """It follows words such as "the answer is" or "I choose"."""


class Claim(NamedTuple):
    """What a reply says of one option, or of several that it lists together."""

    mentions: list[Mention]
    force: Force
    opens_reply: bool
    opens_sentence: bool
    concludes: bool
    """Whether it follows a word such as "so" in its sentence."""
    corrects: bool
    """Whether a word such as "wait" stands between it and the claim before."""

    @property
    def options(self) -> set[int]:
        return {mention.option for mention in self.mentions}


def claims_in(reply: Statement, question: Statement) -> list[Claim]:
    claims: list[Claim] = []
    wants_the_odd_one = bool(_ASKS_FOR_THE_ODD_ONE.search(" ".join(question.keys)))
    has_corrected = False
    read_to = 0
    for start, end in _lists(reply.tokens):
        lead, tail = _lead(reply, start), _tail(reply, end)
        opens_sentence = bool(_ONLY_INTRODUCES.fullmatch(written(lead)))
        force = _force(reply, start, lead, tail, wants_the_odd_one=wants_the_odd_one)
        if force is Force.NAMED and opens_sentence and all(Role.PAUSE in token.roles for token in tail):
            force = Force.ALONE
        elif force is Force.NAMED and _restates(question, [*lead, *tail]):
            force = Force.ASSERTED
        has_corrected = bool(claims) and (has_corrected or _has_a_correction(reply, read_to, start))
        claims.append(
            Claim(
                [token for token in reply.tokens[start:end] if isinstance(token, Mention)],
                force,
                opens_reply=opens_sentence and start == len(lead),
                opens_sentence=opens_sentence,
                concludes=_concludes(lead),
                corrects=has_corrected,
            )
        )
        has_corrected = has_corrected and force is Force.REJECTED
        read_to = end
    return claims


def _lists(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """Where each run of mentions such as "A, B or C" starts and ends. Most runs are of one mention."""
    places = [place for place, token in enumerate(tokens) if isinstance(token, Mention)]
    start = None
    for place, following in zip(places, [*places[1:], None], strict=False):
        if start is None:
            start = place
        if following is None or not _are_listed(tokens, start, place, following):
            yield start, place + 1
            start = None


def _are_listed(tokens: Tokens, start: int, place: int, following: int) -> bool:
    between = tokens[place + 1 : following]
    if not all(token.key in _LINKS or token.roles & _LINKING_ROLES for token in between):
        return False
    if any(token.roles & _LINKING_ROLES for token in between):
        return True
    follows_not = start > 0 and Role.NOT in tokens[start - 1].roles
    return not follows_not and all(token.key in (",", "/") for token in between)


def _lead(reply: Statement, start: int) -> Tokens:
    """The words of a mention's sentence before it. A line that ends with a colon leads to the next."""
    first = start
    while first > 0 and reply[first - 1].text == "\n":
        first -= 1
    if reply[first - 1].text != ":" and reply[first - 1].folded not in ("answer", "answer is", "final answer"):
        first = start
    while first > max(0, start - _REACH) and Role.STOP not in reply[first - 1].roles:
        first -= 1
    return reply.tokens[first:start]


def _tail(reply: Statement, end: int) -> Tokens:
    """The words of a mention's sentence after it, with the mark that ends them."""
    last = end
    while last < end + _REACH and Role.STOP not in reply[last].roles:
        last += 1
    return reply.tokens[end : last + 1]


def _force(reply: Statement, start: int, lead: Tokens, tail: Tokens, *, wants_the_odd_one: bool) -> Force:
    before, after = written(lead), written(tail)
    is_asked = after.endswith("?") and len(reply.tokens) > start + len(tail) + 1
    if start in reply.negated or reply.clause_is_set_aside(start) or is_asked or _is_supposed(lead):
        return Force.REJECTED
    if not wants_the_odd_one and (_DISMISSES.search(before) or _REJECTS.match(after)):
        return Force.REJECTED
    if _DECLARES.search(before):
        return Force.DECLARED
    if _APPROVES.match(after) and not (wants_the_odd_one and "answer" not in after):
        return Force.APPROVED
    if wants_the_odd_one and _APPROVES.match(after):
        return Force.NAMED
    if _PREDICATE.search(before) or (wants_the_odd_one and _REJECTS.match(after)):
        return Force.ASSERTED
    return Force.NAMED


def _is_supposed(lead: Tokens) -> bool:
    """Whether the sentence is about another case, as in "If it were Italy, the answer would be C"."""
    keys = {token.folded for token in lead}
    return "if" in keys and "would" in keys and keys.isdisjoint(["i", "guess", "choose", "pick"])


def _concludes(lead: Tokens) -> bool:
    inferences = (token for token in lead if Role.INFERENCE in token.roles)
    return any(token.folded not in ("answer is", "=") for token in inferences) or bool(_CONCLUDES.search(written(lead)))


def _has_a_correction(reply: Statement, start: int, end: int) -> bool:
    """Whether a clause in this stretch opens with a word such as "wait", or with "no,"."""
    for place in range(start, end):
        token, before = reply[place], reply[place - 1]
        withdraws = Role.CORRECTION in token.roles or (token.folded == "no" and reply[place + 1].text == ",")
        opens_a_clause = isinstance(before, Mention) or not before.roles.isdisjoint([Role.PAUSE, Role.NO, Role.BUT])
        if withdraws and opens_a_clause:
            return True
    return False


def _restates(question: Statement, sentence: list[Token]) -> bool:
    """Whether a sentence has most of the question's content words."""
    asked = {token.key for token in question.tokens if token.content}
    return 2 * len(asked & {token.key for token in sentence}) > len(asked)
