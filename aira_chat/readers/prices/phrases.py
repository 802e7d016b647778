"""Joins tokens into phrases: periods, ranges, quantities, packages and "per something"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from aira_chat.language.words import fold
from aira_chat.readers.prices.patterns import Build, Match, rewrite, rules
from aira_chat.readers.prices.tokens import Token, tags_of
from aira_chat.schemas.fields import MONTHS

_MORE_NOUN = "(of? [word unit product]){0,2}"
_NOUN = f"[word unit] {_MORE_NOUN}"
_NOUN_OR_NONE = f"<Noun: {_NOUN}>?"
_EARLY = f"<Early: {_NOUN}>?"
_UNIT_NOUN = f"([word unit product setup aside contract] | pay (?=word)) {_MORE_NOUN}"
_BOUND = "[number ordinal money]"
_VALUE = "[number money percent]"
_COUNTED = f"(<Noun: {_NOUN}> | [of in] <Named: {_NOUN}>)?"
_GLUE = "[filler of the colon dash to for period change was]{0,6}"
_MONTHS_IN: dict[str, int] = {str(interval): months for interval, months in MONTHS.items()}


def _joined(match: Match, tag: str, **fields: Any) -> list[Token]:
    """One token for the whole match, beside those in its `Keep` group."""
    noun = " ".join(token.text for token in match["Noun"] or match["Named"] or match["Early"])
    start, end = match.tokens[0].start, match.tokens[-1].end
    text = " ".join(token.text for token in match.tokens)
    return [*match["Keep"], Token(tag, start, end, text, noun=noun, **fields)]


def _months(match: Match) -> Decimal | None:
    count = match["Count"][0].value if match["Count"] else Decimal(1)
    months = (count or 0) * _MONTHS_IN.get(match["Time"][0].note, 0)
    return Decimal(months) if 1 <= months <= 1200 and not months % 1 else None


def _opening(match: Match) -> list[Token]:
    return _joined(match, "opening", value=_months(match))


def _first_fees(match: Match) -> list[Token] | None:
    """ "As 3 primeiras mensalidades" are the fee in the opening months."""
    return [*_opening(match), *match["Time"]] if match["Time"][0].note == "month" else None


def _day_of_the_month(match: Match) -> list[Token] | None:
    """The 15 of "até o dia 15 de cada mês" is no monthly fee."""
    *before, day, period = match.tokens
    is_a_day = (before and fold(before[0].text).endswith("dia")) or fold(period.text).startswith(("de ", "do ", "of "))
    return _as("ordinal")(match) if is_a_day and day.value in range(1, 32) else None


def _duration(match: Match) -> list[Token]:
    return _joined(match, "duration", value=_months(match) if match["Count"][0].tag == "number" else None)


def _every(match: Match) -> list[Token] | None:
    """ "A cada 3 meses" is a period; "por 3 meses" is a stretch of time."""
    if fold(match.tokens[0].text) == "por":
        return None
    names = [name for name, months in _MONTHS_IN.items() if months == match.tokens[-1].value]
    return _joined(match, "period", note=names[0] if names else "other")


def _from_time_to_time(match: Match) -> list[Token] | None:
    """ "De 3 em 3 meses"."""
    return _every(match) if match.tokens[1].value == match.tokens[-1].value else None


def _count_if_whole(match: Match) -> list[Token] | None:
    """ "Começam com 17" counts something; "uns 17,90" is a price."""
    return None if _has_cents(match.tokens[1]) else _joined(match, "estimate")


def _period(match: Match) -> list[Token]:
    return _joined(match, "period", note=match.tokens[-1].note)


def _has_cents(token: Token) -> bool:
    return token.value is not None and bool(token.value % 1 or re.search(r"[.,]\d\d$", token.text))


def _range(note: str) -> Build:
    def build(match: Match) -> list[Token] | None:
        bounds = match["Low"] + match["High"]
        low, high = (match[side][0].value if match[side] else None for side in ("Low", "High"))
        in_money = any(bound.tag == "money" for bound in bounds)
        if any(bound.rival for bound in bounds) or (low is not None and high is not None and high <= low):
            return None
        if len(bounds) == 2 and not in_money and _has_cents(bounds[1]) and not _has_cents(bounds[0]):
            return None  # "10 a 15,90" is a quantity and its price
        if match["Link"] and match["Link"][0].tag == "and" and match.tokens[0].tag != "between":
            return None
        ordinal = any(bound.tag == "ordinal" for bound in bounds)
        kind = "above" if match.tokens[0].tag == "above" else note or "ordinal" * ordinal
        return _joined(match, "range", value=low, high=high, note=kind, in_money=in_money)

    return build


def _or_more(match: Match) -> list[Token] | None:
    """ "101+", with no space, since "101 + R$ 5" is a sum."""
    return _range("")(match) if match.tokens[0].end == match.tokens[1].start else None


def _past(match: Match) -> list[Token] | None:
    """ "O que passar de 500" gives a bound; "excedente de 5" gives a price."""
    return _range("above")(match) if " " in match["Keep"][0].text and not _has_cents(match["Low"][0]) else None


def _as(tag: str) -> Build:
    def build(match: Match) -> list[Token]:
        return [replace(token, tag=tag) if token in match["It"] else token for token in match.tokens]

    return build


def _price_if_cents(match: Match) -> list[Token] | None:
    return _as("money")(match) if _has_cents(match["It"][0]) else None


def _price_unless_counted(match: Match) -> list[Token] | None:
    """Neither "emitem 3.000 por mês" nor "volume: 3.000 por mês" is a fee, but "Clínica Sol 300 por mês" is."""
    before = match["Before"]
    is_counted = before and (before[0].tag != "word" or (before[0].text.islower() and before[-1].tag in ("word", "of")))
    return match.tokens if is_counted or len(match["After"]) > 1 else _as("money")(match)


def _quantity(match: Match) -> list[Token] | None:
    count = match["Count"][0]
    if count.rival or (_has_cents(count) and "unit.measure" not in tags_of(match["Noun"])):
        return None
    return _joined(match, "quantity", value=count.value)


def _pack(match: Match) -> list[Token] | None:
    size = match["Size"][0]
    if size.rival or not size.value:
        return None
    *kept, pack = _joined(match, "pack", value=size.value, note="package" * ("package" in tags_of(match.tokens)))
    return [*kept, replace(pack, noun=size.noun)]


def _apiece(match: Match) -> list[Token]:
    return _joined(match, "apiece", note=match["Noun"][0].note)


def _base(match: Match) -> list[Token] | None:
    head = match["Noun"][0]
    if head.tag == "invoice" and fold(head.text) != "faturamento":
        return None
    return _joined(match, "base")


def _was(match: Match) -> list[Token]:
    """The value that a change replaces. It keeps no noun, so that "de 3.000 consultas para 5.000" counts nothing."""
    *new, old = _joined(match, "was", value=match["Old"][0].value)
    return [replace(old, noun="", end=new[0].start if new else old.end), *new]


def _named(tag: str) -> Build:
    return lambda match: _joined(match, tag)


_TIMES = rules(
    ("<Count: number> first <Time: time>", _opening),
    ("first <Count: number>? <Time: time>", _opening),
    ("<Count: number> <Time: time> first", _opening),
    ("<Count: number>? first <Time: fee>", _first_fees),
    ("<Count: [number ordinal]> <Time: time>", _duration),
    ("of number in duration", _from_time_to_time),
    ("[per each] duration", _every),
    ("(of? [per each] | [in to the of]) filler? time", _period),
    ("[aside time]? <It: number> period", _day_of_the_month),
    ("from the? time? date | of date onward", _named("since")),
    (f"comma? (former [of filler]{{0,2}} | not filler?) <Old: {_VALUE}> {_NOUN_OR_NONE} period? comma?", _was),
    (f"about [number ordinal] of? {_NOUN} period? (?! filler? [included free])", _named("estimate")),
    ("about number (?= [comma but] | $)", _count_if_whole),
)
# Only after a verb of change, since "de R$ 500 para 10 usuários" is otherwise no change at all.
_CHANGES = rules(
    (f"[of from] <Old: {_VALUE}> {_NOUN_OR_NONE} period? [for to] <Keep: {_VALUE}>", _was),
    (f"(?<=change) <Old: {_VALUE}> [per for to] <Keep: {_VALUE}>", _was),
)
_RANGES = rules(
    (f"first <High: {_BOUND}> {_COUNTED}", _range("first")),
    (f"<High: number> {_EARLY} first {_COUNTED}", _range("first")),
    (f"next <High: {_BOUND}> {_COUNTED}", _range("next")),
    (f"<High: number> {_EARLY} next {_COUNTED}", _range("next")),
    (
        f"([from between above] the?)? (?<![upto under]) <Low: {_BOUND}> {_EARLY}"
        f" <Link: [to upto dash and]> [the to]? <High: {_BOUND}> {_COUNTED}",
        _range(""),
    ),
    (f"upto [the to]? <High: {_BOUND}> {_COUNTED}", _range("")),
    (f"under <High: {_BOUND}> {_COUNTED}", _range("under")),
    (f"above [the to]? <Low: {_BOUND}> {_COUNTED}", _range("above")),
    (f"<Keep: overage> [of the to]? <Low: {_BOUND}> {_COUNTED}", _past),
    (f"(from the?)? <Low: {_BOUND}> {_EARLY} onward {_COUNTED}", _range("")),
    (f"from the? <Low: {_BOUND}> {_COUNTED}", _range("")),
    (f"<Low: number> plus {_COUNTED}", _or_more),
)
# What a number with no currency is, from the words around it.
_BARE_NUMBERS = rules(
    (f"included {_GLUE} <It: number> (?! of? [word unit overage])", _as("quantity")),
    (
        f"[fee setup product overage pay range minimum cap] {_GLUE} per? <It: number>"
        " (?! of? [word unit] | included | free)",
        _as("money"),
    ),
    ("<It: number> (?! [word unit overage])", _price_if_cents),
    ("<It: number> (?= and? was)", _as("money")),
    ("<It: number> (?= each | per [word unit] | (of pay?)? [fee setup] | of product)", _as("money")),
    (
        "<Before: [word count usage] [of colon filler]?>? <It: number> <After: period ([included free] (?! number))?>",
        _price_unless_counted,
    ),
    (f"<Count: number> of? <Keep: overage>? <Noun: {_NOUN}>", _quantity),
)
_UNITS = rules(
    ("[per each]? package <Keep: overage>? [of with] <Size: [quantity number]>", _pack),
    ("[per each] <Keep: overage>? <Size: [quantity number]>", _pack),
    (f"(per | each (of the?)??) <Keep: overage>? <Noun: {_UNIT_NOUN}>", _apiece),
    (f"(?<=money) <Keep: period>? [the to] <Noun: unit {_MORE_NOUN}>", _apiece),
    (
        "(?<=percent) <Keep: [period pay filler]{0,3}> [of in] the?"
        f" <Noun: ([pay count invoice] [of filler]?){{0,2}} {_NOUN} | invoice>",
        _base,
    ),
)


def _without_money(build: Build) -> Build:
    return lambda match: None if "money" in tags_of(match.tokens) else build(match)


_RANGES_OF_COUNTS = [(pattern, _without_money(build)) for pattern, build in _RANGES]


def join_phrases(tokens: Sequence[Token]) -> list[Token]:
    """A sum of money bounds a range only beside a percentage or an exemption; elsewhere it is a price."""
    tags = {token.tag for token in tokens}
    ranges = _RANGES if tags & {"percent", "free"} else _RANGES_OF_COUNTS
    return rewrite(tokens, [*_TIMES, *(_CHANGES if "change" in tags else []), *ranges, *_BARE_NUMBERS, *_UNITS])
