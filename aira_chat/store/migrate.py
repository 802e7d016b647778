"""Brings a database up to this version's schema. A revision's file starts with its number: `0001_first.py`."""

import threading
from pathlib import Path

from sqlalchemy import Engine, inspect, text

from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.store.locks import Lock

MIGRATIONS = Path(__file__).with_name("migrations")
_alembic = threading.Lock()  # it keeps the connection in a global, so two databases must take turns


def migrate(engine: Engine, lock: Lock) -> None:
    """Alembic is slow to import, so it is left alone while the schema is current."""
    if not _is_current(engine):
        with _alembic, lock("migrations"):
            if not _is_current(engine):
                _upgrade(engine)


def _is_current(engine: Engine) -> bool:
    known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return False
        found = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found and found not in known:
        raise AiraError(say("store.too_new", found=found, known=known[-1]))
    return bool(found == known[-1])


def _upgrade(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # The driver opens no transaction for DDL, and a kill would leave half a schema.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
