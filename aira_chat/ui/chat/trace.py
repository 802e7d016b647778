"""A turn as it runs: each step that is reported, and the agent's words as they come."""

import logging
from concurrent.futures import wait

import streamlit as st

from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.text import plain, show
from aira_chat.ui.turns import Running

_POLL_SECONDS = 0.15


def follow_turn(conversation: Conversation, running: Running) -> None:
    """Returns only by running the page again."""
    heard = running.heard
    with st.status(say("ui.working"), type="compact", expanded=False) as status:
        steps = st.empty()
    text = st.empty()
    while not running.reply.done():
        # Each update also lets Streamlit stop this script for a click elsewhere.
        status.update(label=plain(heard.steps[-1]) if heard.steps else say("ui.working"))
        with steps:
            show("\n".join(heard.steps[-8:-1]), "muted")
        with text:
            show("".join(heard.text).strip(), "long streamed")
        wait([running.reply], _POLL_SECONDS)
    try:
        running.reply.result()
    except AiraError as error:
        st.session_state["turn failed"] = str(error)
    except Exception as error:
        logging.getLogger(__name__).exception("a turn failed")
        st.session_state["turn failed"] = say("ui.fault", cause=type(error).__name__)
    else:
        st.session_state["trace"] = conversation.thread, heard.steps
    conversation.finish_turn()
    st.rerun()
