"""Everything that outlives a process, in SQLite or, for a team, in PostgreSQL."""

from contextlib import AbstractContextManager
from typing import Self

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.settings import Settings
from aira_chat.store.audit import Audit
from aira_chat.store.cache import Cache, ModelReplies
from aira_chat.store.database import open_engine
from aira_chat.store.files import Files
from aira_chat.store.history import History
from aira_chat.store.ledger import Ledger
from aira_chat.store.locks import Locks
from aira_chat.store.migrate import migrate
from aira_chat.store.proposals import Proposals
from aira_chat.store.telemetry import Telemetry
from aira_chat.store.threads import Threads


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._locks = Locks(engine)
        self.files = Files(engine, self.lock)
        self.threads = Threads(engine, self.files)
        self.proposals = Proposals(engine)
        self.ledger = Ledger(engine)
        self.history = History(engine)
        self.audit = Audit(engine)
        self.telemetry = Telemetry(engine)
        self.cache = Cache(engine)
        self.model_replies = ModelReplies(self.cache)

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Creates or upgrades the schema as needed."""
        try:
            store = cls(open_engine(settings))
            migrate(store.engine, store.lock)
        except (DBAPIError, OSError) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
            place = "AIRA_DATABASE_URL" if settings.database_url else settings.home
            raise AiraError(say("store.cannot_open", place=place, cause=cause)) from None
        return store

    def lock(self, name: str) -> AbstractContextManager[None]:
        """Exclusive across threads, processes and replicas, and freed when its process dies. Not re-entrant."""
        return self._locks.hold(name)

    def close(self) -> None:
        self._locks.close()
        self.engine.dispose()
