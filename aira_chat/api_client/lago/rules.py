"""How Lago holds and bills one customer's deals."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from fractions import Fraction
from itertools import pairwise
from typing import Any

from aira_chat.api_client.lago.coupons import with_coupons
from aira_chat.api_client.lago.extras import Wallet, new_wallet
from aira_chat.api_client.lago.periods import Service, closed_periods
from aira_chat.api_client.lago.subscriptions import Subscription, external_id_of, first_invoice_day, later_id
from aira_chat.api_client.lago.succession import Link, links, plan_of
from aira_chat.api_client.platform import Stored
from aira_chat.deals.lowering import cut, lower
from aira_chat.deals.prices import without_setup
from aira_chat.deals.recurring import Billed, Usage
from aira_chat.deals.rules import Placement, Review, Rules
from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import Timeline
from aira_chat.messages import day, listed, money, say
from aira_chat.pricing.rating import to_cents
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.history import Phase, Step
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Credit, Extra, OneOffCharge

_MOST_WALLETS = 6
_LINEAGE = {"replaces", "deal"}


class LagoRules(Rules):
    """`currency` is the customer's in Lago, once it has one."""

    bills_setup_fee = False
    bills_closed_periods = False
    months_shown = 13  # A year's period counts in the month in which it closes.

    def __init__(
        self, today: date, currency: str | None, contracts: list[Stored[Contract]], extras: list[Stored[Extra]]
    ) -> None:
        self._today, self._currency = today, currency
        self._contracts = [each for each in contracts if not each.inactive]
        self._stored: dict[str, Stored[Any]] = {each.id: each for each in contracts} | {
            each.id: each for each in extras
        }
        self._sent = {_key(each.record): each for each in contracts if not (each.due or each.inactive)}
        self._credits = {each.record.key: each for each in extras if isinstance(each.record, Credit)}

    def phases(self, timeline: Timeline, held: dict[str, Phase]) -> list[Phase]:
        """A change of terms alone makes no new subscription, where that would split a period or bring Lago nothing.

        One that has ended is never reopened, so the days after it are another.
        """
        lowered = lower(with_coupons(timeline, self._contracts, self._credits, self._today)[0])
        starts, phases = {phase.contract.start_date for phase in held.values()}, lowered[:1]
        for phase in lowered[1:]:
            last, start = phases[-1], phase.contract.start_date
            if start in starts or not _continues(last, phase) or self._restarts_cleanly(last, phase):
                phases.append(phase)
            else:
                whole = phase.contract.model_copy(update=last.contract.model_dump(include={"start_date", "plan"}))
                phases[-1] = Phase(contract=whole, plan=last.plan)
        ended = [each.contract for id, each in held.items() if (own := self._subscription(id)) and not own.is_live]
        restarts = [each.end_date + DAY for each in ended if each.end_date]
        return [part for phase in phases for part in cut(phase, restarts)]

    def _restarts_cleanly(self, old: Phase, new: Phase) -> bool:
        """For the terms that Lago holds, and that so must not change before their day."""
        terms, start = {"due_days", "purchase_order"}, new.contract.start_date
        is_clean = start > self._today and start.day == 1 and old.plan.interval == "month"
        return is_clean and old.contract.model_dump(include=terms) != new.contract.model_dump(include=terms)

    def extras(self, steps: list[Step], timelines: dict[str, Timeline]) -> dict[str, Extra]:
        """A setup fee is a one-off invoice, and some discounts are coupons."""
        extras = super().extras(steps, timelines)
        for deal, timeline in timelines.items():
            extras |= {
                each.key: each for each in with_coupons(timeline, self._contracts, self._credits, self._today)[1]
            }
            for first in (each for each in timeline.stretches[:1] if each.billed.setup_fee):
                fee = {
                    "amount": first.billed.setup_fee,
                    "currency": first.billed.currency,
                    "month": f"{first.start:%Y-%m}",
                }
                fee |= {"kind": "charge", "key": _setup_key(deal), "description": say("invoices.setup_fee")}
                extras[_setup_key(deal)] = OneOffCharge.model_validate(fee | {"tax_id": timeline.tax_id})
        return extras

    def place(self, ids: list[str | None], held: dict[str, Phase], wanted: list[Phase]) -> list[Placement]:
        kept: list[str | None] = []
        for id, phase in zip(ids, wanted, strict=True):
            can_keep = id and self._can_become(id, held, phase, kept)
            kept.append(id if can_keep else None)
        chain = list(links(wanted, [self._subscription(id) for id in kept]))
        external_id, placements = next(map(external_id_of, held), ""), []
        for id, link, following in zip(kept, chain, [*chain[1:], None], strict=False):
            contract, hands_over = link.phase.contract, bool(following and following.takes_over)
            external_id = link.held.external_id if link.held else external_id or f"{contract.tax_id}-{contract.deal}"
            if link.held:
                outdated = link.held.is_live and link.held.hands_over != hands_over
                placements.append(Placement(id, outdated, hands_over=hands_over))
                continue
            reference = later_id(external_id, contract.start_date) if placements else external_id
            new = Placement(None, False, reference, link.due, link.takeover, hands_over)
            if id and _is_scheduled_as(self._stored[id].facts, new, contract):
                placements.append(Placement(id))
            else:
                placements.append(replace(new, due=self._later(link.due)))
        return placements

    def _can_become(self, id: str, held: dict[str, Phase], phase: Phase, earlier: list[str | None]) -> bool:
        """A subscription never changes its plan, nor its start once it has begun or follows another."""
        old, subscription = held[id], self._subscription(id)
        if not subscription:
            return bool(earlier)
        if plan_of(old) != plan_of(phase):
            return False
        is_pending, is_first = subscription.status == "pending", id == next(iter(held))
        if is_pending and subscription.takes_over:
            return bool(earlier and self._subscription(earlier[-1]))
        if is_pending and is_first and earlier:  # The new first phase needs its external id.
            return False
        return old.contract.start_date == phase.contract.start_date or (
            is_pending and phase.contract.start_date > self._today
        )

    def _subscription(self, id: str | None) -> Subscription | None:
        facts = self._stored[id].facts if id else None
        return facts if isinstance(facts, Subscription) else None

    def _later(self, due: date | None) -> date | None:
        return due if due and due > self._today else None

    def waits_for(self, id: str) -> date | None:
        return self._stored[id].due

    def can_update(self, id: str, before: Extra, after: Extra) -> bool:
        """Only a wallet's expiry."""
        same = before.model_dump(exclude={"expires"}) == after.model_dump(exclude={"expires"})
        return same and not self.waits_for(id)

    def due(self, extra: Extra, wanted: dict[str, list[Phase]]) -> date | None:
        if isinstance(extra, OneOffCharge):
            starts = {_setup_key(deal): own[0].contract.start_date for deal, own in wanted.items() if own}
            return self._later(starts.get(extra.key) or date.fromisoformat(f"{extra.month}-01"))
        return self._later(_wallet_day(extra.start_date))

    def recurring(self, phases: list[Phase], first: date, last: date, usage: Usage) -> list[Billed]:
        return [
            line
            for service in self._services(phases)
            for line in service.lines(last, usage)
            if line.amount and first <= line.month <= last and (line.issued or line.month) >= service.created
        ]

    def _links(self, phases: list[Phase]) -> list[Link]:
        sent = (self._sent.get(_key(phase.contract)) for phase in phases)
        return list(links(phases, [each.facts if each else None for each in sent]))

    def _services(self, phases: list[Phase]) -> Iterator[Service]:
        chain = self._links(phases)
        for link, following in zip(chain, [*chain[1:], None], strict=False):
            contract, end = link.phase.contract, link.phase.contract.end_date
            stops = end and end + DAY
            if link.held and not link.held.hands_over and self._sent[_key(contract)].record.end_date == end:
                stops = link.held.stops
            created = link.held.created if link.held else self._today
            yield Service(link.phase, link.cycle, created, stops, bool(following and following.takes_over))

    def _wallet(self, credit: Credit) -> Wallet:
        stored = self._credits.get(credit.key)
        if not stored or not isinstance(stored.facts, Wallet):
            return new_wallet(credit, max(self._today, _wallet_day(credit.start_date)))
        return stored.facts if stored.record == credit else new_wallet(credit, stored.facts.opens)

    def spending_order(self, credits: list[Credit]) -> list[Credit]:
        return sorted(credits, key=lambda credit: (self._wallet(credit).priority, self._wallet(credit).opens))

    def pays(self, credit: Credit, month: date, issued: date | None) -> bool:
        wallet = self._wallet(credit)
        return wallet.opens < (issued or month) < (wallet.closes or date.max)

    def review(self, writes: list[Write], wanted: dict[str, list[Phase]]) -> Review:
        review = Review([*self._currencies(writes), *self._voids(writes), *self._wallets(writes), *_scheduling(writes)])
        made = [write for write in writes if write.action == "create" and write.kind == "contract" and write.plans]
        for write in (each for each in made if not each.takes_over):
            review.unbilled += closed_periods(
                Phase.model_validate({"contract": write.after, "plan": write.plans[0]}), self._today
            )
        changed = [write for write in writes if isinstance(write.after, Contract) and write.action != "void"]
        for deal, phases in wanted.items():
            if own := {
                _key(write.after): write
                for write in changed
                if isinstance(write.after, Contract) and write.after.deal == deal
            }:
                review.leading += self._changes_of_id(phases, own)
                review.findings += [*self._part_periods(phases, own), *self._payment_terms(deal, wanted)]
        return review

    def _currencies(self, writes: list[Write]) -> Iterator[Finding]:
        """A customer has one currency, which its first subscription, invoice or wallet sets."""
        waiting = [
            each.facts for each in self._stored.values() if each.due and each.id not in {w.record_id for w in writes}
        ]
        made = [write for write in (*waiting, *writes) if write.action == "create"]
        found = [
            write.plans[0].currency if write.plans else getattr(write.after, "currency", None)
            for write in made
            if write.kind != "plan"
        ]
        if len(currencies := list(dict.fromkeys(filter(None, [self._currency, *found])))) > 1:
            yield Finding.of("error", "lago.currency", theirs=currencies[0], ours=listed(currencies[1:]))

    def _voids(self, writes: list[Write]) -> Iterator[Finding]:
        """A subscription that has begun can be taken back only until its first invoice."""
        for write in writes:
            contract, held = write.after, self._subscription(write.record_id) if write.kind == "contract" else None
            if write.action == "void" and isinstance(contract, Contract) and held and held.status != "pending":
                invoiced = self._today >= first_invoice_day(held.cycle, contract.start_date, held.created)
                if invoiced or contract.in_advance or held.takes_over or not held.is_live:
                    yield Finding.of(
                        "error",
                        "lago.has_begun",
                        start=day(contract.start_date),
                        next=day(held.cycle.period(self._today)[1]),
                    )

    def _wallets(self, writes: list[Write]) -> Iterator[Finding]:
        credits = {key: stored.record for key, stored in self._credits.items() if isinstance(stored.record, Credit)}
        for write in writes:
            if not isinstance(credit := write.after, Credit):
                continue
            wallet = self._stored[write.record_id].facts if write.record_id else None
            if isinstance(wallet, Wallet) and (
                not wallet.is_active or (write.action == "void" and (wallet.is_used or credit.price))
            ):
                yield Finding.of("error", "lago.wallet_in_use")
            credits.pop(credit.key, None)
            if write.action != "void":
                opens = self._wallet(credit).opens
                others = [each for each in map(self._wallet, credits.values()) if (each.closes or date.max) > opens]
                if write.action == "create" and len(others) >= _MOST_WALLETS:
                    yield Finding.of("error", "lago.too_many_wallets", most=_MOST_WALLETS)
                credits[credit.key] = credit

    def _changes_of_id(self, phases: list[Phase], writes: dict[Any, Write]) -> Iterator[Finding]:
        """Release 1 gave each phase an id of its own, and those that are in Lago keep it."""
        ids: list[str] = []
        for link in self._links(phases):
            write = writes.get(_key(link.phase.contract))
            reference = external_id_of(write.reference) if write and write.reference else None
            ids.append(reference or (link.held.external_id if link.held else ids[-1]))
        for (old, new), phase in zip(pairwise(ids), phases[1:], strict=True):
            if old != new and phase.contract.start_date >= self._today:
                yield Finding.of("warning", "lago.new_id", old=old, new=new, on=day(phase.contract.start_date))
        if ids[0] not in self._stored and any(phase.plan.charges for phase in phases):
            yield Finding.of("info", "lago.usage_id", id=ids[0])

    def _part_periods(self, phases: list[Phase], writes: dict[Any, Write]) -> Iterator[Finding]:
        services = list(self._services(phases))
        for previous, service in zip([None, *services], services, strict=False):
            plan, contract, stops = service.phase.plan, service.phase.contract, service.stops
            if not (write := writes.get(_key(contract))):
                continue
            start, is_new = contract.start_date, write.action == "create"
            if stops and service.bills_the_day_it_stops and plan.fixed_fee and stops != contract.end_date:
                opens, renews = service.cycle.period(stops)
                fee = to_cents(Fraction(plan.fixed_fee) / (renews - opens).days)
                yield Finding.of("warning", "lago.extra_day", cost=fee, on=day(stops), amount=money(fee, plan.currency))
            cuts = [each for each in (start if is_new else None, stops) if each and not service.cycle.opens(each)]
            if cuts and any(
                charge.included or len(charge.tiers) > 1 or charge.aggregation != "sum" for charge in plan.charges
            ):
                yield Finding.of("warning", "lago.whole_allowance", on=day(cuts[0]))
            if (
                is_new
                and previous
                and plan.interval != "month"
                and service.cycle.period(start) != previous.cycle.period(start)
            ):
                yield Finding.of("warning", "lago.new_periods", on=day(start))
            terms = {"due_days", "purchase_order"}
            if (
                write.before
                and start <= self._today
                and write.before.model_dump(include=terms) != contract.model_dump(include=terms)
            ):
                yield Finding.of("warning", "lago.terms_at_once")

    def _payment_terms(self, deal: str, wanted: dict[str, list[Phase]]) -> Iterator[Finding]:
        """Lago has one for the customer."""
        running = {
            id: own[-1].contract
            for id, own in wanted.items()
            if own and (own[-1].contract.end_date or date.max) >= self._today
        }
        ours = running[deal].due_days if deal in running else None
        if ours is not None and any(each.due_days != ours for each in running.values()):
            yield Finding.of("warning", "lago.one_payment_term", days=ours)


