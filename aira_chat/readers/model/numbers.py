"""Every value that code can read in a quote. The model's own figure only picks one of these."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from aira_chat.language.amounts import Written, find_amounts
from aira_chat.language.number_words import find_implied, find_ordinals
from aira_chat.readers.model.source import Source, Span

_CONTEXT = 80
_RANGE_LINK = re.compile(r"\s*(?:a|ate|e|ou|to|and|-)\s*")
_SCALES = {1_000: re.compile(r"(?:mil|k|thousand)\b"), 1_000_000: re.compile(r"(?:milh..s?|mi|m|million)\b")}


def amounts_near(source: Source, span: Span) -> list[Written]:
    """The amounts that touch the span, each read with its surroundings so that a quote cannot cut one short."""
    window = span.widened(_CONTEXT)
    return [found for found in _amounts_in(source, window) if span.overlaps(Span(found.start, found.end))]


def readings(source: Source, span: Span) -> Iterator[Written]:
    """The plain readings first, then those that speech and ellipsis allow."""
    amounts = amounts_near(source, span)
    yield from amounts
    for found in amounts:
        yield from _other_separator(source, found)
        yield from _two_numbers(source, found)
    for low, high in pairwise(_amounts_in(source, span.widened(_CONTEXT))):
        if low in amounts and _RANGE_LINK.fullmatch(source.folded, low.end, high.start):
            yield from _shared_scale(source, low, high)
    yield from _spoken_cents(source, span, amounts)
    for value, start, end in find_ordinals(source.folded, *span.widened(_CONTEXT)):
        if span.overlaps(Span(start, end)):
            yield Written(value, start, end, spelled=True)
    for value, start, end in find_implied(source.folded, *span):
        if not any(found.start <= start < found.end for found in amounts if not found.ordinal):
            yield Written(value, start, end, spelled=True)


def _amounts_in(source: Source, span: Span) -> list[Written]:
    found = find_amounts(source[span], source.language)
    return [replace(each, start=each.start + span.start, end=each.end + span.start) for each in found]


def _other_separator(source: Source, found: Written) -> Iterator[Written]:
    """ "1,500" in a Portuguese text may be an English thousand."""
    if found.ambiguous:
        for other in find_amounts(source.text[found.start : found.end], "en" if source.language == "pt" else "pt"):
            yield replace(found, value=other.value)


def _two_numbers(source: Source, found: Written) -> Iterator[Written]:
    """Speech runs two numbers together: "entre dez e vinte", "até dez mil e dois por cento no resto"."""
    if not found.spelled:
        return
    if not found.currency and source.folded.endswith("entre ", 0, found.start) and found.value % 1:
        yield replace(found, value=found.value // 1)
        yield replace(found, value=found.value % 1 * 100)
    if found.value > 1_000 and 0 < (rate := found.value % 1_000) < 10:
        yield replace(found, value=found.value - rate, currency=None, percent=False)
        yield replace(found, value=rate)


def _shared_scale(source: Source, low: Written, high: Written) -> Iterator[Written]:
    """ "De 10 a 20 mil" starts at ten thousand."""
    for scale, word in _SCALES.items():
        if word.search(source.folded, high.start, high.end) and low.value * scale < high.value:
            yield replace(low, value=low.value * scale)


def _spoken_cents(source: Source, span: Span, amounts: list[Written]) -> Iterator[Written]:
    """ "Nove e noventa mensais" is one price, though the word after it makes it look like two numbers."""
    for cents in amounts:
        link = re.search(r"(\bum )?(?:rea(?:l|is) )?e \Z", source.folded[span.start : cents.start])
        if not link or cents.value >= 100 or cents.value % 1:
            continue
        start = span.start + link.start()
        whole = next((found for found in amounts if start - 1 <= found.end < cents.start), None)
        if whole or link[1]:
            value = (whole.value if whole else 1) + cents.value / 100
            yield replace(cents, value=value, start=whole.start if whole else start)
