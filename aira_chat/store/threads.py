"""Conversations: who owns each, and what was said."""

import builtins
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Engine, bindparam, delete, insert, select, update

from aira_chat.store.database import upsert
from aira_chat.store.files import Files
from aira_chat.store.tables import cache, file_uses, now, proposals, threads, transcript

_BY_ID = select(threads).where(threads.c.id == bindparam("thread"))
_TOUCH = update(threads).where(threads.c.id == bindparam("thread"))


@dataclass(frozen=True)
class Thread:
    id: str
    owner: str
    title: str
    created_at: datetime
    updated_at: datetime


class Threads:
    def __init__(self, engine: Engine, files: Files) -> None:
        self._engine = engine
        self._files = files

    def open(self, thread: str, owner: str, title: str) -> Thread:
        """Creates the conversation once. Whoever comes later gets it as it is, with its first owner."""
        if found := self.get(thread):
            return found
        create = upsert(self._engine, threads).on_conflict_do_nothing()
        with self._engine.begin() as connection:
            connection.execute(create, {"id": thread, "owner": owner, "title": title})
            return Thread(*connection.execute(_BY_ID, {"thread": thread}).one())

    def rename(self, thread: str, title: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(update(threads).where(threads.c.id == thread).values(title=title))

    def get(self, thread: str) -> Thread | None:
        with self._engine.connect() as connection:
            row = connection.execute(_BY_ID, {"thread": thread}).first()
        return Thread(*row) if row else None

    def list(self, owner: str) -> builtins.list[Thread]:
        """Newest first."""
        query = select(threads).where(threads.c.owner == owner).order_by(threads.c.updated_at.desc())
        with self._engine.connect() as connection:
            return [Thread(*row) for row in connection.execute(query)]

    def holding(self, files: Collection[str]) -> builtins.list[Thread]:
        """The conversations that were sent any of these files."""
        users = select(file_uses.c.thread).where(file_uses.c.file.in_(files))
        query = select(threads).where(threads.c.id.in_(users)).order_by(threads.c.created_at)
        with self._engine.connect() as connection:
            return [Thread(*row) for row in connection.execute(query)]

    def append(self, thread: str, entry: dict[str, Any]) -> None:
        with self._engine.begin() as connection:
            connection.execute(insert(transcript), {"thread": thread, "entry": entry})
            connection.execute(_TOUCH, {"thread": thread, "updated_at": now()})

    def entries(self, thread: str, last: int | None = None) -> builtins.list[dict[str, Any]]:
        """Oldest first."""
        query = select(transcript.c.entry).where(transcript.c.thread == thread).order_by(transcript.c.id.desc())
        with self._engine.connect() as connection:
            return [*connection.scalars(query.limit(last))][::-1]

    def older_than(self, moment: datetime) -> builtins.list[str]:
        """The conversations in which nothing has been said since then."""
        with self._engine.connect() as connection:
            return [*connection.scalars(select(threads.c.id).where(threads.c.updated_at < moment))]

    def delete(self, thread: str) -> None:
        """With its transcript, proposals, model replies and the files that nothing else uses. Ledger and audit stay."""
        self._files.forget(thread)  # First: if this is cut short, the conversation is still there to delete again.
        with self._engine.begin() as connection:
            for table in (transcript, proposals, cache):
                connection.execute(delete(table).where(table.c.thread == thread))
            connection.execute(delete(threads).where(threads.c.id == thread))
