"""The engine, and the little that differs between SQLite and PostgreSQL."""

from typing import Any

from sqlalchemy import URL, Engine, Table, create_engine, event, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError

from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.settings import Settings

WAIT_SECONDS = 60


def open_engine(settings: Settings) -> Engine:
    """Parameters are hidden so that no document's words reach a log through an error."""
    if settings.database_url:
        return _postgres(settings.database_url.get_secret_value())
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    url = URL.create("sqlite", database=str(settings.home.resolve() / "aira-chat.db"))
    engine = create_engine(url, connect_args={"timeout": WAIT_SECONDS}, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", lambda connection, _: connection.executescript(_SQLITE_SETUP))
    return engine


# A claim in the ledger must survive a power cut, and a deleted contract must not linger in free pages.
_SQLITE_SETUP = "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"


def _postgres(written: str) -> Engine:
    try:
        url = make_url(written)
    except (ArgumentError, ValueError):
        raise AiraError(say("store.bad_url")) from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise AiraError(say("store.bad_url"))
    url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
    try:
        return create_engine(url, pool_pre_ping=True, pool_timeout=WAIT_SECONDS, hide_parameters=True)
    except ImportError:
        raise AiraError(say("store.no_driver")) from None


def upsert(engine: Engine, table: Table) -> Any:
    """An insert with `on_conflict_do_nothing` and `on_conflict_do_update`, which both databases spell alike."""
    if engine.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)
