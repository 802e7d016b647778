"""A turn's telemetry, gathered while it runs and stored once it ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from aira_chat.store.telemetry import Measure

_measures: ContextVar[list[Measure] | None] = ContextVar("measures", default=None)


def measure(step: str, outcome: str = "ok", seconds: float = 0, **detail: object) -> None:
    if (measures := _measures.get()) is not None:
        measures.append(Measure(step, seconds, outcome, detail))


def count_of(step: str) -> int:
    return sum(each.step == step for each in _measures.get() or [])


@contextmanager
def measuring() -> Iterator[list[Measure]]:
    measures: list[Measure] = []
    token = _measures.set(measures)
    try:
        yield measures
    finally:
        _measures.reset(token)
