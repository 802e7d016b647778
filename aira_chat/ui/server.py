"""Starts the web app."""

import math
import socket
from contextlib import suppress

import streamlit as st

from aira_chat import limits
from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.settings import Settings
from aira_chat.ui import app
from aira_chat.ui.access import check_setup
from aira_chat.ui.backend import Backend

_OPTIONS = {
    "browser.gatherUsageStats": False,
    "server.headless": True,
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "server.enableAgentApi": False,
    "server.maxUploadSize": math.ceil(limits.FILE_BYTES / 2**20),
    "runner.postScriptGC": False,  # a full collection after every click takes longer than most pages do
    "logger.hideWelcomeMessage": True,  # it would ask the internet for this machine's address
    "logger.level": "warning",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "client.disableDataExport": True,  # our own downloads keep a cell from starting a formula
    "theme.baseFontSize": 14,
    "theme.baseRadius": "6px",
    "theme.headingFontSizes": ["1.7rem", "1.3rem", "1.1rem"],
    "theme.metricValueFontSize": "1.7rem",
    "theme.light.primaryColor": "#0f766e",
    "theme.light.secondaryBackgroundColor": "#f2f5f5",
    "theme.dark.primaryColor": "#12877d",
    "theme.dark.backgroundColor": "#121719",
    "theme.dark.secondaryBackgroundColor": "#1e2629",
}


def serve(settings: Settings, host: str, port: int) -> None:
    check_setup(settings, host)
    _check_port(host, port)
    options = _OPTIONS | {"server.address": host, "server.port": port}
    if not settings.allowed_users:  # with no sign-in, a site that points its own name at loopback must not get in
        options["server.allowedHosts"] = ["localhost", "127.0.0.1", host]
    with Backend(settings) as backend, suppress(KeyboardInterrupt):

        def main() -> None:
            app.run(backend)

        print(say("ui.serving", url=f"http://{f'[{host}]' if ':' in host else host}:{port}"), flush=True)
        st.App(main, middleware=[backend.sign_ins.middleware] if settings.allowed_users else []).run(config=options)


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise AiraError(say("ui.cannot_listen", host=host, port=port, cause=cause)) from None
