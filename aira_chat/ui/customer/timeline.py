"""A deal on a calendar: a bar for each phase of its list prices, each discount and each pause."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import streamlit as st

from aira_chat.deals.steps import DAY
from aira_chat.deals.timeline import Timeline
from aira_chat.describe import plan_lines
from aira_chat.language.dates import months_after
from aira_chat.messages import day, money, number, say
from aira_chat.schemas.operations import GiveDiscount
from aira_chat.ui.forms.choices import span
from aira_chat.ui.text import Html, tag

_OPEN_MONTHS = 6  # how far past its last change a deal with no end is drawn


@dataclass(frozen=True)
class Bar:
    kind: str
    start: date
    end: date | None
    label: str
    detail: str = ""


def bars(timeline: Timeline) -> list[Bar]:
    return sorted([*_phases(timeline), *_discounts(timeline), *_pauses(timeline)], key=lambda bar: bar.start)


def _phases(timeline: Timeline) -> Iterator[Bar]:
    for _, group in groupby(timeline.stretches, lambda stretch: plan_lines(stretch.listed)):
        stretches = list(group)
        plan = stretches[0].listed
        has_setup = stretches[0] is timeline.stretches[0]  # it is billed once
        fee, *rest = map(str.strip, plan_lines(plan if has_setup else plan.model_copy(update={"setup_fee": 0})))
        yield Bar("phase", stretches[0].start, stretches[-1].end, f"{plan.catalogue_name}: {fee}", "; ".join(rest))


def _discounts(timeline: Timeline) -> Iterator[Bar]:
    for each in timeline.operations:
        discount = each.operation
        if isinstance(discount, GiveDiscount) and (covered := timeline.between(discount.start, each.until)):
            currency, on = covered[0].listed.currency, say(f"operations.on_{'fee' if discount.amount else discount.on}")
            size = money(discount.amount, currency) if discount.amount else f"{number(discount.percent or 0)}%"
            yield Bar("discount", covered[0].start, covered[-1].end, say("ui.discount_bar", size=size, on=on))


def _pauses(timeline: Timeline) -> Iterator[Bar]:
    for paused, group in groupby(timeline.stretches, lambda stretch: stretch.paused):
        if paused and (stretches := list(group)):
            yield Bar("pause", stretches[0].start, stretches[-1].end, say("ui.pause_bar"))


def show_timeline(timeline: Timeline, today: date) -> None:
    first = timeline.start
    last = timeline.end or months_after(max(today, timeline.stretches[-1].start), _OPEN_MONTHS)

    def share(on: date) -> str:
        return f"{100 * (on - first).days / (last + DAY - first).days:.2f}%"

    now = Html(f'<i class="today" style="left: {share(today)}"></i>' if first <= today <= last else "")
    rows = []
    for bar in bars(timeline):
        place = f"left: {share(bar.start)}; right: calc(100% - {share((bar.end or last) + DAY)})"
        drawn = Html(f'<i class="{bar.kind}{"" if bar.end else " open"}" style="{place}"></i>')
        words = tag("div", tag("b", bar.label), tag("span", span(bar.start, bar.end)), tag("small", bar.detail))
        rows.append(tag("li", words, tag("div", drawn, now, kind="track")))
    ends = [
        day(first),
        say("ui.today_is", day=day(today)) if now else "",
        day(last) if timeline.end else say("ui.no_end"),
    ]
    axis = tag("li", tag("div"), tag("div", *(tag("small", each) for each in ends), kind="axis"))
    st.html(tag("ol", *rows, axis, kind="aira-timeline"))
