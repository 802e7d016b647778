"""What the archive tells of a document, and of a passage that a search found."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from aira_chat.knowledge.passages import Passage
from aira_chat.language.words import fold
from aira_chat.messages import Language
from aira_chat.schemas.evidence import Evidence
from aira_chat.store.knowledge_tables import documents, passages

EVERYONE = ""  # the thread of a document that all may search


@dataclass(frozen=True)
class Entry:
    """`id` is the file's. An attachment's `first_question` is the one that was asked when it was new."""

    number: int
    id: str
    name: str
    thread: str
    text_hash: str
    tax_id: str | None
    legal_name: str | None
    names: list[str]
    cnpjs: list[str]
    general: bool
    amendment: int
    language: Language
    passages: int
    first_question: str | None
    actor: str
    added_at: datetime

    def same_customer(self, other: "Entry") -> bool:
        """A document with no known customer holds both parties' CNPJs, so one set must hold the other."""
        if self.number == other.number:
            return True
        if self.general or other.general:
            return False
        if self.cnpjs and other.cnpjs:
            return set(self.cnpjs) <= set(other.cnpjs) or set(other.cnpjs) <= set(self.cnpjs)
        return self.thread == other.thread != EVERYONE and self.first_question == other.first_question


@dataclass(frozen=True)
class Hit:
    """`elsewhere` holds the search's terms that stand anywhere in the document. `cosine` is 0 with no vectors."""

    entry: Entry
    passage: Passage
    elsewhere: frozenset[str]
    cosine: float


def text_hash(text: str) -> str:
    """Equal for the same words and numbers, whatever the format, case, accents and line breaks."""
    kept = re.findall(r"\d(?:[.,]?\d)*|[^\W\d_]+|[%$]", fold(text))
    return hashlib.sha256(" ".join(kept).encode()).hexdigest()


def entries(connection: Connection, *conditions: ColumnElement[bool]) -> list[Entry]:
    columns = [documents.c[field.name] for field in fields(Entry)]
    return [Entry(*row) for row in connection.execute(select(*columns).where(*conditions).order_by(documents.c.number))]


def stored_passages(connection: Connection, where: ColumnElement[bool]) -> Iterable[tuple[tuple[int, int], Passage]]:
    for row in connection.execute(select(passages).where(where).order_by(passages.c.document, passages.c.position)):
        yield (row.document, row.position), Passage(Evidence.model_validate(row.evidence), row.heading)
