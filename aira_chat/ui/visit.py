"""What every screen is given: the process's one backend, the operator, and their language."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import streamlit as st

from aira_chat.assistant import Assistant
from aira_chat.context import Context
from aira_chat.errors import AiraError
from aira_chat.messages import Language, naming_months, say, speaking
from aira_chat.operations.book import Book
from aira_chat.settings import Settings
from aira_chat.ui.backend import Backend
from aira_chat.ui.text import plain

THREAD, PROPOSAL, LANGUAGE = "c", "p", "lang"  # the URL's parameters
_BOOK_SECONDS = 60


@dataclass(frozen=True)
class Visit:
    """`pages` are by name, for links."""

    backend: Backend
    actor: str
    language: Language
    pages: dict[str, st.Page]

    @property
    def assistant(self) -> Assistant:
        return self.backend.assistant

    @property
    def context(self) -> Context:
        return self.backend.context

    @property
    def settings(self) -> Settings:
        return self.context.settings

    @property
    def signed_out(self) -> bool:
        """Since this page was drawn, perhaps in another tab. Callbacks and dialogs run before that is checked."""
        return self.backend.sign_ins.has_ended(st.context.cookies)

    @property
    def book(self) -> Book:
        """Kept while the operator types on one screen, so that each box does not ask the platform again."""
        state, stamp = st.session_state, (st.session_state.get("screen"), self.backend.turns.finished)
        kept, since, _ = state.get("book", (None, 0, None))
        if kept != stamp or time.monotonic() - since > _BOOK_SECONDS:
            state["book"] = stamp, time.monotonic(), Book(self.context)
        return cast("Book", state["book"][2])

    def link(self, page: str, params: dict[str, str] | None = None, **looks: Any) -> None:
        """It carries the language, for a new tab."""
        chosen = {} if self.language == self.settings.language else {LANGUAGE: self.language.upper()}
        st.page_link(self.pages[page], query_params=(params or {}) | chosen, **looks)

    def go(self, page: str, params: dict[str, str] | None = None) -> NoReturn:
        st.switch_page(self.pages[page], query_params=params)


@contextmanager
def guarded(language: Language) -> Iterator[None]:
    """Speaks the language and shows a failure as a sentence. Dialogs and fragments run alone, so each needs its own."""
    with speaking(language), naming_months():
        try:
            yield
        except AiraError as error:
            st.error(plain(str(error)))
        except Exception as error:
            logging.getLogger(__name__).exception("a screen failed")
            st.error(plain(say("ui.fault", cause=type(error).__name__)))
