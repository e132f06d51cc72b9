"""Step 5: check that a statement holds the gold answer's numbers and words, and nothing else in their place."""

from spokenqa_metrics.free_text.gold import Wanted, places_of_word
from spokenqa_metrics.free_text.guesses import guesses_around
from spokenqa_metrics.free_text.statements import Statement
from spokenqa_metrics.free_text.tokens import Role, Token
from spokenqa_metrics.free_text.verdict import Verdict, differs, lacks

Found = dict[int, list[int]]
"""For each wanted place in the gold answer, the places in the statement that match it."""


def holds_answer(said: Statement, wanted: Wanted) -> Verdict:
    found = {place: _places(said, wanted, place) for place in wanted.places}
    for check in (_numbers, _polarity, _enough_words, _substitution, _alternatives, _guesses):
        fault = check(said, wanted, found)
        if fault is not None:
            return fault
    return Verdict(True, "has {wants}", wants=[wanted.gold[place] for place, places in found.items() if places])


def _places(said: Statement, wanted: Wanted, place: int) -> list[int]:
    token = wanted.gold[place]
    places = places_of_word(wanted.gold, place, said)
    if token.values:
        if token.values == (1,) and _other_numbers(said, wanted):
            places = [found for found in places if not _may_be_an_article(said[found]) or _counts_something(said, found)]
        if not places and token.values == (0,):  # "It has no legs" gives zero.
            return [found for found, word in enumerate(said.tokens) if {Role.NO, Role.NOT} <= word.roles]
        return places
    return places or _written_otherwise(said, wanted.gold, place)


def _written_otherwise(said: Statement, gold: Statement, place: int) -> list[int]:
    """Finds "ping pong" in "pingpong" and the reverse, a name in its initials, and "unsafe" in "not safe"."""
    token, key = gold[place], gold.language.key
    if token.run > 1:
        return []
    forms = {key(gold[place - 1].folded + token.folded), key(token.folded + gold[place + 1].folded)} - {token.key}
    initials = "".join([word.text[0] for word in gold.tokens if word.content])
    places = []
    for found, word in enumerate(said.tokens):
        if word.key in forms or (len(initials) > 1 and word.text.isupper() and word.folded == initials.lower()):
            places.append(found)
        elif token.folded.startswith(word.folded) and word.folded + said[found + 1].folded == token.folded:
            places.append(found)
    if not places and (said.negated or gold.negated):
        opposites = said.places_of_opposite(token)
        places = [found for found in opposites if (found in said.negated) != (place in gold.negated)]
    return places


def _may_be_an_article(number: Token) -> bool:
    """Whether this is a "one" that need not be a count, as in "the one who" or "a day"."""
    if number.values != (1,) or number.ordinal or not number.text.replace(" ", "").isalpha() or number.text == "I":
        return False
    return not number.units or Role.EACH in number.parts[0].roles


def _counts_something(said: Statement, place: int) -> bool:
    """Whether the number here stands alone, or before a unit or a word of the question."""
    noun = said[place + 1]
    return bool(said[place].units) or Role.PAUSE in noun.roles or (noun.content and noun.key in said.asked)


def _other_numbers(said: Statement, wanted: Wanted) -> list[Token]:
    """The statement's numbers that neither the question nor the gold answer has."""
    numbers = [said[place] for place in said.numbers if not _may_be_an_article(said[place])]
    return [number for number in numbers if not wanted.gold.places_of(number) and not wanted.question.places_of(number)]


def _numbers(said: Statement, wanted: Wanted, found: Found) -> Verdict | None:
    """Every number of the gold answer must be there, with its sign, and with no other unit.

    Only the day of a date with a year may be left out.
    """
    for place, places in found.items():
        number = wanted.gold[place]
        if places or not number.values:
            continue
        rivals = _other_numbers(said, wanted)
        if _may_be_an_article(number):
            rivals = [said[at] for at in said.numbers if said[at].units and not wanted.gold.places_of(said[at])]
            if not (rivals and number.units):
                continue
        elif _is_a_day(wanted.gold, place) and any(token.values > (31,) for token in wanted.tokens):
            rivals = [said[at] for at in said.numbers if _is_a_day(said, at) and said[at] in rivals]
            if not rivals:
                continue
        if not rivals:
            return lacks([number])
        closest = max(rivals, key=lambda rival: (rival.values == number.values, bool(rival.units) == bool(number.units)))
        return differs([closest], [number])
    return None


