"""The links to each screen, and the operator's own conversations."""

import streamlit as st

from aira_chat.messages import say
from aira_chat.store.threads import Thread
from aira_chat.ui.confirm import confirm
from aira_chat.ui.screens.listing import matches, search_box
from aira_chat.ui.text import moment, plain, show, tag
from aira_chat.ui.visit import THREAD, Visit

_MOST_LISTED, _FEW = 15, 4


def show_sidebar(visit: Visit) -> None:
    with st.sidebar:
        st.html(tag("div", "Aira Chat", kind="aira-brand"))
        with st.container(gap=None, key="screens"):
            for page in visit.pages:
                if page != "customer":  # reached from a customer's name
                    visit.link(page, width="stretch")
        _conversations(visit)
        if visit.settings.allowed_users:
            show(visit.actor, "muted")
            st.button(say("ui.sign_out"), on_click=st.logout, icon=":material/logout:", type="tertiary")


def _conversations(visit: Visit) -> None:
    threads = visit.context.store.threads.list(visit.actor)
    if not threads:
        return
    show(say("ui.conversations"), "muted")
    if len(threads) > _FEW:
        sought = search_box("conversations")
        threads = [thread for thread in threads if matches(sought, thread.title)]
    with st.container(gap=None, key="threads"):
        for thread in threads[:_MOST_LISTED]:
            title, is_open = plain(thread.title or say("ui.untitled")), thread.id == st.query_params.get(THREAD)
            with st.container(horizontal=True, wrap=False, gap=None, key="open-thread" if is_open else None):
                visit.link("chat", {THREAD: thread.id}, label=title, width="stretch")
                if is_open:
                    _delete_button(visit, thread)


def _delete_button(visit: Visit, thread: Thread) -> None:
    def delete() -> None:
        visit.assistant.delete(thread.id, actor=visit.actor)
        st.query_params.pop(THREAD, None)

    label = say("ui.delete_conversation")
    if st.button(label, icon=":material/delete:", type="tertiary", help=label):
        confirm(visit, label, say("ui.delete_warning", title=thread.title, when=moment(thread.created_at)), delete)
