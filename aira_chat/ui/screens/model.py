"""Connecting a model: where it is, what will be sent to it, and whether it works."""

from urllib.parse import urlsplit

import streamlit as st
from pydantic import SecretStr

from aira_chat.connection import Connection, forget_connection, save_connection, saved_connection
from aira_chat.errors import InvalidEdit
from aira_chat.llm.doctor import diagnose
from aira_chat.messages import say
from aira_chat.settings import Settings, load_settings, model_is_in_environment
from aira_chat.ui.access import is_loopback
from aira_chat.ui.text import show, show_table
from aira_chat.ui.visit import Visit

_ENDPOINTS = {
    "OpenAI": "https://api.openai.com/v1",
    "Anthropic": "https://api.anthropic.com/v1",
    "Gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "Ollama": "http://127.0.0.1:11434/v1",
    "other": "",
}


def show_screen(visit: Visit) -> None:
    settings = visit.settings
    with st.container(key="narrow"):
        st.title(say("ui.model_title"), anchor=False)
        show(f"{say('ui.without_model')}\n{say('ui.with_model')}")
        if settings.model:
            _in_use(settings)
        if settings.allowed_users:
            show(say("ui.model_read_only"), "note info")
        elif model_is_in_environment():
            show(say("ui.model_from_environment"), "note info")
            if settings.model and st.button(say("ui.test_model")):
                _test(settings)
        else:
            _connect(visit)
        for severity, message in st.session_state.pop("model test", []):
            show(message, f"note {severity}")


def _in_use(settings: Settings) -> None:
    url = settings.openai_base_url or _ENDPOINTS["OpenAI"]
    rows = [(say("ui.model_name"), settings.model or ""), (say("ui.model_server"), _host(url))]
    rows.append((say("ui.model_key"), say("ui.key_kept" if settings.openai_api_key else "ui.key_none")))
    with st.container(border=True, gap="xsmall"):
        st.subheader(say("ui.model_in_use"), anchor=False)
        show_table(rows, kind="pairs")
        show(_what_leaves(url), "muted")


def _host(url: str) -> str:
    """Empty for what is no web address."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return parts.hostname or "" if parts.scheme in ("http", "https") else ""


def _what_leaves(url: str) -> str:
    host = _host(url)
    if is_loopback(host):
        return say("ui.nothing_leaves")
    in_the_clear = f" {say('ui.not_encrypted')}" if url.startswith("http:") else ""
    return say("ui.what_leaves", host=host) + in_the_clear


def _connect(visit: Visit) -> None:
    home = visit.settings.home
    saved = saved_connection(home)
    current = next((name for name, url in _ENDPOINTS.items() if saved and url in (saved.url, "")), "OpenAI")
    names = {name: name for name in _ENDPOINTS} | {"other": say("ui.other_provider")}
    provider = st.pills(
        say("ui.provider"), names, default=current, required=True, format_func=names.__getitem__, key="provider"
    )
    own = saved if provider == current else None
    url = st.text_input(
        say("ui.model_url"),
        own.url if own else _ENDPOINTS[provider],
        key=f"model url {provider}",
        placeholder="https://…/v1",
        live=True,
        persist_state="session",
    ).strip()
    kept_key = saved.key if saved and saved.url == url else None
    key = st.text_input(
        say("ui.model_key"),
        type="password",
        key=f"model key {provider} {st.session_state.get('connections', 0)}",  # a new box, once the key is saved
        placeholder=say("ui.key_stays" if kept_key else "ui.key_hint"),
        autocomplete="off",
    ).strip()
    name = st.text_input(
        say("ui.model_name"),
        own.model if own else "",
        key=f"model name {provider}",
        placeholder=say("ui.model_name_hint"),
        persist_state="session",
    ).strip()
    if _host(url):
        show(_what_leaves(url), "note info" if is_loopback(_host(url)) else "note warning")
    show(say("ui.test_sends"), "muted")
    with st.container(horizontal=True, gap="xsmall"):
        connects, tests = st.button(say("ui.connect_model"), type="primary"), st.button(say("ui.test_model"))
        disconnects = saved and st.button(say("ui.disconnect_model"), icon=":material/link_off:")
    if disconnects:
        forget_connection(home)
        _take_effect(visit, say("ui.model_disconnected"))
    if connects or tests:
        if not (_host(url) and name and key.isascii()):
            raise InvalidEdit(say("ui.model_needs" if key.isascii() else "ui.bad_key"))
        connection = Connection(url=url, key=SecretStr(key) if key else kept_key, model=name)
        if _test(visit.settings.model_copy(update=connection.as_settings())) and connects:
            save_connection(home, connection)
            _take_effect(visit, say("ui.model_connected", model=name))


def _test(settings: Settings) -> bool:
    """The findings name environment variables, which this screen has as boxes."""
    with st.spinner(say("ui.testing_model")):
        findings = diagnose(settings)
    said = st.session_state["model test"] = []
    for finding in findings:
        message = finding.message
        if finding.code == "model.doctor_works":
            message = say("ui.model_works")
        elif not model_is_in_environment():
            message = message.replace("OPENAI_BASE_URL", say("ui.the_url")).replace("OPENAI_API_KEY", say("ui.the_key"))
        said.append((finding.severity, message))
    return all(finding.severity != "error" for finding in findings)


def _take_effect(visit: Visit, message: str) -> None:
    visit.backend.use(load_settings())
    st.session_state["connections"] = st.session_state.get("connections", 0) + 1
    st.session_state["model test"] = [*st.session_state.get("model test", []), ("success", message)]
    st.rerun()
