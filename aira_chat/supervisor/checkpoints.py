"""Where the graph's state is kept: beside the store, on SQLite or PostgreSQL."""

import sqlite3
from contextlib import ExitStack, closing
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver

from aira_chat.settings import Settings
from aira_chat.store.database import WAIT_SECONDS
from aira_chat.store.store import Store

_POOL_SIZE = 8
_CONNECT_SECONDS = 10


def open_checkpointer(settings: Settings, store: Store, resources: ExitStack) -> BaseCheckpointSaver[Any]:
    if not settings.database_url:
        from langgraph.checkpoint.sqlite import SqliteSaver

        connection = sqlite3.connect(settings.home / "checkpoints.db", timeout=WAIT_SECONDS, check_same_thread=False)
        resources.enter_context(closing(connection)).execute("PRAGMA secure_delete = ON")
        saver: Any = SqliteSaver(connection)
    else:
        from langgraph.checkpoint.postgres import PostgresSaver
        from psycopg.rows import dict_row
        from psycopg_pool import ConnectionPool

        url = store.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        options = {"autocommit": True, "prepare_threshold": None, "row_factory": dict_row}
        pool: Any = ConnectionPool(
            url,
            min_size=1,
            max_size=_POOL_SIZE,
            kwargs=options,
            check=ConnectionPool.check_connection,
            open=True,
            timeout=_CONNECT_SECONDS,
        )
        saver = PostgresSaver(resources.enter_context(pool))
    with store.lock("checkpoints"):
        saver.setup()
    return saver  # type: ignore[no-any-return]
