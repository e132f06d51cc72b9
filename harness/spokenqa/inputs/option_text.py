"""Lettered options within a text: on lines of their own, or in a row as in "Which? (A) one (B) two"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from spokenqa_metrics.choices import LETTERS

_LABEL = re.compile(
    r"""
    (?<! [^\s?:,;\u3000-\uffef] ) (?: [-*•]\ )? (?: \*\* )? (?: [Oo]ption\ )?
    (?P<opens> [(\[（] )? (?P<letter> [A-Za-z] ) (?P<closes> [)\]）．、：] | [.:](?![A-Za-z]\.) | \ [-–](?=\ ) )
    (?: \*\* )?
    """,
    re.VERBOSE,
)
_SECOND_LABEL = re.compile(r"[Bb](?<![A-Za-z].)(?:[.:)\]）．、：]| [-–] )")
_INSTRUCTION = re.compile(
    r"""
      (?<=\S) [.,;]? \ (?: What\ is\ the\ (?:\w+\ )?answer | Answer: | Select\ one\ of | Answer\ with )
    | (?<=\S) [.,;] \ (?: Which | Answer | Select | Choose | Pick | Reply | Respond | Give | Please ) \b
    """,
    re.VERBOSE,
)
_LIST_OF_LETTERS = re.compile(r"[:,] [A-Z],? or [A-Z]\.\Z")
_JOINER = re.compile(r"(?:[,;]? (?:or|and)|[,;，；|?])\Z")
_FEWEST_IN_A_SENTENCE = 3

Label = re.Match[str]


class ListedOptions(NamedTuple):
    stem: str
    """The text before the first option."""
    texts: tuple[str, ...]
    """From A onwards. A letter that is left out, or has no text, gives an empty one."""
    on_lines: bool
    """Whether each option starts a line."""
    set_off: bool
    """Whether the layout leaves little doubt that these are options, and not letters which a sentence mentions."""


def options_in(text: str) -> ListedOptions | None:
    """The last options that a text lists, all labelled in one way. An instruction after them is left out."""
    if not _SECOND_LABEL.search(text):
        return None
    styles: defaultdict[tuple[str, bool, str], list[Label]] = defaultdict(list)
    for label in _LABEL.finditer(text):
        styles[label["opens"], label["letter"].isupper(), label["closes"]].append(label)
    on_lines = True
    runs = [run for labels in styles.values() for run in _runs_on_lines(labels)]
    in_a_row = [run for labels in styles.values() for run in _runs_in_a_row(labels) if not _are_names(run)]
    if not runs or any(_goes_on_from(run, runs[-1]) for run in in_a_row):
        runs, on_lines = in_a_row, False
    if not runs:
        return None
    labels = max(runs, key=lambda run: run[-1].start())
    texts = _texts_after(labels, on_lines=on_lines)
    if sum(map(bool, texts)) < 2:
        return None
    stem = text[: labels[0].start()].strip()
    follows_a_sentence = not stem[-1:].isalnum()
    set_off = on_lines or follows_a_sentence or bool(labels[0]["opens"]) or len(labels) >= _FEWEST_IN_A_SENTENCE
    return ListedOptions(stem, texts, on_lines, set_off)


def _place(label: Label) -> int:
    return LETTERS.index(label["letter"].upper())


def _texts_after(labels: list[Label], *, on_lines: bool) -> tuple[str, ...]:
    text = labels[0].string
    by_place = {_place(label): text[label.end() : following.start()] for label, following in pairwise(labels)}
    last_line = text[labels[-1].end() :].partition("\n")[0]
    by_place[_place(labels[-1])] = _INSTRUCTION.split(last_line, maxsplit=1)[0]
    texts = [" ".join(by_place.get(place, "").split()) for place in range(max(by_place) + 1)]
    if on_lines:
        return tuple(texts)
    return tuple(_JOINER.sub("", option).strip() for option in texts)


def _starts_a_line(label: Label) -> bool:
    before = label.string[max(0, label.start() - 20) : label.start()].rstrip(" \t")
    return not before or before.endswith("\n")


def _runs_on_lines(labels: list[Label]) -> Iterator[list[Label]]:
    """The runs of labels that start lines and go up from A. They may skip a letter."""
    runs: list[list[Label]] = []
    for label in filter(_starts_a_line, labels):
        if _place(label) == 0:
            runs.append([label])
        elif runs and _place(label) - _place(runs[-1][-1]) in (1, 2):
            runs[-1].append(label)
    return (run for run in runs if len(run) > 1)


def _runs_in_a_row(labels: list[Label]) -> Iterator[list[Label]]:
    """The runs of labels that go A, B, C and so on, wherever they stand. Other letters are parts of options."""
    runs: list[list[Label]] = []
    for label in labels:
        place = _place(label)
        if runs and _follows_at_once(runs[-1][-1], label):
            # In "A. plan B. B. plan C" the second B is the label. In "A. B. F. Skinner" only the A is one.
            if place == len(runs[-1]) - 1 > 0:
                runs[-1][-1] = label
        elif _word_before(label) == "vitamin" or _ends_a_list_of_letters(label):
            continue
        elif place == 0:
            runs.append([label])
        elif runs and place == len(runs[-1]):
            runs[-1].append(label)
    return (run for run in runs if len(run) > 1)


def _goes_on_from(in_a_row: list[Label], on_lines: list[Label]) -> bool:
    """Whether options stand two to a line, so that those which start lines are only some of them."""
    return in_a_row[0] is on_lines[0] and len(in_a_row) > len(on_lines) and _place(on_lines[1]) == 2


def _follows_at_once(label: Label, later: Label) -> bool:
    return later.start() - label.end() < 3 and not label.string[label.end() : later.start()].strip()


def _ends_a_list_of_letters(label: Label) -> bool:
    """Whether this is the D of an instruction's "A, B, C, or D."."""
    return bool(_LIST_OF_LETTERS.search(label.string[max(0, label.start() - 12) : label.end()]))


def _word_before(label: Label) -> str:
    words = label.string[max(0, label.start() - 30) : label.start()].split()
    return "".join(words[-1:]).casefold()


def _are_names(labels: list[Label]) -> bool:
    """Whether one word stands before the first two letters, as in "Plan A. Then plan B."."""
    first, second = map(_word_before, labels[:2])
    return first == second and first.isalpha()
