"""The plan editor. It opens on a draft, whose holes are empty boxes. Tier bounds are typed in total usage."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any, get_args

import streamlit as st
from pydantic import ValidationError

from aira_chat.describe import is_on_whole_invoice, scope_of
from aira_chat.errors import InvalidEdit
from aira_chat.messages import number, say
from aira_chat.pricing.metric_words import counts_money
from aira_chat.schemas.drafts import ChargeDraft, PlanDraft, TierDraft, cause_of, field_label
from aira_chat.schemas.fields import Aggregation, Interval, Mode
from aira_chat.schemas.records import Charge, Limit, Plan, Tier
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.forms.typed import amount
from aira_chat.ui.text import capital, show

Json = dict[str, Any]

_MOST_TIERS = 40
_TIER_FIELDS = ("up_to", "unit_price", "flat_fee", "package_size")


@dataclass(frozen=True)
class TypedPlan:
    """`plan` is None while the boxes have problems. `kept` are the indexes of the draft's charges that stay."""

    plan: Plan | None
    kept: list[int]


def plan_inputs(draft: PlanDraft, boxes: Boxes, *, only_prices: bool = False) -> TypedPlan:
    values = draft.model_dump(include={"name", "interval", "currency"}, exclude_none=True)
    with boxes.grid():
        if not only_prices:
            values["name"] = boxes.text("name", _label("name"), draft.name)
        for name in ("fixed_fee", "setup_fee"):
            values[name] = boxes.amount(name, _label(name), getattr(draft, name)) or Decimal(0)
        if not only_prices:
            values["interval"] = _choice(boxes, "interval", draft.interval or "month", get_args(Interval), "ui.every_")
            values["currency"] = boxes.text("currency", _label("currency"), draft.currency or "BRL")
    blank, charges = ChargeDraft.model_construct(metric=""), {}
    for index, charge in enumerate([*draft.charges, *[blank] * boxes.counted("charges")]):
        with st.container(border=True, gap="xsmall", key=f"charge-{index} {boxes.key}"):
            own = Boxes(f"{boxes.key} {index}")
            typed = _charge_inputs(charge, own)
            is_blank = charge is blank and not (typed["metric"] or typed["tiers"] or typed["included"])
            if not own.tick("remove", say("ui.remove_charge")) and not is_blank:
                charges[index] = typed
                boxes.problems.extend(
                    own.problems or [say("ui.charge_needs")] * (not typed["metric"] or not typed["tiers"])
                )
    boxes.add_button("charges", say("ui.add_charge"))
    metrics = {index: charge["metric"] for index, charge in charges.items()}
    values |= {"charges": list(charges.values()), "limits": _limit_inputs(draft, metrics, boxes)}
    plan = None
    with boxes.checking():
        if not (values.get("name") or only_prices):
            raise InvalidEdit(say("ui.required", field=field_label("name")))
        if not (charges or values["fixed_fee"] or values["setup_fee"] or (only_prices and not draft.charges)):
            raise InvalidEdit(say("ui.bills_nothing"))
        plan = None if boxes.problems else _plan({"name": "-"} | values)
    return TypedPlan(plan, [index for index in metrics if index < len(draft.charges)])


def _plan(values: Json) -> Plan:
    try:
        return Plan.model_validate(values)
    except ValidationError as error:
        field = field_label(".".join(map(str, error.errors()[0]["loc"])))
        raise InvalidEdit(say("ui.does_not_fit", cause=f"{field}: {cause_of(error)}".lstrip(": "))) from None


def _label(name: str) -> str:
    return capital(field_label(name))


def _choice(boxes: Boxes, name: str, initial: str | None, options: Sequence[str], words: str) -> str | None:
    return boxes.choice(name, _label(name), {option: capital(say(words + option)) for option in options}, initial)


def _charge_inputs(charge: ChargeDraft, boxes: Boxes) -> Json:
    with boxes.grid():
        values: Json = {"metric": boxes.text("metric", _label("metric"), charge.metric, say("ui.metric_hint"))}
        values["included"] = boxes.quantity("included", _label("included"), charge.included or None) or Decimal(0)
    values["tiers"] = []
    with boxes.checking():
        if len(charge.tiers) > _MOST_TIERS:
            show(say("ui.too_many_tiers"), "muted")
            rows = [_tier_texts(charge, tier) for tier in charge.tiers]
        else:
            rows = _tier_inputs(charge, boxes)
        values["tiers"] = tiers_typed(rows, values["included"])
    if sum(any(row.values()) for row in rows) > 1:
        values["mode"] = _choice(boxes, "mode", charge.mode, get_args(Mode), "ui.mode_")
        show(say("ui.modes_how"), "muted")
        boxes.problems.extend([say("ui.required", field=field_label("mode"))] * (not values["mode"]))
    else:
        values["mode"] = charge.mode or "graduated"
    with st.expander(say("ui.how_counted"), type="compact"), boxes.grid("counting"):
        values["meter"] = boxes.text("meter", _label("meter"), charge.meter)
        values["aggregation"] = _choice(boxes, "aggregation", charge.aggregation, get_args(Aggregation), "ui.count_")
        values["step"] = boxes.quantity("step", _label("step"), charge.step) or Decimal(1)
    return values


