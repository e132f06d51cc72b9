"""Tells a name or a term that is shortened from one that is changed."""

from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from spokenqa_metrics.free_text.gold import Found, WantedWords
from spokenqa_metrics.free_text.statements import Statement
from spokenqa_metrics.free_text.tokens import Role, Token, is_a_plain_word, roles_in
from spokenqa_metrics.free_text.verdict import Verdict, differs

_POSSESSIVE = "s"
_LONG_NAME = 7
"""In a name of this many letters, one other letter is another spelling."""


def substitution(said: Statement, wanted: WantedWords, found: Found) -> Verdict | None:
    """A wanted word may be left out, but no other word may stand in its place or turn the name into another."""
    gold = wanted.gold
    for place, places in found.items():
        if places:
            continue
        for anchor, at in _shared_neighbours(said, gold, place):
            rival = at + place - anchor
            if _must_stay(wanted, place, anchor, said, at) and _stands_in_for(said, rival, wanted, place):
                has = said.tokens[min(at, rival) : max(at, rival) + 1]
                return differs(has, gold.tokens[min(place, anchor) : max(place, anchor) + 1])
    if (fault := _other_unit(said, wanted, found)) is not None:
        return fault
    starts = found[wanted.places[0]]
    if wanted.is_a_name and starts and all(_is_qualified(said, at, wanted) for at in starts):
        return differs(said.tokens[starts[0] - 1 : starts[0] + 1], wanted.tokens)
    return None


def _other_unit(said: Statement, wanted: WantedWords, found: Found) -> Verdict | None:
    """Where the gold answer is a number and a unit that is not listed, a listed unit is another one."""
    if len(wanted.gold.tokens) != 2 or list(found) != [0, 1] or found[1] or not wanted.gold[0].values:
        return None
    numbers, unit = [said[at] for at in found[0]], wanted.gold[1]
    if (
        wanted.gold[0].units
        or unit.run > 1
        or not numbers
        or not all(number.units and number.parts for number in numbers)
    ):
        return None
    if any(part.folded[0] == unit.folded[0] for part in numbers[0].parts[-1:]):  # It may be that unit's symbol.
        return None
    return differs(numbers[:1], wanted.tokens)


def _shared_neighbours(said: Statement, gold: Statement, place: int) -> Iterator[tuple[int, int]]:
    """The place of the nearest content word on each side in the gold answer, with each place that the statement has it.

    The words between must agree too, as the "of" does in "Bay of Bengal" and "Bay of Biscay".
    """
    for step in (-1, 1):
        anchor = place + step
        while not gold[anchor].content and Role.STOP not in gold[anchor].roles:
            anchor += step
        between = range(1, abs(anchor - place))
        for at in said.places_of(gold[anchor]):
            if all(gold[anchor - step * gap].key == said[at - step * gap].key for gap in between):
                yield anchor, at


def _must_stay(wanted: WantedWords, place: int, anchor: int, said: Statement, at: int) -> bool:
    """Whether the missing word is part of a name, or of a short term that the first sentence gives.

    Elsewhere another word is more often a synonym than a mistake.
    """
    missing = wanted.gold[place]
    if missing.run > 1 or (missing.capital and (place > 0 or wanted.is_a_name)):
        return True
    is_adjacent = abs(anchor - place) == 1 or wanted.gold[place + 1].key == _POSSESSIVE
    if not wanted.is_a_term or not is_adjacent or Role.STOP in roles_in(said.tokens[:at]):
        return False
    return place < anchor or sum(token.content for token in wanted.gold.tokens) == 2


def _stands_in_for(said: Statement, rival: int, wanted: WantedWords, place: int) -> bool:
    word, missing = said[rival], wanted.gold[place]
    is_a_title = Role.TITLE in word.roles and place < wanted.places[-1]
    if not is_a_plain_word(word) or is_a_title or word.values or word.key in wanted.gold.keys:
        return False
    if word.key in said.asked and not (word.capital and wanted.only_repeats_the_question):
        return False
    if any(_is_another_form(word, token) for token in wanted.tokens):
        return False
    if word.capital or not missing.capital:
        return True
    describes_a_person = Role.WHO in wanted.question.roles and said[rival - 1].key == "the"
    return not said.is_cased and not describes_a_person


def _is_another_form(word: Token, name: Token) -> bool:
    """Whether a word is a name's initial, its short or long form, or another spelling of it."""
    if word.folded.startswith(name.folded) or name.folded.startswith(word.folded):
        return True
    if "." in word.text or "." in name.text:
        return word.folded[0] == name.folded[0]
    return name.capital and len(name.folded) >= _LONG_NAME and Levenshtein.distance(word.folded, name.folded) == 1


def _is_qualified(said: Statement, place: int, wanted: WantedWords) -> bool:
    """Whether a word such as "New" or "West" that the gold answer lacks comes before the name here."""
    word = said[place - 1]
    is_part_of_the_name = word.capital or not said.is_cased
    return Role.QUALIFIER in word.roles and is_part_of_the_name and word.key not in {*wanted.gold.keys, *said.asked}


def alternative(said: Statement, wanted: WantedWords, found: Found) -> Verdict | None:
    """Another month, weekday or direction is wrong wherever it stands."""
    sets = said.language.alternatives
    for token in wanted.gold.tokens:
        if token.folded not in sets:
            continue
        own_set, _ = sets[token.folded]
        in_gold = {sets.get(word.folded) for word in wanted.gold.tokens}
        members = [word for word in said.tokens if sets.get(word.folded, (None,))[0] == own_set]
        if all(sets[word.folded] != sets[token.folded] for word in members):
            for word in members:
                if sets[word.folded] not in in_gold and word.key not in said.asked:
                    return differs([word], [token])
    return None
