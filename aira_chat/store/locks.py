"""Named locks, exclusive across threads, processes and replicas, and freed when their process dies."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from sqlalchemy import Connection, Engine, Function, func, select
from sqlalchemy.exc import DBAPIError

Lock = Callable[[str], AbstractContextManager[object]]

POLL_SECONDS = 0.01


class Locks:
    """Threads queue inside the process, so that only one of them at a time waits on the other processes."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._guard = threading.Lock()
        self._queues: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._session: Connection | None = None

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        with self._guard:
            queue = self._queues.setdefault(name, threading.Semaphore())
        digest = hashlib.sha256(name.encode(errors="replace")).digest()[:8]
        across_processes = self._file_lock if self._engine.dialect.name == "sqlite" else self._advisory_lock
        with queue, across_processes(digest):
            yield

    def close(self) -> None:
        if self._session:
            self._session.invalidate()
            self._session = None

    @contextmanager
    def _file_lock(self, digest: bytes) -> Iterator[None]:
        from filelock import FileLock

        path = Path(str(self._engine.url.database)).with_name("locks") / f"{digest.hex()}.lock"
        with FileLock(path).acquire(poll_interval=POLL_SECONDS):
            yield

    @contextmanager
    def _advisory_lock(self, digest: bytes) -> Iterator[None]:
        key = int.from_bytes(digest, signed=True)
        while not self._ask(func.pg_try_advisory_lock(key)):
            time.sleep(POLL_SECONDS)
        try:
            yield
        finally:
            with suppress(DBAPIError):  # A session that was lost has freed its locks already.
                self._ask(func.pg_advisory_unlock(key))

    def _ask(self, call: Function[bool]) -> bool:
        """One session holds all of this process's locks: one each would use up the server's connections."""
        with self._guard:
            if self._session:
                try:
                    return bool(self._session.scalar(select(call)))
                except DBAPIError:
                    self.close()
            self._session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            return bool(self._session.scalar(select(call)))