def _tier_inputs(charge: ChargeDraft, boxes: Boxes) -> list[dict[str, str]]:
    """A line for each tier, and always an empty one for the next."""
    with boxes.grid("head", "tiers"):
        for name in _TIER_FIELDS:
            show(_label(name), "muted")
    rows: list[dict[str, str]] = []
    for index in count():
        texts = _tier_texts(charge, charge.tiers[index] if index < len(charge.tiers) else TierDraft())
        with boxes.grid(str(index), "tiers"):
            row = {
                name: boxes.amount_text(
                    f"{index} {name}",
                    say("ui.tier_field", index=index + 1, field=field_label(name)),
                    texts[name],
                    say("ui.no_bound") if name == "up_to" else "",
                )
                for name in _TIER_FIELDS
            }
        rows.append(row)
        if index >= max(len(charge.tiers), boxes.most("tiers", index if any(row.values()) else -1) + 1):
            break
    show(say("ui.tiers_how"), "muted")
    return rows


def _tier_texts(charge: ChargeDraft, tier: TierDraft) -> dict[str, str]:
    free = charge.included if charge.bounds == "billable" else 0
    texts = dict.fromkeys(_TIER_FIELDS, "")
    if tier.up_to is not None:
        texts["up_to"] = number(tier.up_to + free)
    if tier.unit_price is not None:
        price = round(tier.unit_price / tier.per, 12)
        priced = [Tier(unit_price=price, package_size=tier.package_size)]
        is_rate = counts_money(Charge(metric=charge.metric, step=charge.step, tiers=priced))
        texts["unit_price"] = f"{number(price * 100)}%" if is_rate else number(price, least_places=2)
    if tier.flat_fee:
        texts["flat_fee"] = number(tier.flat_fee, least_places=2)
    if tier.package_size:
        texts["package_size"] = number(tier.package_size)
    return texts


def tiers_typed(rows: list[dict[str, str]], included: Decimal) -> list[Json]:
    """In order of their bounds, which now count billable units. An emptied line is no tier."""
    tiers = [tier for row in rows if (tier := _amounts(row))]
    for tier in tiers:
        if not tier.keys() & {"unit_price", "flat_fee"}:
            raise InvalidEdit(say("ui.tier_needs_price"))
        if "up_to" in tier:
            if tier["up_to"] < included:
                raise InvalidEdit(say("ui.tier_in_allowance", bound=number(tier["up_to"]), included=number(included)))
            tier["up_to"] -= included
    return sorted(tiers, key=lambda tier: tier.get("up_to", Decimal("Infinity")))


def _amounts(texts: dict[str, str]) -> Json:
    """An empty box is left out, and takes the record's default."""
    values = {
        name: amount(text, field_label(name), may_be_percent=name == "unit_price") for name, text in texts.items()
    }
    return {name: value for name, value in values.items() if value is not None}


def _limit_inputs(draft: PlanDraft, metrics: dict[int, str], boxes: Boxes) -> list[Json]:
    """Each limit, and the whole invoice's where there is none. A limit goes with the last thing that it covers."""
    charges = [Charge.model_construct(metric=charge.metric, tiers=[]) for charge in draft.charges]
    opened = Plan.model_construct(name="", charges=charges, fixed_fee=draft.fixed_fee or Decimal(0))
    renamed = {charge.metric: metrics[index] for index, charge in enumerate(draft.charges) if index in metrics}
    whole = Limit.model_construct(covers=opened.metrics, with_fixed_fee=True)
    has_whole = any(is_on_whole_invoice(limit, opened) for limit in draft.limits)
    limits = []
    with boxes.grid("limits"):
        for index, limit in enumerate(draft.limits if has_whole or not metrics else [*draft.limits, whole]):
            bounds = {
                name: boxes.amount(
                    f"limit {index} {name}",
                    say("ui.limit", amount=_label(name), scope=scope_of(limit, opened)),
                    getattr(limit, name),
                )
                for name in ("minimum", "maximum")
            }
            covers = [renamed[metric] for metric in limit.covers if metric in renamed]
            if is_on_whole_invoice(limit, opened):  # as its label says, so it takes in a new charge
                covers += [metric for metric in dict.fromkeys(metrics.values()) if metric not in covers]
            if any(bound is not None for bound in bounds.values()) and (covers or limit.with_fixed_fee):
                limits.append({"covers": covers, "with_fixed_fee": limit.with_fixed_fee, **bounds})
    return limits
