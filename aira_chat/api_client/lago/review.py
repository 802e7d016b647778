"""What one customer's writes come to in Lago, taken together: refusals, and what the operator must know."""

from collections.abc import Iterator
from datetime import date
from fractions import Fraction
from itertools import pairwise

from aira_chat.api_client.lago.coupons import is_coupon
from aira_chat.api_client.lago.extras import Wallet
from aira_chat.api_client.lago.periods import Service, closed_periods
from aira_chat.api_client.lago.records import PhaseKey, Records, key_of
from aira_chat.api_client.lago.subscriptions import external_id_of, first_invoice_day
from aira_chat.deals.rules import Review
from aira_chat.messages import day, listed, money
from aira_chat.pricing.rating import to_cents
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.history import Phase
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Credit, Extra, Plan

_MOST_WALLETS = 6
TERMS_IN_LAGO = {"due_days", "purchase_order"}


def review(records: Records, writes: list[Write], wanted: dict[str, list[Phase]]) -> Review:
    found = Review([*_currencies(records, writes), *_wallets(records, writes), *_scheduling(writes)])
    by_deal: dict[str, dict[PhaseKey, Write]] = {}
    for write in writes:
        if not isinstance(contract := write.after, Contract):
            continue
        found.findings += _too_late(records, write, contract)
        if write.action != "void":
            by_deal.setdefault(contract.deal or "", {})[key_of(contract)] = write
        if write.action == "create" and not write.takes_over:
            found.unbilled += closed_periods(Phase(contract=contract, plan=write.plans[0]), records.today)
    for deal, own in by_deal.items():
        found.leading += _changes_of_id(records, wanted[deal], own)
        found.findings += _payment_terms(deal, wanted, records.today)
        services = list(records.services(wanted[deal]))
        for previous, service in zip([None, *services], services, strict=False):
            if changed := own.get(key_of(service.phase.contract)):
                found.findings += _cut_periods(service, previous, is_new=changed.action == "create")
    return found


def _currencies(records: Records, writes: list[Write]) -> Iterator[Finding]:
    """A customer has one currency, which its first subscription, invoice or wallet sets."""
    changed = {write.record_id for write in writes}
    waiting = [each.facts for each in records.by_id.values() if each.due and each.id not in changed]
    made = [write for write in (*waiting, *writes) if write.action == "create"]
    priced = [each for write in made for each in ([write.after] if isinstance(write.after, Extra) else write.plans[:1])]
    currencies = list(dict.fromkeys(filter(None, [records.currency, *(each.currency for each in priced)])))
    if len(currencies) > 1:
        yield Finding.of("error", "lago.currency", theirs=currencies[0], ours=listed(currencies[1:]))


def _too_late(records: Records, write: Write, contract: Contract) -> Iterator[Finding]:
    """A subscription that has begun can be taken back only until its first invoice, and its terms change at once."""
    held, today = records.subscription(write.record_id), records.today
    if not held or held.status == "pending" or not isinstance(before := write.before, Contract):
        return
    if write.action == "void":
        is_invoiced = contract.in_advance or today >= first_invoice_day(held.cycle, contract.start_date, held.created)
        if is_invoiced or held.takes_over or not held.is_live:
            renews = held.cycle.period(today)[1]
            yield Finding.of("error", "lago.has_begun", start=day(contract.start_date), next=day(renews))
    elif not held.is_live and before.purchase_order != contract.purchase_order:
        yield Finding.of("error", "platform.lago_ended")
    elif before.model_dump(include=TERMS_IN_LAGO) != contract.model_dump(include=TERMS_IN_LAGO):
        yield Finding.of("warning", "lago.terms_at_once")


def _wallets(records: Records, writes: list[Write]) -> Iterator[Finding]:
    wallets = {key: records.wallet(each.record) for key, each in records.credits.items() if not is_coupon(each.record)}
    for write in writes:
        if not isinstance(credit := write.after, Credit):
            continue
        if write.record_id and isinstance(held := records.by_id[write.record_id].facts, Wallet):
            cannot_be_voided = held.is_used or credit.price
            if not held.is_active or (write.action == "void" and cannot_be_voided):
                yield Finding.of("error", "lago.wallet_in_use")
        wallets.pop(credit.key, None)
        if write.action != "void" and not is_coupon(credit):
            wallets[credit.key] = new = records.wallet(credit)
            if sum((each.closes or date.max) > new.opens for each in wallets.values()) > _MOST_WALLETS:
                yield Finding.of("error", "lago.too_many_wallets", most=_MOST_WALLETS)


def _changes_of_id(records: Records, phases: list[Phase], writes: dict[PhaseKey, Write]) -> Iterator[Finding]:
    """Release 1 gave each phase an id of its own, and those that are in Lago keep it."""
    ids: list[str] = []
    for link in records.links(phases):
        write = writes.get(key_of(link.phase.contract))
        reference = external_id_of(write.reference) if write and write.reference else None
        ids.append(reference or (link.held.external_id if link.held else ids[-1]))
    for (old, new), phase in zip(pairwise(ids), phases[1:], strict=True):
        if old != new and phase.contract.start_date >= records.today:
            yield Finding.of("warning", "lago.new_id", old=old, new=new, on=day(phase.contract.start_date))
    if ids[0] not in records.by_id and any(phase.plan.charges for phase in phases):
        yield Finding.of("info", "lago.usage_id", id=ids[0])


def _cut_periods(service: Service, previous: Service | None, *, is_new: bool) -> Iterator[Finding]:
    plan, contract, cycle, stops = service.phase.plan, service.phase.contract, service.cycle, service.stops
    start = contract.start_date
    if stops and service.bills_the_day_it_stops and plan.fixed_fee and stops != contract.end_date:
        opens, renews = cycle.period(stops)
        fee = to_cents(Fraction(plan.fixed_fee) / (renews - opens).days)
        yield Finding.of("warning", "lago.extra_day", cost=fee, on=day(stops), amount=money(fee, plan.currency))
    cuts = [each for each in (start if is_new else None, stops) if each and not cycle.opens(each)]
    if cuts and not _is_proportional(plan):
        yield Finding.of("warning", "lago.whole_allowance", on=day(cuts[0]))
    if is_new and previous and plan.interval != "month" and not previous.cycle.opens(start) and cycle.opens(start):
        yield Finding.of("warning", "lago.new_periods", on=day(start))


def _is_proportional(plan: Plan) -> bool:
    """Whether two halves of a period bill its usage as the whole would."""
    return all(not each.included and len(each.tiers) == 1 and each.aggregation == "sum" for each in plan.charges)


def _payment_terms(deal: str, wanted: dict[str, list[Phase]], today: date) -> Iterator[Finding]:
    """Lago has one for the customer."""
    last = {id: phases[-1].contract for id, phases in wanted.items() if phases}
    others = [each.due_days for each in last.values() if today <= (each.end_date or date.max)]
    if (ours := last[deal].due_days) is not None and any(each != ours for each in others):
        yield Finding.of("warning", "lago.one_payment_term", days=ours)


def _scheduling(writes: list[Write]) -> Iterator[Finding]:
    if days := sorted(write.due for write in writes if write.due and write.action == "create"):
        yield Finding.of("warning", "schedule.needs_cron", count=len(days), due=day(days[0]))
