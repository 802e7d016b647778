"""A plan in the terms that Aira and Lago share: no included units, a minimum for a charge and one for the plan."""

from dataclasses import dataclass
from decimal import Decimal

from aira_chat.messages import listed, money
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Charge, Limit, Plan, Tier


@dataclass(frozen=True)
class Minimums:
    """`on_usage` is the floor under all the charges together, with the fixed fee on top."""

    on_metric: dict[str, Decimal]
    on_usage: Decimal
    unplaced: list[Limit]


def minimums_of(plan: Plan) -> Minimums:
    on_metric: dict[str, Decimal] = {}
    on_usage, unplaced = Decimal(0), []
    for limit in plan.limits:
        # Whether or not it counts the fee, a minimum is a floor under the charges that it covers.
        floor = (limit.minimum or 0) - plan.fixed_fee * limit.with_fixed_fee
        covered = [charge.metric for charge in plan.charges if charge.metric in limit.covers]
        if floor <= 0:
            continue
        if len(covered) == len(plan.charges):
            on_usage = max(on_usage, floor)
        elif len(covered) == 1:
            on_metric[covered[0]] = max(on_metric.get(covered[0], floor), floor)
        else:
            unplaced.append(limit)
    return Minimums(on_metric, on_usage, unplaced)


def is_volume(charge: Charge) -> bool:
    """With one tier, the two modes bill alike."""
    return charge.mode == "volume" and len(charge.tiers) > 1


def absolute_tiers(charge: Charge) -> list[Tier]:
    """Graduated tiers whose bounds count all usage. The included units become a free first tier.

    That tier takes the first flat fee, which is billed even at zero usage.
    """
    if not charge.included:
        return charge.tiers
    raised = [
        tier.model_copy(update={"up_to": None if tier.up_to is None else tier.up_to + charge.included})
        for tier in charge.tiers
    ]
    free = Tier(up_to=charge.included, flat_fee=raised[0].flat_fee)
    raised[0].flat_fee = Decimal(0)
    return [free, *(tier for tier in raised if tier.up_to != charge.included)]


def without_a_field(plan: Plan, platform: str) -> list[Finding]:
    """What neither platform's plan can hold."""

    def refusal(key: str, **values: object) -> Finding:
        return Finding.of("error", key, platform=platform, **values)  # type: ignore[arg-type]

    caps = [limit.maximum for limit in plan.limits if limit.maximum is not None]
    findings = [refusal("abilities.cap", amount=money(cap, plan.currency)) for cap in caps]
    findings += [
        refusal(
            "abilities.partial_minimum", amount=money(limit.minimum or 0, plan.currency), metrics=listed(limit.covers)
        )
        for limit in minimums_of(plan).unplaced
    ]
    findings += [
        refusal("abilities.volume_included", metric=charge.metric)
        for charge in plan.charges
        if is_volume(charge) and charge.included
    ]
    return findings
