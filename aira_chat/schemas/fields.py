"""Validated field types, shared by records and their drafts."""

import re
from datetime import date
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationInfo,
)
from pydantic_core import ErrorDetails

from aira_chat.language.brazil import bare_cnpj, is_cnpj, is_cpf, state_code
from aira_chat.messages import say

PLACES = 12
_LARGEST = Decimal(10) ** 15


class Schema(BaseModel):
    # Validators are built on first use, which keeps the command line's start quick.
    model_config = ConfigDict(extra="forbid", defer_build=True)


class FieldError(ValueError):
    """Raised by a check that sees several fields, to name the one at fault."""

    def __init__(self, field: str, cause: str, *, missing: bool = False) -> None:
        super().__init__(cause)
        self.field, self.missing = field, missing


def path_of(fault: ErrorDetails) -> list[str]:
    raised = fault.get("ctx", {}).get("error")
    return [*map(str, fault["loc"]), *([raised.field] if isinstance(raised, FieldError) else [])]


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


def _signed_amount(value: object) -> Decimal:
    text = str(value).strip() if isinstance(value, str | int | Decimal) and not isinstance(value, bool) else ""
    return -_amount(text[1:]) if text.startswith("-") else _amount(text)


def _any_tax_id(text: str) -> str:
    if not 2 <= len(bare := bare_cnpj(text)) <= 40:
        raise ValueError(say("common.bad_tax_id"))
    return bare


def tax_id_in(country: str, text: str) -> str:
    """In Brazil a CNPJ or a CPF. Abroad, any letters and digits."""
    if country == "BR" and not (is_cnpj(text) or is_cpf(text)):
        raise ValueError(say("common.bad_cpf" if len(bare_cnpj(text)) == 11 else "common.bad_cnpj"))
    return _any_tax_id(text)


def _country_of(info: ValidationInfo) -> str:
    """The model must declare `country` before the fields that depend on it."""
    return str((info.data or {}).get("country", "BR"))


def _country(text: str) -> str:
    if (code := text.strip().upper()) != "BR":
        from babel import Locale

        if not (code.isalpha() and code in Locale("en").territories):
            raise ValueError(say("common.bad_country"))
    return code


def _day(value: object) -> object:
    """A number would be taken for a timestamp, and a far year is a slip that would overflow the calendar."""
    try:
        day = value if isinstance(value, date) else date.fromisoformat(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError(say("common.bad_date")) from None
    if not 1990 <= day.year <= 2199:
        raise ValueError(say("common.bad_year"))
    return day


def _month(text: str) -> str:
    if not re.fullmatch(r"(199\d|2[01]\d\d)-(0[1-9]|1[0-2])", text):
        raise ValueError(say("common.bad_month"))
    return text


def _zip_code(text: str, info: ValidationInfo) -> str:
    if _country_of(info) != "BR":
        return text.strip()
    bare = re.sub(r"[\s.-]", "", text)
    if not re.fullmatch(r"[0-9]{8}", bare):
        raise ValueError(say("common.bad_zip_code"))
    return bare


def _state(text: str, info: ValidationInfo) -> str:
    if _country_of(info) != "BR":
        return text.strip()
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
SignedAmount = Annotated[
    Decimal, BeforeValidator(_signed_amount), PlainSerializer(plain, return_type=str, when_used="json")
]
TaxId = Annotated[str, AfterValidator(_any_tax_id)]
OwnTaxId = Annotated[str, AfterValidator(lambda text, info: tax_id_in(_country_of(info), text))]
Country = Annotated[str, AfterValidator(_country)]
Day = Annotated[date, BeforeValidator(_day)]
Month = Annotated[str, AfterValidator(_month)]
ZipCode = Annotated[str, AfterValidator(_zip_code)]
State = Annotated[str, AfterValidator(_state)]
Email = Annotated[str, AfterValidator(_email)]
Currency = Annotated[str, AfterValidator(_currency)]
DayOfMonth = Annotated[int, Field(ge=1, le=31)]
Days = Annotated[int, Field(ge=0, le=365)]
Interval = Literal["month", "quarter", "semester", "year"]
Aggregation = Literal["sum", "last", "max", "unique"]
Mode = Literal["graduated", "volume"]
Kind = Literal["customer", "plan", "contract", "charge", "credit", "commitment"]

MONTHS: dict[Interval, int] = {"month": 1, "quarter": 3, "semester": 6, "year": 12}
