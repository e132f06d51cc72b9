"""The words of a transcript, and where a quoted span falls among them."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, islice

from spokenqa_metrics.answers import Answer, Offsets, Span, Unplaced

MARKER = re.compile(r"&\s+(?i:SPEAKER)_\d+:")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_OUTLINED_WORD = re.compile(r"W[a.]*")
_AFTER_UNSPACED = re.compile(r"(u\.*+)a")
_WITHIN_A_WORD = frozenset(["aa", "am", "ma", "mm", "um"])
_LEADING_MARKS = re.compile(r" \.(?=\.*+a)")
_NO_SPACES = [None if code == 32 else code for code in range(128)]
_NEAR = 300  # Characters that are searched before the rest is.


class _Folding(dict[int, str | None]):
    """A `str.translate` table that keeps white space, and casefolded letters and digits with their marks.

    Letters are decomposed, so that both ways to encode an accent fold alike.
    """

    def __missing__(self, code: int) -> str | None:
        kind = _KINDS[code]
        if kind == ".":
            self[code] = None
        elif kind == " ":
            self[code] = " "
        else:
            self[code] = unicodedata.normalize("NFD", chr(code).casefold())
        return self[code]


class _Kinds(dict[int, str]):
    """A `str.translate` table that gives each character's kind."""

    def __missing__(self, code: int) -> str:
        self[code] = _kind(chr(code))
        return self[code]


def _kind(char: str) -> str:
    """The kinds are "a" for a letter or digit, "u" for one of a script without spaces, "m" for a mark, " " and "."."""
    if char.isspace():
        return " "
    if unicodedata.category(char) in ("Mn", "Mc"):
        return "m"
    if not char.isalnum():
        return "."
    if char.isascii() or "LATIN" in unicodedata.name(char, "") or not char.isalpha():
        return "a"
    from spokenqa_metrics.scripts import is_unspaced

    if is_unspaced(char):
        return "u"
    return "a"


_FOLDING, _KINDS = _Folding(), _Kinds()


Marker = re.Pattern[str]


def folded_words(text: str, marker: Marker = MARKER) -> list[str]:
    """Each word's casefolded letters and digits. Speaker markers are not words."""
    return _folded(marker.sub(" ", text)).split()


def _folded(text: str) -> str:
    """The text's folded words, with spaces between them."""
    if text.isascii() or not _needs_an_outline(text.translate(_KINDS)):
        return text.translate(_FOLDING)
    words = _OUTLINED_WORD.finditer(_outline(text))
    return " ".join([text[word.start() : word.end()].translate(_FOLDING) for word in words])


def _needs_an_outline(kinds: str) -> bool:
    return "u" in kinds or "m" in kinds


def _outline(text: str) -> str:
    """The kind of each character, with a "W" where a word starts. Words can then be counted without splitting.

    In a script without spaces, each character is a word.
    """
    kinds = text.translate(_KINDS)
    if _needs_an_outline(kinds):
        kinds = _AFTER_UNSPACED.sub(r"\1W", kinds.replace("m", ".")).replace("u", "W")
    return _LEADING_MARKS.sub(" a", " " + kinds).replace(" a", " W")[1:]


def _occurrences(haystack: str, needle: str) -> Iterator[int]:
    at = haystack.find(needle)
    while at >= 0:
        yield at
        at = haystack.find(needle, at + 1)


def _spelling(text: str, letters: str) -> range | None:
    """The first run of whole words that spells these letters, in a text that has no markers."""
    spaced = _folded(text)
    joined = spaced.translate(_NO_SPACES)
    if letters not in joined:
        return None
    edges = [0, *accumulate(map(len, spaced.split()))]
    for at in _occurrences(joined, letters):
        first, stop = bisect_left(edges, at), bisect_left(edges, at + len(letters))
        if edges[first] == at and edges[stop] == at + len(letters):
            return range(first, stop)
    return None


class Transcript:
    """A context seen as numbered words. Most answers lie near its start, so it is read only as far as needed."""

    __slots__ = ("_blanked", "_counted", "_outline", "context", "marker")

    def __init__(self, context: str, marker: Marker = MARKER) -> None:
        self.context, self.marker = context, marker
        self._blanked = self._outline = ""
        self._counted = 0, 0
        """A place and the number of words that start before it, so that spans in order cost one pass."""

    def covered(self, span: Offsets) -> range:
        """The positions of the words that a span overlaps."""
        start, end = span
        if start >= end:
            return range(0)
        if end > len(self._outline):
            self._outline = _outline(self._read_to(end))
        outline = self._outline
        place, started = self._counted
        if place > start:
            place, started = 0, 0
        started += outline.count("W", place, start)
        self._counted = start, started
        inside_a_word = outline[start] in "a." and outline.find("W", outline.rfind(" ", 0, start) + 1, start) >= 0
        first = started - 1 if inside_a_word else started
        return range(first, started + outline.count("W", start, end))

    def offsets(self, words: range) -> Offsets:
        """From the start of the first of these word positions to the end of the last."""
        for reach in (_NEAR, len(self.context)):
            found = list(islice(_OUTLINED_WORD.finditer(_outline(self._read_to(reach))), words.start, words.stop))
            if len(found) == len(words):
                break
        return Offsets(found[0].start(), found[-1].end())

    def place(self, answer: Answer) -> tuple[Offsets | Unplaced, ...]:
        """The answer without text: each quote becomes offsets or a count, and quotes with no words are dropped."""
        return tuple([placed for span in answer if (placed := self._place(span)) is not None])

    def _place(self, span: Span) -> Offsets | Unplaced | None:
        if not isinstance(span, str):
            return span
        text, context = span.strip(), self.context
        if not _LETTER_OR_DIGIT.search(self.marker.sub(" ", text)):
            return None
        for at in _occurrences(context, text):
            if not self._cuts_word(at) and not self._cuts_word(at + len(text)):
                return Offsets(at, at + len(text))
        words = folded_words(text, self.marker)
        if run := self._whole_words("".join(words)):
            return self.offsets(run)
        at = context.find(text)
        if at < 0:
            return Unplaced(len(words), text)
        return Offsets(at, at + len(text))

    def _cuts_word(self, at: int) -> bool:
        return at > 0 and self.context[at - 1 : at + 1].translate(_KINDS) in _WITHIN_A_WORD

    def _whole_words(self, letters: str) -> range | None:
        return _spelling(self._read_to(_NEAR), letters) or _spelling(self.marker.sub(" ", self.context), letters)

    def _read_to(self, end: int) -> str:
        """The context with its markers blanked, to `end` at least."""
        if end > len(self._blanked):
            text = self.context
            # No word or MeeQA marker reaches across " &", so that is a safe place to stop.
            if self.marker is MARKER and (stop := text.find(" &", max(end, 2 * len(self._blanked)))) >= 0:
                text = text[:stop]
            self._blanked = self.marker.sub(lambda found: " " * len(found[0]), text)
        return self._blanked
