"""From the text in a box to its value. An empty box is None, and a slip raises `InvalidEdit`."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from aira_chat.errors import InvalidEdit
from aira_chat.language.amounts import parse_amount
from aira_chat.language.dates import WrittenDate, find_dates
from aira_chat.messages import language, say

_JUST_A_NUMBER = re.compile(r"(?:[A-Z]{0,2}\$ ?)?[0-9][0-9.,]{0,40}(?P<percent> ?%)?")


def amount(text: str, label: str, *, may_be_percent: bool = False) -> Decimal | None:
    """In the page's language. "2,5%" is the price 0,025."""
    if not text.strip():
        return None
    # The parser finds an amount among words, and would take the 12 of a mistyped "12x".
    if (typed := _JUST_A_NUMBER.fullmatch(text.strip())) and (may_be_percent or not typed["percent"]):
        with suppress(ValueError):
            return parse_amount(text, language()) / (100 if typed["percent"] else 1)
    raise InvalidEdit(say("ui.bad_amount", value=text, field=label))


def percent(text: str, label: str) -> Decimal | None:
    """With or without its sign and its "%"."""
    if not (text := text.strip()):
        return None
    with suppress(InvalidEdit):
        if (size := amount(re.sub(r"^[-−+]|%$", "", text), label)) is not None and "$" not in text:
            return -size if text[0] in "-−" else size
    raise InvalidEdit(say("ui.bad_percent", value=text, field=label))


def whole_number(text: str, label: str) -> int | None:
    if text.strip() and not re.fullmatch(r"[0-9]{1,9}", text.strip()):
        raise InvalidEdit(say("ui.bad_whole_number", value=text, field=label))
    return int(text) if text.strip() else None


def day(text: str, label: str) -> date | None:
    """It must have its day and its year. In English, 03/04/2029 could be either month, and is refused."""
    if not text.strip():
        return None
    if (found := _date(text)) and found.has_day and not found.ambiguous:
        return found.value
    raise InvalidEdit(say("ui.bad_day", value=text, field=label))


def month(text: str, label: str) -> str | None:
    if not text.strip():
        return None
    if (found := _date(text)) and not found.ambiguous:
        return f"{found.value:%Y-%m}"
    raise InvalidEdit(say("ui.bad_month", value=text, field=label))


def emails(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def _date(text: str) -> WrittenDate | None:
    found = find_dates(text := text.strip(), language=language())
    return next((each for each in found if (each.start, each.end) == (0, len(text)) and each.has_year), None)
