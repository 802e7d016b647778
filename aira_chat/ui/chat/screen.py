"""The chat screen: the examples, the conversation, an unfinished draft, or the review of the proposal that waits."""

import streamlit as st

from aira_chat import limits
from aira_chat.messages import say
from aira_chat.ui.browser import reveal
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.chat.draft import show_draft
from aira_chat.ui.chat.trace import follow_turn
from aira_chat.ui.chat.transcript import ASSISTANT_ICON, NEWEST, show_asked, show_transcript
from aira_chat.ui.chat.welcome import show_welcome
from aira_chat.ui.review.screen import show_review
from aira_chat.ui.text import plain, show
from aira_chat.ui.translation import restated
from aira_chat.ui.visit import Visit


def show_screen(visit: Visit) -> None:
    conversation = Conversation.open(visit)
    proposal, running, unsaved = conversation.current.proposal, conversation.running, False
    draft = conversation.open_draft
    has_panes = bool(proposal or draft)
    bar = st.bottom.container(key="bar" if has_panes else "narrow-bar", gap="xsmall")
    actions = bar.container()
    with st.container(key="wide" if has_panes else "narrow"):
        if proposal:
            unsaved = show_review(conversation, proposal, actions)
        elif draft:
            show_draft(conversation, draft)
        elif conversation.entries or running:
            show_transcript(conversation)
        elif conversation.as_approver:
            show(restated(conversation.current.reply), "note info")
            visit.link("pending")
        else:
            show_welcome(conversation)
        if running and not has_panes:
            show_asked(running.asked)
        live = actions if has_panes else st.chat_message("assistant", avatar=ASSISTANT_ICON) if running else None
        if not has_panes:
            reveal(NEWEST, (conversation.thread, conversation.version, conversation.busy))
    with bar:
        _message_box(conversation, unsaved)
    if running and live:
        with live:
            follow_turn(conversation, running)


def _message_box(conversation: Conversation, unsaved: bool) -> None:
    if why := st.session_state.pop("not done", None):
        st.warning(say(why))
    if failure := st.session_state.pop("turn failed", None):
        st.error(plain(failure))
    if conversation.as_approver:
        return
    st.chat_input(
        say(f"ui.box_{conversation.current.state}"),
        key="message",
        accept_file="multiple",
        disabled=unsaved,
        on_submit=_submit,
        args=(conversation,),
    )


def _submit(conversation: Conversation) -> None:
    message = st.session_state["message"]
    files = [(file.name, file.getvalue()) for file in message.files]
    if not conversation.send(message.text, files):
        st.session_state["not done"] = "ui.not_sent"
        st.session_state["message"] = message.text[: limits.MESSAGE_CHARACTERS]
