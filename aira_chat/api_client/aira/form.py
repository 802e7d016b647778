"""A plan as Aira's plan form takes it: what the form can hold, and the values to type."""

from decimal import Decimal

from aira_chat.api_client.plan_shapes import absolute_tiers, is_volume, minimums_of, without_a_field
from aira_chat.messages import money, number, say
from aira_chat.pricing.falls import falling_totals
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Charge, Plan, Tier


def check_for_aira(plan: Plan) -> list[Finding]:
    """An error where the documented form has no such field, and a warning where the documentation does not say."""
    findings = [*falling_totals(plan), *without_a_field(plan, "Aira")]
    for charge in plan.charges:
        if charge.aggregation == "max":
            findings.append(Finding.of("error", "abilities.aira_peak", metric=charge.metric))
        if any(tier.package_size for tier in charge.tiers):
            findings.append(Finding.of("warning", "abilities.aira_packages", metric=charge.metric))
        if len(absolute_tiers(charge)) > 1 and not is_volume(charge):
            findings.append(Finding.of("warning", "abilities.aira_graduated", metric=charge.metric))
    if (plan.interval, plan.currency) != ("month", "BRL"):
        findings.append(Finding.of("warning", "abilities.aira_period"))
    return [*findings, Finding.of("info", "abilities.aira_by_hand")]


def plan_form(plan: Plan) -> str:
    minimums = minimums_of(plan)
    lines = [
        say("form.heading"),
        say("form.name", name=plan.name),
        say("form.period", period=say(f"form.{plan.interval}"), currency=plan.currency),
        say("form.fee", amount=money(plan.fixed_fee, plan.currency)),
        say("form.floor", amount=money(minimums.on_usage, plan.currency)),
    ]
    for charge in plan.charges:
        counted = say(f"form.{charge.aggregation}")
        minimum = money(minimums.on_metric.get(charge.metric, 0), plan.currency)
        lines.append(say("form.metric", metric=charge.metric, meter=charge.meter, counted=counted, minimum=minimum))
        lines += [f"  {line}" for line in _tier_lines(charge, plan.currency)]
    return "\n".join(lines)


def _tier_lines(charge: Charge, currency: str) -> list[str]:
    tiers = absolute_tiers(charge)
    starts = [None, *(tier.up_to for tier in tiers[:-1])]
    lines = [
        f"{_range(start, tier.up_to)}: {_price(tier, currency)}" for start, tier in zip(starts, tiers, strict=True)
    ]
    mode = say("form.volume") if is_volume(charge) else say("form.graduated")
    return [mode, *lines] if len(tiers) > 1 else lines


def _range(start: Decimal | None, end: Decimal | None) -> str:
    if start is None:
        return say("form.any_usage") if end is None else say("form.up_to", end=number(end))
    if end is None:
        return say("form.above", start=number(start))
    return say("form.between", start=number(start), end=number(end))


def _price(tier: Tier, currency: str) -> str:
    prices = {"price": money(tier.unit_price, currency), "flat": money(tier.flat_fee, currency)}
    if tier.package_size:
        return say("form.per_package", size=number(tier.package_size), **prices)
    return say("form.per_unit", **prices)
