"""A stretch of a reply or a gold answer, and which of its words are negated."""

from collections.abc import Iterator
from functools import cached_property

from spokenqa_metrics.free_text.languages import Language
from spokenqa_metrics.free_text.tokens import Role, Token, Tokens, roles_in, token_at
from spokenqa_metrics.free_text.values import same_amount

_ENDS_A_NEGATION = frozenset([Role.PAUSE, Role.BUT, Role.AND, Role.INFERENCE, Role.CORRECTION, Role.ASIDE])
_LONGEST_NEGATION = 8
_SHORTEST_ROOT = 4


class Statement:
    """Some tokens, indexed so that a gold answer's words can be looked up in them."""

    def __init__(self, tokens: Tokens, language: Language, asked: frozenset[str] = frozenset()) -> None:
        self.tokens, self.language = tokens, language
        self.asked = asked
        """The keys of the question's words."""
        self.keys = [token.key for token in tokens]
        self.numbers = [place for place, token in enumerate(tokens) if token.values]
        self.roles = roles_in(tokens)

    def __getitem__(self, place: int) -> Token:
        return token_at(self.tokens, place)

    def places_of(self, wanted: Token) -> list[int]:
        """Where this has the same word in any inflection, or the same amount."""
        if wanted.values:
            places = [place for place in self.numbers if same_amount(self.tokens[place], wanted)]
        else:
            places = [place for place in self.numbers if wanted.key in self._words_of_number(place)]
        if wanted.key in self.keys:
            places += [place for place, key in enumerate(self.keys) if key == wanted.key]
        return places

    def _words_of_number(self, place: int) -> list[str]:
        return [part.key for part in self.tokens[place].parts]

    def is_new(self, token: Token) -> bool:
        """Whether a token says something that the question did not."""
        return token.content and token.key not in self.asked

    @cached_property
    def is_cased(self) -> bool:
        """Whether capitals tell names from other words here. A recogniser may write none, or nothing else."""
        return any(token.capital and not token.text.isupper() for token in self.tokens)

    @cached_property
    def negated(self) -> frozenset[int]:
        """The places of the words that a negation reaches."""
        if Role.NOT not in self.roles:
            return frozenset()
        places: set[int] = set()
        for place, token in enumerate(self.tokens):
            if Role.NOT in token.roles and not self._is_an_interjection(place):
                places.update(self._scope(place, backwards=self.language.negation_follows))
                if self._denies_its_subject(place):
                    places.update(self._scope(place, backwards=True))
        return frozenset(places)

    def _is_an_interjection(self, place: int) -> bool:
        """Whether this is the "no" of "no it is Paris"."""
        is_first = Role.PAUSE in self[place - 1].roles
        return self.language.is_english and is_first and self[place].key == "no" and not self[place + 1].content

    def _scope(self, negation: int, *, backwards: bool) -> Iterator[int]:
        """The first run of content words beside a negation, and those that "or" joins to it."""
        step = -1 if backwards else 1
        has_begun = False
        for place in range(negation + step, negation + step * _LONGEST_NEGATION, step):
            token = self[place]
            if not _ENDS_A_NEGATION.isdisjoint(token.roles):
                return
            if token.content:
                has_begun = True
                yield place
            elif has_begun and Role.OR not in token.roles and not self._is_inside_a_name(place):
                return

    def _is_inside_a_name(self, place: int) -> bool:
        return self[place - 1].capital and self[place + 1].capital and self[place].key == "of"

    def _denies_its_subject(self, negation: int) -> bool:
        """Whether this is the "not" of "Paris is not the capital", after which the clause only repeats the question."""
        if not self[negation + 1].text or self[negation - 1].content and "'" not in self[negation].text:
            return False
        repeats_the_question = False
        for place in range(negation + 1, negation + _LONGEST_NEGATION):
            token = self[place]
            if Role.PAUSE in token.roles:
                return repeats_the_question and "not" not in self.asked
            if token.key == "answer" or Role.YES in token.roles or (token.content and token.key in self.asked):
                repeats_the_question = True
            elif token.content:
                return False
        return False

    def places_of_opposite(self, wanted: Token) -> list[int]:
        """Where this has the wanted word with a negative prefix added or taken away, as with "safe" and "unsafe"."""
        roots = negated_roots(wanted, self.language)
        return [
            place
            for place, token in enumerate(self.tokens)
            if token.key in roots or wanted.key in negated_roots(token, self.language)
        ]

    def clause_is_set_aside(self, place: int) -> bool:
        """Whether the word here follows an "if", an "although" or a "than" in its clause."""
        while Role.PAUSE not in self[place].roles:
            if Role.ASIDE in self[place].roles:
                return True
            place -= 1
        return False

    def sentences(self) -> Iterator["Statement"]:
        start = 0
        for end, token in enumerate(self.tokens, start=1):
            if Role.STOP in token.roles or end == len(self.tokens):
                yield Statement(self.tokens[start:end], self.language, self.asked)
                start = end


def negated_roots(token: Token, language: Language) -> list[str]:
    """The keys of what is left of a word without its negative prefix."""
    if not token.folded.startswith(language.negative_prefixes):
        return []
    roots = [token.folded.removeprefix(prefix) for prefix in language.negative_prefixes]
    return [language.key(root) for root in roots if _SHORTEST_ROOT <= len(root) < len(token.folded)]
