"""Checks that every value which a model stages stands in the words that it was given.

Where our own parsers read those words, they must agree with the model. Where they cannot, the value is marked as
the model's reading, and the proposal shows it beside the words. Faults are told to the model, so they are in English.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from fractions import Fraction
from typing import Any

from aira_chat.deals.recurring import month_end
from aira_chat.drafting.calculation import Value, calculate
from aira_chat.language.amounts import find_amounts
from aira_chat.language.dates import find_dates, months_named
from aira_chat.language.names import name_words
from aira_chat.language.words import words
from aira_chat.readers.model.source import Source, Span
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.evidence import Evidence

_MONEY = set("fixed_fee setup_fee unit_price included up_to flat_fee package_size minimum maximum amount price".split())
_COUNTS = {"due_day", "due_days", "instalments", "months", "term_months"}
_DATES = set("from until start_date end_date renews_on lock_in_until last_day expires month".split())
_TEXTS = set(
    "legal_name trade_name emails street number complement neighborhood city zip_code tax_id purchase_order "
    "adjustment_index index name".split()
)
_NAMES = {"plan", "customer", "billed_to"}
_INDICES = {"ipca": "IPCA", "igpm": "IGP-M", "inpc": "INPC"}
_PLAIN_NUMBERS = {*range(13), 100}  # what arithmetic needs without anyone saying it: months, halves, percent
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NO_AMOUNT = re.compile(r"\d{4}-\d\d-\d\d|\d\d/\d\d/\d{4}|\b(?:id|row) \d+")


class Ungrounded(ValueError):
    pass


@dataclass(frozen=True)
class Quote:
    source: Source
    span: Span

    @property
    def text(self) -> str:
        return self.source[self.span]

    def part(self, start: int, end: int) -> "Quote":
        return Quote(self.source, Span(self.span.start + start, self.span.start + end))

    def evidence(self, *, inferred: bool = False) -> Evidence:
        found = self.source.evidence(self.span)
        return found.model_copy(update={"origin": "inferred"}) if inferred else found


@dataclass
class Grounds:
    """`sources` may give values, the newest first. `known` is text that code showed the model, such as a lookup.

    `used` gathers the quotes of the values that passed, and `asked_for` those of whole requests.
    """

    sources: list[Source]
    today: date
    known: str = ""
    used: list[Quote] = field(default_factory=list)
    asked_for: list[Quote] = field(default_factory=list)

    def quote(self, said: object) -> Quote:
        for source in self.sources if isinstance(said, str) else []:
            if spans := source.find(str(said)):
                return Quote(source, spans[0])
        raise Ungrounded(f"the words {said!r} are not in the source: copy one stretch of it, letter for letter")

    def edits(self, values: dict[str, Any], said: object) -> list[Edit]:
        """An edit under `fields.` for each value. `said` are the words that ask for them all."""
        request, faults, edits = self.quote(said), [], []
        for path, raw in _leaves(values):
            try:
                value, evidence = self._checked(path, raw, request)
                edits.append(Edit(path=f"fields.{path}", value=value, evidence=evidence))
            except Ungrounded as fault:
                faults.append(f"{path}: {fault}")
        if faults:
            raise Ungrounded("; ".join(faults))
        self.asked_for.append(request)
        return edits

    def _checked(self, path: str, raw: Any, request: Quote) -> tuple[Any, Evidence]:
        name = path.rpartition(".")[2]
        if isinstance(raw, list):
            checked = [self._checked(path, each, request) for each in raw]
            return [value for value, _ in checked], checked[0][1] if checked else request.evidence()
        if isinstance(raw, dict) and "value" not in raw:
            return {
                key: self._checked(f"{path}.{key}", each, request)[0] for key, each in raw.items()
            }, request.evidence()
        given = raw if isinstance(raw, dict) else {"value": raw}
        value, own = given["value"], given.get("words") and self.quote(given["words"])
        quote: Quote = own or request
        if isinstance(value, list):
            return self._checked(path, value, quote)
        if value is None or isinstance(value, bool):
            return value, quote.evidence()
        if given.get("calc"):
            self._check_calculation(name, str(value), str(given["calc"]))
            self.used.append(quote)
            return str(value), quote.evidence(inferred=True)
        if name in _MONEY and ".tiers." in path and _decimal(str(value)) in numbers_in(self.known):
            with suppress(Ungrounded):
                return str(value), self._amount(name, str(value), quote, is_own=bool(own))
            return str(value), quote.evidence(inferred=True)  # tiers are given whole, with those that do not change
        if name in _MONEY or name in _COUNTS or name == "percent":
            return str(value), self._amount(name, str(value), quote, is_own=bool(own))
        if name in _DATES and value != "start":
            value = re.sub(r"^(\d\d)/(\d\d)/(\d{4})$", r"\3-\2-\1", str(value))  # as a small model copies it
            return value, self._date(name, str(value), quote, is_own=bool(own))
        if name in _TEXTS or name in _NAMES:
            evidence = self._text(name, str(value), quote)
            return _INDICES.get("".join(words(str(value))), str(value)) if "index" in name else str(value), evidence
        return value, quote.evidence()

    def _everywhere(self, first: Quote) -> list[Quote]:
        return [first, *(Quote(source, Span(0, len(source.text))) for source in self.sources)]

    def _amount(self, name: str, written: str, quote: Quote, *, is_own: bool) -> Evidence:
        value = abs(_decimal(written))
        is_unread = is_own and not find_amounts(quote.text, quote.source.language)  # such as "o mesmo valor"
        for place in [quote] if is_own and not is_unread else self._everywhere(quote):
            for amount in find_amounts(place.text, place.source.language):
                as_a_rate = amount.percent and name == "unit_price"
                if value == (amount.value / 100 if as_a_rate else amount.value):
                    self.used.append(found := place.part(amount.start, amount.end))
                    is_a_cut = written.startswith("-")  # which only the model's reading of the verb says
                    return found.evidence(inferred=is_a_cut)
        # As in "um ano", "2 anos" and "de maio a julho".
        is_a_length = name in ("months", "term_months") and (is_own or value == 12)
        is_free = f"{name} {value}" == "percent 100" and "%" not in quote.text
        needs_no_number = value == 0 or is_free or f"{name} {value}" == "instalments 1"
        if needs_no_number or is_a_length or (is_unread and (name in _COUNTS or f"{name} {value}" == "percent 50")):
            self.used += [quote] * is_own
            return quote.evidence(inferred=True)
        raise Ungrounded(f'{written} is not in "{quote.text[:120]}". If it is derived, give its "calc"')

    def _date(self, name: str, written: str, quote: Quote, *, is_own: bool) -> Evidence:
        value = _day(written)
        for place in [quote] if is_own else self._everywhere(quote):
            if found := self._date_in(value, place, is_a_month=name == "month"):
                return found
        stated = find_dates(quote.text, self.today, "pt") or months_named(quote.text)
        years = re.findall(r"\b20\d\d\b", quote.text)
        if is_own and not stated and (not years or str(value.year) in years):
            self.used.append(quote)
            return quote.evidence(inferred=True)
        raise Ungrounded(
            f'{written} is not in "{quote.text[:120]}". Give the exact "words" for it, and its "calc" if it is derived'
        )

    def _date_in(self, value: date, place: Quote, *, is_a_month: bool) -> Evidence | None:
        at_an_edge = is_a_month or value.day == 1 or value == month_end(value)
        found = find_dates(place.text, self.today, place.source.language)
        for written in sorted(found, key=lambda each: not each.has_year):
            said = written.value
            same_day = (said.month, said.day) == (value.month, value.day)
            swapped = written.ambiguous and (said.day, said.month) == (value.month, value.day)
            same_month = said.month == value.month and (is_a_month or (at_an_edge and not written.has_day))
            if (same_day or swapped or same_month) and (said.year == value.year or not written.has_year):
                self.used.append(at := place.part(written.start, written.end))
                return at.evidence(inferred=written.ambiguous or not written.has_year)
        if short := re.search(rf"(?<![\d/])0?{value.day}/0?{value.month}(?![\d/])", place.text):
            self.used.append(at := place.part(*short.span()))
            return at.evidence(inferred=True)
        # "De jan a mar/2029": a month's short name, whose year is said further on.
        taken = [each.value.month for each in found]
        if value.month in months_named(place.text) and value.month not in taken and len(place.text) < 300:
            years = {each.value.year for each in found if each.has_year}
            has_its_day = at_an_edge or any(each.value == value.day for each in find_amounts(place.text))
            if has_its_day and (not years or min(years) - 1 <= value.year <= max(years) + 1):
                return place.evidence(inferred=True)
        return None

    def _text(self, name: str, value: str, quote: Quote) -> Evidence:
        for source in self.sources:
            if spans := source.find(value, skipping_words=False):
                self.used.append(found := Quote(source, spans[0]))
                return found.evidence()
        said = {word for source in self.sources for word in words(source.text)}
        if (
            name in _NAMES
            and (own := name_words(value))
            and all(get_close_matches(word, said, 1, 0.75) for word in own)
        ):
            return quote.evidence()  # a slip of the keys, which the lookup of the name will show
        if words(value) and "".join(words(value)) in "".join(words(self.known)):
            return quote.evidence(inferred=name not in _NAMES)
        raise Ungrounded(f"{value!r} is not in the source")

    def _check_calculation(self, name: str, written: str, expression: str) -> None:
        try:
            result, inputs = calculate(expression)
        except ValueError as error:
            raise Ungrounded(f"bad calc: {error}") from None
        if invented := [str(each) for each in inputs if not (each in _PLAIN_NUMBERS or self._is_stated(each))]:
            raise Ungrounded(f"calc uses {', '.join(invented)}, which nobody gave")
        if not any(self._is_stated(each) for each in inputs):
            raise Ungrounded("calc uses no value that anybody gave")
        if isinstance(result, date):
            agrees = name in _DATES and str(result).startswith(written) and len(written) >= 7
        else:
            places = -min(int(_decimal(written).as_tuple().exponent), -2)
            agrees = abs(result - Fraction(_decimal(written))) <= Fraction(1, 2 * 10**places)
        if not agrees:
            shown = result if isinstance(result, date) else round(Decimal(result.numerator) / result.denominator, 6)
            raise Ungrounded(f"calc gives {shown}, not {written}")

    def _is_stated(self, value: Value) -> bool:
        if isinstance(value, date):
            places = (Quote(source, Span(0, len(source.text))) for source in self.sources)
            in_words = any(self._date_in(value, place, is_a_month=False) for place in places)
            return in_words or value == self.today or str(value) in self.known
        stated = {
            Fraction(each.value) for source in self.sources for each in find_amounts(source.text, source.language)
        }
        given = stated | set(map(Fraction, numbers_in(self.known)))
        return bool({value, value * 100, abs(value - 1) * 100} & given)


def numbers_in(text: str) -> set[Decimal]:
    """Every number that code or a person wrote in the text, read both the Brazilian and the English way."""
    found = set()
    for written in set(_NUMBER.findall(_NO_AMOUNT.sub(" ", text))):
        for plain in (written.replace(".", "").replace(",", "."), written.replace(",", "")):
            if plain.count(".") <= 1:
                found.add(Decimal(plain))
    return found


def _leaves(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict) and value and "value" not in value:
            yield from _leaves(value, f"{prefix}{name}.")
        elif value != {}:
            yield f"{prefix}{name}", value


def _decimal(written: str) -> Decimal:
    try:
        if (value := Decimal(written)).is_finite() and abs(value.adjusted()) < 20:
            return value
    except InvalidOperation:
        pass
    raise Ungrounded(f'{written!r} is no number: write it like "1290.50"')


def _day(written: str) -> date:
    try:
        return date.fromisoformat(f"{written}-01" if len(written) == 7 else written)
    except ValueError:
        raise Ungrounded(f"{written!r} is no date: write it like 2030-01-31") from None
