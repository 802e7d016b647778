"""Dates, which a spreadsheet holds as a count of days."""

from collections.abc import Callable
from datetime import date, timedelta
from fractions import Fraction

from dateutil.relativedelta import relativedelta

from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import choose, floor, positive, scaled, subtract, varies
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm
from aira_chat.pricing.formula.functions.table import Context, function, refusal
from aira_chat.pricing.formula.values import BAD_NUMBER, Scalar, fixed, serial, to_number, to_text
from aira_chat.schemas.workbook import DAY_ZERO

_FIRST_SOUND_DAY = date(1900, 3, 1)  # Excel counts a 29 February before it, and LibreOffice does not


def _sound(day: date) -> date:
    if day < _FIRST_SOUND_DAY:
        raise ValueError(day)
    return day


def _day(days: int) -> date:
    return _sound(DAY_ZERO.date() + timedelta(days))


def _on_calendar(context: Context, name: str, arguments: list[Scalar], work: Callable[..., date | int]) -> Scalar:
    """`work` takes whole numbers."""

    def result(*numbers: Fraction) -> Scalar:
        try:
            found = work(*map(int, numbers))
            return serial(_sound(found)) if isinstance(found, date) else Fraction(found)
        except (ValueError, OverflowError):
            raise refusal(context, name) from None

    return fixed([to_number(argument) for argument in arguments], result)


def _part(names: str) -> None:
    name = names.split()[0]
    function(names)(lambda context, day: _on_calendar(context, name, [day], lambda n: getattr(_day(n), name.lower())))


_part("YEAR ANO")
_part("MONTH MES")
_part("DAY DIA")


@function("DATE DATA")
def _date(context: Context, year: Scalar, month: Scalar, day: Scalar) -> Scalar:
    return _on_calendar(
        context, "DATE", [year, month, day], lambda y, m, d: date(y, 1, 1) + relativedelta(months=m - 1, days=d - 1)
    )


@function("EDATE DATAM")
def _months_later(context: Context, start: Scalar, months: Scalar) -> Scalar:
    return _on_calendar(context, "EDATE", [start, months], lambda day, n: _day(day) + relativedelta(months=n))


@function("EOMONTH FIMMES")
def _end_of_month(context: Context, start: Scalar, months: Scalar) -> Scalar:
    return _on_calendar(context, "EOMONTH", [start, months], lambda day, n: _day(day) + relativedelta(months=n, day=31))


@function("DAYS DIAS")
def _days(_: Context, end: Scalar, start: Scalar) -> Scalar:
    return subtract(floor(to_number(end)), floor(to_number(start)))


@function("DATEDIF DATADIF")
def _between(context: Context, start: Scalar, end: Scalar, unit: Scalar) -> Scalar:
    if varies(unit):
        raise NoForm("pattern")
    days, unit = _days(context, end, start), to_text(unit).lower()

    def whole(first: int, last: int) -> int:
        one, other = _day(first), _day(last)
        months = 12 * (other.year - one.year) + other.month - one.month - (other.day < one.day)
        return {"m": months, "y": months // 12, "ym": months % 12}[unit]

    if unit not in ("d", "m", "y", "ym"):
        raise refusal(context, "DATEDIF")
    length = (lambda: days) if unit == "d" else lambda: _on_calendar(context, "DATEDIF", [start, end], whole)
    return choose(positive(scaled(days, -ONE)), lambda: BAD_NUMBER, length)


@function("TIME TEMPO")
def _time(context: Context, hours: Scalar, minutes: Scalar, seconds: Scalar) -> Scalar:
    parts = zip((hours, minutes, seconds), (24, 1440, 86400), strict=True)
    whole = (scaled(context.call("TRUNC", [part]), Fraction(1, a_day)) for part, a_day in parts)
    time = algebra.total(whole)
    return choose(positive(subtract(ZERO, time)), lambda: BAD_NUMBER, lambda: subtract(time, floor(time)))
