"""Everything that the product works with, built from the settings when it is first needed. It loads no graph."""

import getpass
from datetime import date
from functools import cached_property, lru_cache
from typing import Self

from aira_chat.api_client.connect import connect
from aira_chat.api_client.platform import Platform
from aira_chat.api_client.schedule import Schedule
from aira_chat.api_client.writer import Writer
from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.knowledge.archive import Added, Archive
from aira_chat.knowledge.embeddings import make_embedder
from aira_chat.knowledge.precedents import Precedents
from aira_chat.llm.chat import ChatModels
from aira_chat.llm.models import Models, Role
from aira_chat.messages import Language, language
from aira_chat.readers.intake.factory import make_reader
from aira_chat.readers.intake.reader import Reader
from aira_chat.schemas.proposal import FileRef
from aira_chat.settings import Settings
from aira_chat.store.measures import measure
from aira_chat.store.store import Store

_DOCUMENTS_KEPT_OPEN = 32


def local_actor() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "local"


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store.open(settings)
        self.precedents = Precedents(self.store)
        self._opened = lru_cache(_DOCUMENTS_KEPT_OPEN)(self._open)

    @cached_property
    def platform(self) -> Platform:
        return connect(self.settings, self.store, lambda: self.today())

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.platform, self.store)

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.platform, self.store)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.store, make_embedder(self.settings))

    @cached_property
    def models(self) -> Models | None:
        if not self.settings.model:
            return None
        return ChatModels(self.settings, self.store.model_replies, _count_tokens, _count_failure)

    @cached_property
    def reader(self) -> Reader:
        return make_reader(self.settings, self.models, precedents=self.precedents.similar)

    def today(self) -> date:
        return date.today()

    def open_file(self, file: FileRef) -> Document:
        return self._opened(file.id, file.name, language())

    def _open(self, file_id: str, name: str, _language: Language) -> Document:
        """A document's findings are sentences, so each language has its own copy."""
        return open_document(name, self.store.files.get(file_id))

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


def _count_tokens(role: Role, model: str, input_tokens: int, output_tokens: int) -> None:
    measure("model", role=role, model=model, input_tokens=input_tokens, output_tokens=output_tokens)


def _count_failure(role: Role, model: str, _cause: str) -> None:
    measure("model", "error", role=role, model=model)
