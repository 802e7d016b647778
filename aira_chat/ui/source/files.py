"""The documents behind evidence, kept open between runs of the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.documents.render import render_page
from aira_chat.errors import AiraError
from aira_chat.schemas.proposal import FileRef
from aira_chat.store.files import Files


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    data: bytes
    document: Document


def sources_in(store: Files, files: Sequence[FileRef]) -> Iterator[Source]:
    """Each file, then its attachments. One that is gone or unreadable was already named in the conversation."""
    for file in files:
        try:
            yield from _opened(store, file.id, file.name)
        except AiraError:
            continue


@lru_cache(8)
def _opened(store: Files, file_id: str, name: str) -> list[Source]:
    data = store.get(file_id)
    return [Source(part.name or name, part.data or data, part) for part in open_document(name, data).walk()]


@lru_cache(16)
def picture(source: Source, page: int, spans: tuple[tuple[int, int], ...]) -> bytes | None:
    return render_page(source.name, source.data, page, list(spans))
