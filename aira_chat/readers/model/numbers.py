"""Every value that code can read in a quote. The model's own figure only picks one of these."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from aira_chat.language.amounts import Written, find_amounts
from aira_chat.readers.model.source import Source, Span

_FREE = (
    "gratis gratuit* isen* cortesia brinde inclu* bonific* carencia livre* nada zer* sem nao nenhum* dispensad* "
    "ilimitad* cobre cobrem cobrindo cobert* de_graca nossa_conta conta_da_casa (na|da)_franquia "
    "free waive* complimentary not nothing none unlimited cover* on_us no_(extra_)?(cost|charge|fee)s?"
)
# Words that stand for a number. A second value is the same word as a percentage: "metade" is 50% off.
_NUMBER_WORDS = {
    _FREE: ("0", "100"),
    "um uma one unic* single": ("1",),
    "metade meia meio half halve*": ("0.5", "50", "2"),
    "dobr* duplic* doubl* twice": ("2", "100"),
    "tripl*": ("3", "200"),
    "par couple": ("2",),
    "terco trimestr* quarter*": ("3",),
    "quadrupl*": ("4",),
    "meia_duzia half_a_dozen semestr*": ("6",),
    "dezena*": ("10",),
    "duzia* dozen* ano anual year annual": ("12",),
    "cento centena* hundred": ("100",),
    "milhar* milheiro* thousand cpm": ("1000",),
    "milhao million": ("1000000",),
}
_WORD_PATTERNS = {
    re.compile(r"\b(?:" + "|".join(listed.split()).replace("*", "[a-z]*").replace("_", r"\s+") + r")\b"): values
    for listed, values in _NUMBER_WORDS.items()
}
_ORDINAL_STEMS = {
    1: "primeir segund terceir quart quint sext setim oitav non",
    10: "decim vigesim trigesim quadragesim quinquagesim sexagesim septuagesim octogesim nonagesim",
    100: "centesim ducentesim trecentesim quadringentesim quingentesim",
    1000: "milesim",
}
_ENGLISH_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINALS = {
    stem + ending: scale * digit
    for scale, stems in _ORDINAL_STEMS.items()
    for digit, stem in enumerate(stems.split(), 1)
    for ending in ("o", "a")
} | {word: value for value, word in enumerate(_ENGLISH_ORDINALS.split(), 1)}
_ORDINAL = re.compile(rf"(?:\b(?:{'|'.join(_ORDINALS)})\b ?){{1,3}}")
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
    for match in _ORDINAL.finditer(source.folded, *span.widened(_CONTEXT)):  # "décimo primeiro" is 10 + 1
        if span.overlaps(Span(*match.span())):
            yield Written(Decimal(sum(_ORDINALS[word] for word in match[0].split())), *match.span(), spelled=True)
    for pattern, values in _WORD_PATTERNS.items():
        for match in pattern.finditer(source.folded, *span):
            if not any(found.start <= match.start() < found.end for found in amounts if not found.ordinal):
                yield from (Written(Decimal(value), *match.span(), spelled=True) for value in values)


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
