"""Conversations, files, proposals, the ledger, the audit trail, telemetry, the cache and the sandbox."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _conversations()
    _ledger()
    _audit()
    _housekeeping()
    _sandbox()


def _required(name: str, kind: Any = sa.Text, *constraints: sa.ForeignKey, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *constraints, nullable=False, **options)


def _conversations() -> None:
    op.create_table(
        "threads",
        _required("id", primary_key=True),
        _required("owner", index=True),
        _required("title"),
        _required("created_at", sa.DateTime),
        _required("updated_at", sa.DateTime),
    )
    op.create_table(
        "transcript",
        _required("id", sa.Integer, primary_key=True),
        _required("thread", index=True),
        _required("entry", sa.JSON),
    )
    op.create_table(
        "files",
        _required("id", primary_key=True),
        _required("kept", sa.Boolean),
        _required("data", sa.LargeBinary),
    )
    op.create_table(
        "file_uses",
        _required("thread", primary_key=True),
        _required("file", sa.Text, sa.ForeignKey("files.id"), primary_key=True, index=True),
    )
    op.create_table(
        "proposals",
        _required("id", primary_key=True),
        _required("thread", index=True),
        _required("owner"),
        _required("status", index=True),
        _required("created_at", sa.DateTime),
        _required("body", sa.JSON),
    )
    op.create_table(
        "proposal_customers",
        _required("tax_id", primary_key=True),
        _required("proposal", sa.Text, sa.ForeignKey("proposals.id", ondelete="CASCADE"), primary_key=True, index=True),
    )


def _ledger() -> None:
    op.create_table(
        "ledger",
        _required("id", sa.Integer, primary_key=True),
        _required("platform"),
        _required("proposal"),
        _required("position", sa.Integer),
        _required("kind"),
        _required("key"),
        _required("state"),
        sa.Column("record_id", sa.Text),
        _required("updated_at", sa.DateTime),
        _required("body", sa.JSON),
        sa.UniqueConstraint("platform", "proposal", "position", name="ledger_once"),
    )
    key, in_doubt = ["platform", "kind", "key"], sa.text("state IN ('sending', 'unknown')")
    op.create_index("ledger_claim", "ledger", key, unique=True, sqlite_where=in_doubt, postgresql_where=in_doubt)
    op.create_index("ledger_key", "ledger", key)


def _audit() -> None:
    op.create_table(
        "audit",
        _required("id", sa.Integer, primary_key=True),
        _required("when", sa.DateTime),
        *map(_required, ("actor", "thread", "proposal")),
        _required("position", sa.Integer),
        *map(_required, ("platform", "action", "kind", "key")),
        sa.Column("record_id", sa.Text, index=True),
        *map(_required, ("files", "payload", "answer", "outcome", "detail")),
    )
    op.create_index("audit_write", "audit", ["proposal", "position"])
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql"
            " AS $$ BEGIN RAISE EXCEPTION 'the audit trail is append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit"
            " FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()"
        )
        return
    refuse = "BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END"
    op.execute(f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit {refuse}")
    op.execute(f"CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit {refuse}")
    # INSERT OR REPLACE deletes a row without firing the trigger above.
    taken = "WHEN EXISTS (SELECT 1 FROM audit WHERE id = NEW.id)"
    op.execute(f"CREATE TRIGGER audit_no_replace BEFORE INSERT ON audit {taken} {refuse}")


def _housekeeping() -> None:
    op.create_table(
        "telemetry",
        _required("id", sa.Integer, primary_key=True),
        _required("at", sa.DateTime, index=True),
        sa.Column("thread", sa.Text),
        sa.Column("turn", sa.Integer),
        _required("step"),
        _required("seconds", sa.Float),
        _required("outcome"),
        _required("detail", sa.JSON),
    )
    op.create_table(
        "cache",
        _required("key", primary_key=True),
        _required("value"),
        sa.Column("thread", sa.Text, index=True),
        _required("created_at", sa.DateTime),
    )


def _sandbox() -> None:
    op.create_table(
        "sandbox_customers",
        _required("number", sa.Integer, primary_key=True),
        _required("id", unique=True),
        _required("external_id", unique=True),
        sa.Column("tax_id", sa.Text, unique=True),
        _required("search"),
        _required("body", sa.JSON),
    )
    op.create_table(
        "sandbox_meters",
        _required("number", sa.Integer, primary_key=True),
        _required("code", unique=True),
        _required("body", sa.JSON),
    )
    op.create_table(
        "sandbox_plans",
        _required("number", sa.Integer, primary_key=True),
        _required("id", unique=True),
        _required("name", unique=True),
        _required("body", sa.JSON),
    )
    op.create_table(
        "sandbox_contracts",
        _required("number", sa.Integer, primary_key=True),
        _required("id", unique=True),
        _required("customer", sa.Text, sa.ForeignKey("sandbox_customers.id")),
        _required("plan", sa.Text, sa.ForeignKey("sandbox_plans.id")),
        _required("start_date"),
        _required("body", sa.JSON),
        sa.UniqueConstraint("customer", "plan", "start_date", name="sandbox_contract_once"),
    )
