"""Find the stretch of a transcript that a loose quote refers to. The gold answers play no part."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice

from rapidfuzz import fuzz

from spokenqa_metrics.answers import Answer, Offsets, Span, Unplaced, answer_text
from spokenqa_metrics.words import MARKER, Marker, Transcript, folded_words

MIN_SIMILARITY = 80
"""The similarity, out of 100, below which a quote stays unplaced."""

_MIN_WORDS = 3  # A shorter quote resembles some part of any long transcript.
_MAX_WORDS = 1000  # Matching time grows with the square of a quote's length.
_MAX_PARTS = 20
_MAX_LEAD = 20  # Words of a sentence that may come before its quote.
_MAX_SINGLY_QUOTED = 2001  # Characters. An apostrophe that is further from the next one opens no quote.
_QUOTE_OPENS = re.compile(
    r"""
      ["“«] (?P<doubly_quoted> [^"“”«»]++ ) ["”»]
    | (?<!\w) ['‘] (?=\S)
    """,
    re.VERBOSE,
)
_SINGLE_QUOTE_CLOSES = re.compile(r"['’](?!\w)")
_LEAD = re.compile(r"^|(?<!\S)\S++\s+")
_SPEAKER = re.compile(r"^(?:&\s*)?SPEAKER[_ ]\d+:\s*", re.IGNORECASE | re.MULTILINE)
_INTRODUCES = re.compile(r"(?::|\b(?:said|says|replied|replies|answered|answers),?)\s+$")
_BREAK = re.compile(r"\n|\[?(?:\.\.\.|…)\]?")


def align(context: str, answer: Answer, marker: Marker = MARKER) -> tuple[Offsets | Unplaced, ...]:
    """Place each span exactly if possible, and otherwise place each of its lines or elided parts by similarity."""
    transcript = Transcript(context, marker)
    spans: list[Span] = []
    for span in answer:
        placed = transcript.place((span,))
        if isinstance(span, str) and placed and isinstance(placed[0], Unplaced):
            parts = [span]
            if len(answer) == 1:
                parts = _BREAK.split(span, _MAX_PARTS)
            spans.extend(_closest(transcript, part) for part in parts)
        else:
            spans.extend(placed)
    return transcript.place(tuple(spans))


def _closest(transcript: Transcript, quote: str) -> Span:
    wanted = folded_words(quote, transcript.marker)
    if not _MIN_WORDS <= len(wanted) <= _MAX_WORDS or isinstance(transcript.place((quote,))[0], Offsets):
        return quote
    words, needle = folded_words(transcript.context, transcript.marker), " ".join(wanted)
    haystack = " ".join(words)
    if len(needle) > 2 * len(haystack):
        return quote  # No stretch can be similar enough, and the search would be slow.
    match = fuzz.partial_ratio_alignment(needle, haystack, score_cutoff=MIN_SIMILARITY - 15)
    if match is None:
        return quote
    starts = [0, *accumulate(len(word) + 1 for word in words[:-1])]
    first, stop = bisect_right(starts, match.dest_start) - 1, bisect_right(starts, match.dest_end - 1)

    def similarity(a: int, b: int) -> float:
        return fuzz.ratio(needle, " ".join(words[a:b]))

    # The match is exactly as long as the quote, so move its ends to allow for dropped and added words.
    reach = 3 + len(wanted) // 4
    first = max(range(max(0, first - reach), min(stop, first + reach)), key=lambda a: similarity(a, stop))
    ends = range(max(first + 1, stop - reach), min(len(words), stop + reach) + 1)
    stop = max(ends, key=lambda b: similarity(first, b))
    if similarity(first, stop) < MIN_SIMILARITY:
        return quote
    return transcript.offsets(range(first, stop))


def _quotations(text: str) -> Iterator[str]:
    """What the text puts in quotation marks. Single ones must close on the same line."""
    closings = [found.start() for found in _SINGLE_QUOTE_CLOSES.finditer(text)]
    read_to = 0
    while opening := _QUOTE_OPENS.search(text, read_to):
        read_to = opening.end()
        if opening["doubly_quoted"]:
            yield opening["doubly_quoted"]
            continue
        nearest = bisect_left(closings, read_to + 1)
        if nearest < len(closings) and closings[nearest] - read_to <= _MAX_SINGLY_QUOTED:
            quotation = text[read_to : closings[nearest]]
            if "\n" not in quotation:
                yield quotation
                read_to = closings[nearest] + 1


def find_quote(context: str, text: str, marker: Marker = MARKER) -> tuple[Offsets | Unplaced, ...]:
    """The spans that a reply quotes: all of it, what it puts in quotation marks, or how its sentence ends."""
    transcript = Transcript(context, marker)
    if Unplaced not in map(type, whole := transcript.place((text,))):
        return whole
    text = _SPEAKER.sub("", text)
    marked = islice(_quotations(text), _MAX_PARTS)
    if spans := [span for quote in marked for span in align(context, (quote,), marker) if isinstance(span, Offsets)]:
        return tuple(spans)
    loose = align(context, (re.sub(r"\A[^\n]*:[ \t]*\n", "", text),), marker)
    placed = tuple(span for span in loose if isinstance(span, Offsets))
    misquoted = folded_words(answer_text(context, placed))[:1] == folded_words(text)[:1]
    if not misquoted and not _BREAK.search(text):
        for lead in islice(_LEAD.finditer(text), _MAX_LEAD):
            rest = text[lead.end() :]
            introduced = not lead[0] or _INTRODUCES.search(lead[0])
            if not introduced and len(rest.split(maxsplit=_MIN_WORDS)) < _MIN_WORDS:
                continue
            found = transcript.place((rest,))
            if found and isinstance(found[0], Offsets):
                return found
    return loose
