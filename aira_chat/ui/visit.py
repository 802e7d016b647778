"""What every screen is given: the process's one backend, the operator, and their language."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from aira_chat.assistant import Assistant
from aira_chat.context import Context
from aira_chat.errors import AiraError
from aira_chat.messages import Language, say, speaking
from aira_chat.settings import Settings
from aira_chat.ui.text import plain
from aira_chat.ui.turns import Turns

THREAD = "c"  # the URL's parameter that names the conversation


@dataclass(frozen=True)
class Backend:
    settings: Settings
    context: Context
    assistant: Assistant
    turns: Turns


@dataclass(frozen=True)
class Visit(Backend):
    """`pages` are by name, for links."""

    actor: str
    language: Language
    pages: dict[str, st.Page]


@contextmanager
def guarded(language: Language) -> Iterator[None]:
    """Speaks the language and shows a failure as a sentence. Dialogs and fragments run alone, so each needs its own."""
    with speaking(language):
        try:
            yield
        except AiraError as error:
            st.error(plain(str(error)))
        except Exception as error:
            logging.getLogger(__name__).exception("a screen failed")
            st.error(plain(say("ui.fault", cause=type(error).__name__)))
