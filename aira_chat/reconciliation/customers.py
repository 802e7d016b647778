"""One customer's documents: the deal that each is about, and the verdict on each."""

from datetime import date

from aira_chat.deals.account import Account
from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import Timeline
from aira_chat.errors import AiraError, PlatformError
from aira_chat.language.brazil import labelled_tax_id
from aira_chat.messages import day, listed, number, say
from aira_chat.operations.book import Book
from aira_chat.pricing.compare import compare
from aira_chat.reconciliation.differences import Found, differences
from aira_chat.reconciliation.expected import Expected, as_signed, months_apart, takes_effect
from aira_chat.reconciliation.mending import mending
from aira_chat.reconciliation.results import Reconciliation, Status
from aira_chat.reconciliation.signed import Doubt, NotRegistered, Signed
from aira_chat.schemas.records import Plan

Verdicts = dict[Signed, Reconciliation]


def reconcile_customer(documents: list[Signed], book: Book) -> Verdicts:
    tax_id = documents[0].tax_id
    if not book.customer(tax_id):
        message = say("reconcile.unknown_customer", tax_id=labelled_tax_id(tax_id))
        return {each: _verdict(each, "not_registered", message) for each in documents}
    try:
        account = book.account(tax_id)
    except PlatformError as error:
        return {each: _verdict(each, "question", str(error)) for each in documents}
    verdicts: Verdicts = {}
    by_deal: dict[str, list[Signed]] = {}
    for signed in sorted(documents, key=lambda each: not each.contract):
        try:
            by_deal.setdefault(_deal_of(signed, account, set(by_deal)).deal, []).append(signed)
        except AiraError as error:
            status: Status = "not_registered" if isinstance(error, NotRegistered) else "question"
            verdicts[signed] = _verdict(signed, status, str(error))
    for deal, own in by_deal.items():
        verdicts |= _reconcile_deal(own, account.timelines[deal], book)
    return verdicts


def _deal_of(signed: Signed, account: Account, with_documents: set[str]) -> Timeline:
    deals = [each for each in account.timelines.values() if each.stretches and each.deal in account.held.deals]
    start = signed.start
    if not deals:
        raise NotRegistered(say("reconcile.no_deal"))
    if start and signed.contract and not (deals := [each for each in deals if start <= (each.end or date.max)]):
        raise NotRegistered(say("reconcile.no_deal_then", on=day(start)))
    plans = [each.record for each in signed.reviews.values() if isinstance(each.record, Plan)]
    named = signed.contract.text("plan") if signed.contract else None
    for fitting in (
        [each for each in deals if signed.contract and each.start == start],
        [each for each in deals if start and each.start <= start <= (each.end or date.max)],
        [each for each in deals if any(_is_on(each, plan) for plan in plans)],
        [each for each in deals if each.stretches[0].listed.catalogue_name == named],
        [each for each in deals if not signed.contract and each.deal in with_documents],
    ):
        deals = [each for each in deals if each in fitting] or deals
    if len(deals) > 1:
        names = listed(f"{each.stretches[0].listed.catalogue_name} ({day(each.start)})" for each in deals)
        raise Doubt(say("reconcile.several_deals", deals=names))
    return deals[0]


def _is_on(deal: Timeline, plan: Plan) -> bool:
    return compare(deal.stretches[0].listed, plan).verdict == "equal"


def _reconcile_deal(documents: list[Signed], held: Timeline, book: Book) -> Verdicts:
    """A later contract takes over from an earlier one, and each has the amendments of its own days."""
    contracts = sorted((each for each in documents if each.contract), key=lambda each: takes_effect(each, held))
    amendments = [each for each in documents if not each.contract]
    verdicts: Verdicts = {}
    until = None
    for contract in reversed(contracts):
        start, earlier = takes_effect(contract, held), contracts[: contracts.index(contract)]
        own = [each for each in amendments if not earlier or takes_effect(each, held) >= start]
        amendments = [each for each in amendments if each not in own]
        verdicts |= _compare([contract, *own], held, book, until)
        # It may be a second deal that was never registered, and mending would then overwrite the first.
        rivals = [each for each in contracts if each is not contract and _overlap(each, contract, held)]
        if rivals and verdicts[contract].status == "differs":
            verdicts |= {
                each: _in_doubt(verdicts[each], "reconcile.two_contracts", rivals) for each in (contract, *own)
            }
        elif not rivals or (verdicts[contract].status == "matches" and start > takes_effect(rivals[0], held)):
            until = start - DAY
    return verdicts | (_compare(amendments, held, book, None) if amendments else {})


