"""Try a usage on a plan: where it falls on the curve, and the itemised invoice."""

from collections.abc import Sequence
from contextvars import copy_context
from decimal import Decimal
from functools import partial

import streamlit as st

from aira_chat.describe import invoice_rows
from aira_chat.documents.export import export_plan
from aira_chat.errors import InvalidEdit
from aira_chat.language.words import slug
from aira_chat.messages import language, money, number, say
from aira_chat.pricing.rating import rate
from aira_chat.pricing.typical import typical_usages
from aira_chat.schemas.drafts import SourcePoint
from aira_chat.schemas.records import Plan
from aira_chat.ui.curve import show_curve
from aira_chat.ui.forms.typed import amount
from aira_chat.ui.text import capital, plain, show, show_table

_CENT = Decimal("0.01")


def show_simulator(plan: Plan, key: str, old: Plan | None = None, points: Sequence[SourcePoint] = ()) -> None:
    usage = typical_usages(*filter(None, (plan, old)))[-2:][0]
    if len(usage) > 1 and points:  # where the source has points to show on the curve
        usage = {metric: points[0].usage.get(metric, Decimal(0)) for metric in usage}
    chart = st.container(gap="xsmall")
    try:
        usage = _usage(usage, key)
    except InvalidEdit as error:
        show(str(error), "note error")
        return
    with chart:
        metrics = plan.metrics
        if len(metrics) > 1:
            metrics = [st.selectbox(say("ui.curve_of"), metrics, key=f"curve {key} {metrics}")]
        if metrics:
            show_curve(plan, old, metrics[0], usage, points)
        if points:
            right = sum(abs(rate(plan, point.usage).total - point.total) <= _CENT for point in points)
            show(
                say("ui.points_match", right=right, count=len(points)),
                "muted" if right == len(points) else "note warning",
            )
    show_table([(label, money(total, plan.currency)) for label, total in invoice_rows(plan, usage)], kind="invoice")
    if old:
        show(say("ui.total_before", total=money(rate(old, usage).total, old.currency)), "muted")
    workbook = partial(copy_context().run, export_plan, plan)  # made on another thread, in this language
    name = f"{slug(plan.name) or 'plan'}.xlsx"
    st.download_button(
        say("ui.export_plan"),
        workbook,
        name,
        key=f"export {key}",
        on_click="ignore",
        type="tertiary",
        size="small",
        icon=":material/download:",
    )


def _usage(suggested: dict[str, Decimal], key: str) -> dict[str, Decimal]:
    with st.container(horizontal=True, gap="xsmall"):
        typed = {
            metric: st.text_input(
                plain(say("ui.simulate", metric=metric)),
                number(quantity),
                key=f"usage {key} {metric} {language()}",
                width=230,
                live="400ms",
            )
            for metric, quantity in suggested.items()
        }
    return {metric: amount(text, capital(metric)) or Decimal(0) for metric, text in typed.items()}
