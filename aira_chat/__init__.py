"""Aira Chat: billing customers, plans and contracts by conversation. These names are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aira_chat.assistant import Assistant, Reply
    from aira_chat.errors import AiraError
    from aira_chat.readers.intake.read import Reading
    from aira_chat.reading import read_customer, read_plan
    from aira_chat.settings import Settings

__all__ = ["AiraError", "Assistant", "Reading", "Reply", "Settings", "read_customer", "read_plan"]

# Imported on first use, so that reading a file never loads the graph.
_HOMES = {
    "AiraError": "errors",
    "Assistant": "assistant",
    "Reading": "readers.intake.read",
    "Reply": "assistant",
    "Settings": "settings",
    "read_customer": "reading",
    "read_plan": "reading",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"aira_chat.{_HOMES[name]}"), name)
