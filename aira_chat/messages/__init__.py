"""Every operator-facing sentence, in Portuguese and English.

`say("documents.empty", file=name)` reads the `[empty]` table of `catalogue/documents.toml`.
"""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["pt", "en"]

CATALOGUE = Path(__file__).with_name("catalogue")
_LOCALES = {"pt": "pt_BR", "en": "en_US"}
_language: ContextVar[Language] = ContextVar("language", default="pt")
_chosen: ContextVar[Language | None] = ContextVar("chosen_language", default=None)
_names_months: ContextVar[bool] = ContextVar("names_months", default=False)


def language() -> Language:
    return _language.get()


@contextmanager
def speaking(chosen: Language) -> Iterator[None]:
    token = _language.set(chosen)
    try:
        yield
    finally:
        _language.reset(token)


def chosen_language() -> Language | None:
    return _chosen.get()


@contextmanager
def choosing(chosen: Language) -> Iterator[None]:
    """The operator's own choice, as on a page. It holds for every request made meanwhile, with or without words."""
    token = _chosen.set(chosen)
    try:
        with speaking(chosen):
            yield
    finally:
        _chosen.reset(token)


@contextmanager
def naming_months() -> Iterator[None]:
    """Days are written as "3 abr 2029", in which a day swapped with its month shows."""
    token = _names_months.set(True)
    try:
        yield
    finally:
        _names_months.reset(token)


@cache
def area_of(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((CATALOGUE / f"{name}.toml").read_text("utf-8"))


def sentences(key: str) -> dict[str, str]:
    """A sentence's wording in each language. Empty for a key that the catalogue lacks."""
    area, _, name = key.partition(".")
    return area_of(area).get(name, {}) if (CATALOGUE / f"{area}.toml").exists() else {}


def say(key: str, /, **values: object) -> str:
    area, name = key.split(".")
    return area_of(area)[name][language()].format(**values)


def _decimal(value: Decimal | Fraction | int) -> Decimal:
    return round(Decimal(value.numerator) / value.denominator, 12) if isinstance(value, Fraction) else Decimal(value)


def money(amount: Decimal | Fraction | int, currency: str = "BRL") -> str:
    """An amount with at least its cents, and every further place that it has."""
    from babel.numbers import format_currency

    text = format_currency(
        _decimal(amount).normalize(), currency, locale=_LOCALES[language()], decimal_quantization=False
    )
    return text.replace("\xa0", " ")


def number(value: Decimal | Fraction | int, least_places: int = 0) -> str:
    from babel.numbers import format_decimal

    pattern = f"#,##0.{'0' * least_places}#"
    return format_decimal(_decimal(value).normalize(), pattern, _LOCALES[language()], decimal_quantization=False)


def day(value: date) -> str:
    from babel.dates import format_date

    if _names_months.get():
        return format_date(value, "d MMM y", locale=_LOCALES[language()]).replace(".", "")
    return format_date(value, "short" if language() == "pt" else "medium", locale=_LOCALES[language()])


def month(value: str) -> str:
    """ "mar/2028" for "2028-03"."""
    from babel.dates import format_date

    return format_date(date.fromisoformat(f"{value}-01"), "MMM/y", locale=_LOCALES[language()]).replace(".", "")


def listed(items: Iterable[str], style: Literal["standard", "or"] = "standard") -> str:
    from babel.lists import format_list

    return format_list(list(items), style, locale=_LOCALES[language()])