def _is_a_day(text: Statement, place: int) -> bool:
    """Whether the number here is the day of a month."""
    near = [text[place + distance] for distance in (-2, -1, 1, 2)]
    return text[place].values[0] <= 31 and any(token.folded in text.language.month_words for token in near)


def _polarity(said: Statement, wanted: Wanted, found: Found) -> Verdict | None:
    """A word that the statement negates is not given, unless the gold answer negates it too."""
    if not said.negated and not wanted.gold.negated:
        return None
    for place, places in found.items():
        token, wants_negated = wanted.gold[place], place in wanted.gold.negated
        if not places or places != places_of_word(wanted.gold, place, said):
            continue
        if all((at in said.negated) != wants_negated for at in places):
            if wants_negated:
                return Verdict(False, "has {wants}, wants it negated", wants=[token])
            return Verdict(False, "negates {wants}", wants=[token])
    return None


def _enough_words(said: Statement, wanted: Wanted, found: Found) -> Verdict | None:
    """Half of the wanted words must be there. A person's last name is enough."""
    missing = [wanted.gold[place] for place, places in found.items() if not places]
    if found and 2 * len(missing) <= len(found):
        return None
    if Role.WHO in wanted.question.roles and found and wanted.is_a_name and found[wanted.places[-1]]:
        if wanted.gold.roles.isdisjoint([Role.AND, Role.PAUSE]):
            return None
    return lacks(missing)


def _substitution(said: Statement, wanted: Wanted, found: Found) -> Verdict | None:
    """A wanted word may be left out, but no other word may stand in its place."""
    gold = wanted.gold
    for place, places in found.items():
        is_a_name = gold[place].run > 1 or (gold[place].capital and (place > 0 or wanted.is_a_name))
        if places or not (is_a_name or wanted.is_a_term):
            continue
        for step in (-1, 1):
            anchor = place + step
            while not gold[anchor].content and Role.PAUSE not in gold[anchor].roles:
                anchor += step
            if not gold[anchor].content or (abs(anchor - place) > 1 and not is_a_name):
                continue
            for at in said.places_of(gold[anchor]):
                between = range(1, abs(anchor - place))
                rival = at + place - anchor
                if all(gold[anchor - step * gap].key == said[at - step * gap].key for gap in between):
                    if _stands_in_for(said, rival, wanted, place):
                        has = said.tokens[min(at, rival) : max(at, rival) + 1]
                        return differs(has, gold.tokens[min(place, anchor) : max(place, anchor) + 1])
    return None


def _stands_in_for(said: Statement, rival: int, wanted: Wanted, place: int) -> bool:
    word, missing = said[rival], wanted.gold[place]
    if not word.content or word.roles or word.values or word.key in wanted.gold.keys:
        return False
    if word.key in said.asked and not (word.capital and wanted.only_repeats_the_question):
        return False
    if word.folded.startswith(missing.folded) or missing.folded.startswith(word.folded):  # An initial, or a short form.
        return False
    return word.capital or not missing.capital or not said.is_cased


def _alternatives(said: Statement, wanted: Wanted, found: Found) -> Verdict | None:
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


def _guesses(said: Statement, wanted: Wanted, found: Found) -> Verdict | None:
    """An answer that appears only in a list of guesses is not given."""
    guesses = None
    for places in found.values():
        for place in places:
            guesses = guesses_around(said, place, wanted)
            if guesses is None:
                return None
    if guesses is None:
        return None
    return Verdict(False, "lists guesses: {has}", has=guesses)
