"""The deals, a line each, with a link to the customer's page."""

from collections.abc import Sequence
from datetime import date
from typing import get_args

import streamlit as st

from aira_chat.deals.report import DealReport
from aira_chat.documents.csv_export import to_csv
from aira_chat.language.brazil import format_tax_id
from aira_chat.language.dates import months_after
from aira_chat.messages import day, money, number, say
from aira_chat.schemas.book import Status
from aira_chat.ui.browser import save_file
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.forms.choices import span
from aira_chat.ui.screens.exports import deal_rows
from aira_chat.ui.screens.listing import matches, paged, search_box
from aira_chat.ui.text import capital, plain, show, tag
from aira_chat.ui.visit import Visit

_PER_PAGE = 20
_MONTHS_AHEAD = 2


def show_deals(visit: Visit) -> None:
    boxes, today = Boxes("book"), visit.context.today()
    with boxes.grid():
        sought = search_box("deals")
        filters = st.empty(), st.empty(), st.empty()
        on = boxes.day("on", say("ui.on_day"), today) or today
    deals = list(visit.book.report(on))
    statuses = {status: capital(say(f"invoices.{status}")) for status in get_args(Status)}
    plans = {plan: plan for plan in sorted({deal.plan for deal in deals})}
    with filters[0]:
        status = boxes.choice("status", say("ui.status"), {"": say("ui.any_status")} | statuses, "")
    with filters[1]:
        plan = boxes.choice("plan", say("ui.plan"), {"": say("ui.any_plan")} | plans, "")
    with filters[2]:
        order = boxes.choice("order", say("ui.order"), {"name": say("ui.name"), "mrr": say("ui.largest_mrr")}, "name")
    for problem in boxes.problems:
        show(problem, "note error")
    if not deals:
        show(say("ui.no_deals"), "note info")
        visit.link("forms", {"op": "start_deal"}, label=say("ops.start_deal"))
        return
    found = [
        deal
        for deal in sorted(deals, key=lambda deal: (-deal.mrr * (order == "mrr"), (deal.legal_name or "").casefold()))
        if (status or deal.status) == deal.status and (plan or deal.plan) == deal.plan
        if not sought or matches(sought, f"{deal.legal_name} {deal.tax_id} {deal.plan}")
    ]
    with st.container(horizontal=True, vertical_alignment="center", key="book-totals"):
        st.subheader(plain(say("ui.book_mrr", mrr=_total(found))), anchor=False, width="content")
        show(say("ui.deals_found", found=number(len(found)), count=number(len(deals))), "muted")
        if st.button("CSV", "csv deals", icon=":material/download:"):
            save_file("deals.csv", to_csv(deal_rows(found)))
    _show_lines(visit, found, "deals")


def show_due(visit: Visit) -> None:
    today = visit.context.today()
    limit = months_after(today, _MONTHS_AHEAD)
    due = [deal for deal in visit.book.report(today) if is_due(deal, limit)]
    show(say("ui.due_how" if due else "ui.none_due", day=day(limit)), "muted")
    _show_lines(visit, sorted(due, key=lambda deal: deal.adjusts_on or limit), "due")


def is_due(deal: DealReport, by: date) -> bool:
    """A deal that ends before its anniversary is never adjusted."""
    return deal.status != "ended" and deal.adjusts_on is not None and deal.adjusts_on <= min(by, deal.end_date or by)


def _total(deals: Sequence[DealReport]) -> str:
    currencies = sorted({deal.currency for deal in deals}) or ["BRL"]
    return " + ".join(money(sum(deal.mrr for deal in deals if deal.currency == each), each) for each in currencies)


def _show_lines(visit: Visit, deals: Sequence[DealReport], name: str) -> None:
    with st.container(gap=None, key=f"lines-{name}"):
        for deal in paged(deals, _PER_PAGE, name):
            with st.container(key=f"deal-{name}-{deal.tax_id}-{deal.deal}"):
                visit.link("customer", {"id": deal.tax_id}, label=plain(deal.legal_name or deal.tax_id), icon="")
                st.html(_facts(deal, visit.context.today()))
                if name == "due":
                    given = {"customer": deal.tax_id, "deal": deal.deal, "index": deal.adjustment_index or ""}
                    params = given | {"op": "adjust_prices", "from": str(deal.adjusts_on)}
                    visit.link("forms", params, label=say("ui.adjust"), icon=":material/trending_up:")


def _facts(deal: DealReport, today: date) -> str:
    adjusts = deal.adjusts_on if is_due(deal, date.max) else None
    adjustment = say("ui.adjusts_on", index=deal.adjustment_index, on=day(adjusts)) if adjusts else ""
    return tag(
        "div",
        tag("span", deal.plan, tag("small", format_tax_id(deal.tax_id))),
        tag("span", span(deal.start_date, deal.end_date), tag("small", adjustment, kind="late" * is_due(deal, today))),
        tag("span", capital(say(f"invoices.{deal.status}")), kind=f"aira-status {deal.status}"),
        tag("b", money(deal.mrr, deal.currency)),
        kind="aira-deal",
    )
