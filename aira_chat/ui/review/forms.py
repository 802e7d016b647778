"""Editing a write in place."""

from collections.abc import Callable
from datetime import date

import streamlit as st

from aira_chat.errors import InvalidEdit
from aira_chat.messages import language, say
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan
from aira_chat.ui.review.edits import Edits, contract_edits, customer_edits, customer_texts, terms_of
from aira_chat.ui.review.plan_form import plan_inputs
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import capital, show

_CUSTOMER_LINES = (
    {"legal_name": 3, "trade_name": 2},
    {"tax_id": 2, "emails": 3},
    {"street": 5, "number": 2, "complement": 3},
    {"neighborhood": 4, "city": 4, "state": 2, "zip_code": 3},
)


def show_form(review: Review, write: Write) -> None:
    record, key = write.after, review.key(f"form {review.editing} {language()}")
    with st.form(key, border=False), st.container(gap="xsmall"):
        if isinstance(record, Plan):
            edits = plan_inputs(record, key)
        else:
            assert not isinstance(record, Extra), "these are changed by their operation"
            edits = _customer_inputs(record, key) if isinstance(record, Customer) else _contract_inputs(record, key)
        foot = st.container(key="form-foot", gap="xsmall")
        problem = foot.container()
        with foot.container(horizontal=True, gap="xsmall"):
            saved = st.form_submit_button(say("ui.save"), type="primary", disabled=review.conversation.busy)
            st.form_submit_button(say("ui.cancel"), on_click=review.open_form, args=(None,))
    if saved and write.row is not None:
        try:
            review.save({write.row: edits()})
        except InvalidEdit as error:
            with problem:
                show(str(error), "note error")


def _customer_inputs(customer: Customer, key: str) -> Callable[[], Edits]:
    draft, typed = CustomerDraft.of(customer), {}
    texts = customer_texts(draft)
    for line in _CUSTOMER_LINES:
        for name, column in zip(line, st.columns(list(line.values()), gap="xsmall"), strict=True):
            typed[name] = column.text_input(capital(field_label(name)), texts[name], key=f"{key} {name}")
    return lambda: customer_edits(draft, typed)


def _contract_inputs(contract: Contract, key: str) -> Callable[[], Edits]:
    terms = terms_of(contract)
    typed: dict[str, str | date | bool | None] = {}
    *dates, renewal = st.columns(3, gap="xsmall", vertical_alignment="bottom")
    for name, column in zip(("start_date", "end_date"), dates, strict=True):
        # Given as state and not as a default, so that the box can be emptied.
        st.session_state.setdefault(f"{key} {name}", getattr(terms, name))
        order = "DD/MM/YYYY" if language() == "pt" else "YYYY-MM-DD"
        typed[name] = column.date_input(
            capital(field_label(name)), None, date.min, date.max, f"{key} {name}", format=order
        )
    typed["auto_renews"] = renewal.checkbox(capital(field_label("auto_renews")), terms.auto_renews, f"{key} renews")
    for name, column in zip(("due_day", "due_days", "adjustment_index"), st.columns(3, gap="xsmall"), strict=True):
        value = getattr(terms, name)
        typed[name] = column.text_input(
            capital(field_label(name)), "" if value is None else str(value), key=f"{key} {name}"
        ).strip()
    return lambda: contract_edits(contract, typed)
