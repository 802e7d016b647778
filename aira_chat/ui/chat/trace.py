"""A turn as it runs: each step that the agents report, then the reply line by line."""

import logging
import time
from concurrent.futures import wait

import streamlit as st

from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.ui.chat.conversation import Conversation
from aira_chat.ui.text import plain, show
from aira_chat.ui.turns import Running

_POLL_SECONDS = 0.15
_LINE_SECONDS = 0.03
_LINES_STREAMED = 10


def follow_turn(conversation: Conversation, running: Running) -> None:
    """Returns only by running the page again."""
    with st.status(say("ui.working"), type="compact", expanded=not conversation.current.proposal) as status:
        steps = st.empty()
    while not running.reply.done():
        # Each update also lets Streamlit stop this script for a click elsewhere.
        status.update(label=plain(running.steps[-1]) if running.steps else say("ui.working"))
        with steps:
            show("\n".join(running.steps[-8:-1]), "muted")
        wait([running.reply], _POLL_SECONDS)
    try:
        reply = running.reply.result()
    except AiraError as error:
        st.session_state["turn failed"] = str(error)
    except Exception as error:
        logging.getLogger(__name__).exception("a turn failed")
        st.session_state["turn failed"] = say("ui.fault", cause=type(error).__name__)
    else:
        st.session_state["trace"] = conversation.thread, running.steps
        if not (reply.proposal or conversation.current.proposal):
            _stream(reply.reply)
    conversation.finish_turn()
    st.rerun()


def _stream(text: str) -> None:
    lines, place = text.split("\n"), st.empty()
    for count in range(1, min(len(lines), _LINES_STREAMED) + 1):
        with place:
            show("\n".join(lines[:count]))
        time.sleep(_LINE_SECONDS)
