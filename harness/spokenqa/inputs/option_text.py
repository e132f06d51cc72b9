"""Lettered options within a text: on lines of their own, or in a row as in "Which? (A) one (B) two"."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from spokenqa_metrics.choices import LETTERS

_LABEL = re.compile(
    r"""
    (?<! [^\s?？:：,;，；。] ) (?: [-*•]\ )? (?: [Oo]ption\ )?
    (?P<opens> [(\[（] )? (?P<letter> [A-Za-z] ) (?P<closes> [)\]）．、：] | [.:](?![A-Za-z]\.) | \ [-–](?=\ ) )
    """,
    re.VERBOSE,
)
_SECOND_LABEL = re.compile(r"\b[Bb](?:[.:)\]）．、：]| [-–] )")
_INSTRUCTION = re.compile(
    r"""
    (?<=\S) [.,;]? \s+
    (?: What\ is\ the\ (?:\w+\ )?answer | Which\ (?:one|option|is|of\ these)\b | Answer(?::|\ with|\ the|\ using|\ only)
      | (?:Select|Choose|Pick|Reply|Respond|Give)\ (?:one|with|only|the|your|from)\b | Please\ )
    """,
    re.VERBOSE,
)
_JOINER = re.compile(r"(?:[,;]? (?:or|and)|[,;，；|])\Z")
_FEWEST_IN_A_SENTENCE = 3


class ListedOptions(NamedTuple):
    stem: str
    """The text before the first option."""
    texts: tuple[str, ...]
    on_lines: bool
    """Whether each option starts a line."""
    set_off: bool
    """Whether the layout leaves little doubt that these are options, and not letters which a sentence mentions."""


def options_in(text: str) -> ListedOptions | None:
    """The options that a text lists from A onwards, all labelled in one way. An instruction after them is left out."""
    if not _SECOND_LABEL.search(text):
        return None
    styles: defaultdict[tuple[object, ...], list[re.Match[str]]] = defaultdict(list)
    for label in _LABEL.finditer(text):
        style = (label["opens"], label["letter"].isupper(), label["closes"])
        styles[style].append(label)
        if _starts_a_line(label):
            styles[*style, "on lines"].append(label)
    runs = [run for labels in styles.values() for run in _runs(labels) if not _are_names(run)]
    if not runs:
        return None
    labels = max(runs, key=lambda run: (all(map(_starts_a_line, run)), len(run), run[0].start()))
    on_lines = all(map(_starts_a_line, labels))
    texts = [text[label.end() : following.start()].strip() for label, following in pairwise(labels)]
    last = text[labels[-1].end() :].strip().partition("\n")[0]
    texts.append(_INSTRUCTION.split(last, maxsplit=1)[0].strip())
    if not on_lines:
        texts = [_JOINER.sub("", option).removesuffix("?") for option in texts]
    if not all(texts):
        return None
    stem = text[: labels[0].start()].strip()
    follows_a_sentence = not stem[-1:].isalnum()
    set_off = on_lines or follows_a_sentence or bool(labels[0]["opens"]) or len(labels) >= _FEWEST_IN_A_SENTENCE
    return ListedOptions(stem, tuple(" ".join(option.split()) for option in texts), on_lines, set_off)


def _starts_a_line(label: re.Match[str]) -> bool:
    before = label.string[max(0, label.start() - 20) : label.start()].rstrip(" \t")
    return not before or before.endswith("\n")


def _runs(labels: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    """The runs of two or more labels that go A, B, C and so on. Other letters between them are parts of options."""
    runs: list[list[re.Match[str]]] = []
    for label in labels:
        place = LETTERS.index(label["letter"].upper())
        if place == 0 and not (runs and _is_in_the_option(runs[-1][-1], label)):
            runs.append([label])
        elif runs and place == len(runs[-1]) and not _is_in_the_option(runs[-1][-1], label):
            runs[-1].append(label)
    return [run for run in runs if len(run) > 1]


def _is_in_the_option(label: re.Match[str], later: re.Match[str]) -> bool:
    """Whether the later letter belongs to an option's text, as in "A. B. F. Skinner" and "A. vitamin B."."""
    return not label.string[label.end() : later.start()].strip() or _word_before(later) == "vitamin"


def _word_before(label: re.Match[str]) -> str:
    words = label.string[max(0, label.start() - 30) : label.start()].split()
    return "".join(words[-1:]).casefold()


def _are_names(labels: list[re.Match[str]]) -> bool:
    """Whether one word stands before the first two letters, as in "Plan A. Then plan B."."""
    first, second = map(_word_before, labels[:2])
    return first == second and first.isalpha() and not _starts_a_line(labels[0])
