"""The archive, its index and the precedents. Only `aira_chat.knowledge` touches these."""

from sqlalchemy import JSON, Boolean, Column, Float, ForeignKey, Integer, LargeBinary, Table, UniqueConstraint

from aira_chat.store.tables import Moment, Words, metadata, now


def _document() -> Column[int]:
    return Column("document", Integer, ForeignKey("archive_documents.number", ondelete="CASCADE"), primary_key=True)


documents = Table(
    "archive_documents",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("thread", Words, nullable=False),  # empty for a document that is everyone's
    Column("id", Words, nullable=False),
    Column("text_hash", Words, nullable=False),
    Column("name", Words, nullable=False),
    Column("tax_id", Words),
    Column("legal_name", Words),
    Column("names", JSON, nullable=False),
    Column("cnpjs", JSON, nullable=False),
    Column("general", Boolean, nullable=False, index=True),
    Column("amendment", Integer, nullable=False),
    Column("language", Words, nullable=False),
    Column("passages", Integer, nullable=False),
    Column("postings", Integer, nullable=False),
    Column("lexicon", Words, nullable=False),
    Column("first_question", Words),
    Column("actor", Words, nullable=False),
    Column("added_at", Moment, nullable=False, default=now),
    UniqueConstraint("thread", "id", name="archive_bytes_once"),
    UniqueConstraint("thread", "text_hash", name="archive_text_once"),
)

passages = Table(
    "archive_passages",
    metadata,
    _document(),
    Column("position", Integer, primary_key=True),
    Column("heading", Words, nullable=False),
    Column("evidence", JSON, nullable=False),
)

postings = Table(
    "archive_postings",
    metadata,
    Column("term", Words, primary_key=True),
    Column("document", ForeignKey("archive_documents.number", ondelete="CASCADE"), primary_key=True, index=True),
    Column("position", Integer, primary_key=True),
    Column("weight", Float, nullable=False),
    sqlite_with_rowid=False,
)

vectors = Table(
    "archive_vectors",
    metadata,
    _document(),
    Column("model", Words, nullable=False),
    Column("matrix", LargeBinary, nullable=False),  # float16, a row for each passage
)

precedents = Table(
    "precedents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Words, nullable=False),
    Column("text_hash", Words, nullable=False),
    Column("file_name", Words),
    Column("corrected", JSON, nullable=False),
    Column("example", Words, nullable=False),
    Column("source", Words),  # a stored file's id
    Column("reading", JSON(none_as_null=True)),
    Column("wording", LargeBinary, nullable=False),
    Column("numbers", LargeBinary, nullable=False),
    Column("actor", Words, nullable=False),
    Column("added_at", Moment, nullable=False, default=now),
    UniqueConstraint("kind", "text_hash", name="precedent_once"),
)
