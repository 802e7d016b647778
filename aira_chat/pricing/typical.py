"""Usages that show how a plan behaves, for when nobody has said what a customer really uses."""

from decimal import Decimal

from aira_chat.pricing.metric_words import counts_money
from aira_chat.schemas.records import Plan


def turning_points(plan: Plan, metric: str) -> list[Decimal]:
    """The usages at which an allowance or a tier ends."""
    charges = [charge for charge in plan.charges if charge.metric == metric]
    bounds = {tier.up_to + charge.included for charge in charges for tier in charge.tiers if tier.up_to is not None}
    return sorted((bounds | {charge.included for charge in charges}) - {Decimal(0)})


def heavy_usage(plan: Plan, metric: str) -> Decimal:
    """Well past the last tier, and past what a minimum pays for."""
    charge = next(charge for charge in plan.charges if charge.metric == metric)
    first = next((tier for tier in charge.tiers if tier.unit_price), None)
    floor = max((limit.minimum or Decimal(0) for limit in plan.limits if metric in limit.covers), default=Decimal(0))
    paid_for = floor / first.unit_price * (first.package_size or 1) if first else Decimal(0)
    reach = max(
        [*turning_points(plan, metric), Decimal(f"{paid_for:.1g}"), 5 * (charge.tiers[-1].package_size or Decimal(0))]
    )
    return Decimal(int(2 * reach) or (100_000 if counts_money(charge) else 1000))


def typical_usages(*plans: Plan) -> list[dict[str, Decimal]]:
    """No usage, a middling one and a heavy one, for every metric of the plans."""
    heavy = {metric: heavy_usage(plan, metric) for plan in reversed(plans) for metric in plan.metrics}
    shares = (0, 2, 4) if heavy else (0,)
    return [{metric: quantity * share // 4 for metric, quantity in heavy.items()} for share in shares]
