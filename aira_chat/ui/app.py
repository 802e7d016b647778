"""One run of the page: the language, sign-in, the frame, then the screen that the URL names."""

from functools import partial
from pathlib import Path

import streamlit as st

from aira_chat.messages import Language, say
from aira_chat.ui import sidebar
from aira_chat.ui.access import actor_or_sign_in
from aira_chat.ui.chat import screen as chat
from aira_chat.ui.screens import archive, dashboard, pending, records
from aira_chat.ui.text import tag
from aira_chat.ui.visit import Backend, Visit, guarded

_HERE = Path(__file__).parent
_SCREENS = {
    "chat": (chat.show_screen, ":material/add_comment:"),
    "pending": (pending.show_screen, ":material/pending_actions:"),
    "records": (records.show_screen, ":material/table_rows:"),
    "archive": (archive.show_screen, ":material/inventory_2:"),
    "dashboard": (dashboard.show_screen, ":material/monitoring:"),
}


def run(backend: Backend) -> None:
    st.set_page_config("Aira Chat", _HERE / "icon.svg", "wide", 232, {"About": "Aira Chat"})
    st.html(_HERE / "style.css")
    language = _language(backend)
    with guarded(language):
        pages: dict[str, st.Page] = {}
        actor = actor_or_sign_in(backend.settings)
        visit = Visit(**vars(backend), actor=actor or "", language=language, pages=pages)
        for name, (screen, icon) in _SCREENS.items():
            title = say(f"ui.page_{name}")
            pages[name] = st.Page(partial(screen, visit), title=title, icon=icon, url_path=name, default=name == "chat")
        chosen = st.navigation(list(pages.values()), position="hidden")
        if actor:
            _show_destination(visit)
            sidebar.show_sidebar(visit)
            chosen.run()


def _language(backend: Backend) -> Language:
    """Kept in the URL, so that it outlasts a reload."""
    with st.container(key="language"):
        default = backend.settings.language.upper()
        chosen = st.segmented_control(
            "Idioma / Language",
            ["PT", "EN"],
            default=default,
            required=True,
            key="lang",
            bind="query-params",
            label_visibility="collapsed",
            size="small",
        )
        language: Language = "en" if chosen == "EN" else "pt"
        # For screen readers, and so that the browser does not offer to translate.
        name = "en" if language == "en" else "pt-BR"
        st.html(f"<script>document.documentElement.lang = '{name}'</script>", unsafe_allow_javascript=True)
    return language


def _show_destination(visit: Visit) -> None:
    platform, model = visit.settings.platform, visit.settings.model
    where = say("ui.sandbox") if platform == "sandbox" else say("ui.writes_to", platform=platform.capitalize())
    with st.container(key="destination"):
        st.html(
            tag(
                "div",
                tag("span", where, kind="aira-chip" if platform == "sandbox" else "aira-chip warning"),
                tag("span", say("ui.model", model=model) if model else say("ui.no_model"), kind="aira-chip"),
            )
        )
