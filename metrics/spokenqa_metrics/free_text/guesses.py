"""Tells a list of guesses from an answer."""

from spokenqa_metrics.free_text.gold import Wanted
from spokenqa_metrics.free_text.statements import Statement
from spokenqa_metrics.free_text.tokens import Role, Token, Tokens

_SEPARATORS = frozenset(",;?、،")
_LONGEST_ITEM = 3
_LONGEST_GAP = 5
_SHORTEST_BARE_LIST = 4


def guesses_around(said: Statement, place: int, wanted: Wanted) -> Tokens | None:
    """The list of guesses to which the word at this place belongs, if it belongs to one.

    Items joined by "or" are guesses if they are hedged, are three or more, are all names or numbers, or are the whole
    reply. Without "or" it takes a hedge on each, or four items and nothing else. Other lists may be two terms for one
    thing, or a town with its county and country.
    """
    if Role.OR in wanted.gold.roles or said.roles.isdisjoint([Role.OR, Role.PAUSE]):
        return None
    own = _item_at(said, place)
    items = [*reversed(_next_items(said, own, step=-1)), own, *_next_items(said, own, step=1)]
    rivals = [item for item in items if item != own and _is_a_rival(said.tokens[item.start : item.stop], said, wanted)]
    if not rivals:
        return None
    listed = said.tokens[items[0].start : items[-1].stop]
    lead_in = said.tokens[max(0, items[0].start - _LONGEST_GAP) : items[0].start]
    hedges = sum(Role.HEDGE in token.roles or token.text == "?" for token in [*lead_in, *listed])
    is_whole_reply = len(listed) >= len(said.tokens) - 1
    if any(Role.OR in token.roles for token in listed):
        has_commas = any(token.text in _SEPARATORS for token in listed)
        are_names = all(any(said[at].capital or said[at].values for at in item) for item in items)
        is_guessing = hedges > 0 or len(rivals) > 1 or (not has_commas and (is_whole_reply or are_names))
    else:
        is_guessing = hedges > 1 or (is_whole_reply and len(rivals) + 1 >= _SHORTEST_BARE_LIST)
    if not is_guessing:
        return None
    return listed


def _is_a_word(token: Token) -> bool:
    return (token.content or token.run > 1) and token.roles <= {Role.TITLE}


def _item_at(said: Statement, place: int) -> range:
    """The run of content words around a place."""
    start, stop = place, place + 1
    while _is_a_word(said[start - 1]):
        start -= 1
    while _is_a_word(said[stop]):
        stop += 1
    return range(start, stop)


def _next_items(said: Statement, item: range, step: int) -> list[range]:
    """The short items that follow or precede this one, each behind a comma or an "or"."""
    items = []
    while (place := _across_a_gap(said, item, step)) is not None:
        item = _item_at(said, place)
        if sum(1 / said[at].run for at in item if said.is_new(said[at])) > _LONGEST_ITEM:
            break
        items.append(item)
    return items


def _across_a_gap(said: Statement, item: range, step: int) -> int | None:
    """The place of the next word, if only a separator, a hedge and a few function words lie between."""
    edge = item.stop
    if step < 0:
        edge = item.start - 1
    place = edge
    while not _is_a_word(said[place]):
        token = said[place]
        is_a_break = Role.PAUSE in token.roles and token.text not in _SEPARATORS
        if is_a_break or not token.roles.isdisjoint([Role.NOT, Role.AND, Role.BUT]) or abs(place - edge) >= _LONGEST_GAP:
            return None
        place += step
    gap = said.tokens[min(edge, place + 1) : max(edge + 1, place)]
    if not gap or not (gap[0].text in _SEPARATORS or Role.OR in gap[0].roles):
        return None
    if len(gap) > 2 and not any(Role.OR in token.roles or Role.HEDGE in token.roles for token in gap):
        return None
    return place


def _is_a_rival(item: Tokens, said: Statement, wanted: Wanted) -> bool:
    """Whether an item names something other than the gold answer."""
    if not wanted.only_repeats_the_question:
        item = [token for token in item if said.is_new(token)]
    in_gold = [bool(wanted.gold.places_of(token)) for token in item]
    return not all(in_gold) and sum(in_gold) < len(wanted.tokens)
