"""The forms screen: every operation to choose from, or the form of the one that the URL names."""

from concurrent.futures import wait
from typing import Any

import streamlit as st

from aira_chat.errors import InvalidEdit
from aira_chat.messages import number, say
from aira_chat.operations.sentences import title
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.forms.boxes import Boxes
from aira_chat.ui.forms.choices import Choices
from aira_chat.ui.forms.editor import editor, show_foot
from aira_chat.ui.forms.menu import GROUPS
from aira_chat.ui.forms.operation import OperationForm
from aira_chat.ui.text import show
from aira_chat.ui.visit import THREAD, Visit

_GIVEN = ("customer", "deal", "operation", "proposal", "from", "index")  # the fields that a link may fill in


def show_screen(visit: Visit) -> None:
    params = {name: st.query_params[name] for name in (THREAD, *_GIVEN) if name in st.query_params}
    with st.container(key="narrow"):
        if (op := st.query_params.get("op", "")) in OPERATIONS:
            _show_form(Conversation.open(visit), op, params)
        else:
            _show_operations(visit, params)


def _show_operations(visit: Visit, params: dict[str, str]) -> None:
    st.title(say("ui.page_forms"), anchor=False)
    show(say("ui.forms_how"), "muted")
    for group, ops in GROUPS.items():
        st.subheader(say(f"ui.group_{group}"), anchor=False)
        with st.container(key=f"cards-{group}"):
            for op in ops:
                with st.container(border=True, gap=None):
                    visit.link("forms", params | {"op": op}, label=f"**{title(op)}**", icon="")
                    show(say(f"ops.{op}_about"), "muted")


def _show_form(conversation: Conversation, op: str, params: dict[str, str]) -> None:
    visit, waiting = conversation.visit, conversation.current.proposal
    st.title(title(op), anchor=False)
    show(say(f"ops.{op}_about"), "muted")
    given: dict[str, Any] = {name: params[name] for name in _GIVEN if name in params}
    if waiting:
        show(say("ui.joins_proposal", count=number(len(waiting.operations))), "note info")
    # What was typed is kept until it has become a proposal.
    key = f"{op} {given} {conversation.version and conversation.thread}"
    boxes = Boxes(f"{key} {st.session_state.get(f'sent {key}', 0)}")
    form = OperationForm(op, given, Choices(visit.book, waiting.operations if waiting else []), boxes)

    def send() -> None:
        conversation.propose([form.operation().as_json()], add=bool(waiting))
        if not (turn := conversation.started):
            raise InvalidEdit(say(st.session_state.pop("not done", "ui.not_done")))
        with st.spinner(say("ui.working")):
            wait([turn.reply])
        if not turn.reply.exception() and turn.reply.result().proposal not in (None, waiting):
            st.session_state[f"sent {key}"] = st.session_state.get(f"sent {key}", 0) + 1
        visit.go("chat", {THREAD: conversation.thread})

    with editor("operation"):
        form.show()
        show_foot(say("ui.add_to_proposal" if waiting else "ui.see_proposal"), send, None, conversation.busy)
    if conversation.version:
        visit.link("chat", {THREAD: conversation.thread}, label=say("ui.back_to_chat"), icon=":material/arrow_back:")
