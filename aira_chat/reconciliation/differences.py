"""Where the platform's deal differs from the signed one, and which document says otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from aira_chat.api_client.indices import index_key
from aira_chat.deals.lowering import lower, lower_extras
from aira_chat.deals.prices import without_setup
from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import TERMS
from aira_chat.describe import describe, shown
from aira_chat.messages import day, say
from aira_chat.operations.sentences import summary
from aira_chat.reconciliation.expected import Expected, months_apart
from aira_chat.reconciliation.places import place_of, states
from aira_chat.reconciliation.prices import Gap, fee_gap, gap_text, monthly_total, price_gaps
from aira_chat.reconciliation.results import Difference
from aira_chat.reconciliation.signed import Signed
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.history import Phase
from aira_chat.schemas.operations import AnyOperation
from aira_chat.schemas.records import Extra


@dataclass
class Found:
    """A difference, the document that it is from, and the operation there that says otherwise."""

    signed: Signed
    operation: AnyOperation
    gap: Gap
    start: date
    until: date | None
    currency: str

    def as_difference(self) -> Difference:
        gap, first, last = self.gap, day(self.start), self.until and day(self.until)
        span = say("describe.from_to", start=first, end=last) if last else say("describe.from", start=first)
        return Difference.model_validate(
            {name: getattr(gap, name) for name in ("field", "metric", "document", "platform", "monthly")}
            | {"from": self.start, "until": self.until, "currency": self.currency, "usage": gap.usage or {}}
            | {"evidence": place_of(self.signed, self.operation, gap), "message": gap_text(gap, span, self.currency)}
        )


def differences(expected: Expected, held: list[Phase], extras: list[Extra]) -> list[Found]:
    """`held` and `extras` are the platform's. What no document speaks of is no difference."""
    signed = lower(expected.timeline)
    found: list[Found] = []
    last: dict[tuple[object, ...], Found] = {}
    for gap, start, until in (*_of_the_term(expected, signed, held), *_day_by_day(expected, signed, held)):
        for document, operation in _who_says(expected, gap, start):
            key = (document, gap.field, gap.document, gap.platform)
            if key in last and last[key].until == start - DAY:
                last[key].until = until
            else:
                last[key] = Found(document, operation, gap, start, until, (signed or held)[0].plan.currency)
                found.append(last[key])
    return found + list(_missing_extras(expected, extras))


def _who_says(expected: Expected, gap: Gap, on: date) -> list[tuple[Signed, AnyOperation]]:
    """The last document to set that value, and any copy of it."""
    saying = [
        (each, operation)
        for each in expected.documents
        if (operation := next((it for it in reversed(each.operations) if states(each, it, gap, on)), None))
    ]
    return [(each, it) for each, it in saying if content(it) == content(saying[-1][1])]


def content(operation: AnyOperation) -> dict[str, Any]:
    """What an operation asks for, whichever deal and proposal it is of."""
    return operation.model_dump(exclude={"id", "deal", "rates", "index", "through"}, exclude_defaults=True)


def _of_the_term(expected: Expected, signed: list[Phase], held: list[Phase]) -> Iterator[tuple[Gap, date, date | None]]:
    timeline, first, last = expected.timeline, held[0], held[-1]
    if signed and not _is_a_renewal(timeline.start, held):
        if (ours := timeline.start) != (theirs := first.contract.start_date):
            monthly = monthly_total(signed[0].plan) if ours < theirs else -monthly_total(first.plan)
            yield _term_gap("start_date", ours, theirs, monthly), min(ours, theirs), max(ours, theirs) - DAY
        if signed[0].plan.setup_fee != first.plan.setup_fee:
            yield fee_gap("setup_fee", signed[0].plan, first.plan), ours, ours
    if not expected.until and timeline.end != last.contract.end_date:
        sooner, later = sorted([timeline.end or date.max, last.contract.end_date or date.max])
        is_cut_short = signed and sooner == last.contract.end_date
        monthly = monthly_total(signed[-1].plan) if is_cut_short else -monthly_total(last.plan)
        gap = _term_gap("end_date", timeline.end, last.contract.end_date, monthly)
        yield gap, sooner + DAY, None if later == date.max else later


def _is_a_renewal(start: date, held: list[Phase]) -> bool:
    """A contract that starts a year or more into the deal, or with one of its later phases, says nothing of before."""
    return months_apart(held[0].contract.start_date, start) >= 12 or any(
        each.contract.start_date == start for each in held[1:]
    )


def _day_by_day(expected: Expected, signed: list[Phase], held: list[Phase]) -> Iterator[tuple[Gap, date, date | None]]:
    for ours in signed:
        for theirs in held:
            start = max(ours.contract.start_date, theirs.contract.start_date, expected.since)
            until = min(filter(None, [ours.contract.end_date, theirs.contract.end_date, expected.until]), default=None)
            if start <= (until or date.max):
                yield from ((gap, start, until) for gap in _gaps(ours, theirs))


def _gaps(ours: Phase, theirs: Phase) -> Iterator[Gap]:
    if ours.contract.paused != theirs.contract.paused:
        monthly = monthly_total(ours.plan) - monthly_total(theirs.plan)
        yield _term_gap("paused", ours.contract.paused, theirs.contract.paused, monthly)
    else:
        yield from price_gaps(without_setup(ours.plan), without_setup(theirs.plan))
    for name in TERMS:
        one, other = getattr(ours.contract, name), getattr(theirs.contract, name)
        if one != other and not (name == "adjustment_index" and index_key(one or "") == index_key(other or "")):
            yield _term_gap(name, one, other)


def _term_gap(name: str, ours: object, theirs: object, monthly: Decimal | None = None) -> Gap:
    document, platform = (
        None if it is None else str(it).lower() if isinstance(it, bool) else str(it) for it in (ours, theirs)
    )
    in_words = tuple(say("reconcile.no") if it is False else shown(it) for it in (ours, theirs))
    return Gap(name, field_label(name), document, platform, in_words, monthly)


def _missing_extras(expected: Expected, extras: list[Extra]) -> Iterator[Found]:
    """The platform may have other charges and credits, which need no contract."""
    wanted = lower_extras(expected.account.steps, expected.account.timelines).values()
    held = [each.model_dump(exclude={"key", "description", "deal"}) for each in extras]
    for signed in expected.documents:
        for operation in signed.operations:
            own = [each for each in wanted if each.key.partition("/")[0] == operation.id]
            if any(each.model_dump(exclude={"key", "description", "deal"}) not in held for each in own):
                rival = next((each for each in extras if is_a_rival(each, own[0])), None)
                total = f"{sum(each.amount for each in own).normalize():f}"  # type: ignore[union-attr]
                in_words = (summary(operation), describe(rival) if rival else "")
                theirs = f"{rival.amount.normalize():f}" if rival else None
                gap = Gap(own[0].kind, say(f"reconcile.{own[0].kind}"), total, theirs, in_words)
                yield Found(signed, operation, gap, _month_of(own[0]), None, own[0].currency)


def is_a_rival(theirs: Extra, ours: Extra) -> bool:
    """Whether the platform's may be the document's own, entered with another amount or in another month."""
    return theirs.kind == ours.kind and (theirs.amount == ours.amount or _month_of(theirs) == _month_of(ours))


def _month_of(extra: Extra) -> date:
    return date.fromisoformat(f"{extra.month}-01") if extra.kind == "charge" else extra.start_date.replace(day=1)
