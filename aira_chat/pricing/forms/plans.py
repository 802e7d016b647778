"""A plan's normal form."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.algebra import Form
from aira_chat.pricing.forms.curves import END, Curve, Metric
from aira_chat.pricing.forms.terms import ZERO, Linear
from aira_chat.schemas.records import Charge, Plan, Tier


def grid(charges: Iterable[Charge]) -> Fraction:
    """The largest step that every one of these charges' steps is a multiple of."""
    steps = [Fraction(charge.step) for charge in charges]
    return Fraction(math.gcd(*(s.numerator for s in steps)), math.lcm(*(s.denominator for s in steps)))


def _tier_amount(tier: Tier, units: Linear) -> Linear:
    if tier.package_size:
        units = -terms.floor(units * (-1 / Fraction(tier.package_size)), 0, END)[0][1]
    return units * Fraction(tier.unit_price) + Fraction(tier.flat_fee)


def charge_form(charge: Charge, metric: Metric) -> Curve:
    included, below, start = Fraction(charge.included), ZERO, ZERO
    pieces: terms.Pieces = [(included // metric.step, Fraction(charge.tiers[0].flat_fee))] if included else []
    for tier in charge.tiers:
        end = END if tier.up_to is None else (included + Fraction(tier.up_to)) // metric.step
        if not pieces or end > pieces[-1][0]:
            pieces.append((end, below + _tier_amount(tier, terms.Term(-included - start, metric.step))))
        if charge.mode == "graduated" and tier.up_to is not None:
            below += terms.at(_tier_amount(tier, Fraction(tier.up_to) - start), 0)
            start = Fraction(tier.up_to)
    return Curve.of(metric, pieces)


def plan_form(plan: Plan, metrics: Mapping[str, Metric]) -> Form:
    """`metrics` gives the variable for each of the plan's metrics."""
    groups: dict[frozenset[str | None], list[Form]] = {frozenset([None]): [Fraction(plan.fixed_fee)]}
    for charge in plan.charges:
        form = algebra.folded(charge_form(charge, metrics[charge.metric]))
        groups.setdefault(frozenset([charge.metric]), []).append(form)
    for limit in sorted(plan.limits, key=lambda limit: len(limit.scope)):
        covered = algebra.total(form for scope in list(groups) if scope <= limit.scope for form in groups.pop(scope))
        bounds = (None if bound is None else Fraction(bound) for bound in (limit.minimum, limit.maximum))
        groups[limit.scope] = [algebra.clamped(covered, *bounds)]
    return algebra.total(form for forms in groups.values() for form in forms)
