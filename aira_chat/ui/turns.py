"""Runs each turn beside the page. Streamlit stops a script at every click or reload, and a write must not stop."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from aira_chat.assistant import Reply

_MOST_AT_ONCE = 64


@dataclass(frozen=True)
class Heard:
    """Both grow as a turn goes: the `steps` that are reported, and the pieces of the agent's own `text`."""

    steps: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Running:
    """`asked` has the shape that it will have in the transcript."""

    actor: str
    asked: dict[str, object]
    heard: Heard
    reply: Future[Reply]


class Turns:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_MOST_AT_ONCE, "turn")
        self._lock = threading.Lock()
        self._running: dict[str, Running] = {}
        self.finished = 0

    def start(
        self,
        thread: str,
        actor: str,
        asked: dict[str, object],
        work: Callable[[Heard], Reply],
        still_wanted: Callable[[], bool],
    ) -> Running | None:
        """None when the conversation is busy or has moved on, as on the second click of a double click."""
        with self._lock:
            if (thread in self._running and not self._running[thread].reply.done()) or not still_wanted():
                return None
            heard = Heard()
            turn = self._running[thread] = Running(actor, asked, heard, self._pool.submit(work, heard))
        turn.reply.add_done_callback(lambda _: self._forget(thread, turn))
        return turn

    def running(self, thread: str, actor: str) -> Running | None:
        turn = self._running.get(thread)
        return turn if turn and turn.actor == actor else None

    def _forget(self, thread: str, turn: Running) -> None:
        with self._lock:
            self.finished += 1
            if self._running.get(thread) is turn:
                del self._running[thread]

    def close(self) -> None:
        self._pool.shutdown()
