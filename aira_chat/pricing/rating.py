"""What a plan bills for one period, with the working."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from aira_chat.schemas.records import Charge, Limit, Plan, Tier

Usage = Mapping[str, Fraction | Decimal | int]


@dataclass(frozen=True)
class TierLine:
    metric: str
    tier: Tier
    units: Fraction
    amount: Fraction


@dataclass(frozen=True)
class LimitLine:
    """`amount` is what a minimum adds or, when negative, what a cap takes off."""

    limit: Limit
    amount: Fraction


@dataclass(frozen=True)
class Invoice:
    fixed_fee: Fraction
    tiers: list[TierLine]
    limits: list[LimitLine]

    @property
    def exact(self) -> Fraction:
        return self.fixed_fee + sum(line.amount for line in self.tiers) + sum(line.amount for line in self.limits)

    @property
    def total(self) -> Decimal:
        return to_cents(self.exact)


def to_cents(amount: Fraction | Decimal) -> Decimal:
    """Rounded half up, away from zero."""
    cents = math.floor(abs(Fraction(amount)) * 100 + Fraction(1, 2))
    return Decimal(f"{cents if amount >= 0 else -cents}e-2")


def _tier_line(metric: str, tier: Tier, units: Fraction) -> TierLine:
    billed = math.ceil(units / Fraction(tier.package_size)) if tier.package_size else units
    return TierLine(metric, tier, units, Fraction(tier.flat_fee) + billed * Fraction(tier.unit_price))


def rate_charge(charge: Charge, quantity: Fraction) -> list[TierLine]:
    billable = max(Fraction(0), quantity - Fraction(charge.included))
    lines, start = [], Fraction(0)
    for tier in charge.tiers:
        end = billable if tier.up_to is None else min(billable, Fraction(tier.up_to))
        if charge.mode == "graduated":
            lines.append(_tier_line(charge.metric, tier, end - start))
        if end == billable:
            break
        start = end
    return lines or [_tier_line(charge.metric, tier, billable)]


def rate(plan: Plan, usage: Usage) -> Invoice:
    """A metric that `usage` leaves out counts as zero."""
    tiers = [line for charge in plan.charges for line in rate_charge(charge, Fraction(usage.get(charge.metric, 0)))]
    limits: list[LimitLine] = []
    for limit in sorted(plan.limits, key=lambda limit: len(limit.scope)):
        amount = Fraction(plan.fixed_fee) * limit.with_fixed_fee
        amount += sum(line.amount for line in tiers if line.metric in limit.covers)
        amount += sum(inner.amount for inner in limits if inner.limit.scope <= limit.scope)
        clamped = max(amount, Fraction(limit.minimum or 0))
        if limit.maximum is not None:
            clamped = min(clamped, Fraction(limit.maximum))
        if clamped != amount:
            limits.append(LimitLine(limit, clamped - amount))
    return Invoice(Fraction(plan.fixed_fee), tiers, limits)
