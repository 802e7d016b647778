"""The phrases that may stand anywhere in a command: dates, lengths, due days and the like."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal

from pydantic import JsonValue

from aira_chat.deals.steps import DAY
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.fields import plain
from aira_chat.supervisor.commands.words import END_OF_NAME, Words

Slot = Callable[[Words, date | None], Iterator[Edit]]  # the date is one near which a date with no year falls
_SINCE = (
    "a partir d[eo]|a contar de|desde|valendo(?: de| em)?|comeca(?:ndo)?(?: em| no| dia)?"
    "|(?:com )?(?:o )?inicio(?: em| e| para| pra|:)?|from|starting(?: on| from)?|as of|effective"
)
_END_OF = "(?:o |the )?(?:fim|final|end) (?:de|of) "
_DUE = "(?:com )?(?:o )?(?:vencimento|vence|vencendo|due)(?: (?:e|para|pra|no|todo|o|em|on|day|is|to|dia))*"


def _edit(words: Words, found: re.Match[str], name: str, value: JsonValue) -> Edit:
    return Edit(path=f"fields.{name}", value=value, evidence=words.evidence(found))


def span(words: Words, near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:de|entre|from) <date:first> (?:a|ate|e|to|until) <date:last>"):
        after = words.day(found, "first") if words.written_date(found, "first").has_year else near
        last = words.day(found, "last", last=True, near=after)
        first = words.day(found, "first", near=last if words.written_date(found, "last").has_year else near)
        if first > last and not words.written_date(found, "first").has_year:
            first = first.replace(year=first.year - 1)
        yield _edit(words, found, "from", str(first))
        yield _edit(words, found, "until", str(last))


def since(words: Words, near: date | None) -> Iterator[Edit]:
    if found := words.take(f"(?:{_SINCE})(?: dia)? <date:day>"):
        yield _edit(words, found, "from", str(words.day(found, "day", near=near)))


def corrected_start(words: Words, near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:o inicio|a data de inicio|the start) (?:e|is)(?: em)? <date:day>"):
        yield _edit(words, found, "start_date", str(words.day(found, "day", near=near)))


def on_a_day(words: Words, near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:em|no dia|on) <date:day>"):
        yield _edit(words, found, "from", str(words.day(found, "day", near=near)))


def on_a_whole_date(words: Words, near: date | None) -> Iterator[Edit]:
    """For what may be temporary: "em maio" could be that month alone, or from then on."""
    if (found := words.find("(?:em|no dia|on) <date:day>")) and words.written_date(found, "day").has_day:
        yield from on_a_day(words, near)


def until(words: Words, near: date | None) -> Iterator[Edit]:
    if found := words.take(
        f"(?:valido )?(?:ate|until|through|termina em|(?:o )?fim (?:e|em)) (?:{_END_OF}|o dia |dia )?<date:day>"
    ):
        yield _edit(words, found, "until", str(words.day(found, "day", last=True, near=near)))


def length(words: Words, _near: date | None) -> Iterator[Edit]:
    count = "(?:<amount:count>|um|uma|one|a)"
    if found := words.take(
        f"(?:por|durante|for|(?:com )?prazo de) {count} (?:mes|meses|months?|(?P<years>anos?|years?))(?! e meio)"
    ):
        months = (words.amount(found, "count") if found["count"] else Decimal(1)) * (12 if found["years"] else 1)
        yield _edit(words, found, "months", plain(months))


def last_day(words: Words, near: date | None) -> Iterator[Edit]:
    """A month alone could mean its start or its end, so it is left for a question."""
    if found := words.take(f"(?:no|ao|at|ate) {_END_OF}<date:day>"):
        yield _edit(words, found, "last_day", str(words.day(found, "day", last=True, near=near)))
    elif found := words.take("(?:a partir d[eo]|from|as of) <date:day>"):
        yield _edit(words, found, "last_day", str(words.day(found, "day", near=near) - DAY))
    elif (
        found := words.find("(?:em|no dia|dia|ate|on|(?:o )?ultimo dia(?: e)?|last day) <date:day>")
    ) and words.written_date(found, "day").has_day:
        words.consume(*found.span())
        yield _edit(words, found, "last_day", str(words.day(found, "day", near=near)))


def due(words: Words, _near: date | None) -> Iterator[Edit]:
    if found := words.take(f"{_DUE} <amount:count> (?:dias|days)(?: (?:apos|depois d)a? ?a (?:fatura|emissao))?"):
        yield _edit(words, found, "due_days", plain(words.amount(found, "count")))
    elif found := words.take(f"{_DUE} <amount:day>"):
        yield _edit(words, found, "due_day", plain(words.amount(found, "day")))


def index(words: Words, _near: date | None) -> Iterator[Edit]:
    if found := words.take(
        "(?:com )?(?:o )?(?:(?:reajuste|indice|index)(?: anual)?(?: (?:pelo|por|e|para|by|is))?|pelo|by) "
        "(?P<index>ipca|igp-?m|inpc)"
    ):
        yield _edit(words, found, "adjustment_index", found["index"].upper().replace("IGPM", "IGP-M"))


def other_terms(words: Words, near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:com )?fidelidade ate <date:day>"):
        yield _edit(words, found, "lock_in_until", str(words.day(found, "day", last=True, near=near)))
    if found := words.take(r"(?:com )?(?:o )?pedido de compra (?P<order>[^\s,;]+)"):
        yield _edit(words, found, "purchase_order", words.said(found, "order"))
    if found := words.take("(?:com )?mensalidade antecipada"):
        yield _edit(words, found, "in_advance", True)
    if found := words.take(f"(?:faturad[oa]|billed) (?:para|pra|a|to) (?:[ao] )?<name:payer>{END_OF_NAME}"):
        yield _edit(words, found, "billed_to", words.said(found, "payer"))


def scope(words: Words, _near: date | None) -> Iterator[Edit]:
    only = "(?:(?:so|apenas|somente|only) )?(?:n[ao]|sobre [ao]|on the|on|(?<=so )[ao]|(?<=reajusta )[ao])"
    for name, pattern in (
        ("fee", f"{only} (?:mensalidade|valor fixo|fee)"),
        ("usage", f"{only} (?:uso|consumo|excedente|usage)"),
        ("all", "em tudo|em todos os precos"),
    ):
        if found := words.take(pattern):
            yield _edit(words, found, "on", name)
            return


def percent(words: Words, _near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:(?:em|de|by) )?(?P<sign>[-+])?<percent:size>"):
        yield _edit(words, found, "percent", (found["sign"] or "") + plain(words.amount(found, "size")))


def month(words: Words, near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:em|na competencia(?: de)?|in) <date:day>"):
        yield _edit(words, found, "month", f"{words.day(found, 'day', near=near):%Y-%m}")


def instalments(words: Words, _near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:em|in) <amount:count> ?(?:x|parcelas|vezes|instalments)(?! de)"):
        yield _edit(words, found, "instalments", plain(words.amount(found, "count")))


def price_paid(words: Words, _near: date | None) -> Iterator[Edit]:
    if found := words.take("(?:por|for) <amount:price>(?! (?:mes|meses|anos?|dias))"):
        yield _edit(words, found, "price", plain(words.amount(found, "price")))


def unless_priced(*slots: Slot) -> Slot:
    """Beside a price or a discount, "por 3 meses" may be how long that lasts, and is not taken for the deal's term."""

    def guarded(words: Words, near: date | None) -> Iterator[Edit]:
        if not (words.has_money or words.find("desconto|carencia|gratis|discount|free")):
            yield from (edit for slot in slots for edit in slot(words, near))

    return guarded


DAYS = (span, since, until, length, on_a_whole_date)
TERMS_OF_A_DEAL = (other_terms, due, index, unless_priced(span), since, unless_priced(until, length), on_a_day)
