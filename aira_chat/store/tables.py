"""The schema as it is today. A change here needs a revision in `migrations/versions`."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """Always in UTC, since SQLite keeps no time zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Words(TypeDecorator[str]):
    """Text from outside may hold a NUL, which PostgreSQL refuses, or half a surrogate pair, which both do."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


metadata = MetaData()

threads = Table(
    "threads",
    metadata,
    Column("id", Words, primary_key=True),
    Column("owner", Words, nullable=False, index=True),
    Column("title", Words, nullable=False),
    Column("created_at", Moment, nullable=False, default=now),
    Column("updated_at", Moment, nullable=False, default=now),
)

transcript = Table(
    "transcript",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("thread", Words, nullable=False, index=True),
    Column("entry", JSON, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("id", Words, primary_key=True),
    Column("kept", Boolean, nullable=False, default=False),
    Column("data", LargeBinary, nullable=False),
)

file_uses = Table(
    "file_uses",
    metadata,
    Column("thread", Words, primary_key=True),
    Column("file", Words, ForeignKey("files.id"), primary_key=True, index=True),
)

proposals = Table(
    "proposals",
    metadata,
    Column("id", Words, primary_key=True),
    Column("thread", Words, nullable=False, index=True),
    Column("owner", Words, nullable=False),
    Column("status", Words, nullable=False, index=True),
    Column("created_at", Moment, nullable=False, default=now),
    Column("body", JSON, nullable=False),
)

proposal_customers = Table(
    "proposal_customers",
    metadata,
    Column("tax_id", Words, primary_key=True),
    Column("proposal", Words, ForeignKey("proposals.id", ondelete="CASCADE"), primary_key=True, index=True),
)

_IN_DOUBT = text("state IN ('sending', 'unknown')")

ledger = Table(
    "ledger",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("platform", Words, nullable=False),
    Column("proposal", Words, nullable=False),
    Column("position", Integer, nullable=False),
    Column("kind", Words, nullable=False),
    Column("key", Words, nullable=False),
    Column("state", Words, nullable=False),
    Column("record_id", Words),
    Column("updated_at", Moment, nullable=False),
    Column("body", JSON, nullable=False),
    Column("due", Date, index=True),
    UniqueConstraint("platform", "proposal", "position", name="ledger_once"),
    Index("ledger_claim", "platform", "kind", "key", unique=True, sqlite_where=_IN_DOUBT, postgresql_where=_IN_DOUBT),
    Index("ledger_key", "platform", "kind", "key"),
)

history = Table(
    "history",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("platform", Words, nullable=False),
    Column("tax_id", Words, nullable=False),
    Column("proposal", Words, nullable=False, index=True),
    Column("thread", Words, nullable=False),
    Column("actor", Words, nullable=False),
    Column("at", Moment, nullable=False, default=now),
    Column("finished", Boolean, nullable=False),
    Column("step", Words, nullable=False),
    Index("history_customer", "platform", "tax_id"),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("when", Moment, nullable=False, default=now),
    Column("actor", Words, nullable=False),
    Column("thread", Words, nullable=False),
    Column("proposal", Words, nullable=False),
    Column("position", Integer, nullable=False),
    Column("platform", Words, nullable=False),
    Column("action", Words, nullable=False),
    Column("kind", Words, nullable=False),
    Column("key", Words, nullable=False),
    Column("record_id", Words, index=True),
    Column("files", Words, nullable=False),
    Column("payload", Words, nullable=False),
    Column("answer", Words, nullable=False),
    Column("outcome", Words, nullable=False),
    Column("detail", Words, nullable=False),
    Column("author", Words),
    Index("audit_write", "proposal", "position"),
)

telemetry = Table(
    "telemetry",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Moment, nullable=False, default=now, index=True),
    Column("thread", Words),
    Column("turn", Integer),
    Column("step", Words, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("outcome", Words, nullable=False),
    Column("detail", JSON, nullable=False),
)

cache = Table(
    "cache",
    metadata,
    Column("key", Words, primary_key=True),
    Column("value", Words, nullable=False),
    Column("thread", Words, index=True),
    Column("created_at", Moment, nullable=False, default=now),
)

# What the sandbox platform holds. Only `aira_chat.sandbox` touches these.

sandbox_customers = Table(
    "sandbox_customers",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("external_id", Words, nullable=False, unique=True),
    Column("tax_id", Words, unique=True),
    Column("search", Words, nullable=False),
    Column("body", JSON, nullable=False),
)

sandbox_meters = Table(
    "sandbox_meters",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("code", Words, nullable=False, unique=True),
    Column("body", JSON, nullable=False),
)

sandbox_plans = Table(
    "sandbox_plans",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("name", Words, nullable=False, unique=True),
    Column("body", JSON, nullable=False),
    Column("based_on", Words, index=True),
)

sandbox_contracts = Table(
    "sandbox_contracts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("customer", Words, ForeignKey("sandbox_customers.id"), nullable=False),
    Column("plan", Words, ForeignKey("sandbox_plans.id"), nullable=False),
    Column("start_date", Words, nullable=False),
    Column("body", JSON, nullable=False),
    Column("deal", Words, nullable=False, server_default=""),
    Column("billed_to", Words, index=True),
    UniqueConstraint("customer", "plan", "start_date", "deal", name="sandbox_contract_once"),
)

sandbox_extras = Table(
    "sandbox_extras",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Words, nullable=False, unique=True),
    Column("tax_id", Words, nullable=False),
    Column("key", Words, nullable=False),
    Column("body", JSON, nullable=False),
    UniqueConstraint("tax_id", "key", name="sandbox_extra_once"),
)
