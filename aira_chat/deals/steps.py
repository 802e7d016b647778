"""Which of a customer's steps still count, after every `undo` and `cancel`."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from aira_chat.schemas.history import Step
from aira_chat.schemas.operations import AddCharge, AnyOperation, Cancel, CommitSpend, Dated, Undo

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Live:
    """An operation that counts. `stop` is the day from which it was cancelled."""

    step: Step
    operation: AnyOperation
    stop: date | None = None

    @property
    def start(self) -> date | None:
        return first_day(self.operation)

    @property
    def until(self) -> date | None:
        ends: list[date | None] = [getattr(self.operation, "until", None), self.stop and self.stop - DAY]
        return min(filter(None, ends), default=None)

    def covers(self, day: date) -> bool:
        return (self.start or date.min) <= day <= (self.until or date.max)


def first_day(operation: AnyOperation) -> date | None:
    if isinstance(operation, AddCharge):
        return date.fromisoformat(f"{operation.month}-01")
    return operation.start if isinstance(operation, Dated) else getattr(operation, "start", None)


def not_undone(steps: list[Step]) -> list[Step]:
    """Read from the end, so that an undo which was itself undone takes nothing back. Starting points always stay."""
    undone, kept = set(), []
    for step in reversed(steps):
        if step.operation is None or step.proposal not in undone:
            kept.append(step)
            if isinstance(step.operation, Undo):
                undone.add(step.operation.proposal)
    return kept[::-1]


def live(steps: Iterable[Step]) -> list[Live]:
    """The operations among steps that were not undone. One cancelled from its own first day is left out."""
    made = [(step, step.operation) for step in steps if step.operation]
    stops: dict[str | None, date] = {}
    for _, operation in made:
        if isinstance(operation, Cancel):
            stops[operation.operation] = min(operation.start, stops.get(operation.operation, date.max))
    return [
        Live(step, operation, stop)
        for step, operation in made
        if not (stop := stops.get(operation.id))
        or (stop > (first_day(operation) or date.max) and not isinstance(operation, CommitSpend))
    ]
