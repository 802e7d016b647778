"""Who may use the app: the machine's own user or, with an allow-list, those who sign in and are on it."""

from collections.abc import Collection, Mapping
from ipaddress import ip_address

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from aira_chat.context import local_actor
from aira_chat.errors import AiraError
from aira_chat.messages import listed, say
from aira_chat.settings import Settings
from aira_chat.ui.sign_ins import SignIns
from aira_chat.ui.text import plain

_OIDC_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")


def check_setup(settings: Settings, host: str) -> None:
    """Refuses to serve other machines without sign-in, and an allow-list that nothing could enforce."""
    if not settings.allowed_users:
        if not is_loopback(host):
            raise AiraError(say("ui.needs_sign_in", host=host))
        return
    try:
        auth = st.secrets.get("auth", {})
    except StreamlitSecretNotFoundError:
        auth = {}
    if missing := [key for key in _OIDC_KEYS if not (isinstance(auth, Mapping) and auth.get(key))]:
        raise AiraError(say("ui.needs_oidc", keys=listed(missing)))


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def admitted(claims: Mapping[str, object], allowed: Collection[str]) -> str | None:
    """The e-mail of a user who is on the list, by address or by "@domain". Some providers omit `email_verified`."""
    email = str(claims.get("email") or "").strip().lower()
    if email.count("@") != 1 or str(claims.get("email_verified", True)).lower() != "true":
        return None
    return email if {email, email[email.index("@") :]} & {entry.lower() for entry in allowed} else None


def actor_or_sign_in(settings: Settings, sign_ins: SignIns) -> str | None:
    """The operator. When there is none, the sign-in screen is shown instead."""
    if not settings.allowed_users:
        return local_actor()
    signed_in = st.user.get("is_logged_in") and not sign_ins.has_ended(st.context.cookies)
    if signed_in and (email := admitted(st.user.to_dict(), settings.allowed_users)):
        sign_ins.admit(st.context.cookies)
        return email
    with st.container(key="narrow"):
        st.title("Aira Chat", anchor=False)
        if signed_in:
            st.error(plain(say("ui.not_allowed", email=st.user.get("email") or "?")))
            st.button(say("ui.sign_out"), on_click=st.logout)
        else:
            st.text(say("ui.sign_in_why"))
            st.button(say("ui.sign_in"), type="primary", on_click=st.login)
    return None
