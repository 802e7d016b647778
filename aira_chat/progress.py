"""Lets slow work tell whichever front end is listening what it is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)
_text_listener: ContextVar[Listener | None] = ContextVar("text", default=None)


def report(step: str) -> None:
    if listener := _listener.get():
        listener(step)


def text_listener() -> Listener | None:
    """Whoever wants the agent's words as they come."""
    return _text_listener.get()


@contextmanager
def listening(listener: Listener | None, on_text: Listener | None = None) -> Iterator[None]:
    token, text_token = _listener.set(listener), _text_listener.set(on_text)
    try:
        yield
    finally:
        _listener.reset(token)
        _text_listener.reset(text_token)
