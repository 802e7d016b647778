"""One write of a proposal: its fields, or the form that edits them."""

import streamlit as st

from aira_chat.describe import badge, checks_passed, describe, invoice_changes, plan_lines
from aira_chat.messages import day, say
from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan
from aira_chat.supervisor.replies import action_of, title_of
from aira_chat.ui.review.fields import Field, plan_fields, record_fields, show_fields
from aira_chat.ui.review.forms import show_form
from aira_chat.ui.review.state import Review
from aira_chat.ui.simulator import show_simulator
from aira_chat.ui.text import capital, plain, show


def show_write(review: Review, index: int, write: Write, locked: bool) -> None:
    after = write.after
    with st.container(border=True, gap="xsmall", key=f"write-{index}"):
        _heading(review, index, write, locked)
        if review.editing == index:
            show_form(review, write)
        elif isinstance(after, Plan):
            _plan(review, index, after, write)
        elif isinstance(after, Extra):
            show(describe(after))
        else:
            before = write.before if isinstance(write.before, Customer | Contract) else None
            # A contract holds only a CNPJ, which nobody knows by sight.
            name = review.proposal.names.get(after.tax_id) if isinstance(after, Contract) else None
            whose = [Field(say("ui.customer"), name)] if name else []
            show_fields(review, whose + record_fields(after, write.evidence, before), str(index))
    is_new = write.plans and any(
        other.after == write.plans[0] for other in review.proposal.writes if other.kind == "plan"
    )
    if write.plans and not is_new and (write.action == "create" or len(write.plans) > 1):
        with st.container(border=True, gap="xsmall", key=f"write-{index}-plan"):
            st.subheader(say("ui.existing_plan"), anchor=False)
            _plan(review, index, write.plans[0], write)


def show_other_writes(writes: list[Write]) -> None:
    st.dataframe({say("ui.other_writes"): [title_of(write) for write in writes]})


def _heading(review: Review, index: int, write: Write, locked: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        is_written = index in review.written
        st.subheader(say(f"ui.{write.kind}") if is_written else action_of(write), anchor=False, width="content")
        if is_written:
            st.badge(
                say("ui.already_scheduled" if write.due else "ui.already_written"),
                icon=":material/check:",
                color="green",
            )
            return
        if write.due and write.action != "void":
            st.badge(say("ui.sent_on", day=day(write.due)), icon=":material/schedule_send:", color="blue")
        if write.kind == "plan" or write.checks:
            sure = "proved" in write.checks or "agreed" in write.checks
            st.badge(
                plain(badge(write.checks)), color="green" if sure else "orange", help=plain(checks_passed(write.checks))
            )
        st.space("stretch")
        if not write.editable or write.row is None:
            st.caption(say("ui.change_by_chat"), width="content")
        elif review.editing != index:
            review.edit_button(say(f"ui.edit_{write.kind}"), index, locked)


def _plan(review: Review, index: int, plan: Plan, write: Write) -> None:
    old, is_own = _replaced(plan, write, review.proposal), write.kind == "plan"
    show(" ".join(f"{capital(line)}." for line in plan_lines(plan) if not line.startswith(" ")))
    show_fields(review, plan_fields(plan, write.evidence if is_own else {}, old), f"{index}-plan")
    if old:
        show("\n".join([say("chat.typical_invoices"), *invoice_changes(old, plan)]), "note info")
    show_simulator(plan, f"{review.conversation.thread} {index}", old, write.source_points)


def _replaced(plan: Plan, write: Write, proposal: Proposal) -> Plan | None:
    """The plan that this one takes over from, in an amendment."""
    pairs = (other.plans for other in proposal.writes if other.row == write.row and len(other.plans) == 2)
    return next((old for new, old in pairs if new.name == plan.name), None)
