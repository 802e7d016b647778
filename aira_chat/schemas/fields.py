"""Validated field types, shared by records and their drafts."""

import re
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, StringConstraints

from aira_chat.language.brazil import bare_cnpj, is_cnpj, state_code
from aira_chat.messages import say

PLACES = 12
_LARGEST = Decimal(10) ** 15


class Schema(BaseModel):
    # Validators are built on first use, which keeps the command line's start quick.
    model_config = ConfigDict(extra="forbid", defer_build=True)


def to_decimal(value: Fraction) -> Decimal:
    """The nearest decimal of at most `PLACES` places, with no trailing zeros."""
    return Decimal(plain(Decimal(f"{round(value * 10**PLACES)}e-{PLACES}")))


def plain(value: Decimal) -> str:
    """A decimal string with no exponent and no trailing zeros."""
    text = format(value, "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


def _amount(value: object) -> Decimal:
    if isinstance(value, Fraction):
        value = to_decimal(value)
    try:
        if isinstance(value, str | int | Decimal) and not isinstance(value, bool) and 0 <= Decimal(value) < _LARGEST:
            return to_decimal(Fraction(round(Decimal(value), PLACES)))
    except InvalidOperation:
        pass
    raise ValueError(say("common.bad_amount"))


def _cnpj(text: str) -> str:
    if not is_cnpj(text):
        raise ValueError(say("common.bad_cnpj"))
    return bare_cnpj(text)


def _zip_code(text: str) -> str:
    bare = re.sub(r"[\s.-]", "", text)
    if not re.fullmatch(r"[0-9]{8}", bare):
        raise ValueError(say("common.bad_zip_code"))
    return bare


def _state(text: str) -> str:
    if not (code := state_code(text)):
        raise ValueError(say("common.bad_state"))
    return code


def _email(text: str) -> str:
    if len(text) > 254 or not re.fullmatch(r"[\w.+'%-]+@[\w-]+(\.[\w-]+)+", text.strip()):
        raise ValueError(say("common.bad_email"))
    return text.strip().lower()


def _currency(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", text):
        raise ValueError(say("common.bad_currency"))
    return text.upper()


Amount = Annotated[Decimal, BeforeValidator(_amount), PlainSerializer(plain, return_type=str, when_used="json")]
PositiveAmount = Annotated[Amount, Field(gt=0)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Cnpj = Annotated[str, AfterValidator(_cnpj)]
ZipCode = Annotated[str, AfterValidator(_zip_code)]
State = Annotated[str, AfterValidator(_state)]
Email = Annotated[str, AfterValidator(_email)]
Currency = Annotated[str, AfterValidator(_currency)]
DayOfMonth = Annotated[int, Field(ge=1, le=31)]
Days = Annotated[int, Field(ge=0, le=365)]
Interval = Literal["month", "quarter", "semester", "year"]
Aggregation = Literal["sum", "last", "max", "unique"]
Mode = Literal["graduated", "volume"]
Kind = Literal["customer", "plan", "contract"]

MONTHS: dict[Interval, int] = {"month": 1, "quarter": 3, "semester": 6, "year": 12}
