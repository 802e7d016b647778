"""Each customer's approved operations, in the order of approval. They outlive their conversations."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Engine, bindparam, delete, func, insert, select, update

from aira_chat.schemas.history import Step
from aira_chat.schemas.proposal import Proposal
from aira_chat.store.tables import history, ledger

_MOST_NAMED = 500  # in one query; past it, all are counted


@dataclass(frozen=True)
class SavedStep:
    """A step is saved before its writes are sent, and is `finished` once they are all on the platform."""

    step: Step
    thread: str
    actor: str
    at: datetime
    finished: bool


class History:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def of_customer(self, platform: str, tax_id: str) -> list[SavedStep]:
        return self._where(platform, history.c.tax_id == tax_id)

    def of_proposal(self, platform: str, proposal: str) -> list[SavedStep]:
        return self._where(platform, history.c.proposal == proposal, history.c.finished)

    def by_customer(self, platform: str) -> dict[str, list[SavedStep]]:
        found = defaultdict(list)
        for saved in self._where(platform):
            found[saved.step.tax_id].append(saved)
        return found

    def lengths(self, platform: str, proposal: Proposal) -> dict[str, int]:
        """How many steps each of the proposal's customers has, besides the proposal's own."""
        others = (history.c.platform == platform) & history.c.finished & (history.c.proposal != proposal.id)
        whose = [history.c.tax_id.in_(proposal.seen)] if len(proposal.seen) <= _MOST_NAMED else []
        query = select(history.c.tax_id, func.count()).where(others, *whose).group_by(history.c.tax_id)
        with self._engine.connect() as connection:
            return {tax_id: count for tax_id, count in connection.execute(query)}  # noqa: C416

    def begin(self, platform: str, proposal: Proposal, actor: str) -> None:
        """Saves the steps of the customers for whom an earlier approval of this proposal did not finish."""
        own = (history.c.platform == platform) & (history.c.proposal == proposal.id)
        shared = {"platform": platform, "proposal": proposal.id, "thread": proposal.thread, "actor": actor}
        with self._engine.begin() as connection:
            connection.execute(delete(history).where(own, ~history.c.finished))
            finished = set(connection.scalars(select(history.c.tax_id).where(own)))
            rows = [
                shared | {"tax_id": step.tax_id, "finished": False, "step": step.model_dump_json(exclude_defaults=True)}
                for step in proposal.steps
                if step.tax_id not in finished
            ]
            if rows:
                connection.execute(insert(history), rows)

    def finish(self, platform: str, proposal: str, tax_ids: Iterable[str]) -> None:
        """Also forgets these customers' unfinished steps, which the platform no longer shows."""
        theirs = (history.c.platform == platform) & (history.c.tax_id == bindparam("whose"))
        if rows := [{"whose": tax_id} for tax_id in tax_ids]:
            with self._engine.begin() as connection:
                connection.execute(
                    update(history).where(theirs, history.c.proposal == proposal).values(finished=True), rows
                )
                connection.execute(delete(history).where(theirs, ~history.c.finished), rows)

    def abandon(self, platform: str, thread: str) -> None:
        """Forgets a conversation's unfinished steps, unless one of their proposal's writes may have been made.

        Those stay to explain what the platform holds, or a deal cut off halfway would be taken to end there.
        """
        tried = select(ledger.c.proposal).where(ledger.c.platform == platform, ledger.c.state != "failed")
        own = (history.c.platform == platform) & (history.c.thread == thread) & ~history.c.finished
        with self._engine.begin() as connection:
            connection.execute(delete(history).where(own, history.c.proposal.not_in(tried)))

    def _where(self, platform: str, *conditions: ColumnElement[bool]) -> list[SavedStep]:
        columns = history.c["step", "proposal", "thread", "actor", "at", "finished"]
        query = select(*columns).where(history.c.platform == platform, *conditions).order_by(history.c.number)
        with self._engine.connect() as connection:
            return [
                SavedStep(Step.model_validate_json(step).model_copy(update={"proposal": proposal}), *others)
                for step, proposal, *others in connection.execute(query)
            ]
