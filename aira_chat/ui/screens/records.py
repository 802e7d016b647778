"""What the platform holds, each record with its audit trail."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import partial

import streamlit as st

from aira_chat.api_client.platform import Held, Listing, Platform, Stored
from aira_chat.describe import contract_terms, describe, plan_lines
from aira_chat.documents.csv_export import to_csv
from aira_chat.language.brazil import format_cnpj, format_tax_id, labelled_tax_id
from aira_chat.messages import say
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.records import Contract, Plan
from aira_chat.store.audit import COLUMNS
from aira_chat.ui.review.edits import customer_texts
from aira_chat.ui.screens.exports import record_rows
from aira_chat.ui.screens.listing import show_listing
from aira_chat.ui.screens.readable import request_tables
from aira_chat.ui.simulator import show_simulator
from aira_chat.ui.text import capital, moment, plain, show, show_table
from aira_chat.ui.visit import Visit, guarded

AuditLine = dict[str, str]

_CUSTOMER_COLUMNS = ("legal_name", "tax_id", "emails", "city", "state")


def show_screen(visit: Visit) -> None:
    st.title(say("ui.page_records"), anchor=False)
    kinds = ("customers", "plans", "contracts", "audit")
    tabs = st.tabs([say(f"ui.{kind}") for kind in kinds], on_change="rerun", key=f"records {visit.language}")
    for kind, tab in zip(kinds, tabs, strict=True):
        if not tab.open:
            continue
        with tab, guarded(visit.language):
            if kind == "audit":
                _audit(visit, visit.context.store.audit.entries()[::-1])
            else:
                with st.spinner(say("ui.asking_platform")):
                    listing, head, rows = _records(visit.context.platform, kind)
                _browse(visit, kind, listing, head, rows)


def _records(platform: Platform, kind: str) -> tuple[Listing[Held], list[str], list[list[str]]]:
    if kind == "plans":
        plans = platform.plans()
        rows = [[plan.record.name, "; ".join(map(str.strip, plan_lines(plan.record)))] for plan in plans.items]
        return plans, [say("ui.name"), say("ui.prices")], rows
    customers = platform.customers()
    if kind == "customers":
        rows = [
            [texts[name] for name in _CUSTOMER_COLUMNS] for texts in (customer_texts(c.record) for c in customers.items)
        ]
        return customers, [capital(field_label(name)) for name in _CUSTOMER_COLUMNS], rows
    names, contracts = {c.record.tax_id: c.record.legal_name for c in customers.items}, platform.contracts()
    rows = [
        [names.get(contract.tax_id) or "", format_tax_id(contract.tax_id), contract.plan, contract_terms(contract)]
        for contract in (stored.record for stored in contracts.items)
    ]
    return (
        contracts,
        [*(capital(field_label(name)) for name in ("legal_name", "tax_id", "plan")), say("ui.terms")],
        rows,
    )


@st.fragment
def _browse(visit: Visit, kind: str, listing: Listing[Held], head: list[str], rows: list[list[str]]) -> None:
    """A fragment, so that searching does not ask the platform again."""
    with guarded(visit.language):
        if listing.caveat:
            show(listing.caveat, "note info")
        if (index := show_listing(kind, head, rows, partial(_export, visit, listing))) is not None:
            _record(visit, listing.items[index])


def _export(visit: Visit, listing: Listing[Held], found: list[int]) -> list[list[str]]:
    names = {customer.tax_id: customer.legal_name for customer in visit.book.customers}
    return record_rows([listing.items[index] for index in found], names)


def _record(visit: Visit, stored: Stored[Held]) -> None:
    record = stored.record
    left, right = st.columns(2, gap="medium")
    with left, st.container(border=True, gap="xsmall"):
        whose = f"{labelled_tax_id(record.tax_id)}\n" if isinstance(record, Contract) else ""
        show(whose + describe(record))
        show(f"id {stored.id}", "muted")
        for remark in filter(None, (stored.remark, say("ui.from_ledger") if stored.from_ledger else None)):
            show(remark, "note warning")
        if isinstance(record, Plan):
            show_simulator(record, stored.id)
        elif record.tax_id:
            visit.link("customer", {"id": record.tax_id}, label=say("ui.open_customer"))
    with right, st.container(gap="xsmall"):
        st.subheader(say("ui.audit"), anchor=False)
        kind = "plan" if isinstance(record, Plan) else "contract" if isinstance(record, Contract) else "customer"
        lines = [line for line in visit.context.store.audit.entries(stored.id) if line["kind"] == kind]
        if not lines:
            show(say("ui.no_trail"), "muted")
        for line in reversed(lines):
            with st.expander(plain(" · ".join(_summary(line)[:4]))):
                _audit_line(line)


@st.fragment
def _audit(visit: Visit, lines: Sequence[AuditLine]) -> None:
    with guarded(visit.language):
        head = [say(f"ui.audit_{name}") for name in ("when", "actor", "action", "outcome", "key", "files")]
        if (index := show_listing("audit", head, [_summary(line) for line in lines])) is not None:
            _audit_line(lines[index])
        if lines:
            st.download_button(
                say("ui.whole_trail"),
                lambda: to_csv([COLUMNS, *([line[name] for name in COLUMNS] for line in reversed(lines))]),
                "audit-full.csv",
                icon=":material/download:",
                on_click="ignore",
            )


def _summary(line: AuditLine) -> list[str]:
    files = ", ".join(file.partition(" (sha256:")[0] for file in line["files"].split("; "))
    action, outcome = say(f"chat.{line['action']}_{line['kind']}"), say(f"ui.outcome_{line['outcome']}")
    key = re.sub(r"^[0-9A-Z]{12}\d\d\b", lambda cnpj: format_cnpj(cnpj[0]), line["key"])
    return [moment(datetime.fromisoformat(line["when"])), line["actor"], action, outcome, key, files]


def _audit_line(line: AuditLine) -> None:
    names = ("author", "platform", "record_id", "proposal", "files", "detail")
    show_table([(say(f"ui.audit_{name}"), line[name]) for name in names if line[name]], kind="pairs")
    for name in ("payload", "answer"):
        for request, values in request_tables(line[name] or "[]"):
            show(" · ".join(filter(None, [say(f"ui.audit_{name}"), request])), "muted")
            show_table(values, kind="values")