def _overlap(other: Signed, contract: Signed, held: Timeline) -> bool:
    """Whether the other contract is still in force when this one starts."""
    terms, start = other.contract.terms if other.contract else None, takes_effect(contract, held)
    if takes_effect(other, held) > start:
        return False
    if not terms or terms.auto_renews or not (terms.end_date or terms.term_months):
        return True
    months = months_apart(takes_effect(other, held), start)
    return start <= terms.end_date if terms.end_date else months < (terms.term_months or 0)


def _compare(documents: list[Signed], held: Timeline, book: Book, until: date | None) -> Verdicts:
    expected, account = as_signed(documents, held, book, until), book.account(held.tax_id)
    extras = list(account.held.extras.values())
    found = differences(expected, account.held.phases(held.deal), extras) if expected.documents else []
    unread = [each for each in documents if each.doubt and not each.contract]
    # An amendment that was not understood may explain whatever differs from its day on.
    explains = min((each.start or date.min for each in unread), default=date.max)
    is_sure = not (unread or any(_may_be_an_adjustment(each, expected) for each in found))
    operations = mending(expected, found) if found and is_sure else []
    verdicts = {each: _verdict(each, "question", each.doubt, held.deal) for each in documents if each.doubt}
    for signed in expected.documents:
        own = [each for each in found if each.signed is signed]
        verdict = verdicts[signed] = _verdict(signed, "matches", say("reconcile.as_signed"), held.deal)
        verdict.notes += expected.notes + signed.unchecked
        verdict.differences = [each.as_difference() for each in own]
        if any(each.start < explains for each in own):
            verdict.status, verdict.message = "differs", say("reconcile.count", count=number(len(own)))
            verdict.operations = operations
            verdict.notes += _why_not_mended(own, expected, unread) if not operations else []
        elif own:
            verdicts[signed] = _in_doubt(verdict, "reconcile.depends", unread)
        elif signed.unchecked:
            verdict.status, verdict.message = "question", say("reconcile.partly")
    return verdicts


def _may_be_an_adjustment(found: Found, expected: Expected) -> bool:
    """A rise on an anniversary, entered as new prices: undoing it could cost a lawful adjustment."""
    timeline = expected.timeline
    months = months_apart(timeline.start, found.start)
    is_a_rise = found.gap.is_a_price and (found.gap.monthly or 0) < 0 and found.operation.op == "start_deal"
    was_right = not any(
        each.start == found.start for each in timeline.operations if each.operation.op == "adjust_prices"
    )
    index = timeline.stretches and timeline.nearest(found.start).terms["adjustment_index"]
    return bool(is_a_rise and was_right and index and months and months % 12 == 0)


def _why_not_mended(found: list[Found], expected: Expected, unread: list[Signed]) -> list[str]:
    if unread:
        return [say("reconcile.depends", files=listed(each.source for each in unread))]
    rises = [each for each in found if _may_be_an_adjustment(each, expected)]
    return [say("reconcile.maybe_adjusted", on=day(rises[0].start)) if rises else say("reconcile.by_hand")]


def _in_doubt(verdict: Reconciliation, key: str, others: list[Signed]) -> Reconciliation:
    message = say(key, files=listed(each.source for each in others))
    return verdict.model_copy(update={"status": "question", "message": message, "operations": []})


def _verdict(signed: Signed, status: Status, message: str, deal: str | None = None) -> Reconciliation:
    whose = {"file_id": signed.file_id, "tax_id": signed.tax_id, "legal_name": signed.legal_name, "deal": deal}
    notes = [each for each in signed.notes if each != message]
    return Reconciliation(source=signed.source, status=status, message=message, notes=notes, **whose)
