"""Lowers a timeline to what platforms hold: consecutive contracts with their plans, charges, credits, commitments."""

import base64
import hashlib
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from aira_chat.deals.prices import without_setup
from aira_chat.deals.steps import DAY, Live, live, not_undone
from aira_chat.deals.timeline import Stretch, Timeline
from aira_chat.language.dates import months_after
from aira_chat.schemas.history import Phase, Step
from aira_chat.schemas.operations import AddCharge, CommitSpend, GrantCredit
from aira_chat.schemas.records import Commitment, Contract, Credit, Extra, OneOffCharge, Plan


def lower(timeline: Timeline) -> list[Phase]:
    """Neighbours that bill alike on the same terms become one contract. Only the first has the setup fee."""
    runs: list[list[Stretch]] = []
    for stretch in timeline.stretches:
        if runs and _continues(runs[-1][-1], stretch):
            runs[-1].append(stretch)
        else:
            runs.append([stretch])
    return [_phase(timeline, run, is_first=run is runs[0], is_last=run is runs[-1]) for run in runs]


def _continues(before: Stretch, after: Stretch) -> bool:
    same_terms = before.opening is after.opening and (before.terms, before.paused) == (after.terms, after.paused)
    return same_terms and without_setup(_charged(before)) == without_setup(_charged(after))


def _charged(stretch: Stretch) -> Plan:
    nothing = {"fixed_fee": Decimal(0), "charges": [], "limits": []}
    return stretch.billed.model_copy(update=nothing) if stretch.paused else stretch.billed


def _phase(timeline: Timeline, run: list[Stretch], *, is_first: bool, is_last: bool) -> Phase:
    first, found, end = run[0], run[0].opening.contract, run[-1].end
    plan = _charged(first)
    # A phase that the platform had, and that nothing changed, stays exactly as it was.
    untouched = first.start == found.start_date and plan == first.opening.plan
    plan = named(plan if is_first or untouched else without_setup(plan), first.source)
    contract = Contract(
        tax_id=timeline.tax_id,
        deal=timeline.deal,
        plan=plan.name,
        start_date=first.start,
        end_date=end,
        renews_on=timeline.renews_on if is_last else found.renews_on if end and end == found.end_date else None,
        paused=first.paused,
        **first.terms,
    )
    return Phase(contract=contract, plan=plan)


def cut(phase: Phase, starts: list[date]) -> Iterator[Phase]:
    """The phase as several, with a new one from each of those days that it runs through."""
    contract = phase.contract
    for start in sorted(starts):
        if contract.start_date < start and contract.in_force(start):
            yield Phase(
                contract=contract.model_copy(update={"end_date": start - DAY, "renews_on": None}), plan=phase.plan
            )
            contract = contract.model_copy(update={"start_date": start})
    yield Phase(contract=contract, plan=phase.plan)


def named(plan: Plan, source: Plan) -> Plan:
    """A plan with other prices than its source is named after them, so that deals with equal prices share one."""
    if plan == source:
        return source
    prices = plan.model_dump_json(exclude={"name", "based_on"}, exclude_defaults=True)
    mark = base64.b32encode(hashlib.sha256(prices.encode()).digest()[:5]).decode().lower()
    return plan.model_copy(update={"name": f"{source.catalogue_name} #{mark}", "based_on": source.catalogue_name})


def lower_extras(steps: list[Step], timelines: dict[str, Timeline]) -> dict[str, Extra]:
    """One customer's charges, credits and commitments, by key."""
    return {extra.key: extra for each in live(not_undone(steps)) for extra in _extras(each, timelines)}


def _extras(each: Live, timelines: dict[str, Timeline]) -> Iterator[Extra]:
    operation, step = each.operation, each.step
    shared = {"tax_id": step.tax_id, "key": operation.id, "currency": step.currency}
    stop_month = each.stop and each.stop.replace(day=1)
    if isinstance(operation, AddCharge):
        assert each.start
        count = operation.instalments
        cents, odd = divmod(operation.amount * 100, count)
        for index in range(count):
            month = months_after(each.start, index)
            if not stop_month or month < stop_month:
                yield OneOffCharge.model_validate(
                    shared
                    | {"kind": "charge", "key": f"{operation.id}/{index + 1}", "month": f"{month:%Y-%m}"}
                    | {"amount": (cents + odd * (index == 0)) / 100}
                    | {"description": operation.description + f" ({index + 1}/{count})" * (count > 1)}
                )
    elif isinstance(operation, GrantCredit):
        expires = min(filter(None, [operation.expires, stop_month and stop_month - DAY]), default=None)
        price = operation.amount if operation.price is None else operation.price
        values = {"amount": operation.amount, "price": price, "start_date": operation.start, "expires": expires}
        yield Credit.model_validate(shared | values | {"kind": "credit"})
    elif isinstance(operation, CommitSpend) and step.deal in timelines and timelines[step.deal].stretches:
        span = {"start_date": operation.start, "end_date": operation.until}
        yield Commitment.model_validate(
            shared | span | {"kind": "commitment", "deal": step.deal, "amount": operation.amount}
        )
