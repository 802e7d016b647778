"""Answers that are costly to get again, such as a model's replies."""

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

    def put(self, key: str, value: str) -> None:
        fresh = {"value": value, "created_at": now()}
        put = upsert(self._engine, cache).values(key=key, **fresh)
        with self._engine.begin() as connection:
            connection.execute(put.on_conflict_do_update(index_elements=["key"], set_=fresh))

    def purge(self, before: datetime) -> int:
        with self._engine.begin() as connection:
            return connection.execute(delete(cache).where(cache.c.created_at < before)).rowcount
