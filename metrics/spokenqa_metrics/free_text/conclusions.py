"""Step 3: find the parts of a reply that state its answer."""

from functools import cached_property

from spokenqa_metrics.free_text.gold import Wanted
from spokenqa_metrics.free_text.statements import Statement
from spokenqa_metrics.free_text.tokens import Role, roles_in, Tokens, token_at

REPLY_WORDS = 50
"""How many words are read at the start of a reply, and at most in its last sentence or in a conclusion."""

_MARKERS = frozenset([Role.INFERENCE, Role.TOTAL, Role.CORRECTION, Role.NO])
_MOST_CONCLUSIONS = 4
_LONGEST_ANSWER = 3


class Conclusion(Statement):
    """A sentence, or the end of one, that draws an inference, gives a total or follows a correction."""

    corrects = False
    opens_a_sentence = False

    def offers_another_answer(self, wanted: Wanted) -> bool:
        """Whether this names something of the gold answer's kind, and so is more than a closing remark."""
        if any(token.values for token in wanted.tokens):
            return any(self._is_a_result(place, wanted) for place in self.numbers)
        if not self.corrects and Role.INFERENCE not in self[0].roles:
            return False
        new = [token for token in self.tokens if self.is_new(token) and not token.roles]
        if not new or sum(1 / token.run for token in new) > _LONGEST_ANSWER:
            return False
        if not self.corrects and Role.PAUSE not in self[self.tokens.index(new[-1]) + 1].roles:
            return False
        if wanted.is_a_name and self.is_cased:
            return all(token.capital for token in new)
        return self.corrects or (len(new) == 1 and self.opens_a_sentence)

    def _is_a_result(self, place: int, wanted: Wanted) -> bool:
        """Whether the number here counts what was asked for, and not something else."""
        number, noun = self[place], self[place + 1]
        if not self.is_new(number) or place in self.negated:
            return False
        if number.units and any(token.units for token in wanted.tokens):
            return any(token.units == number.units for token in wanted.tokens)
        return self.corrects or noun.run > 1 or not self.is_new(noun) or noun.key in wanted.gold.keys


class ReadReply:
    """The statements of a reply that the rule reads. Their size does not grow with the reply's."""

    def __init__(self, tokens: Tokens, question: Statement) -> None:
        self._language, self._asked = question.language, question.asked
        self._tokens = _without_echo(tokens, question)
        self.opening = Statement(_first_words(self._tokens), self._language, self._asked)

    @cached_property
    def statements(self) -> list[Statement]:
        """The opening, and the last sentence of a reply that goes on beyond it."""
        if len(self.opening.tokens) == len(self._tokens):
            return [self.opening]
        start = len(self._tokens) - 1
        while start > 0 and (Role.STOP not in self._tokens[start - 1].roles or Role.STOP in self._tokens[start].roles):
            start -= 1
        ending = _first_words(self._tokens[start:][::-1])[::-1]
        return [self.opening, Statement(ending, self._language, self._asked)]

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        """The last few conclusions, latest first. A reply must say something before it can conclude."""
        tokens = self._tokens
        if _MARKERS.isdisjoint(roles_in(tokens)):
            return []
        spans: list[tuple[int, int, bool]] = []
        start, concludes, corrects, has_begun = 0, False, False, False
        for place, token in enumerate(tokens):
            is_a_correction = has_begun and _is_a_correction(tokens, place)
            if is_a_correction or (has_begun and Role.INFERENCE in token.roles):
                if concludes:
                    spans.append((start, place, corrects))
                start, concludes, corrects = place, True, corrects or is_a_correction
            concludes = concludes or (Role.TOTAL in token.roles and start > 0)
            has_begun = has_begun or token.content or not token.roles.isdisjoint([Role.YES, Role.NO])
            if Role.STOP in token.roles or place + 1 == len(tokens):
                if concludes:
                    spans.append((start, place + 1, corrects))
                start, concludes = place + 1, corrects
        return [self._conclusion(*span) for span in reversed(spans[-_MOST_CONCLUSIONS:])]

    def _conclusion(self, start: int, end: int, corrects: bool) -> Conclusion:
        conclusion = Conclusion(_first_words(self._tokens[start:end]), self._language, self._asked)
        conclusion.corrects = corrects
        conclusion.opens_a_sentence = Role.STOP in token_at(self._tokens, start - 1).roles
        return conclusion


def _is_a_correction(tokens: Tokens, place: int) -> bool:
    """Whether this is a word such as "wait" that opens a clause, or the "no" of "five, no, six"."""
    token, before, after = tokens[place], token_at(tokens, place - 1), token_at(tokens, place + 1)
    if Role.CORRECTION in token.roles:
        return not before.roles.isdisjoint([Role.PAUSE, Role.NO]) or Role.NO in after.roles or " " in token.text
    return token.folded == "no" and Role.PAUSE in before.roles and after.text == ","


def _first_words(tokens: Tokens) -> Tokens:
    """The tokens up to the limit. A run of characters counts as a word, and punctuation as a quarter of one."""
    if len(tokens) <= REPLY_WORDS:
        return tokens
    words = 0.0
    for place, token in enumerate(tokens):
        if Role.PAUSE in token.roles:
            words += 0.25
        else:
            words += 1 / token.run
        if words > REPLY_WORDS:
            return tokens[:place]
    return tokens


def _without_echo(tokens: Tokens, question: Statement) -> Tokens:
    """The reply without the question, if it opens by repeating that."""
    words = [token.key for token in question.tokens if Role.STOP not in token.roles]
    if words and _keys(tokens[: len(words)]) == words and Role.PAUSE in token_at(tokens, len(words)).roles:
        return tokens[len(words) + 1 :]
    return tokens


def _keys(tokens: Tokens) -> list[str]:
    return [token.key for token in tokens]