def _key(contract: Contract) -> tuple[date, str, bool]:
    return contract.start_date, plan_key(contract.plan), contract.in_advance


def _setup_key(deal: str) -> str:
    return f"{deal}/setup"


def _wallet_day(start: date) -> date:
    """On the first of a month, a wallet might still pay for the month before."""
    return start.replace(day=max(start.day, 2))


def _continues(old: Phase, new: Phase) -> bool:
    prices = [without_setup(each.plan).model_dump(exclude={"name", "based_on"}) for each in (old, new)]
    same = [(each.plan.catalogue_name, each.contract.in_advance, each.contract.paused) for each in (old, new)]
    return old.contract.end_date == new.contract.start_date - DAY and prices[0] == prices[1] and same[0] == same[1]


def _is_scheduled_as(write: Write, placement: Placement, contract: Contract) -> bool:
    """A scheduled write is never edited. One that no longer fits is withdrawn, and another takes its place."""
    scheduled = Placement(None, False, write.reference, write.due, write.takes_over, write.hands_over)
    return scheduled == placement and write.after.model_dump(exclude=_LINEAGE) == contract.model_dump(exclude=_LINEAGE)


def _scheduling(writes: list[Write]) -> Iterator[Finding]:
    if days := sorted(write.due for write in writes if write.due and write.action == "create"):
        yield Finding.of("warning", "schedule.needs_cron", count=len(days), due=day(days[0]))
