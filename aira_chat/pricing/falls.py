"""Totals that fall when usage grows."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from aira_chat.messages import money, number
from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.curves import Curve, Metric
from aira_chat.pricing.forms.plans import charge_form, grid
from aira_chat.pricing.rating import rate, to_cents
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Plan

_MOST_SHOWN = 3


@dataclass(frozen=True)
class Fall:
    """The amount is `drop` lower one step after `n`."""

    n: int
    drop: Fraction
    is_discount: bool


def falls_of(curve: Curve) -> Iterator[Fall]:
    """With each side as `a + p*q`, a volume discount lowers `p`, but not to zero, and does not lower `a`."""
    for (_, n, before), (_, _, after) in pairwise(curve):
        if (drop := terms.at(before, n) - terms.at(after, n + 1)) > 0:
            # The low edge of a package's band runs through its full packages.
            keeps_base = terms.band(after)[0] >= terms.band(before)[0]
            yield Fall(n, drop, keeps_base and 0 < terms.trend(after) < terms.trend(before))


def falling_totals(plan: Plan) -> list[Finding]:
    """For each metric, its largest falls: errors, or else warnings when all of them are volume discounts."""
    findings = []
    for name in plan.metrics:
        charges = [charge for charge in plan.charges if charge.metric == name]
        metric = Metric(name, grid(charges))
        curve = algebra.total(charge_form(charge, metric) for charge in charges)
        falls = list(falls_of(curve)) if isinstance(curve, Curve) else []
        falls = [fall for fall in falls if not fall.is_discount] or falls
        largest = sorted(falls, key=lambda fall: -fall.drop)[:_MOST_SHOWN]
        findings += [_finding(plan, metric, fall) for fall in sorted(largest, key=lambda fall: fall.n)]
    return findings


def _finding(plan: Plan, metric: Metric, fall: Fall) -> Finding:
    usages = fall.n * metric.step, (fall.n + 1) * metric.step
    before, after = (rate(plan, {metric.name: usage}).exact for usage in usages)
    hidden = before <= after  # by a minimum or a cap, which the rule looks past
    if hidden:
        unlimited = plan.model_copy(update={"limits": []})
        before, after = (rate(unlimited, {metric.name: usage}).exact for usage in usages)
    shown = [to_cents(amount) if to_cents(before) != to_cents(after) else amount for amount in (before, after)]
    return Finding.of(
        "warning" if fall.is_discount else "error",
        "pricing.volume_discount" if fall.is_discount else "pricing.charge_falls" if hidden else "pricing.total_falls",
        cost=to_cents(before - after),
        metric=metric.name,
        low=number(usages[0]),
        high=number(usages[1]),
        before=money(shown[0], plan.currency),
        after=money(shown[1], plan.currency),
    )
