"""What front ends need outside a conversation: records, the audit trail, the archive. It loads no graph."""

import getpass
from functools import cached_property
from typing import Self

from aira_chat.api_client.connect import connect
from aira_chat.api_client.platform import Platform
from aira_chat.documents.open import open_document
from aira_chat.knowledge.archive import Added, Archive
from aira_chat.knowledge.embeddings import make_embedder
from aira_chat.knowledge.precedents import Precedents
from aira_chat.settings import Settings
from aira_chat.store.store import Store


def local_actor() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "local"


class Office:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store.open(settings)
        self.precedents = Precedents(self.store)

    @cached_property
    def platform(self) -> Platform:
        return connect(self.settings, self.store)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.store, make_embedder(self.settings))

    def add_document(self, name: str, data: bytes, actor: str) -> Added:
        document = open_document(name, data)
        file = self.store.files.put(name, data)
        try:
            return self.archive.add(file, document, actor=actor)
        finally:
            if not any(entry.id == file.id for entry in self.archive.list()):
                self.store.files.release(file.id)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
