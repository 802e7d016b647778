"""What a careful colleague would point out before approving. None of it blocks."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from difflib import SequenceMatcher
from statistics import median

from aira_chat.api_client.platform import Platform
from aira_chat.describe import customer_title
from aira_chat.language.brazil import is_cnpj
from aira_chat.language.names import name_words
from aira_chat.messages import day, listed, money
from aira_chat.pricing.metric_words import stems
from aira_chat.pricing.rating import rate
from aira_chat.pricing.typical import typical_usages
from aira_chat.schemas.drafts import Draft, field_label
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import MONTHS
from aira_chat.schemas.records import Charge, Customer, Meter, Plan
from aira_chat.store.proposals import Proposals

_ALIKE = 0.85
FAR = 5  # times the usual price, or that fraction of it: what a misplaced comma does


def by_cost(findings: list[Finding]) -> list[Finding]:
    """The costliest first, each said once. Those with no known cost follow, warnings before notes."""
    distinct = {finding.message: finding for finding in findings}.values()
    return sorted(distinct, key=lambda finding: (-(finding.cost or 0), finding.severity == "info"))


def typical_invoice(plan: Plan) -> Decimal:
    usages = typical_usages(plan)
    return rate(plan, usages[len(usages) // 2]).total


def read_by_ocr(draft: Draft) -> Iterator[Finding]:
    if marks := {field_label(path): mark for path, mark in draft.evidence.items() if mark.origin == "ocr"}:
        yield Finding.of("warning", "risks.ocr", evidence=next(iter(marks.values())), fields=listed(marks))


def lookalikes(customer: Customer, platform: Platform) -> Iterator[Finding]:
    name = name_words(customer.legal_name)
    searches = [customer.tax_id[:8], *name[:2]]
    for other in {found.id: found.record for text in searches for found in platform.search_customers(text)}.values():
        other_name = name_words(other.legal_name or "")
        if is_cnpj(customer.tax_id) and (other.tax_id or "")[:8] == customer.tax_id[:8]:
            yield Finding.of("warning", "risks.same_root", other=customer_title(other))
        elif SequenceMatcher(None, " ".join(name), " ".join(other_name)).ratio() >= _ALIKE:
            yield Finding.of("warning", "risks.similar_name", other=customer_title(other))


def pending_elsewhere(tax_id: str, thread: str, proposals: Proposals) -> Iterator[Finding]:
    for saved in proposals.pending_elsewhere(tax_id, thread):
        yield Finding.of("warning", "risks.pending", owner=saved.owner, since=day(saved.created_at.date()))


def meters_used(plan: Plan, meters: list[Meter]) -> Iterator[Finding]:
    """A plan on the wrong meter bills nothing, so the charge's whole amount is at stake."""
    for charge in plan.charges:
        if any(meter.code == charge.meter for meter in meters):
            yield Finding.of("info", "risks.known_meter", metric=charge.metric, meter=charge.meter)
            continue
        cost = typical_invoice(Plan(name=plan.name, charges=[charge]))
        alike = listed(meter.code for meter in meters if stems(f"{meter.name} {meter.code}") & stems(charge.metric))
        key = "risks.new_meter_like" if alike else "risks.new_meter"
        yield Finding.of("warning", key, cost=cost, metric=charge.metric, meter=charge.meter, alike=alike)


def unusual_prices(plan: Plan, others: list[Plan]) -> Iterator[Finding]:
    peers = [other for other in others if (other.currency, other.interval) == (plan.currency, plan.interval)]
    fees = [peer.fixed_fee for peer in peers if peer.fixed_fee]
    prices = [(field_label("fixed_fee"), plan.fixed_fee, fees if len(fees) >= 3 else [])]
    for charge in plan.charges:
        theirs = [_unit_price(other) for peer in peers for other in peer.charges if other.meter == charge.meter]
        prices.append((charge.metric, _unit_price(charge), [price for price in theirs if price]))
    for what, price, usual in prices:
        if price and usual and not min(usual) / FAR < price < max(usual) * FAR:
            amounts = {"price": money(price, plan.currency), "usual": money(median(usual), plan.currency)}
            yield Finding.of(
                "warning", "risks.far_price", cost=typical_invoice(plan), evidence=None, what=what, **amounts
            )


def jumps(before: Plan, after: Plan, name: str) -> Iterator[Finding]:
    """A negotiated price that is far from the one it replaces may have a misplaced comma."""
    old = {charge.metric: _unit_price(charge) for charge in before.charges}
    prices = [(field_label("fixed_fee"), before.fixed_fee, after.fixed_fee)]
    prices += [(charge.metric, old.get(charge.metric, Decimal(0)), _unit_price(charge)) for charge in after.charges]
    for what, was, price in prices:
        if was and price and not was / FAR < price < was * FAR:
            amounts = {"was": money(was, before.currency), "price": money(price, after.currency)}
            cost = abs(typical_invoice(after) - typical_invoice(before))
            yield Finding.of("warning", "risks.jump", cost=cost, evidence=None, name=name, what=what, **amounts)


def _unit_price(charge: Charge) -> Decimal:
    priced = (round(tier.unit_price / (tier.package_size or 1), 6) for tier in charge.tiers if tier.unit_price)
    return next(priced, Decimal(0))


def starts_in_the_past(start: date, plan: Plan, today: date, name: str) -> Iterator[Finding]:
    if start < today:
        periods = (today - start).days // (30 * MONTHS[plan.interval]) + 1
        yield Finding.of(
            "warning", "risks.past_start", cost=typical_invoice(plan) * periods, name=name, start=day(start)
        )


def mid_period(plan: Plan, on: date) -> Iterator[Finding]:
    if on.day != 1:
        yield Finding.of("warning", "risks.mid_period", cost=rate(plan, {}).total, on=day(on))
