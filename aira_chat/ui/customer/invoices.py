"""Twelve months of a customer's invoices, as a chart and with their lines."""

from datetime import date
from decimal import Decimal

import streamlit as st

from aira_chat.deals.account import Account
from aira_chat.deals.invoices import Invoice
from aira_chat.language.dates import months_after
from aira_chat.messages import money, month, say
from aira_chat.schemas.records import Contract, Extra, OneOffCharge
from aira_chat.ui.curve import TEAL, chart_config
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.text import Html, show, tag
from aira_chat.ui.visit import Visit

_MONTHS = 12


def show_invoices(visit: Visit, account: Account) -> None:
    book, boxes = visit.book, Boxes(f"invoices {account.tax_id}")
    paid_for = [account, *map(book.account, book.platform.billed_to(account.tax_id))]
    phases = [phase for each in paid_for for deal in each.held.deals for phase in each.held.phases(deal)]
    if not (phases or account.held.extras):
        return
    st.subheader(say("ui.next_invoices"), anchor=False)
    # A deal that has not started yet would otherwise show a year of zeros.
    dated: list[Contract | Extra] = [*(phase.contract for phase in phases), *account.held.extras.values()]
    starts = (each.month if isinstance(each, OneOffCharge) else f"{each.start_date:%Y-%m}" for each in dated)
    opening = max(f"{visit.context.today():%Y-%m}", min(starts))
    metrics = dict.fromkeys(metric for phase in phases for metric in phase.plan.metrics)
    with boxes.grid():
        first = date.fromisoformat(f"{boxes.month('from', say('ui.from_month'), opening) or opening}-01")
        usage = {each: boxes.quantity(f"usage {each}", say("ui.usage_of", metric=each), None, "0") for each in metrics}
    for problem in boxes.problems:
        show(problem, "note error")
    if boxes.problems:
        return
    used = {metric: quantity or Decimal(0) for metric, quantity in usage.items()}
    invoices = book.invoices(account.tax_id, first, months_after(first, _MONTHS - 1), used)
    chart, lines = st.columns(2, gap="medium")
    with chart:
        for currency in dict.fromkeys(invoice.currency for invoice in invoices):
            _show_chart([invoice for invoice in invoices if invoice.currency == currency])
        show(say("ui.invoices_how"), "muted")
    with lines:
        st.html(tag("div", *map(_with_lines, invoices), kind="aira-invoices"))


def _show_chart(invoices: list[Invoice]) -> None:
    values = [
        {"month": month(each.month), "total": float(each.total), "tip": money(each.total, each.currency)}
        for each in invoices
    ]
    axis = {"tickCount": 4, "format": ",~f"}
    spec = {
        "layer": [{"data": {"values": values}, "mark": {"type": "bar", "color": TEAL}}],
        "encoding": {
            "x": {"field": "month", "sort": None, "title": None, "axis": {"labelAngle": -45}},
            "y": {"field": "total", "type": "quantitative", "title": invoices[0].currency, "axis": axis},
            "tooltip": {"field": "tip"},
        },
        "config": chart_config(),
    }
    st.vega_lite_chart(spec=spec, height=290, width="stretch", alt=say("ui.next_invoices"))


def _with_lines(invoice: Invoice) -> Html:
    def line(label: str, amount: Decimal, element: str) -> Html:
        return tag(element, tag("span", label), tag("span", money(amount, invoice.currency)))

    lines = [line(each.description, each.amount, "p") for each in invoice.lines] or [tag("p", say("ui.nothing_billed"))]
    return tag("details", line(month(invoice.month), invoice.total, "summary"), *lines)
