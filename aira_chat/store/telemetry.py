"""How long each step took and how it ended. It stays in this database."""

import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Engine, delete, insert, select
from sqlalchemy.exc import SQLAlchemyError

from aira_chat.store.tables import telemetry


class Measure(NamedTuple):
    step: str
    seconds: float
    outcome: str
    detail: dict[str, Any]


@dataclass(frozen=True)
class Step:
    id: int
    at: datetime
    thread: str | None
    turn: int | None
    step: str
    seconds: float
    outcome: str
    detail: dict[str, Any]


class Telemetry:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def record(self, thread: str | None, turn: int | None, *measures: Measure) -> None:
        """Never raises: a measurement is not worth an operator's turn."""
        rows = [{"thread": thread, "turn": turn, **measure._asdict()} for measure in measures]
        try:
            with self._engine.begin() as connection:
                connection.execute(insert(telemetry), rows)
        except (SQLAlchemyError, TypeError, ValueError, OverflowError) as error:
            logging.getLogger(__name__).warning("a turn's telemetry was dropped: %s", type(error).__name__)

    def rows(self, since: datetime | None = None) -> list[Step]:
        query = select(telemetry).order_by(telemetry.c.id)
        with self._engine.connect() as connection:
            return [Step(*row) for row in connection.execute(query.where(telemetry.c.at >= since) if since else query)]

    def purge(self, before: datetime) -> int:
        with self._engine.begin() as connection:
            return connection.execute(delete(telemetry).where(telemetry.c.at < before)).rowcount
