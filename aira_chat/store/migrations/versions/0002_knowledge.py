"""The archive, its index and the precedents."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _archive()
    _index()
    op.create_table(
        "precedents",
        sa.Column("id", sa.Integer, primary_key=True),
        *_texts("kind", "text_hash", "example", "actor"),
        sa.Column("file_name", sa.Text),
        sa.Column("corrected", sa.JSON, nullable=False),
        *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("wording", "numbers")),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("kind", "text_hash", name="precedent_once"),
    )


def _texts(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _document(index: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey("archive_documents.number", ondelete="CASCADE")
    return sa.Column("document", sa.Integer, owner, primary_key=True, index=index)


def _archive() -> None:
    op.create_table(
        "archive_documents",
        sa.Column("number", sa.Integer, primary_key=True),
        *_texts("thread", "id", "text_hash", "name", "language", "lexicon", "actor"),
        *(sa.Column(name, sa.Text) for name in ("tax_id", "legal_name", "first_question")),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("names", "cnpjs")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("amendment", "passages", "postings")),
        sa.Column("general", sa.Boolean, nullable=False, index=True),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("thread", "id", name="archive_bytes_once"),
        sa.UniqueConstraint("thread", "text_hash", name="archive_text_once"),
    )
    op.create_table(
        "archive_passages",
        _document(),
        sa.Column("position", sa.Integer, primary_key=True),
        *_texts("heading"),
        sa.Column("evidence", sa.JSON, nullable=False),
    )


def _index() -> None:
    op.create_table(
        "archive_postings",
        sa.Column("term", sa.Text, primary_key=True),
        _document(index=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("weight", sa.Float, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "archive_vectors",
        _document(),
        *_texts("model"),
        sa.Column("matrix", sa.LargeBinary, nullable=False),
    )
