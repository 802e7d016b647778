"""Finds the deals that a selection means, and says the selection back in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from aira_chat.api_client.indices import index_key
from aira_chat.deals.account import Account
from aira_chat.deals.prices import without_setup
from aira_chat.deals.report import DealReport, report
from aira_chat.deals.timeline import Timeline, fold
from aira_chat.language.dates import months_after
from aira_chat.messages import day, listed, say
from aira_chat.operations.book import Book
from aira_chat.operations.names import find_customer, find_plan
from aira_chat.schemas.book import Selection
from aira_chat.schemas.history import StartingPoint, Step
from aira_chat.schemas.operations import GiveDiscount

IN_FORCE = ("active", "paused")


@dataclass(frozen=True)
class Deal:
    """A deal as it stands `on` a day."""

    line: DealReport
    timeline: Timeline
    on: date

    @property
    def name(self) -> str:
        return self.line.legal_name or self.line.tax_id

    @property
    def discounts(self) -> list[tuple[GiveDiscount, date | None]]:
        """Those that hold on the day, each with its last day."""
        holding = (each for each in self.timeline.operations if each.covers(self.on) and self.line.status in IN_FORCE)
        return [(each.operation, each.until) for each in holding if isinstance(each.operation, GiveDiscount)]

    @property
    def is_negotiated(self) -> bool:
        """Whether its prices, before discounts, are other than its plan's."""
        stretch = self.timeline.nearest(self.on)
        return bool(stretch.source.based_on) or without_setup(stretch.listed) != without_setup(stretch.source)

    def date_of(self, event: str, period: tuple[date, date]) -> date | None:
        """The day in the period on which it has that event. Anniversaries and renewals come back every year."""
        line, (first, last) = self.line, period
        if event in ("starts", "ends"):
            when = line.start_date if event == "starts" else line.end_date
        else:
            since = line.renews_on if event == "renews" else months_after(self.timeline.anniversary, 12)
            when = since and _next_yearly(since, first)
        return when if when and first <= when <= min(last, line.end_date or last) else None


def _next_yearly(since: date, first: date) -> date:
    years = max(first.year - since.year, 0)
    return next(when for more in (0, 1) if (when := months_after(since, 12 * (years + more))) >= first)


@dataclass(frozen=True)
class Selected:
    """`excepted` met the conditions but were named as exceptions. `not_started` would, if they had begun by `on`.

    `missed` are the customers who were named, and have no deal among those.
    """

    on: date
    text: str
    deals: list[Deal]
    excepted: list[Deal]
    not_started: list[Deal]
    missed: list[str]


def select(book: Book, where: Selection) -> Selected:
    """With no status and no period, it means the deals in force. Raises a `Problem` for a name that is in doubt."""
    on = where.on or next((first for first, _ in where.periods.values()), book.context.today())
    plans = [find_plan(book, name).catalogue_name for name in where.plans]
    names, exceptions = (_customers(book, each) for each in (where.names, where.exceptions))
    fitting = [
        deal for deal in _deals(book, list(names), on) if (not plans or deal.line.plan in plans) and _meets(deal, where)
    ]
    fitting.sort(key=lambda deal: deal.name.casefold())
    statuses = where.status or (() if where.periods else IN_FORCE)
    chosen = [deal for deal in fitting if not statuses or deal.line.status in statuses]
    waiting = [deal for deal in fitting if statuses is IN_FORCE and deal.line.status == "future"]
    said = where.model_copy(update={"plans": plans, "names": [*names.values()], "exceptions": [*exceptions.values()]})
    found = {deal.line.tax_id for deal in chosen + waiting}
    return Selected(
        on,
        _in_words(said, on),
        deals=[deal for deal in chosen if deal.line.tax_id not in exceptions],
        excepted=[deal for deal in chosen if deal.line.tax_id in exceptions],
        not_started=[deal for deal in waiting if deal.line.tax_id not in exceptions],
        missed=[name for tax_id, name in names.items() if tax_id not in found],
    )


def _customers(book: Book, names: list[str]) -> dict[str, str]:
    """Their legal names, by tax id."""
    found = (find_customer(book, name) for name in names)
    return {each.tax_id or "": each.legal_name or "" for each in found}


def _deals(book: Book, tax_ids: list[str], on: date) -> Iterator[Deal]:
    for account in map(book.account, tax_ids) if tax_ids else book.accounts:
        for line in report(account, book.name_of(account.tax_id), on):
            yield Deal(line, account.timelines.get(line.deal) or _as_held(account, line.deal), on)


def _as_held(account: Account, deal: str) -> Timeline:
    """A deal whose approval stopped half-way is on the platform, and not yet in its customer's history."""
    found = StartingPoint(phases=account.held.phases(deal))
    return fold([Step(tax_id=account.tax_id, deal=deal, starting_point=found)])[deal]


def _meets(deal: Deal, where: Selection) -> bool:
    own, wanted = index_key(deal.line.adjustment_index), index_key(where.index)
    return (
        (not wanted or wanted in (own, "any" if own else "none"))
        and all(deal.date_of(event, period) for event, period in where.periods.items())
        and (where.discount is None or where.discount == bool(deal.discounts))
        and (where.negotiated is None or where.negotiated == deal.is_negotiated)
    )


def _in_words(where: Selection, on: date) -> str:
    parts = []
    if where.status:
        parts.append(say("book.with_status", on=day(on), status=listed(map(status_text, where.status), "or")))
    elif not where.periods:
        parts.append(say("book.in_force", on=day(on)))
    parts += [say(f"book.{event}", first=day(first), last=day(last)) for event, (first, last) in where.periods.items()]
    if where.plans:
        parts.append(say("book.on_plans", plans=listed(where.plans, "or")))
    if where.index:
        parts.append(say(f"book.index_{where.index if where.index in ('any', 'none') else 'is'}", index=where.index))
    for name, wanted in (("discount", where.discount), ("negotiated", where.negotiated)):
        parts += [] if wanted is None else [say(f"book.{'with' if wanted else 'without'}_{name}")]
    for key, names in (("book.of_names", where.names), ("book.except_names", where.exceptions)):
        parts += [say(key, names=listed(names))] if names else []
    return ", ".join(parts)


def status_text(status: str) -> str:
    return say(f"invoices.{status}")
