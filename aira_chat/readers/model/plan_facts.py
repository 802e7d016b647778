"""Gathers a list of facts into the quoted plan that the other form gives, so that one set of checks serves both."""

from aira_chat.language.words import slug
from aira_chat.readers.model.forms import Stated
from aira_chat.readers.model.grounding import Grounding
from aira_chat.readers.model.plan_forms import (
    Fact,
    ListedPlan,
    PlanHeading,
    QuotedCharge,
    QuotedDiscount,
    QuotedLimit,
    QuotedMode,
    QuotedPlan,
    QuotedTier,
)


def gather(listed: ListedPlan, grounding: Grounding) -> QuotedPlan:
    plan = QuotedPlan(**{name: getattr(listed, name) for name in PlanHeading.model_fields})
    about_charges = []
    for fact in listed.facts:
        scope = {"covers": fact.metrics, "with_fixed_fee": fact.with_fixed_fee}
        if fact.value is None and fact.kind in ("minimum", "maximum"):
            plan.limits.append(QuotedLimit.model_validate(scope))  # a hole, like a price with no value
        elif fact.value is None and fact.kind not in ("graduated", "volume", "unit_price"):
            grounding.fail(f'the {fact.kind} fact "{fact.quote}" has no value; if the source gives none, it is a doubt')
        elif fact.kind in ("fixed_fee", "setup_fee"):
            _add_once(plan.fixed_fees if fact.kind == "fixed_fee" else plan.setup_fees, _stated(fact))
        elif fact.kind in ("minimum", "maximum"):
            plan.limits.append(QuotedLimit.model_validate(scope | {fact.kind: _stated(fact)}))
        elif fact.kind == "discount":
            discount = scope | {"percent": _stated(fact), "scales_limits": fact.scales_limits}
            plan.discounts.append(QuotedDiscount.model_validate(discount))
        else:
            about_charges.append(fact)
    names = {slug(metric.metric) for metric in listed.metrics}
    for fact in about_charges:
        if not (set(map(slug, fact.metrics)) <= names and (fact.metrics or len(names) == 1)):
            grounding.fail(f'the fact "{fact.quote}" must name a metric from `metrics`')
    for metric in listed.metrics:
        own = [fact for fact in about_charges if not fact.metrics or slug(metric.metric) in map(slug, fact.metrics)]
        for number in sorted({fact.charge for fact in own}) or [1]:
            charge = QuotedCharge(**metric.model_dump(), tiers=[])
            _fill(charge, [fact for fact in own if fact.charge == number], grounding)
            plan.charges.append(charge)
    return plan


def _fill(charge: QuotedCharge, facts: list[Fact], grounding: Grounding) -> None:
    tiers: dict[int, QuotedTier] = {}
    for fact in facts:
        if fact.kind in ("graduated", "volume"):
            mode = QuotedMode.model_validate({"quote": fact.quote, "value": fact.kind})
            _set(charge, "mode", mode, grounding)
        elif fact.kind in ("included", "minimum_units"):
            _set(charge, fact.kind, _stated(fact), grounding)
        else:
            tier = tiers.setdefault(fact.tier, QuotedTier.model_validate({}))
            if fact.value is not None:
                _set(tier, "from_" if fact.kind == "from" else fact.kind, _stated(fact), grounding)
    charge.tiers = [tiers[number] for number in sorted(tiers)]


def _set(holder: QuotedCharge | QuotedTier, name: str, new: Stated | QuotedMode, grounding: Grounding) -> None:
    if (old := getattr(holder, name)) is None:
        setattr(holder, name, new)
    elif old.value != new.value:
        grounding.fail(f'"{old.quote}" and "{new.quote}" give two values for one {name}; keep one, or raise a doubt')


def _add_once(fees: list[Stated], fee: Stated) -> None:
    if fee not in fees:
        fees.append(fee)


def _stated(fact: Fact) -> Stated:
    return Stated(quote=fact.quote, value=fact.value, then=fact.then)
