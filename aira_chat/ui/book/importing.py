"""The way in for a list of customers and their deals. It is read, mended and approved in a conversation."""

import streamlit as st

from aira_chat.book.template import template
from aira_chat.messages import say
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.text import plain, show
from aira_chat.ui.visit import THREAD, Visit


def show_importing(visit: Visit) -> None:
    show(say("ui.import_how"), "muted")
    with st.container(horizontal=True, gap="xsmall"):
        for name, data in template().items():
            st.download_button(plain(name), data, name, icon=":material/download:", on_click="ignore")
    if file := st.file_uploader(say("ui.list_file"), key="list file"):
        conversation = Conversation.open(visit)
        conversation.send("", [(file.name, file.getvalue())])
        visit.go("chat", {THREAD: conversation.thread})
