"""Whether two readings of a price rule say the same, by the prover rather than by their wording."""

from decimal import Decimal
from typing import Literal

from aira_chat.messages import say
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.compare import Comparison, align, compare
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.model.plans import Prices
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.records import Plan

Stance = Literal["plans", "question", "refusal", "no price"]


def stance(prices: Prices) -> Stance:
    if prices.refusal or any(draft.refusals for draft in prices.drafts):
        return "refusal"
    if not prices.drafts:
        return "no price"
    return "question" if any(map(plan_questions, prices.drafts)) else "plans"


def agree(one: Prices, other: Prices) -> bool:
    """Two readings that both ask agree, since neither commits to anything."""
    return stance(one) == stance(other) and (stance(one) != "plans" or difference(one, other) is None)


def difference(one: Prices, other: Prices) -> Comparison | None:
    """The first difference between two readings that both give whole plans."""
    if len(one.drafts) != len(other.drafts):
        return Comparison("different", say("model.plan_counts", one=len(one.drafts), other=len(other.drafts)))
    unmatched = list(other.drafts)
    for draft in one.drafts:
        results = [compare_drafts(draft, each) for each in unmatched]
        equal = next((index for index, result in enumerate(results) if result.verdict == "equal"), None)
        if equal is None:
            return results[0]
        del unmatched[equal]
    return None


def compare_drafts(one: PlanDraft, other: PlanDraft) -> Comparison:
    plan = build_plan(one)
    result = compare(plan, _in_the_terms_of(plan, build_plan(other)))
    if result.verdict == "equal" and one.phases != other.phases:
        return Comparison("different", say("model.other_phases"))
    return result


def _in_the_terms_of(one: Plan, other: Plan) -> Plan:
    """Readers name a metric freely ("seguro", "valor segurado"), so unrelated names are paired by their prices.

    How a metric is counted is rarely stated: it is shown in the proposal, and is no difference between readings.
    """
    names = align(one, other)
    for name in other.metrics:
        free = [mine for mine in one.metrics if mine not in names.values()]
        alike = [mine for mine in free if _prices(one, mine) == _prices(other, name)]
        if name not in names and len(alike or free) == 1:
            names[name] = (alike or free)[0]
    renamed, counted = other.model_copy(deep=True), {charge.metric: charge for charge in one.charges}
    for charge in renamed.charges:
        if twin := counted.get(names.get(charge.metric, "")):
            charge.metric, charge.meter, charge.aggregation = twin.metric, twin.meter, twin.aggregation
    for limit in renamed.limits:
        limit.covers = [names.get(name, name) for name in limit.covers]
    return renamed


def _prices(plan: Plan, metric: str) -> set[Decimal]:
    return {tier.unit_price for charge in plan.charges if charge.metric == metric for tier in charge.tiers} - {0}


def amounts(prices: Prices) -> set[Decimal]:
    """All the money in a reading: what can still be compared while its drafts have holes."""
    found: set[Decimal | None] = set()
    for draft in prices.drafts:
        found |= {draft.fixed_fee, draft.setup_fee, *(discount.percent for discount in draft.discounts)}
        found |= {end for limit in draft.limits for end in (limit.minimum, limit.maximum)}
        for tier in (tier for charge in draft.charges for tier in charge.tiers):
            found |= {tier.flat_fee, tier.unit_price and tier.unit_price / tier.per}
    return {amount for amount in found if amount}
