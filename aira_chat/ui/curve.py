"""The price curve: the invoice's total against one metric."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal

import streamlit as st

from aira_chat.messages import language, money, number, say
from aira_chat.pricing.rating import rate
from aira_chat.pricing.typical import heavy_usage, turning_points
from aira_chat.schemas.drafts import SourcePoint
from aira_chat.schemas.records import Plan

Usage = Mapping[str, Decimal]

_SAMPLES = 80
_MOST_CORNERS = 150
TEAL, _GREY, _AMBER = "#14a094", "#8b949e", "#e08a00"


def chart_config() -> dict[str, object]:
    """Vega's numbers, in the page's language."""
    decimal, thousands = (",", ".") if language() == "pt" else (".", ",")
    return {"locale": {"number": {"decimal": decimal, "thousands": thousands, "grouping": [3], "currency": ["", ""]}}}


def quantities(plan: Plan, metric: str, reach: Decimal) -> list[Decimal]:
    """Even samples, and both sides of each tier's and package's end, so that a jump is drawn as a jump."""
    charges = [charge for charge in plan.charges if charge.metric == metric]
    step = min((charge.step for charge in charges), default=Decimal(1))
    corners = turning_points(plan, metric)
    for charge in charges:
        start = charge.included
        for tier in charge.tiers:
            end = reach if tier.up_to is None else tier.up_to + charge.included
            if tier.package_size and (count := math.ceil((end - start) / tier.package_size)) <= _MOST_CORNERS:
                first = start if charge.mode == "graduated" else charge.included
                corners += [
                    first + tier.package_size * n for n in range(count + int((start - first) // tier.package_size) + 1)
                ]
            start = end
    even = {reach * index / _SAMPLES // step * step for index in range(_SAMPLES + 1)}
    sides = {side for corner in corners[: 2 * _MOST_CORNERS] for side in (corner, corner + step)}
    return sorted(quantity for quantity in even | sides | {step} if quantity <= reach)


def show_curve(plan: Plan, old: Plan | None, metric: str, usage: Usage, points: Sequence[SourcePoint]) -> None:
    """The other metrics stay at `usage`, so only the source's points at that usage can be drawn."""
    plans = {say("ui.curve_new" if old else "ui.curve_plan"): plan} | ({say("ui.curve_old"): old} if old else {})
    reach = max(usage[metric], *(heavy_usage(each, metric) for each in plans.values() if metric in each.metrics))

    def dot(series: str, quantity: Decimal, total: Decimal) -> dict[str, object]:
        tip = f"{number(quantity)} {metric}: {money(total, plan.currency)}"
        return {"x": float(quantity), "y": float(total), "series": series, "tip": tip}

    lines = [
        dot(name, quantity, rate(each, {**usage, metric: quantity}).total)
        for name, each in plans.items()
        for quantity in quantities(each, metric, reach)
    ]
    given = [
        dot(say("ui.curve_source"), point.usage.get(metric, Decimal(0)), point.total)
        for point in points
        if point.usage.get(metric, 0) <= reach
        and all(point.usage.get(other, 0) == usage[other] for other in plan.metrics if other != metric)
    ]
    colours = dict(zip(plans, (TEAL, _GREY), strict=False)) | ({say("ui.curve_source"): _AMBER} if given else {})
    legend = {"title": None, "orient": "top", "offset": 4} if len(colours) > 1 else None
    encoding = {
        "x": {"field": "x", "type": "quantitative", "title": metric, "axis": {"tickCount": 6, "format": ",~f"}},
        "y": {"field": "y", "type": "quantitative", "title": plan.currency, "axis": {"tickCount": 4, "format": ",~f"}},
        "color": {"field": "series", "scale": {"domain": [*colours], "range": [*colours.values()]}, "legend": legend},
        "tooltip": {"field": "tip"},
    }
    here = [dot(next(iter(plans)), usage[metric], rate(plan, usage).total)]
    layers = [
        (lines, {"type": "line", "strokeWidth": 2}),
        (here, {"type": "point", "size": 130, "strokeWidth": 2}),
        (given, {"type": "circle", "size": 45, "opacity": 1}),
    ]
    spec = {
        "layer": [
            {"data": {"values": values}, "mark": mark, "encoding": encoding} for values, mark in layers if values
        ],
        "config": chart_config(),
    }
    st.vega_lite_chart(spec=spec, height=240, width="stretch", alt=say("ui.curve_alt", metric=metric))
