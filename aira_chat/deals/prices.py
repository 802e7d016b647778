"""A plan with negotiated prices, and the prices by which two plans differ."""

from decimal import Decimal

from aira_chat.language.words import slug
from aira_chat.pricing.metric_words import stems
from aira_chat.schemas.operations import MetricPrices, Prices
from aira_chat.schemas.records import Charge, Limit, Plan


def metric_of(plan: Plan, name: str) -> str | None:
    """The plan's own name for a metric that is given by its name or its meter, in singular or plural."""
    exact = [charge.metric for charge in plan.charges if slug(name) in (slug(charge.metric), slug(charge.meter))]
    alike = {metric for metric in plan.metrics if stems(metric) == stems(name)}
    return exact[0] if exact else alike.pop() if len(alike) == 1 else None


def fits(plan: Plan, metric: str, change: MetricPrices | None) -> bool:
    """A new price needs one charge to go to, and a lone unit price needs that charge to have one tier."""
    charges = [charge for charge in plan.charges if charge.metric == metric]
    return change is None or (len(charges) == 1 and (change.unit_price is None or len(charges[0].tiers) == 1))


def priced(plan: Plan, prices: Prices) -> Plan:
    """A metric that this plan lacks, or whose change does not fit it, stays as it is."""
    changes = {
        metric: change
        for name, change in prices.metrics.items()
        if (metric := metric_of(plan, name)) and fits(plan, metric, change)
    }
    replaced = {metric_of(plan, charge.metric) for charge in prices.new_charges}
    charges = [
        _repriced(charge, changes.get(charge.metric) or MetricPrices())
        for charge in plan.charges
        if changes.get(charge.metric, True) and charge.metric not in replaced
    ] + prices.new_charges
    limits = _covering(plan.limits if prices.limits is None else prices.limits, {each.metric for each in charges})
    fees = {name: fee for name in ("fixed_fee", "setup_fee") if (fee := getattr(prices, name)) is not None}
    return plan.model_copy(update={"charges": charges, "limits": limits, **fees})


def _repriced(charge: Charge, change: MetricPrices) -> Charge:
    update = {name: value for name in ("included", "tiers", "mode") if (value := getattr(change, name)) is not None}
    if change.unit_price is not None:
        update["tiers"] = [charge.tiers[0].model_copy(update={"unit_price": change.unit_price})]
    return charge.model_copy(update=update)


def _covering(limits: list[Limit], metrics: set[str]) -> list[Limit]:
    """A dropped metric takes with it a limit that covered nothing else."""
    narrowed = (limit.model_copy(update={"covers": [m for m in limit.covers if m in metrics]}) for limit in limits)
    return [limit for limit in narrowed if limit.scope]


def without_setup(plan: Plan) -> Plan:
    return plan.model_copy(update={"setup_fee": Decimal(0)})


def difference(old: Plan, new: Plan) -> Prices:
    """The prices that turn one plan into the other. They cannot change a currency or an interval."""
    prices = Prices(limits=new.limits if new.limits != old.limits else None)
    for name in ("fixed_fee", "setup_fee"):
        if getattr(new, name) != getattr(old, name):
            setattr(prices, name, getattr(new, name))
    for metric in dict.fromkeys([*old.metrics, *new.metrics]):
        before, after = ([charge for charge in plan.charges if charge.metric == metric] for plan in (old, new))
        if not after:
            prices.metrics[metric] = None
        elif before != after and (change := _charge_difference(before, after)):
            prices.metrics[metric] = change
        elif before != after:
            prices.new_charges += after
    return prices


def _charge_difference(before: list[Charge], after: list[Charge]) -> MetricPrices | None:
    """None when the charges differ in more than their prices, as in their meter."""
    if len(before) != 1 or len(after) != 1:
        return None
    (old,), (new,) = before, after
    change = MetricPrices(
        included=new.included if new.included != old.included else None, mode=new.mode if new.mode != old.mode else None
    )
    if old.tiers != new.tiers:
        only_the_price = [old.tiers[0].model_copy(update={"unit_price": new.tiers[0].unit_price})] == new.tiers
        if only_the_price and len(old.tiers) == 1:
            change.unit_price = new.tiers[0].unit_price
        else:
            change.tiers = new.tiers
    return change if _repriced(old, change) == new else None
