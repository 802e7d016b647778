"""Answers to questions about the book: in words, and as a table with a field in each column."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from itertools import groupby

from aira_chat.book.selection import Deal, Selected, select, status_text
from aira_chat.deals.invoices import billed
from aira_chat.describe import indented, usage_text
from aira_chat.documents.table_export import Value, table_csv, table_xlsx
from aira_chat.language.brazil import format_tax_id, labelled_tax_id
from aira_chat.messages import day, listed, money, month, number, say
from aira_chat.operations.book import Book
from aira_chat.operations.names import find_customer
from aira_chat.operations.statements import customer_invoices, invoice_text, months_between
from aira_chat.schemas.book import Query, Selection, Topic
from aira_chat.schemas.operations import GiveDiscount

_MOST_LINES = 40
_SOON = timedelta(days=90)


@dataclass
class Answer:
    """`rows` are what is downloaded, by the keys of the `columns`. `lines` say them, and `names` only whose."""

    topic: Topic
    heading: str
    columns: str
    rows: list[list[Value]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, line: str, *row: Value) -> None:
        self.names.append(name)
        self.lines.append(line)
        self.rows.append(list(row))

    def text(self, *, only_names: bool = False) -> str:
        lines = list(dict.fromkeys(self.names)) if only_names and self.names else self.lines
        more = [say("book.more_in_the_file", count=number(len(lines) - _MOST_LINES))] * (len(lines) > _MOST_LINES)
        return "\n".join([self.heading, *indented([*lines[:_MOST_LINES], *more]), *self.notes])

    def files(self) -> dict[str, bytes]:
        name = say(f"book.file_{self.topic}")
        table: list[list[Value]] = [[say(f"book.column_{key}") for key in self.columns.split()], *self.rows]
        return {f"{name}.csv": table_csv(table), f"{name}.xlsx": table_xlsx({name: table})} if self.rows else {}


def answer(book: Book, query: Query) -> Answer:
    """Raises a `Problem` for a name that is in doubt."""
    found = _TOPICS[query.topic](book, query)
    found.notes += book.caveats
    return found


def totals_text(amounts: Iterable[tuple[Decimal, str]]) -> str:
    """One total for each currency: they are never added together."""
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for amount, currency in amounts:
        totals[currency] += amount
    return listed(money(total, currency) for currency, total in totals.items()) or money(0)


def _mrr_of(deals: list[Deal]) -> str:
    return totals_text((deal.line.mrr, deal.line.currency) for deal in deals)


def _later(selected: Selected) -> list[str]:
    count = len(selected.not_started)
    return [say("book.others_start_later", count=number(count))] if count else []


def _deals(book: Book, query: Query) -> Answer:
    selected, periods = select(book, query.where), query.where.periods
    values = {"selection": selected.text, "count": number(len(selected.deals)), "mrr": _mrr_of(selected.deals)}
    heading = say("book.deals" if selected.deals else "book.nobody", **values)
    columns = "customer tax_id plan status currency mrr start end index adjusts_on renews_on due_day due_days"
    found = Answer("deals", heading, columns + " anniversary" * ("anniversary" in periods), notes=_later(selected))
    for deal in selected.deals:
        line, dates = deal.line, {event: deal.date_of(event, period) for event, period in periods.items()}
        parts = [line.plan, money(line.mrr, line.currency) if line.status == "active" else status_text(line.status)]
        parts += [say(f"book.{event}_on", on=day(when)) for event, when in dates.items() if when]
        parts += [line.adjustment_index or say("book.index_none")] * ("anniversary" in dates)
        found.add(
            deal.name, f"{deal.name}: {', '.join(parts)}",
            *_who(deal), status_text(line.status), line.currency, line.mrr, line.start_date, line.end_date,
            line.adjustment_index, line.adjusts_on, line.renews_on, line.due_day, line.due_days,
            *filter(None, [dates.get("anniversary")]),
        )  # fmt: skip
    return found


def _who(deal: Deal) -> list[Value]:
    return [deal.name, format_tax_id(deal.line.tax_id), deal.line.plan]


def _mrr(book: Book, query: Query) -> Answer:
    selected = select(book, query.where)
    by_plan: dict[tuple[str, str], list[Deal]] = defaultdict(list)
    for deal in (active := [deal for deal in selected.deals if deal.line.status == "active"]):
        by_plan[deal.line.plan, deal.line.currency].append(deal)
    values = {"on": day(selected.on), "mrr": _mrr_of(active), "count": number(len(active))}
    is_narrowed = query.where.model_copy(update={"on": None}) != Selection()
    heading = say("book.mrr_of" if is_narrowed else "book.mrr", selection=selected.text, **values)
    found = Answer("mrr", heading, "day plan deals currency mrr", notes=[say("book.mrr_means"), *_later(selected)])
    totals = {key: sum((deal.line.mrr for deal in own), Decimal(0)) for key, own in by_plan.items()}
    for (plan, currency), total in sorted(totals.items(), key=lambda pair: -pair[1]):
        count = len(by_plan[plan, currency])
        found.lines.append(f"{plan}: {money(total, currency)} ({number(count)})")
        found.rows.append([selected.on, plan, count, currency, total])
    return found


def _discounts(book: Book, query: Query) -> Answer:
    selected = select(book, query.where.model_copy(update={"discount": True}))
    values = {"selection": selected.text, "count": number(len(selected.deals)), "mrr": _mrr_of(selected.deals)}
    heading = say("book.deals" if selected.deals else "book.nobody", **values)
    found = Answer("discounts", heading, "customer tax_id plan percent amount currency on from until mrr")
    for deal in selected.deals:
        for discount, last in deal.discounts:
            scope = say(f"operations.on_{'fee' if discount.amount else discount.on}")
            until = say("book.until", last=day(last)) if last else say("book.no_end")
            size = _size(discount, deal.line.currency)
            found.add(
                deal.name, say("book.discount_line", name=deal.name, size=size, scope=scope, until=until),
                *_who(deal), discount.percent, discount.amount, deal.line.currency, scope, discount.start, last,
                deal.line.mrr,
            )  # fmt: skip
    return found


def _size(discount: GiveDiscount, currency: str) -> str:
    return money(discount.amount, currency) if discount.amount else f"{number(discount.percent or 0)}%"


def _no_deal(book: Book, query: Query) -> Answer:
    """Those who never had one. With a day, those who have none in force on it."""
    on = query.where.on
    if on:
        taken = {deal.line.tax_id for deal in select(book, Selection(on=on)).deals}
    else:
        taken = {account.tax_id for account in book.accounts if account.held.deals}
    taken |= book.unread  # their prices could not be read, but they have a contract
    customers = sorted((each for each in book.customers if each.tax_id not in taken), key=lambda c: c.legal_name or "")
    count = number(len(customers))
    heading = say("book.no_deal_on", on=day(on), count=count) if on else say("book.no_deal", count=count)
    found = Answer("no_deal", heading, "customer tax_id email city state")
    for each in customers:
        name, tax_id = each.legal_name or "", each.tax_id or ""
        row = [name, format_tax_id(tax_id), ", ".join(each.emails), each.city, each.state]
        found.add(name, f"{name} ({labelled_tax_id(tax_id)})", *row)
    return found


def _coming_up(book: Book, query: Query) -> Answer:
    """Renewals, endings and adjustments, by date."""
    today = book.context.today()
    period = query.period or (today, today + _SOON)
    where = query.where.model_copy(update={"status": ["future", "active", "paused"], "on": period[0]})
    events = [
        (when, key, deal)
        for deal in select(book, where).deals
        for key, event in (("renews", "renews"), ("adjusts", "anniversary"), ("ends", "ends"))
        if (when := deal.date_of(event, period)) and (key != "adjusts" or deal.line.adjustment_index)
    ]
    heading = say("book.coming_up" if events else "book.nothing_soon", first=day(period[0]), last=day(period[1]))
    found = Answer("coming_up", heading, "day event customer tax_id plan index")
    for when, key, deal in sorted(events, key=lambda event: event[0]):
        index = deal.line.adjustment_index
        line = say(f"lookup.{key}", on=day(when), name=deal.name, plan=deal.line.plan, index=index)
        found.add(deal.name, line, when, say(f"book.event_{key}"), *_who(deal), index)
    return found


def _invoices(book: Book, query: Query) -> Answer:
    if not query.where.names:
        return _everyones_invoices(book, query)
    customer = find_customer(book, query.where.names[0])
    name, tax_id = customer.legal_name or "", customer.tax_id or ""
    period = query.period or (book.context.today(), book.context.today())
    heading = f"{name} ({usage_text(query.usage) if query.usage else say('book.no_usage')})"
    found = Answer("invoices", heading, "customer tax_id month description currency amount")
    for invoice in customer_invoices(book, tax_id, f"{period[0]:%Y-%m}", f"{period[1]:%Y-%m}", query.usage):
        found.lines.append(invoice_text(invoice).replace("\n", "\n  "))
        shared = [name, format_tax_id(tax_id), invoice.month]
        found.rows += [[*shared, line.description, invoice.currency, line.amount] for line in invoice.lines]
    return found


def _everyones_invoices(book: Book, query: Query) -> Answer:
    """At no usage, since each customer's is their own."""
    first, last = query.period or (book.context.today(), book.context.today())
    months = months_between(book, f"{first:%Y-%m}", f"{last:%Y-%m}")
    lines = [line for account in book.accounts for line in billed(account.held, *months, {})]
    found = Answer("invoices", say("book.everyones_invoices"), "customer tax_id month description currency amount")
    lines.sort(key=lambda line: (line.month, book.name_of(line.payer)))
    for when, own in groupby(lines, lambda line: f"{line.month:%Y-%m}"):
        billed_then = list(own)
        found.lines.append(f"{month(when)}: {totals_text((line.amount, line.currency) for line in billed_then)}")
        found.rows += [
            [book.name_of(line.payer), format_tax_id(line.payer), when, line.description, line.currency, line.amount]
            for line in billed_then
        ]
    found.lines = found.lines or [money(0)]
    return found


_TOPICS: dict[Topic, Callable[[Book, Query], Answer]] = {
    "deals": _deals, "mrr": _mrr, "discounts": _discounts, "no_deal": _no_deal, "coming_up": _coming_up,
    "invoices": _invoices,
}  # fmt: skip
