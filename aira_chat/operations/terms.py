"""Starting and ending a deal, and changing its terms."""

from datetime import date

from aira_chat.deals.account import Account, deal_id
from aira_chat.deals.lowering import lower
from aira_chat.deals.prices import priced
from aira_chat.deals.timeline import Timeline
from aira_chat.describe import contract_terms, describe
from aira_chat.messages import day
from aira_chat.operations import risks
from aira_chat.operations.batch import Batch, prepare
from aira_chat.operations.prices import checked_prices, note_moved_tiers
from aira_chat.operations.problems import Invalid, Unclear
from aira_chat.operations.sentences import summary
from aira_chat.schemas.operations import ChangeTerms, EndDeal, Prices, StartDeal, Terms
from aira_chat.schemas.records import Commitment, Extra, OneOffCharge


@prepare.register
def _start(operation: StartDeal, batch: Batch) -> None:
    account, plan = batch.account_of(operation), batch.plan(operation.plan)
    prices = checked_prices(operation.prices or Prices(), plan)
    operation.plan, operation.prices = plan.name, prices if prices != Prices() else None
    operation.billed_to = _payer(operation.billed_to, account, batch, "billed_to")
    if batch.repeats(operation):
        return
    agreed, name = priced(plan, prices), batch.name_of(account.tax_id)
    cost = risks.typical_invoice(agreed)
    for other in account.open_on(operation.start_date):
        if other.start <= (operation.end_date or date.max):
            _check_overlap(operation, other, batch)
            terms = contract_terms(lower(other)[0].contract.model_copy(update={"end_date": other.end}))
            other_plan = other.nearest(operation.start_date).listed.catalogue_name
            batch.note("warning", "risks.overlap", cost=cost, plan=other_plan, terms=terms)
    if operation.prices:
        batch.findings += risks.jumps(plan, agreed, name)
        note_moved_tiers(prices, plan, batch)
    if account.held.rules.bills_closed_periods:
        batch.findings += risks.starts_in_the_past(operation.start_date, agreed, batch.book.context.today(), name)
    started = sum(isinstance(step.operation, StartDeal) for step in account.steps)
    batch.accept(operation, _free_id(account, started), plan=plan)


def _check_overlap(operation: StartDeal, other: Timeline, batch: Batch) -> None:
    """A second deal on the same plan from the same day is the first one, sent again with something changed."""
    first = other.stretches[0]
    ours = (operation.plan, operation.start_date, operation.purchase_order)
    if ours == (first.listed.catalogue_name, other.start, first.terms["purchase_order"]):
        name = batch.name_of(other.tax_id)
        raise Invalid("plan", "operations.has_this_deal", name=name, plan=operation.plan, start=day(other.start))


def _free_id(account: Account, number: int) -> str:
    """The same while a proposal is edited, and never that of a deal which is already the customer's."""
    while (id := deal_id(f"{account.tax_id} {number}")) in account.timelines:
        number += 1
    return id


def _payer(named: str | None, account: Account, batch: Batch, field: str) -> str | None:
    payer = named and batch.customer(named, field).tax_id
    if payer == account.tax_id:
        raise Invalid(field, "operations.billed_to_itself")
    return payer


@prepare.register
def _change_terms(operation: ChangeTerms, batch: Batch) -> None:
    given = operation.values.given
    moves_the_end = "end_date" in given  # which is how a deal that has ended is renewed
    if operation.start and not moves_the_end:
        timeline = batch.open_deal_of(operation, operation.start)
    else:
        timeline = batch.deal_of(operation, operation.start)
    if given.get("billed_to"):
        given["billed_to"] = _payer(given["billed_to"], batch.account(timeline.tax_id), batch, "set.billed_to")
        operation.values = Terms(**given)
    start, end = given.get("start_date", timeline.start), given.get("end_date", timeline.end)
    if end and end < start:
        raise Invalid("set.end_date" if moves_the_end else "set.start_date", "common.contract_dates")
    if batch.repeats(operation):
        return
    for each in timeline.operations if start != timeline.start else []:
        if each.start == timeline.start and (start < timeline.start or each.until):
            batch.note("warning", "operations.keeps_its_days", what=summary(each.operation))
    batch.accept(operation, timeline.deal)


@prepare.register
def _end(operation: EndDeal, batch: Batch) -> None:
    timeline = batch.deal_of(operation, operation.last_day)
    name, last = batch.name_of(timeline.tax_id), operation.last_day
    if batch.repeats(operation):
        return
    if timeline.end and timeline.end < last:
        raise Unclear("last_day", "operations.ends_sooner", name=name, end=day(timeline.end), last=day(last))
    if last < timeline.start:
        batch.note("warning", "operations.voids", name=name, start=day(timeline.start))
    elif (locked := timeline.nearest(last).terms["lock_in_until"]) and last < locked:
        batch.note("warning", "operations.locked_in", name=name, until=day(locked))
    ours = batch.account(timeline.tax_id).extras
    batch.accept(operation, timeline.deal)
    account = batch.account(timeline.tax_id)
    theirs = [
        extra for extra in account.held.extras.values() if not isinstance(extra, Commitment) and extra.key not in ours
    ]
    for extra in ({each.key: each for each in theirs} | account.extras).values():
        if _outlives(extra, timeline.deal, last):
            batch.note("warning", "operations.outlives", cost=extra.amount, name=name, what=describe(extra))


def _outlives(extra: Extra, deal: str, last: date) -> bool:
    if isinstance(extra, OneOffCharge):
        return extra.month > f"{last:%Y-%m}"
    if isinstance(extra, Commitment):
        return extra.deal == deal and extra.end_date > last
    return (extra.expires or date.max) > last
