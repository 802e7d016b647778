"""A list's cells as a deal's values. A cell is read to its last word, or it is a fault: nothing is guessed."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache

from aira_chat.deals.recurring import month_end
from aira_chat.language.amounts import Written, find_amounts
from aira_chat.language.dates import find_dates
from aira_chat.language.words import fold, words
from aira_chat.messages import Language, say
from aira_chat.readers.term_clauses import INDEX, index_named

_NONE = re.compile(
    r"nao|nenhum|no|none|nao (?:tem|ha|possui|se aplica)|(?:prazo )?indeterminado"
    r"|sem(?: (?:reajuste|indice|desconto|fim|prazo|data|fidelidade))?"
)
_LIST_PRICE = re.compile(r"(?:(?:preco|valor) )?(?:de )?(?:tabela|padrao)|list(?: price)?")
_WAIVED = re.compile(r"isent[oa]|gratis|sem(?: (?:setup|implantacao|taxa))?|nao(?: tem)?|waived|free|none|no")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d\d(?:\d\d)?)(?: \d\d?:\d\d(?::\d\d)?)?")
_DUE = re.compile(r"(?:todo )?(?:o )?(?:dia |day )?(?P<day>\d\d?)(?:o|st|nd|rd|th)?(?: de cada mes| do mes)?")
_DAYS_TO_PAY = re.compile(r"(?:d|net) ?(\d{1,3})|(\d{1,3}) ?(?:dias|days|ddl)")
_SCOPES = {
    "fee": "fee|mensalidade|valor fixo",
    "usage": "usage|uso|consumo",
    "all": "all|tudo|total|todos os precos|mensalidade e uso",
}
_SERIAL_ZERO = date(1899, 12, 30)  # a date in a cell with no date format is a count of days from this one


class BadCell(ValueError):
    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(say(key, **values))


@dataclass(frozen=True)
class Habits:
    """How a table writes what could be read two ways. `month_first` is None when none of its dates tells."""

    decimals: Language = "pt"
    month_first: bool | None = False


def habits_of(amounts: list[str], dates: list[str]) -> Habits:
    dots, commas = (any(re.search(rf"\d{mark}\d\d?(?!\d)", cell) for cell in amounts) for mark in (r"\.", ","))
    pairs = [(int(found[1]), int(found[3])) for cell in dates if (found := _NUMERIC_DATE.fullmatch(cell))]
    day_first, month_first = (any(pair[at] > 12 for pair in pairs) for at in (0, 1))
    is_known = day_first or month_first or all(one == other for one, other in pairs)
    return Habits("en" if dots and not commas else "pt", (month_first and not day_first) if is_known else None)


def _matches(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.fullmatch(" ".join(words(text))))


def says_none(text: str) -> bool:
    return _matches(_NONE, text)


def day_in(text: str, habits: Habits, *, last: bool = False) -> date:
    """A month alone is its first day, or its `last`."""
    if re.fullmatch(r"[3-7]\d{4}", text):
        return _SERIAL_ZERO + timedelta(days=int(text))
    if numeric := _NUMERIC_DATE.fullmatch(text):
        text = "/".join(numeric.group(3, 1, 4) if habits.month_first else numeric.group(1, 3, 4))
    if not (found := _date_in(text)) or not 1990 <= found[0].year <= 2199:
        raise BadCell("importing.not_a_date")
    return month_end(found[0]) if last and not found[1] else found[0]


@lru_cache(maxsize=4096)
def _date_in(text: str) -> tuple[date, bool] | None:
    found = find_dates(text, language="pt")
    if len(found) != 1 or not found[0].has_year or words(text[: found[0].start] + text[found[0].end :]):
        return None
    return found[0].value, found[0].has_day


def _number_in(text: str, habits: Habits) -> Written:
    found = find_amounts(text, habits.decimals)
    rest = text[: found[0].start] + text[found[0].end :] if found else ""
    if len(found) != 1 or not re.fullmatch(r"\s*(?:(?:/|por |ao |a |per )(?:mes|month))?\s*", fold(rest)):
        raise BadCell("importing.not_a_number")
    if found[0].ambiguous:
        raise BadCell("importing.two_readings")
    return found[0]


def amount_in(text: str, habits: Habits, field: str, currency: str | None) -> Decimal | None:
    """None for the plan's own price. `currency` is the plan's."""
    if _matches(_LIST_PRICE, text):
        return None
    if field == "setup_fee" and _matches(_WAIVED, text):
        return Decimal(0)
    found = _number_in(text, habits)
    if found.percent:
        raise BadCell("importing.not_a_number")
    if found.currency and currency and found.currency != currency:
        raise BadCell("importing.other_currency", currency=currency)
    if field in ("fixed_fee", "setup_fee") and found.value != round(found.value, 2):
        raise BadCell("operations.whole_cents")
    return found.value


def discount_in(text: str, habits: Habits, field: str, currency: str | None) -> tuple[str, Decimal] | None:
    """The operation's field, `percent` or `amount`, and its value. None for no discount."""
    if says_none(text) or not (found := _number_in(text, habits)).value:
        return None
    if found.percent or (field == "discount_percent" and not found.currency):
        if found.value > 100 or (found.value <= 1 and not found.percent):  # a spreadsheet keeps 15% as 0.15
            raise BadCell("importing.which_percent")
        return "percent", found.value
    if not (found.currency or field == "discount_amount"):
        raise BadCell("importing.percent_or_money")
    return "amount", amount_in(text, habits, "fixed_fee", currency) or Decimal(0)


def due_in(text: str, field: str) -> tuple[str, int]:
    """The cell may say days to pay under a heading for a day of the month."""
    bare = " ".join(words(re.sub(r"[.,]0+$", "", text)))
    if days := _DAYS_TO_PAY.fullmatch(bare):
        field, value = "due_days", int(days[1] or days[2])
    elif (found := _DUE.fullmatch(bare)) and not text.startswith("-"):
        field, value = "due_day" if "dia" in bare else field, int(found["day"])
    else:
        raise BadCell("importing.not_a_due_day")
    if not (1 <= value <= 31 if field == "due_day" else value <= 365):
        raise BadCell("importing.not_a_due_day")
    return field, value


def months_in(text: str) -> int:
    found = re.fullmatch(r"(\d{1,3}) ?(?:m|mes|meses|months?|(?P<years>anos?|years?))?", fold(text))
    if not found or not 1 <= (months := int(found[1]) * (12 if found["years"] else 1)) <= 600:
        raise BadCell("importing.not_months")
    return months


def index_in(text: str) -> str:
    bare = " ".join(word for word in re.split(r"[\s/()]+", fold(text)) if word not in ("", "ibge", "fgv", "anual"))
    if not INDEX.fullmatch(bare):
        raise BadCell("importing.not_an_index")
    return index_named(bare)


def scope_in(text: str) -> str:
    if not (found := [name for name, said in _SCOPES.items() if re.fullmatch(said, " ".join(words(text)))]):
        raise BadCell("importing.not_a_scope")
    return found[0]


def can_read(read: Callable[[str], object], text: str) -> bool:
    try:
        read(text)
    except BadCell:
        return False
    return True
