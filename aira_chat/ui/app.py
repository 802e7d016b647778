"""One run of the page: the language, sign-in, the frame, then the screen that the URL names."""

from functools import partial
from pathlib import Path

import streamlit as st

from aira_chat.messages import Language, say
from aira_chat.ui import sidebar
from aira_chat.ui.access import actor_or_sign_in
from aira_chat.ui.backend import Backend
from aira_chat.ui.book import screen as book
from aira_chat.ui.browser import run_script
from aira_chat.ui.chat import screen as chat
from aira_chat.ui.customer import screen as customer
from aira_chat.ui.forms import screen as forms
from aira_chat.ui.screens import archive, dashboard, model, pending, records
from aira_chat.ui.screens.scheduled import show_overdue
from aira_chat.ui.text import tag
from aira_chat.ui.visit import LANGUAGE, Visit, guarded

_HERE = Path(__file__).parent
_SCRIPT = (_HERE / "page.js").read_text("utf-8")
_SCREENS = {
    "chat": (chat.show_screen, ":material/add_comment:"),
    "forms": (forms.show_screen, ":material/edit_note:"),
    "pending": (pending.show_screen, ":material/pending_actions:"),
    "customer": (customer.show_screen, ":material/person:"),
    "book": (book.show_screen, ":material/menu_book:"),
    "records": (records.show_screen, ":material/table_rows:"),
    "archive": (archive.show_screen, ":material/inventory_2:"),
    "dashboard": (dashboard.show_screen, ":material/monitoring:"),
    "model": (model.show_screen, ":material/cable:"),
}


def run(backend: Backend) -> None:
    st.set_page_config("Aira Chat", _HERE / "icon.svg", "wide", 232, {"About": "Aira Chat"})
    st.html(_HERE / "style.css")
    language = _language(backend)
    with guarded(language):
        actor = actor_or_sign_in(backend.context.settings, backend.sign_ins)
        visit = Visit(backend, actor or "", language, {})
        for name, (screen, icon) in _SCREENS.items():
            looks = {"title": say(f"ui.page_{name}"), "icon": icon, "url_path": name}
            visit.pages[name] = st.Page(partial(screen, visit), **looks, default=name == "chat")  # type: ignore[arg-type]
        chosen = st.navigation(list(visit.pages.values()), position="hidden")
        if actor:
            st.session_state["screen"] = chosen.url_path
            _show_destination(visit)
            sidebar.show_sidebar(visit)
            show_overdue(visit)
            chosen.run()


def _language(backend: Backend) -> Language:
    """Kept in the URL, so that it outlasts a reload."""
    with st.container(key="language"):
        chosen = st.segmented_control(
            "Idioma / Language",
            ["PT", "EN"],
            default=backend.context.settings.language.upper(),
            required=True,
            key=LANGUAGE,
            bind="query-params",
            label_visibility="collapsed",
            size="small",
        )
        language: Language = "en" if chosen == "EN" else "pt"
        # The page's language is for screen readers, and so that the browser does not offer to translate.
        run_script(f"{_SCRIPT} document.documentElement.lang = name", name="en" if language == "en" else "pt-BR")
    return language


def _show_destination(visit: Visit) -> None:
    """A phone has room for the platform's name alone."""
    platform, model = visit.settings.platform.capitalize(), visit.settings.model
    is_real = visit.settings.platform != "sandbox"
    where = say("ui.writes_to", platform=platform) if is_real else say("ui.sandbox")
    kind = "aira-chip warning" if is_real else "aira-chip"
    chips = (
        tag("span", where, kind=f"{kind} wide-only"),
        tag("span", platform, kind=f"{kind} narrow-only"),
        tag("span", say("ui.model", model=model) if model else say("ui.no_model"), kind="aira-chip model"),
    )
    with st.container(key="destination"):
        st.html(tag("div", *chips))
