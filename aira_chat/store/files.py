"""Uploaded files. Bytes live in the database, once per content, for as long as something uses them."""

import hashlib
from collections.abc import Collection

from sqlalchemy import Connection, Engine, delete, exists, insert, select, update

from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.schemas.proposal import FileRef
from aira_chat.store.database import upsert
from aira_chat.store.locks import Lock
from aira_chat.store.tables import file_uses, files


class Files:
    """Changes take a lock, or a file could be swept away just as another conversation uploads it."""

    def __init__(self, engine: Engine, lock: Lock) -> None:
        self._engine = engine
        self._lock = lock

    def put(self, name: str, data: bytes, thread: str | None = None) -> FileRef:
        id = hashlib.sha256(data).hexdigest()
        with self._lock("files"), self._engine.begin() as connection:
            if not connection.scalar(select(files.c.id).where(files.c.id == id)):
                connection.execute(insert(files), {"id": id, "data": data})
            if thread is not None:
                use = upsert(self._engine, file_uses).on_conflict_do_nothing()
                connection.execute(use, {"thread": thread, "file": id})
        return FileRef(id=id, name=name)

    def get(self, id: str) -> bytes:
        with self._engine.connect() as connection:
            data: bytes | None = connection.scalar(select(files.c.data).where(files.c.id == id))
        if data is None:
            raise AiraError(say("store.file_gone"))
        return data

    def keep(self, id: str) -> None:
        """Marks a file that the archive holds, so that it outlives its conversations."""
        with self._lock("files"), self._engine.begin() as connection:
            if not connection.execute(update(files).where(files.c.id == id).values(kept=True)).rowcount:
                raise AiraError(say("store.file_gone"))

    def release(self, id: str) -> None:
        with self._lock("files"), self._engine.begin() as connection:
            connection.execute(update(files).where(files.c.id == id).values(kept=False))
            _sweep(connection, [id])

    def forget(self, thread: str) -> None:
        """Deletes the files that only this conversation uses."""
        with self._lock("files"), self._engine.begin() as connection:
            used = connection.scalars(select(file_uses.c.file).where(file_uses.c.thread == thread)).all()
            connection.execute(delete(file_uses).where(file_uses.c.thread == thread))
            _sweep(connection, used)


def _sweep(connection: Connection, ids: Collection[str]) -> None:
    in_use = exists().where(file_uses.c.file == files.c.id)
    connection.execute(delete(files).where(files.c.id.in_(ids), ~files.c.kept, ~in_use))
