"""How Lago holds and bills one customer's deals."""

from dataclasses import replace
from datetime import date

from aira_chat.api_client.lago.discounts import with_coupons
from aira_chat.api_client.lago.records import Records, wallet_day
from aira_chat.api_client.lago.review import TERMS_IN_LAGO, review
from aira_chat.api_client.lago.subscriptions import external_id_of, later_id
from aira_chat.api_client.lago.succession import links, plan_of
from aira_chat.deals.lowering import cut, lower
from aira_chat.deals.prices import without_setup
from aira_chat.deals.recurring import Billed, Usage
from aira_chat.deals.rules import Placement, Review, Rules
from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import Timeline
from aira_chat.messages import say
from aira_chat.schemas.history import Phase, Step
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Credit, Extra, OneOffCharge

_LINEAGE = {"replaces", "deal"}


class LagoRules(Rules):
    bills_setup_fee = False
    bills_closed_periods = False
    months_shown = 13  # A year's period counts in the month in which it closes.

    def __init__(self, records: Records) -> None:
        self._records, self._today = records, records.today

    def phases(self, timeline: Timeline, held: dict[str, Phase]) -> list[Phase]:
        """A change of terms alone makes no new subscription, where that would split a period or bring Lago nothing.

        One that has ended is never reopened, so the days after it are another.
        """
        lowered = lower(with_coupons(timeline, self._records)[0])
        starts, phases = {phase.contract.start_date for phase in held.values()}, lowered[:1]
        for phase in lowered[1:]:
            last, start = phases[-1], phase.contract.start_date
            if start in starts or not _continues(last, phase) or self._restarts_cleanly(last, phase):
                phases.append(phase)
            else:
                whole = phase.contract.model_copy(update=last.contract.model_dump(include={"start_date", "plan"}))
                phases[-1] = Phase(contract=whole, plan=last.plan)
        ended = [
            each.contract for id, each in held.items() if (own := self._records.subscription(id)) and not own.is_live
        ]
        restarts = [each.end_date + DAY for each in ended if each.end_date]
        return [part for phase in phases for part in cut(phase, restarts)]

    def _restarts_cleanly(self, old: Phase, new: Phase) -> bool:
        """For the terms that Lago holds, and that so must not change before their day."""
        terms, start = TERMS_IN_LAGO, new.contract.start_date
        is_clean = start > self._today and start.day == 1 and old.plan.interval == "month"
        return is_clean and old.contract.model_dump(include=terms) != new.contract.model_dump(include=terms)

    def extras(self, steps: list[Step], timelines: dict[str, Timeline]) -> dict[str, Extra]:
        """A setup fee is a one-off invoice, and some discounts are coupons."""
        extras = super().extras(steps, timelines)
        for deal, timeline in timelines.items():
            extras |= {each.key: each for each in with_coupons(timeline, self._records)[1]}
            if timeline.stretches and (plan := timeline.stretches[0].billed).setup_fee:
                extras[_setup_key(deal)] = OneOffCharge(
                    kind="charge",
                    tax_id=timeline.tax_id,
                    key=_setup_key(deal),
                    description=say("invoices.setup_fee"),
                    amount=plan.setup_fee,
                    currency=plan.currency,
                    month=f"{timeline.start:%Y-%m}",
                )
        return extras

    def place(self, ids: list[str | None], held: dict[str, Phase], wanted: list[Phase]) -> list[Placement]:
        """A new phase takes the external id of the one before it."""
        kept: list[str | None] = []
        for id, phase in zip(ids, wanted, strict=True):
            can_keep = id and self._can_become(id, held, phase, kept)
            kept.append(id if can_keep else None)
        chain = list(links(wanted, [self._records.subscription(id) for id in kept]))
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
            if id and _is_scheduled_as(self._records.by_id[id].facts, new, contract):
                placements.append(Placement(id))
            else:
                placements.append(replace(new, due=self._later(link.due)))
        return placements

    def _can_become(self, id: str, held: dict[str, Phase], phase: Phase, earlier: list[str | None]) -> bool:
        """A subscription never changes its plan, nor its start once it has begun or follows another."""
        old, subscription = held[id], self._records.subscription(id)
        if not subscription:
            return bool(earlier)
        if plan_of(old) != plan_of(phase):
            return False
        is_pending, is_first = subscription.status == "pending", id == next(iter(held))
        if is_pending and subscription.takes_over:
            return bool(earlier and self._records.subscription(earlier[-1]))
        if is_pending and is_first and earlier:  # The new first phase needs its external id.
            return False
        keeps_its_periods = phase.plan.interval == "month" and subscription.cycle.anchor.day == 1
        can_move = is_pending and keeps_its_periods and phase.contract.start_date > self._today
        return can_move or old.contract.start_date == phase.contract.start_date

    def _later(self, due: date | None) -> date | None:
        return due if due and due > self._today else None

    def waits_for(self, id: str) -> date | None:
        return self._records.by_id[id].due

    def can_update(self, id: str, before: Extra, after: Extra) -> bool:
        """Only a wallet's expiry."""
        same = before.model_dump(exclude={"expires"}) == after.model_dump(exclude={"expires"})
        return same and not self.waits_for(id)

    def due(self, extra: Extra, wanted: dict[str, list[Phase]]) -> date | None:
        if isinstance(extra, OneOffCharge):
            starts = {_setup_key(deal): own[0].contract.start_date for deal, own in wanted.items() if own}
            return self._later(starts.get(extra.key) or date.fromisoformat(f"{extra.month}-01"))
        return self._later(wallet_day(extra.start_date))

    def recurring(self, phases: list[Phase], first: date, last: date, usage: Usage) -> list[Billed]:
        return [
            line
            for service in self._records.services(phases)
            for line in service.lines(last, usage)
            if line.amount and first <= line.month <= last and (line.issued or line.month) >= service.created
        ]

    def spending_order(self, credits: list[Credit]) -> list[Credit]:
        return sorted(
            credits, key=lambda credit: (self._records.wallet(credit).priority, self._records.wallet(credit).opens)
        )

    def pays(self, credit: Credit, month: date, issued: date | None) -> bool:
        wallet = self._records.wallet(credit)
        return wallet.opens < (issued or month) < (wallet.closes or date.max)

    def review(self, writes: list[Write], wanted: dict[str, list[Phase]]) -> Review:
        return review(self._records, writes, wanted)


def _setup_key(deal: str) -> str:
    return f"{deal}/setup"


def _continues(old: Phase, new: Phase) -> bool:
    prices = [without_setup(each.plan).model_dump(exclude={"name", "based_on"}) for each in (old, new)]
    same = [(each.plan.catalogue_name, each.contract.in_advance, each.contract.paused) for each in (old, new)]
    return old.contract.end_date == new.contract.start_date - DAY and prices[0] == prices[1] and same[0] == same[1]


def _is_scheduled_as(write: Write, placement: Placement, contract: Contract) -> bool:
    """A scheduled write is never edited. One that no longer fits is withdrawn, and another takes its place."""
    scheduled = Placement(None, False, write.reference, write.due, write.takes_over, write.hands_over)
    return scheduled == placement and write.after.model_dump(exclude=_LINEAGE) == contract.model_dump(exclude=_LINEAGE)
