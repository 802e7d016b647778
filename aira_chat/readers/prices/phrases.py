"""Joins tokens into phrases: periods, ranges, quantities, packages and "per something"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from aira_chat.readers.prices.patterns import Match, Pattern
from aira_chat.readers.prices.tokens import Token, tags_of
from aira_chat.schemas.fields import MONTHS
from aira_chat.text import fold

Build = Callable[[Match], list[Token] | None]

_MORE_NOUN = "(of? [word unit product]){0,2}"
_NOUN = f"[word unit] {_MORE_NOUN}"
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


def _duration(match: Match) -> list[Token]:
    return _joined(match, "duration", value=_months(match) if match["Count"][0].tag == "number" else None)


def _every(match: Match) -> list[Token] | None:
    """ "A cada 3 meses" is a period; "por 3 meses" is a stretch of time."""
    if fold(match.tokens[0].text) == "por":
        return None
    names = [name for name, months in _MONTHS_IN.items() if months == match.tokens[-1].value]
    return _joined(match, "period", note=names[0] if names else "other")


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


def _price_unless_a_verb_counts_it(match: Match) -> list[Token] | None:
    """ "Emitem 3.000 por mês" is no fee, but "Clínica Sol 300 por mês" is."""
    before = match["Before"]
    return None if before and (before[0].tag != "word" or before[0].text.islower()) else _as("money")(match)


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


_TIME_RULES: list[tuple[str, Build]] = [
    ("<Count: number> first <Time: time>", _opening),
    ("first <Count: number>? <Time: time>", _opening),
    ("<Count: number> <Time: time> first", _opening),
    ("<Count: [number ordinal]> <Time: time>", _duration),
    ("[per each] duration", _every),
    ("(of? [per each] | [in to the of]) filler? time", _period),
    ("from the? time? date", _named("since")),
    (f"comma? (former [of filler]{{0,2}} | not filler?) <Old: {_VALUE}> <Noun: {_NOUN}>? period? comma?", _was),
    (f"about (number | ordinal) of? {_NOUN} period? (?! [filler]? [included free])", _named("estimate")),
]
_CHANGE_RULES: list[tuple[str, Build]] = [
    (f"[of from] <Old: {_VALUE}> <Noun: {_NOUN}>? period? [for to] <Keep: {_VALUE}>", _was),
    (f"(?<=change) <Old: {_VALUE}> [per for to] <Keep: {_VALUE}>", _was),
]
_RANGE_RULES: list[tuple[str, Build]] = [
    (f"first <High: {_BOUND}> {_COUNTED}", _range("first")),
    (f"<High: number> <Early: {_NOUN}>? first {_COUNTED}", _range("first")),
    (f"next <High: {_BOUND}> {_COUNTED}", _range("next")),
    (f"<High: number> <Early: {_NOUN}>? next {_COUNTED}", _range("next")),
    (
        f"([from between above] the?)? (?<![upto under]) <Low: {_BOUND}> <Early: {_NOUN}>?"
        f" <Link: [to upto dash and]> [the to]? <High: {_BOUND}> {_COUNTED}",
        _range(""),
    ),
    (f"upto [the to]? <High: {_BOUND}> {_COUNTED}", _range("")),
    (f"under <High: {_BOUND}> {_COUNTED}", _range("under")),
    (f"above [the to]? <Low: {_BOUND}> {_COUNTED}", _range("above")),
    (f"<Keep: overage> [of the to]? <Low: {_BOUND}> {_COUNTED}", _past),
    (f"(from the?)? <Low: {_BOUND}> <Early: {_NOUN}>? onward {_COUNTED}", _range("")),
    (f"from the? <Low: {_BOUND}> {_COUNTED}", _range("")),
    (f"<Low: number> plus {_COUNTED}", _or_more),
]
_PRICE_RULES: list[tuple[str, Build]] = [
    (f"included {_GLUE} <It: number> (?! of? [word unit overage])", _as("quantity")),
    (
        f"[fee setup product overage pay range] {_GLUE} per? <It: number> (?! of? [word unit] | included | free)",
        _as("money"),
    ),
    (f"[minimum cap] {_GLUE} <It: number> (?! of? [word unit])", _as("money")),
    ("<It: number> (?! [word unit overage])", _price_if_cents),
    ("<It: number> (?= each | per [word unit] | (of pay?)? [fee setup])", _as("money")),
    (
        "(<Before: [word count usage minimum cap]> [of colon filler]?? | (?<! [word count usage minimum cap])(?<! [count usage minimum cap] [of colon filler])(?<! word of))"
        " <It: number> (?= period) (?! period [included free])",
        _price_unless_a_verb_counts_it,
    ),
    (f"<Count: number> of? <Keep: overage>? <Noun: {_NOUN}>", _quantity),
    ("[per each]? package <Keep: overage>? [of with] <Size: [quantity number]>", _pack),
    ("[per each] <Keep: overage>? <Size: [quantity number]>", _pack),
    (
        f"(per | each (of the?)??) <Keep: overage>? <Noun: ([word unit product setup aside contract] | pay (?=word)) {_MORE_NOUN}>",
        _apiece,
    ),
    (f"(?<=money) <Keep: period>? [the to] <Noun: unit {_MORE_NOUN}>", _apiece),
    (
        f"(?<=percent) <Keep: [period pay filler]{{0,3}}> [of in] the? <Noun: ([pay count invoice] [of filler]?){{0,2}} {_NOUN} | invoice>",
        _base,
    ),
]
_TIMES, _CHANGES, _RANGES, _PRICES = (
    [(Pattern(source), build) for source, build in rules]
    for rules in (_TIME_RULES, _CHANGE_RULES, _RANGE_RULES, _PRICE_RULES)
)


def join_phrases(tokens: Sequence[Token]) -> list[Token]:
    """A sum of money bounds a range only beside a percentage or an exemption; elsewhere it is a price."""
    joined = list(tokens)
    for pattern, build in _TIMES + (_CHANGES if "change" in tags_of(tokens) else []):
        joined = pattern.replace(joined, build)
    money_may_bound = bool(tags_of(joined) & {"percent", "free"})
    for pattern, build in _RANGES:
        joined = pattern.replace(joined, build if money_may_bound else _without_money(build))
    for pattern, build in _PRICES:
        joined = pattern.replace(joined, build)
    return joined


def _without_money(build: Build) -> Build:
    return lambda match: None if "money" in tags_of(match.tokens) else build(match)
