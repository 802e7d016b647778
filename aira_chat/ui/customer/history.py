"""Who approved what for a customer, newest first. Undoing makes a proposal like any other."""

from itertools import groupby

import streamlit as st

from aira_chat.deals.account import Account
from aira_chat.deals.steps import not_undone
from aira_chat.messages import say
from aira_chat.operations.sentences import summary
from aira_chat.schemas.operations import RegisterCustomer, Undo
from aira_chat.store.history import SavedStep
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.screens.listing import paged
from aira_chat.ui.text import moment, show
from aira_chat.ui.visit import THREAD, Visit

_PER_PAGE = 10


def show_history(visit: Visit, account: Account) -> None:
    st.subheader(say("ui.history"), anchor=False)
    saved = visit.context.store.history.of_customer(visit.context.platform.address, account.tax_id)
    steps = [each for each in saved if each.step.operation]
    approvals = [list(own) for _, own in groupby(steps, lambda each: each.step.proposal)][::-1]
    standing = {step.proposal for step in not_undone([each.step for each in steps if each.finished])}
    when = {own[0].step.proposal: moment(own[0].at) for own in approvals}
    with st.container(gap="xsmall", key="history"):
        for own in paged(approvals, _PER_PAGE, "history"):
            _show_approval(visit, own, own[0].step.proposal in standing, when)
    if not approvals or any(step.starting_point for step in account.steps):
        show(say("ui.older_history"), "muted")


def _show_approval(visit: Visit, own: list[SavedStep], stands: bool, when: dict[str, str]) -> None:
    first, operations = own[0], [each.step.operation for each in own if each.step.operation]
    lines = [
        say("ui.undid", when=when.get(each.proposal, each.proposal)) if isinstance(each, Undo) else summary(each)
        for each in operations
    ]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            show("\n".join(lines), "" if stands else "struck")
            show(say("ui.approved_by", actor=first.actor, when=moment(first.at)), "muted")
        if not stands:
            st.badge(say("ui.undone" if first.finished else "ui.half_written"), color="orange")
        elif not all(isinstance(each, RegisterCustomer) for each in operations) and st.button(
            say("ui.undo"), f"undo {first.step.proposal}", icon=":material/undo:"
        ):
            conversation = Conversation.open(visit)
            conversation.propose([{"op": "undo", "proposal": first.step.proposal}])
            visit.go("chat", {THREAD: conversation.thread})
