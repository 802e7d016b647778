"""Counts the work done on one workbook or formula, so that none can run without end.

A step is about one operation on one piece of a curve. Unlike seconds, steps are the same on every machine.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class OutOfSteps(Exception):
    """The work passed the limit that `limited` set."""


@dataclass
class _Budget:
    limit: float
    spent: float = 0


_budget: ContextVar[_Budget] = ContextVar("budget", default=_Budget(math.inf))  # noqa: B039


@contextmanager
def limited(steps: int) -> Iterator[None]:
    token = _budget.set(_Budget(steps))
    try:
        yield
    finally:
        _budget.reset(token)


def spend(steps: float) -> None:
    budget = _budget.get()
    budget.spent += steps
    if budget.spent > budget.limit:
        raise OutOfSteps


def spent() -> float:
    return _budget.get().spent


def left() -> float:
    return _budget.get().limit - spent()
