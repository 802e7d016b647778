"""A plan's form. Tier bounds are typed in total usage, as the review shows them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aira_chat.describe import is_on_whole_invoice, scope_of
from aira_chat.errors import InvalidEdit
from aira_chat.messages import money, number, say
from aira_chat.pricing.metric_words import counts_money
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.fields import Aggregation, Interval, Mode
from aira_chat.schemas.records import Charge, Limit, Plan, Tier
from aira_chat.ui.review.edits import Edits, amount, plan_edits
from aira_chat.ui.text import capital, plain, show

Json = dict[str, Any]

_MOST_TIERS, _NEW_CHARGE_TIERS = 40, 3
_TIER_FIELDS = ("up_to", "unit_price", "flat_fee", "package_size")


@dataclass(frozen=True)
class _Boxes:
    """The inputs of one part of the form, keyed by field."""

    key: str

    def text(self, place: DeltaGenerator, name: str, value: str | Decimal | None, label: str = "") -> str:
        shown = number(value) if isinstance(value, Decimal) else value or ""
        return place.text_input(plain(label or capital(field_label(name))), shown, key=f"{self.key} {name}")

    def choice(self, place: DeltaGenerator, name: str, value: str, options: Sequence[str], words: str) -> str:
        labels = {option: capital(say(f"{words}{option}")) for option in options}
        label = capital(field_label(name))
        return place.selectbox(label, options, options.index(value), labels.__getitem__, f"{self.key} {name}")


def plan_inputs(plan: Plan, key: str) -> Callable[[], Edits]:
    """Draws the inputs. What it returns reads them, and raises `InvalidEdit` for a value that does not fit."""
    boxes = _Boxes(key)
    name, interval = st.columns([2, 1], gap="xsmall")
    words = {
        "name": boxes.text(name, "name", plan.name),
        "interval": boxes.choice(interval, "interval", plan.interval, get_args(Interval), "ui.every_"),
    }
    fixed, setup, currency = st.columns(3, gap="xsmall")
    fees = {
        "fixed_fee": boxes.text(fixed, "fixed_fee", _price(plan.fixed_fee)),
        "setup_fee": boxes.text(setup, "setup_fee", _price(plan.setup_fee)),
    }
    words["currency"] = boxes.text(currency, "currency", plan.currency).strip()
    charges = []
    for index, charge in enumerate(plan.charges):
        with st.container(border=True, gap="xsmall", key=f"charge-{index}"):
            read = _charge_inputs(charge, _Boxes(f"{key} {index}"))
            charges.append(None if st.checkbox(say("ui.remove_charge"), key=f"{key} {index} remove") else read)
    with st.expander(say("ui.add_charge"), icon=":material/add:"), st.container(gap="xsmall", key="charge-new"):
        spare = _charge_inputs(Charge.model_construct(metric="", tiers=[]), _Boxes(f"{key} new"))
    limits = _limit_inputs(plan, key)

    def edits() -> Edits:
        kept = {index: read() for index, read in enumerate(charges) if read}
        new = spare()
        added = [new] if new["metric"] or new["meter"] or new["included"] or new["tiers"] else []
        typed, amounts = [*kept.values(), *added], _amounts(fees)
        if not all(charge["metric"] and charge["tiers"] for charge in typed):
            raise InvalidEdit(say("ui.charge_needs"))
        if charges and not typed and not any(amounts.values()):
            raise InvalidEdit(say("ui.bills_nothing"))
        renamed = {plan.charges[index].metric: charge["metric"] for index, charge in kept.items()}
        bounds = limits(renamed, [charge["metric"] for charge in added])
        first_removed = charges.index(None) if None in charges else None
        return plan_edits(plan, words | amounts | {"charges": typed, "limits": bounds}, first_removed)

    return edits


def _price(value: Decimal) -> str:
    """With its cents, and with no currency sign."""
    return money(value).removeprefix("R$").strip()


def _amounts(texts: dict[str, str]) -> Json:
    """An empty box is left out, and takes the record's default."""
    values = {
        name: amount(text, field_label(name), may_be_percent=name == "unit_price") for name, text in texts.items()
    }
    return {name: value for name, value in values.items() if value is not None}


