"""A customer's page: their deals, what they will be billed, their documents and their history."""

import streamlit as st

from aira_chat.deals.account import Account
from aira_chat.deals.report import DealReport, report
from aira_chat.describe import describe
from aira_chat.errors import AiraError
from aira_chat.language.brazil import bare_cnpj, labelled_tax_id
from aira_chat.messages import day, money, say
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.evidence import Evidence
from aira_chat.ui.customer.history import show_history
from aira_chat.ui.customer.invoices import show_invoices
from aira_chat.ui.customer.timeline import show_timeline
from aira_chat.ui.forms.menu import show_menu
from aira_chat.ui.source.viewer import show_source_dialog
from aira_chat.ui.text import capital, moment, plain, show
from aira_chat.ui.visit import Visit

_COLOURS = {"active": "green", "future": "blue", "paused": "orange", "ended": "gray"}


def show_screen(visit: Visit) -> None:
    book, tax_id = visit.book, bare_cnpj(st.query_params.get("id", ""))
    if not (tax_id and (stored := book.customer(tax_id))):
        visit.link("book")
        raise AiraError(say("ui.no_such_customer"))
    account = book.account(tax_id)
    with st.container(key="customer"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(plain(book.name_of(tax_id)), anchor=False)
            show_menu(visit, say("ui.new_operation"), {"customer": tax_id})
        details = map(str.strip, describe(stored.record).splitlines()[1:])
        show(" · ".join([labelled_tax_id(tax_id), *details]), "muted")
        for remark in dict.fromkeys(book.remarks[tax_id]):
            show(remark, "note warning")
        deals = report(account, None, visit.context.today())
        for line in sorted(deals, key=lambda line: line.status == "ended"):
            _show_deal(visit, account, line)
        if not deals:
            show(say("ui.no_deal"), "note info")
            visit.link("forms", {"op": "start_deal", "customer": tax_id}, label=say("ops.start_deal"))
        show_invoices(visit, account)
        extras, documents = st.columns(2, gap="medium")
        with extras:
            _show_extras(account)
        with documents:
            _show_documents(visit, tax_id)
        show_history(visit, account)


def _show_deal(visit: Visit, account: Account, line: DealReport) -> None:
    with st.container(border=True, gap="xsmall", key=f"write-{line.deal}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.subheader(plain(line.plan), anchor=False, width="content")
            st.badge(capital(say(f"invoices.{line.status}")), color=_COLOURS[line.status])  # type: ignore[arg-type]
        facts = [
            say("ui.mrr_today", mrr=money(line.mrr, line.currency)),
            line.due_day and say("describe.due_day", day=line.due_day),
            line.due_days is not None and say("describe.due_days", days=line.due_days),
            line.renews_on and say("describe.renews", on=day(line.renews_on)),
            line.adjusts_on and say("ui.adjusts_on", index=line.adjustment_index, on=day(line.adjusts_on)),
            line.billed_to and f"{field_label('billed_to')} {visit.book.name_of(line.billed_to)}",
        ]
        show(" · ".join(fact for fact in facts if fact), "muted")
        show_timeline(account.timelines[line.deal], visit.context.today())


def _show_extras(account: Account) -> None:
    st.subheader(say("ui.extras"), anchor=False)
    lines = [capital(describe(extra)) for extra in account.held.extras.values()]
    show("\n".join(lines) or say("ui.nothing_yet"), "long" if lines else "muted")


def _show_documents(visit: Visit, tax_id: str) -> None:
    st.subheader(say("ui.documents"), anchor=False)
    entries = [entry for entry in reversed(visit.context.archive.list()) if entry.tax_id == tax_id]
    if not entries:
        show(say("ui.nothing_yet"), "muted")
    for entry in entries:
        label = f"{plain(entry.name)} :gray[{plain(moment(entry.added_at))}]"
        if st.button(label, f"document {entry.id}", icon=":material/find_in_page:", wrap=True):
            show_source_dialog(visit, Evidence(file=entry.name, file_id=entry.id))
