"""Answers that are costly to get again, such as a model's replies."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from sqlalchemy import Engine, delete, select

from aira_chat.store.database import upsert
from aira_chat.store.tables import cache, now


class Cache:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def get(self, key: str) -> str | None:
        with self._engine.connect() as connection:
            value: str | None = connection.scalar(select(cache.c.value).where(cache.c.key == key))
        return value

    def put(self, key: str, value: str, thread: str | None = None) -> None:
        fresh = {"value": value, "thread": thread, "created_at": now()}
        put = upsert(self._engine, cache).values(key=key, **fresh)
        with self._engine.begin() as connection:
            connection.execute(put.on_conflict_do_update(index_elements=["key"], set_=fresh))

    def purge(self, before: datetime) -> int:
        with self._engine.begin() as connection:
            return connection.execute(delete(cache).where(cache.c.created_at < before)).rowcount


class ModelReplies:
    """A reply quotes its source, so it is kept with the conversation that asked for it, and deleted with it."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._thread: ContextVar[str | None] = ContextVar("thread", default=None)

    @contextmanager
    def asked_by(self, thread: str) -> Iterator[None]:
        token = self._thread.set(thread)
        try:
            yield
        finally:
            self._thread.reset(token)

    def get(self, key: str) -> str | None:
        return self._cache.get(key)

    def put(self, key: str, value: str) -> None:
        self._cache.put(key, value, self._thread.get())