def _charge_inputs(charge: Charge, boxes: _Boxes) -> Callable[[], Json]:
    metric, meter, aggregation = st.columns(3, gap="xsmall")
    words = {
        "metric": boxes.text(metric, "metric", charge.metric).strip(),
        "meter": boxes.text(meter, "meter", charge.meter).strip(),
        "aggregation": boxes.choice(aggregation, "aggregation", charge.aggregation, get_args(Aggregation), "ui.count_"),
    }
    allowance, increment, mode = st.columns(3, gap="xsmall")
    included = boxes.text(allowance, "included", charge.included)
    step = boxes.text(increment, "step", charge.step)
    words["mode"] = boxes.choice(mode, "mode", charge.mode, get_args(Mode), "ui.mode_")
    rows = _tier_inputs(charge, boxes.key) if len(charge.tiers) <= _MOST_TIERS else None
    show(say("ui.too_many_tiers" if not rows else "ui.tiers_how" if charge.tiers else "ui.new_charge_how"), "muted")

    def read() -> Json:
        free = amount(included, field_label("included")) or Decimal(0)
        tiers = charge.model_dump()["tiers"] if rows is None else tiers_typed(rows, free)
        return words | _amounts({"step": step}) | {"included": free, "tiers": tiers}

    return read


def _tier_inputs(charge: Charge, key: str) -> list[dict[str, str]]:
    """A line for each tier, and empty ones for new tiers."""
    for name, column in zip(_TIER_FIELDS, st.columns(4, gap="xsmall"), strict=True):
        column.caption(capital(field_label(name)))
    rows = []
    spare = [dict.fromkeys(_TIER_FIELDS, "")] * (1 if charge.tiers else _NEW_CHARGE_TIERS)
    for index, texts in enumerate([*(_tier_texts(charge, tier) for tier in charge.tiers), *spare], 1):
        row = {}
        for name, column in zip(_TIER_FIELDS, st.columns(4, gap="xsmall"), strict=True):
            is_spare = index > max(len(charge.tiers), 1)
            hint = say("ui.new_tier" if is_spare else "ui.no_bound") if name == "up_to" else None
            label = say("ui.tier_field", index=index, field=field_label(name))
            row[name] = column.text_input(
                label, texts[name], key=f"{key} {index} {name}", placeholder=hint, label_visibility="collapsed"
            )
        rows.append(row)
    return rows


def _tier_texts(charge: Charge, tier: Tier) -> dict[str, str]:
    return {
        "up_to": "" if tier.up_to is None else number(tier.up_to + charge.included),
        "unit_price": f"{number(tier.unit_price * 100)}%" if counts_money(charge) else _price(tier.unit_price),
        "flat_fee": _price(tier.flat_fee) if tier.flat_fee else "",
        "package_size": number(tier.package_size) if tier.package_size else "",
    }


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


def _limit_inputs(plan: Plan, key: str) -> Callable[[dict[str, str], list[str]], list[Json]]:
    """Each limit, and the whole invoice's where the plan has none."""
    whole = Limit(covers=plan.metrics, with_fixed_fee=True)
    has_whole = any(is_on_whole_invoice(limit, plan) for limit in plan.limits)
    typed = []
    for index, limit in enumerate(plan.limits if has_whole or not plan.charges else [*plan.limits, whole]):
        boxes, texts = _Boxes(f"{key} limit {index}"), {}
        for name, column in zip(("minimum", "maximum"), st.columns(2, gap="xsmall"), strict=True):
            label = say("ui.limit", amount=capital(field_label(name)), scope=scope_of(limit, plan))
            texts[name] = boxes.text(column, name, getattr(limit, name), label)
        typed.append((limit, texts))

    def read(renamed: dict[str, str], added: list[str]) -> list[Json]:
        """`renamed` has the metrics that stay. A limit goes with the last thing that it covers."""
        limits = []
        for limit, texts in typed:
            covers = [renamed[metric] for metric in limit.covers if metric in renamed]
            if is_on_whole_invoice(limit, plan):  # as its label says, so it takes in a new charge
                covers += [metric for metric in added if metric not in covers]
            if (bounds := _amounts(texts)) and (covers or limit.with_fixed_fee):
                limits.append({"covers": covers, "with_fixed_fee": limit.with_fixed_fee, **bounds})
        return limits

    return read
