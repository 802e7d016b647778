"""A plan as Aira's plan form takes it: what the form can hold, and the values to type."""

from decimal import Decimal

from aira_chat.api_client.plan_shapes import absolute_tiers, is_volume, minimums_of, without_a_field
from aira_chat.messages import money, number, say
from aira_chat.pricing.falls import falling_totals
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Charge, Plan, Tier


def check_plan(plan: Plan) -> list[Finding]:
    """An error where the documented form has no such field, and a warning where the documentation does not say."""
    findings = [*falling_totals(plan), *without_a_field(plan, "Aira")]
    if plan.setup_fee:
        findings.append(Finding.of("error", "abilities.setup_fee", amount=money(plan.setup_fee, plan.currency)))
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


def plan_form(plan: Plan, base: Plan | None = None) -> str:
    """For a plan made from a `base` that is already in Aira, the values that differ come first."""
    known, fields = _fields(base) if base else [], _fields(plan)
    name, changed = say("form.name", name=plan.name), [each for each in fields if each not in known]
    if not base or len(known) != len(fields):
        return "\n".join([say("form.heading"), name, *fields])
    same = [each for each in fields if each in known]
    return "\n".join([say("form.heading"), name, *changed, say("form.as_in", name=base.name), *same])


def _fields(plan: Plan) -> list[str]:
    """A metric is one, with all its lines."""
    minimums = minimums_of(plan)
    fields = [
        say("form.period", period=say(f"form.{plan.interval}"), currency=plan.currency),
        say("form.fee", amount=money(plan.fixed_fee, plan.currency)),
        say("form.floor", amount=money(minimums.on_usage, plan.currency)),
    ]
    for charge in plan.charges:
        counted = say(f"form.{charge.aggregation}")
        minimum = money(minimums.on_metric.get(charge.metric, 0), plan.currency)
        heading = say("form.metric", metric=charge.metric, meter=charge.meter, counted=counted, minimum=minimum)
        fields.append("\n  ".join([heading, *_tier_lines(charge, plan.currency)]))
    return fields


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
