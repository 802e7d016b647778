"""A time limit on a whole call. httpx limits each read, so a server that drips a byte a second never meets it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

import httpx

Item = TypeVar("Item")

_DEADLINE: ContextVar[float] = ContextVar("deadline")


def within(seconds: float, produce: Callable[[], Iterable[Item]]) -> Iterator[Item]:
    """Yields what `produce` yields on another thread, and raises `TimeoutError` when the time is up."""
    deadline = time.monotonic() + seconds
    results: SimpleQueue[tuple[Item] | BaseException | None] = SimpleQueue()

    def work() -> None:
        _DEADLINE.set(deadline)
        try:
            for item in produce():
                results.put((item,))
            results.put(None)
        except BaseException as error:
            results.put(error)

    Thread(target=work, daemon=True).start()
    while True:
        try:
            result = results.get(timeout=max(0, deadline - time.monotonic()))
        except Empty:
            raise TimeoutError from None
        if result is None:
            return
        if isinstance(result, BaseException):
            raise result
        yield result[0]


def http_client() -> httpx.Client:
    return httpx.Client(event_hooks=HOOKS)


def _watch(response: httpx.Response) -> None:
    assert isinstance(response.stream, httpx.SyncByteStream)
    response.stream = _WatchedStream(response.stream)


# For a client used inside `within`. Past the deadline it hangs up and sends no retry, so that the thread ends.
HOOKS: dict[str, list[Callable[..., None]]] = {"request": [lambda _: _check_deadline()], "response": [_watch]}


class _WatchedStream(httpx.SyncByteStream):
    def __init__(self, stream: httpx.SyncByteStream) -> None:
        self._stream = stream

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            _check_deadline()
            yield chunk

    def close(self) -> None:
        self._stream.close()


def _check_deadline() -> None:
    if time.monotonic() > _DEADLINE.get():
        raise httpx.ReadTimeout("the deadline has passed")
