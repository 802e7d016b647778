"""Our plans as Lago's, and back. What has no exact form in Lago is refused, never approximated."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import pairwise
from typing import Any

from aira_chat.api_client.plan_shapes import absolute_tiers, is_volume, minimums_of, without_a_field
from aira_chat.api_client.platform import Json
from aira_chat.errors import Unsupported
from aira_chat.messages import money, say
from aira_chat.pricing.falls import falling_totals
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Aggregation, Interval, plain
from aira_chat.schemas.records import Charge, Limit, Meter, Plan, Tier

INTERVALS: dict[Interval, str] = {
    "month": "monthly",
    "quarter": "quarterly",
    "semester": "semiannual",
    "year": "yearly",
}
AGGREGATIONS: dict[Aggregation, str] = {
    "sum": "sum_agg", "last": "latest_agg", "max": "max_agg", "unique": "unique_count_agg"
}  # fmt: skip
_OUR_INTERVALS = {theirs: ours for ours, theirs in INTERVALS.items()}
OUR_AGGREGATIONS: dict[str, Aggregation] = {theirs: ours for ours, theirs in AGGREGATIONS.items()} | {
    "count_agg": "sum"
}

# Any of these changes what Lago bills, and our plans have no way to say so.
_PLAN_EXTRAS = ("trial_period", "fixed_charges", "bill_charges_monthly")
_CHARGE_EXTRAS = ("filters", "prorated", "applied_pricing_unit")
_PRICE_EXTRAS = (
    "grouped_by", "pricing_group_keys", "fixed_amount", "free_units_per_events", "free_units_per_total_aggregation",
    "per_transaction_max_amount", "per_transaction_min_amount",
)  # fmt: skip


def check_plan(plan: Plan) -> list[Finding]:
    findings = without_a_field(plan, "Lago")
    minimums = minimums_of(plan)
    for amount in (plan.fixed_fee, plan.setup_fee, minimums.on_usage, *minimums.on_metric.values()):
        if amount * subunits(plan.currency) % 1:
            findings.append(Finding.of("error", "abilities.lago_cents", amount=money(amount, plan.currency)))
    if minimums.on_usage or minimums.on_metric:
        findings.append(Finding.of("warning", "abilities.lago_premium"))
    for charge in plan.charges:
        findings += _check_charge(charge)
    if len({(charge.meter, charge.aggregation) for charge in plan.charges}) > len(
        {each.meter for each in plan.charges}
    ):
        findings.append(Finding.of("error", "abilities.lago_one_count"))
    if len(plan.charges) > 1:
        findings.append(Finding.of("info", "abilities.lago_rounding"))
    return findings + [_billed_by_lago(fall, plan) for fall in falling_totals(plan)]


def _billed_by_lago(fall: Finding, plan: Plan) -> Finding:
    """Lago bills any fall, so there it is only worth a look."""
    if fall.severity != "error":
        return fall
    return Finding.of("warning", "abilities.lago_falls", cost=fall.cost, drop=money(fall.cost or 0, plan.currency))


def _check_charge(charge: Charge) -> list[Finding]:
    tiers = _tiers(charge)
    whole = [charge.included, *(tier.up_to or 0 for tier in tiers), *(tier.package_size or 0 for tier in tiers)]
    packages = any(tier.package_size for tier in charge.tiers)
    errors = {
        "abilities.lago_packages": packages and (len(charge.tiers) > 1 or charge.tiers[0].flat_fee > 0),
        "abilities.lago_fractions": any(quantity % 1 for quantity in whole),
        "abilities.lago_empty_tier": tiers[0].up_to == 0,
        "abilities.lago_narrow_tier": is_volume(charge) and _has_one_unit_tier(tiers),
    }
    warnings = {
        "abilities.lago_touching": not is_volume(charge) and _has_one_unit_tier(tiers),
        "abilities.lago_first_fee": tiers[0].flat_fee > 0,
    }
    found = [Finding.of("error", key, metric=charge.metric) for key, holds in errors.items() if holds]
    return found or [Finding.of("warning", key, metric=charge.metric) for key, holds in warnings.items() if holds]


def subunits(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return int(10 ** get_currency_precision(currency))


def _tiers(charge: Charge) -> list[Tier]:
    """Lago has no range from 0 to 0, so a first tier of no units hands its fee to the next, where that bills alike."""
    first, *rest = tiers = absolute_tiers(charge)
    if first.up_to == 0 and not is_volume(charge) and not rest[0].flat_fee:
        return [rest[0].model_copy(update={"flat_fee": first.flat_fee}), *rest[1:]]
    if first.up_to == 0 and is_volume(charge) and first.flat_fee == rest[0].flat_fee:
        return rest
    return tiers


def _has_one_unit_tier(tiers: list[Tier]) -> bool:
    return any(high - low == 1 for low, high in pairwise(tier.up_to for tier in tiers if tier.up_to is not None))


def to_lago(plan: Plan, code: str, meter_ids: Mapping[str, str], *, in_advance: bool = False) -> Json:
    minimums, cents = minimums_of(plan), subunits(plan.currency)
    body: Json = {
        "name": plan.name,
        "code": code,
        "interval": INTERVALS[plan.interval],
        "amount_cents": int(plan.fixed_fee * cents),
        "amount_currency": plan.currency,
        "pay_in_advance": in_advance,
        "charges": [
            {
                "billable_metric_id": meter_ids[charge.meter],
                "invoice_display_name": charge.metric,
                "min_amount_cents": int(minimums.on_metric.get(charge.metric, 0) * cents),
                **_pricing(charge),
            }
            for charge in plan.charges
        ],
    }
    if minimums.on_usage:  # Lago's commitment counts the fixed fee.
        body["minimum_commitment"] = {"amount_cents": int((minimums.on_usage + plan.fixed_fee) * cents)}
    return body


def _pricing(charge: Charge) -> Json:
    first, tiers = charge.tiers[0], _tiers(charge)
    if first.package_size:
        package = {"package_size": int(first.package_size), "free_units": int(charge.included)}
        return {"charge_model": "package", "properties": {"amount": plain(first.unit_price), **package}}
    if len(tiers) == 1 and not tiers[0].flat_fee:
        return {"charge_model": "standard", "properties": {"amount": plain(tiers[0].unit_price)}}
    # A range of one unit needs the touching style, and then all must touch: Lago accepts a mix and overbills it.
    gap = 0 if _has_one_unit_tier(tiers) else 1
    ends = [None if tier.up_to is None else int(tier.up_to) for tier in tiers]
    starts = [0, *(end + gap for end in ends if end is not None)]
    ranges = [
        {
            "from_value": start,
            "to_value": end,
            "per_unit_amount": plain(tier.unit_price),
            "flat_amount": plain(tier.flat_fee),
        }
        for start, end, tier in zip(starts, ends, tiers, strict=True)
    ]
    model = "volume" if is_volume(charge) else "graduated"
    return {"charge_model": model, "properties": {f"{model}_ranges": ranges}}


def from_lago(theirs: Json, meters: Mapping[str, Meter]) -> Plan:
    """Raises `Unsupported` for a plan, made by someone else, that ours cannot state."""
    try:
        return _plan(theirs, meters)
    except (Unsupported, ValueError) as error:
        cause = error if isinstance(error, Unsupported) else "charges"
        raise Unsupported(say("platform.lago_foreign_plan", name=theirs["name"], cause=cause)) from None


def _plan(theirs: Json, meters: Mapping[str, Meter]) -> Plan:
    _refuse_extras(theirs, _PLAN_EXTRAS)
    if theirs["interval"] not in _OUR_INTERVALS:
        raise Unsupported(theirs["interval"])
    cents, their_charges = Decimal(subunits(theirs["amount_currency"])), theirs.get("charges") or []
    charges = [_charge(each, meters) for each in their_charges]
    names = {charge.meter: charge.metric for charge in reversed(charges)}  # One meter is one metric.
    for charge in charges:
        charge.metric = names[charge.meter] if [*names.values()].count(names[charge.meter]) == 1 else charge.meter
    metrics, limits = [charge.metric for charge in charges], []
    for metric, each in zip(metrics, their_charges, strict=True):
        if each.get("min_amount_cents"):
            if metrics.count(metric) > 1:
                raise Unsupported("min_amount_cents")
            limits.append(Limit(covers=[metric], minimum=each["min_amount_cents"] / cents))
    if commitment := (theirs.get("minimum_commitment") or {}).get("amount_cents"):
        limits.append(Limit(covers=[*dict.fromkeys(metrics)], with_fixed_fee=True, minimum=commitment / cents))
    return Plan(
        name=theirs["name"],
        currency=theirs["amount_currency"],
        interval=_OUR_INTERVALS[theirs["interval"]],
        fixed_fee=theirs["amount_cents"] / cents,
        charges=charges,
        limits=limits,
    )


def _charge(theirs: Json, meters: Mapping[str, Meter]) -> Charge:
    model, prices = theirs["charge_model"], theirs["properties"]
    _refuse_extras(theirs, _CHARGE_EXTRAS)
    _refuse_extras(prices, _PRICE_EXTRAS)
    if theirs.get("invoiceable") is False:
        raise Unsupported("invoiceable")
    if not (meter := meters.get(theirs["billable_metric_code"])):
        raise Unsupported(theirs["billable_metric_code"])
    charge: Json = {"metric": theirs.get("invoice_display_name") or meter.name, "meter": meter.code}
    if model == "standard":
        charge["tiers"] = [{"unit_price": prices["amount"]}]
    elif model == "percentage":
        charge |= {"step": "0.01", "tiers": [{"unit_price": Decimal(prices["rate"]) / 100}]}
    elif model == "package":
        tier = {"unit_price": prices["amount"], "package_size": prices["package_size"]}
        charge |= {"included": prices.get("free_units") or 0, "tiers": [tier]}
    elif model in ("graduated", "volume"):
        charge |= {"mode": model, "tiers": _from_ranges(prices[f"{model}_ranges"])}
    else:
        raise Unsupported(model)
    return _with_included(Charge(aggregation=meter.aggregation, **charge))


def _with_included(charge: Charge) -> Charge:
    """A free first range reads as included units, so that an amendment to the allowance changes that very number."""
    free, *paid = charge.tiers
    if charge.mode != "graduated" or not free.up_to or free.unit_price or paid[0].flat_fee:
        return charge
    tiers = [tier.model_copy(update={"up_to": tier.up_to and tier.up_to - free.up_to}) for tier in paid]
    tiers[0].flat_fee = free.flat_fee
    return charge.model_copy(update={"included": free.up_to, "tiers": tiers})


def _from_ranges(ranges: list[Json]) -> list[Json]:
    if {high["from_value"] - low["to_value"] for low, high in pairwise(ranges)} not in (set(), {0}, {1}):
        raise Unsupported("from_value")
    return [
        {"up_to": each["to_value"], "unit_price": each["per_unit_amount"], "flat_fee": each.get("flat_amount") or 0}
        for each in ranges
    ]


def _refuse_extras(theirs: Json, extras: tuple[str, ...]) -> None:
    if used := [name for name in extras if _is_set(theirs.get(name))]:
        raise Unsupported(", ".join(used))


def _is_set(value: Any) -> bool:
    return bool(value.strip("0.") if isinstance(value, str) else value)
