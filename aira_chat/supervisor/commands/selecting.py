"""The phrases that choose deals with no model: "todos do plano Ouro", "quem faz aniversário em março", "menos a X"."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from aira_chat.language.dates import months_after
from aira_chat.language.words import fold
from aira_chat.operations.book import Book
from aira_chat.readers.term_clauses import index_named
from aira_chat.supervisor.commands.words import TAKEN, Words

DEALS = "(?:clientes?|contratos?|customers?|contracts?|deals?)"
_WHICH = "(?:(?:que|e|who|that|and) )?"
_IS = "(?:(?:est(?:a|ao|iver|iverem|ava|avam|ara|arao)|is|are) )?"
_HAS = "(?:com|tem|with|has|have)"
_INDEX = "(?P<index>ipca|igp-?m|inpc)"
_STATUSES = {
    "active": "ativos?|active", "paused": "pausados?|paused", "ended": "encerrados?|ended", "future": "futuros?|future",
}  # fmt: skip
_FLAGS: dict[str, dict[str, Any]] = {
    f"{_HAS} (?:desconto|a discount)": {"discount": True},
    "sem desconto|with no discount": {"discount": False},
    f"{_HAS} (?:precos? negociados?|negotiated prices)": {"negotiated": True},
    "(?:com|no|a) preco de tabela|at list price": {"negotiated": False},
    "sem indice|with no index": {"index": "none"},
    **{pattern: {"status": [status]} for status, pattern in _STATUSES.items()},
}
_EVENTS: dict[str, tuple[str, dict[str, Any]]] = {
    f"(?:faz(?:em)?|{_HAS}) (?:aniversario|an anniversary)": ("anniversary", {}),
    f"{_HAS} reajuste|reajustam?|due an adjustment": ("anniversary", {"index": "any"}),
    "terminam?|acabam?|ends?|ending": ("ends", {}),
    "comecam?|starts?": ("starts", {}),
    "renovam?|renews?": ("renews", {}),
}
_AFTER_NAMES = r"(?=,? (?:a partir|desde|ate|para|pra|from|to|(?:de|em|por|by|on) [\x01-\x03])|[.?!]?$)"


def take_at(words: Words, at: int, pattern: str) -> re.Match[str] | None:
    """Consumes the pattern only where it follows that place, past a space or a comma."""
    start = len(words.seen) - len(words.seen[at:].lstrip(", "))
    ahead = words.copied()
    ahead.consume(0, start)
    if not (found := ahead.find(pattern)) or found.start() != start:
        return None
    words.consume(*found.span())
    return found


def conditions(words: Words, at: int, book: Book) -> tuple[dict[str, Any], int]:
    """The conditions that follow one another from that place, as a `Selection`'s fields, and where they end."""
    where: dict[str, Any] = {}
    while found := next(_condition(words, at, book), None):
        values, at = found
        where |= values | ({"index": where["index"]} if values.get("index") == "any" and "index" in where else {})
    return where, at


def _condition(words: Words, at: int, book: Book) -> Iterator[tuple[dict[str, Any], int]]:
    trial = words.copied()
    if found := take_at(trial, at, f"{_WHICH}{_IS}(?:[dn]o plano|on(?: the)? plan)"):
        rest = fold(words.text)[found.end() + 1 :]
        names = (plan.name for plan in book.catalogue if re.match(rf"{re.escape(fold(plan.name))}(?!\w)", rest))
        name = max(names, key=len, default=None) or re.split(r"[\s,.?]", words.text[found.end() + 1 :])[0]
        words.consume(found.start(), end := found.end() + 1 + len(name))
        yield {"plans": [name or "?"]}, end
    for pattern, (event, more) in _EVENTS.items():
        trial = words.copied()
        if (found := take_at(trial, at, f"{_WHICH}{_IS}(?:{pattern})")) and (
            span := period(trial, found.end(), book.context.today())
        ):
            words.seen = trial.seen
            yield {event: span[0]} | more, span[1]
    if found := take_at(words, at, f"{_WHICH}{_HAS} (?:(?:indice|reajuste pelo|index) )?{_INDEX}"):
        yield {"index": index_named(found["index"])}, found.end()
    for pattern, values in _FLAGS.items():
        if found := take_at(words, at, f"{_WHICH}{_IS}(?:{pattern})"):
            yield values, found.end()


def period(words: Words, at: int, today: date) -> tuple[tuple[date, date], int] | None:
    """A month with no year is the nearest one, since March's adjustments may well be made in April."""
    if found := take_at(words, at, "(?:de|entre|between|from) <date:first> (?:a|ate|e|and|to) <date:last>"):
        last = words.day(found, "last", last=True, near=today)
        first = words.day(found, "first", near=last)
        has_year = words.written_date(found, "first").has_year
        return (months_after(first, -12) if first > last and not has_year else first, last), found.end()
    if found := take_at(words, at, "(?:em|in|on) <date:day>"):
        return (words.day(found, "day", near=today), words.day(found, "day", last=True, near=today)), found.end()
    if found := take_at(words, at, "(?:ate|until|by) <date:day>"):
        return (today, words.day(found, "day", last=True)), found.end()
    if found := take_at(
        words, at, "(?:nos proximos|em|in the next|in) <amount:count> (?:(?P<days>dias|days)|meses|months)"
    ):
        count = min(int(words.amount(found, "count")), 3650)
        last = today + timedelta(days=count) if found["days"] else months_after(today, min(count, 120))
        return (today, last), found.end()
    if found := take_at(words, at, "n?es[st]e mes|this month|(?P<next>no mes que vem|no proximo mes|next month)"):
        first = months_after(today.replace(day=1), 1 if found["next"] else 0)
        return (first, months_after(first, 1) - timedelta(days=1)), found.end()
    return None


def exceptions(words: Words) -> list[str]:
    found = words.take(f"(?:menos|exceto|except) (?P<names>[^{TAKEN}:;]+?){_AFTER_NAMES}")
    return names_in(words.said(found, "names")) if found else []


def names_in(text: str) -> list[str]:
    """A bare "e" may be inside one name, as in "Silva e Filhos", so it parts two only before an article."""
    names = re.split(r", ?| e (?=[ao]s? )| and ", text.strip(" ."))
    return [re.sub(r"^[ao]s? ", "", name.strip()) for name in names if name.strip()]
