"""From a draft in the source's own terms to the plan that bills them."""

from decimal import Decimal
from fractions import Fraction

from aira_chat.messages import say
from aira_chat.pricing.rating import rate_charge
from aira_chat.schemas.drafts import ChargeDraft, Discount, PlanDraft
from aira_chat.schemas.fields import to_decimal
from aira_chat.schemas.records import Charge, Limit, Plan, Tier


def build_plan(draft: PlanDraft) -> Plan:
    """The draft must have no holes. Raises pydantic's `ValidationError` when its parts do not fit together."""
    charges = [build_charge(charge, _kept(draft.discounts, frozenset([charge.metric]))) for charge in draft.charges]
    floors = [
        Limit(covers=[charge.metric], minimum=_bill(charge, source.minimum_units))
        for source, charge in zip(draft.charges, charges, strict=True)
        if source.minimum_units
    ]
    scaling = [discount for discount in draft.discounts if discount.scales_limits]
    return Plan(
        name=draft.name or propose_name(draft),
        currency=draft.currency or "BRL",
        interval=draft.interval or "month",
        fixed_fee=_times(draft.fixed_fee, _kept(draft.discounts, frozenset([None]))),
        setup_fee=draft.setup_fee or Decimal(0),
        charges=charges,
        limits=floors + [_scaled_limit(limit, _kept(scaling, limit.scope)) for limit in draft.limits],
    )


def as_built(draft: PlanDraft) -> PlanDraft:
    """The same draft with the arithmetic done, so that an edit to a price shown is not discounted again."""
    built = PlanDraft.of(build_plan(draft))
    return draft.model_copy(
        update={"fixed_fee": built.fixed_fee, "charges": built.charges, "limits": built.limits, "discounts": []}
    )


def propose_name(draft: PlanDraft) -> str:
    metrics = list(dict.fromkeys(charge.metric for charge in draft.charges))
    return say("review.proposed_name", metrics=" + ".join(metrics[:3])) if metrics else say("review.flat_name")


def build_charge(draft: ChargeDraft, factor: Fraction = Fraction(1)) -> Charge:
    included = draft.included
    tiers = [
        Tier(
            up_to=tier.up_to,
            unit_price=_times(tier.unit_price, factor / Fraction(tier.per)),
            flat_fee=_times(tier.flat_fee, factor),
            package_size=tier.package_size,
        )
        for tier in draft.tiers
    ]
    if draft.bounds == "absolute" and included:
        tiers = _past_allowance(tiers, included)
    shared = draft.model_dump(include={"metric", "meter", "aggregation", "step"})
    return Charge(**shared, included=included, mode=draft.mode or "graduated", tiers=tiers)


def _past_allowance(tiers: list[Tier], included: Decimal) -> list[Tier]:
    """The same tiers, with bounds that count only the billable units."""
    ends_with_allowance = any(tier.up_to == included for tier in tiers)
    # A tier that ends inside the allowance bills no unit, but its flat fee is still due.
    kept = [tier for tier in tiers if tier.up_to is None or tier.up_to > included or tier.flat_fee]
    for tier in kept:
        tier.up_to = None if tier.up_to is None else max(tier.up_to - included, Decimal(0))
    # The first tier's fee is billed even at no usage, so one that starts past the allowance cannot come first.
    if ends_with_allowance and kept and kept[0].flat_fee and kept[0].up_to != 0:
        return [Tier(up_to=Decimal(0)), *kept]
    return kept


def _kept(discounts: list[Discount], scope: frozenset[str | None]) -> Fraction:
    """What is left of a price after each discount that covers all of the scope."""
    factor = Fraction(1)
    for discount in discounts:
        if scope <= Limit(covers=discount.covers, with_fixed_fee=discount.with_fixed_fee).scope:
            factor *= 1 - Fraction(discount.percent) / 100
    return factor


def _times(amount: Decimal | None, factor: Fraction) -> Decimal:
    return to_decimal(Fraction(amount or 0) * factor)


def _bill(charge: Charge, quantity: Decimal) -> Decimal:
    return to_decimal(sum((line.amount for line in rate_charge(charge, Fraction(quantity))), Fraction(0)))


def _scaled_limit(limit: Limit, factor: Fraction) -> Limit:
    amounts = limit.model_dump(include={"minimum", "maximum"}, exclude_none=True)
    return limit.model_copy(update={name: _times(amount, factor) for name, amount in amounts.items()})
