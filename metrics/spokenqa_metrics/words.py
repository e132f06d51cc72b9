"""The words of a transcript, and where a quoted span falls among them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, islice

from spokenqa_metrics.answers import Answer, Offsets, Span, Unplaced

MARKER = re.compile(r"&\s+(?i:SPEAKER)_\d+:")
_WORD = re.compile(r"(?<!\S)(?:[^\w\s]|_)*+[^\W_]\S*")
_LEADING_MARKS = re.compile(r" \.(?=\.*+a)")
_NO_SPACES = [None if code == 32 else code for code in range(128)]
_NEAR = 300  # Characters that are searched before the rest is.


class _Folding(dict[int, str | None]):
    """A `str.translate` table that keeps white space and casefolded letters and digits."""

    def __missing__(self, code: int) -> str | None:
        char = chr(code)
        self[code] = char.casefold() if char.isalnum() else " " if char.isspace() else None
        return self[code]


class _Kinds(dict[int, str]):
    """A `str.translate` table that gives "a" for a letter or digit, " " for white space, and "." for the rest."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        self[code] = "a" if char.isalnum() else " " if char.isspace() else "."
        return self[code]


_FOLDING, _KINDS = _Folding(), _Kinds()


Marker = re.Pattern[str]


def folded_words(text: str, marker: Marker = MARKER) -> list[str]:
    """Each word's casefolded letters and digits. Speaker markers are not words."""
    return marker.sub(" ", text).translate(_FOLDING).split()


def _outline(text: str) -> str:
    """The kind of each character, with a "W" where a word starts. Words can then be counted without splitting."""
    return _LEADING_MARKS.sub(" a", " " + text.translate(_KINDS)).replace(" a", " W")[1:]


def _occurrences(haystack: str, needle: str) -> Iterator[int]:
    at = haystack.find(needle)
    while at >= 0:
        yield at
        at = haystack.find(needle, at + 1)


def _spelling(text: str, letters: str) -> range | None:
    """The first run of whole words that spells these letters, in a text that has no markers."""
    spaced = text.translate(_FOLDING)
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
        place, started = self._counted if self._counted[0] <= start else (0, 0)
        started += outline.count("W", place, start)
        self._counted = start, started
        inside_a_word = outline[start] in "a." and outline[outline.rfind(" ", 0, start) + 1] == "W"
        return range(started - inside_a_word, started + outline.count("W", start, end))

    def offsets(self, words: range) -> Offsets:
        """From the start of the first of these word positions to the end of the last."""
        for reach in (_NEAR, len(self.context)):
            found = list(islice(_WORD.finditer(self._read_to(reach)), words.start, words.stop))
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
        if not _WORD.search(self.marker.sub(" ", text)):
            return None
        for at in _occurrences(context, text):
            if not self._cuts_word(at) and not self._cuts_word(at + len(text)):
                return Offsets(at, at + len(text))
        words = folded_words(text, self.marker)
        if run := self._whole_words("".join(words)):
            return self.offsets(run)
        at = context.find(text)
        return Offsets(at, at + len(text)) if at >= 0 else Unplaced(len(words), text)

    def _cuts_word(self, at: int) -> bool:
        return 0 < at < len(self.context) and self.context[at - 1 : at + 1].isalnum()

    def _whole_words(self, letters: str) -> range | None:
        return _spelling(self._read_to(_NEAR), letters) or _spelling(self.marker.sub(" ", self.context), letters)

    def _read_to(self, end: int) -> str:
        """The context with its markers blanked, to `end` at least."""
        if end > len(self._blanked):
            # No word or MeeQA marker reaches across " &", so that is a safe place to stop.
            stop = self.context.find(" &", max(end, 2 * len(self._blanked))) if self.marker is MARKER else -1
            self._blanked = self.marker.sub(
                lambda found: " " * len(found[0]), self.context[: None if stop < 0 else stop]
            )
        return self._blanked
