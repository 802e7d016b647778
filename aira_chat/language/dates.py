"""Dates as people write them: 01/03/2027, 2027-03-01, "1º de março de 2027", "March 1, 2027", "março"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from aira_chat.language.words import fold, guess_language
from aira_chat.messages import Language

_NAMES = (
    "janeiro january jan",
    "fevereiro february fev feb",
    "marco march mar",
    "abril april abr apr",
    "maio may mai",
    "junho june jun",
    "julho july jul",
    "agosto august ago aug",
    "setembro september sept set sep",
    "outubro october out oct",
    "novembro november nov",
    "dezembro december dez dec",
)
_MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d{1,2}|primeiro)(?:\.?[o°]|st|nd|rd|th)?"
_OF = r"(?:\s{0,3}[/,-]\s{0,3}|\s{1,3}(?:(?:de|of)\s{1,3})?)"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(rf"(?<!\w)(?<!\d[./-]){form}(?![\w%]|[./,-]\d)")
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[t ]\d\d:\d\d(?::\d\d)?)?",
        rf"{_DAY}(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<year>(?:19|20)?\d\d)",
        rf"{_DAY}[/-]{_MONTH}[/-](?P<year>\d\d)",
        rf"{_DAY}(?:\s\([a-z ]{{2,20}}\))?{_OF}{_MONTH}(?:{_OF}{_YEAR})?",
        rf"{_MONTH}\s{_DAY}(?:{_OF}{_YEAR})?",
        rf"{_MONTH}{_OF}{_YEAR}",
        rf"{_MONTH}[/-](?P<year>\d\d)",
        rf"(?P<month>\d\d?)[/-]{_YEAR}",
        rf"{_YEAR}-(?P<month>\d\d)",
        r"(?P<day>\d\d)(?P<mark>/)(?P<month>\d\d)",
        # Only whole names stand alone: "dez", "set" and "may" are words too.
        rf"(?P<month>{'|'.join(name for name in _MONTHS if len(name) > 3)})",
    )
]
_TIME = r"(?:[ t]+\d\d?:\d\d.*)?"
_NAMED_MONTH = re.compile(
    rf"(?:[a-z-]+, )?(?:(?P<day>\d\d?)o?\W*(?:de )?)?(?P<name>[a-z]{{3,9}})\W*(?:\d\d?(?:st|nd|rd"
    rf"|th)?,? (?=\d{{4}}))?(?:de )?(?P<year>\d{{4}}|\d\d){_TIME}"
)
_YEAR_FIRST = re.compile(rf"(20\d\d)[-/.]?(\d\d?)(?:[-/.]?\d\d?)?{_TIME}")
YEAR_LAST = re.compile(rf"(?:(\d\d?)[-/.])?(\d\d?)[-/.](20\d\d|\d\d){_TIME}")
_SERIAL = re.compile(r"[45]\d{4}")


@dataclass(frozen=True)
class WrittenDate:
    """A month with no day starts on its first, and a date with no year is the next one to come."""

    value: date
    start: int
    end: int
    ambiguous: bool = False
    has_day: bool = True
    has_year: bool = True


def _read(match: re.Match[str], today: date, language: Language) -> WrittenDate | None:
    parts = match.groupdict()
    day = 1 if parts.get("day") in (None, "primeiro") else int(parts["day"])
    month = _MONTHS.get(parts["month"]) or int(parts["month"])
    year = int(parts["year"]) if parts.get("year") else today.year
    in_english = bool(parts.get("mark")) and language == "en"
    if in_english and month > 12:
        day, month = month, day
    try:
        value = date(year + 2000 * (year < 100), month, day)
    except ValueError:
        return None
    if not parts.get("year") and month < today.month:
        value += relativedelta(years=1)
    ambiguous = in_english and day <= 12 and day != month
    return WrittenDate(value, *match.span(), ambiguous, bool(parts.get("day")), bool(parts.get("year")))


def find_dates(text: str, today: date | None = None, language: Language | None = None) -> list[WrittenDate]:
    """Numeric dates are read day first; in English text, one that could be month first is `ambiguous`."""
    folded, language = fold(text), language or guess_language(text) or "pt"
    found = []
    for form in _FORMS:
        found += [read for match in form.finditer(folded) if (read := _read(match, today or date.today(), language))]
        folded = form.sub(lambda match: "\0" * len(match[0]), folded)
    return sorted(found, key=lambda written: written.start)


def months_after(start: date, months: int) -> date:
    return start + relativedelta(months=months)


def months_named(text: str) -> set[int]:
    """Every month whose name, whole or short, is a word of the text. Some of those are ordinary words too."""
    return {_MONTHS[word] for word in re.findall(r"[a-z]+", fold(text)) if word in _MONTHS}


def month_in_cell(written: str, *, month_first: bool = False) -> date | None:
    """The month's first day. A cell holds nothing but its date, so more forms are taken than in prose."""
    text = fold(written).strip()
    if at := _NAMED_MONTH.fullmatch(text):
        month = _MONTHS.get(at["name"][:3], 0)
        year = int(at["year"])
    elif at := _YEAR_FIRST.fullmatch(text) if len(text) > 5 else None:
        year, month = int(at[1]), int(at[2])
    elif at := YEAR_LAST.fullmatch(text):
        year, month = int(at[3]), int(at[1] if at[1] and month_first else at[2])
    elif _SERIAL.fullmatch(text):  # a date cell that lost its format
        return (date(1899, 12, 30) + timedelta(int(text))).replace(day=1)
    else:
        return None
    return date(year + 2000 * (year < 100), month, 1) if 1 <= month <= 12 and year else None
