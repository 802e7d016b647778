"""Histories, scheduled writes, the audit trail's author, precedents kept whole, and what the sandbox holds of deals."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_NEVER_CUT = 1_000  # an example was cut at the end of a line, short of 1,500 characters


def upgrade() -> None:
    op.create_table(
        "history",
        sa.Column("number", sa.Integer, primary_key=True),
        *_texts("platform", "tax_id", "proposal", "thread", "actor", "step"),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
    )
    op.create_index("history_customer", "history", ["platform", "tax_id"])
    op.create_index("ix_history_proposal", "history", ["proposal"])
    op.add_column("ledger", sa.Column("due", sa.Date))
    op.create_index("ix_ledger_due", "ledger", ["due"])
    op.create_table(
        "sandbox_extras",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        *_texts("tax_id", "key"),
        sa.Column("body", sa.JSON, nullable=False),
        sa.UniqueConstraint("tax_id", "key", name="sandbox_extra_once"),
    )
    op.add_column("audit", sa.Column("author", sa.Text))
    op.add_column("sandbox_plans", sa.Column("based_on", sa.Text))
    op.create_index("ix_sandbox_plans_based_on", "sandbox_plans", ["based_on"])
    with op.batch_alter_table("sandbox_contracts") as contracts:
        contracts.add_column(sa.Column("deal", sa.Text, nullable=False, server_default=""))
        contracts.add_column(sa.Column("billed_to", sa.Text))
        contracts.drop_constraint("sandbox_contract_once", type_="unique")
        contracts.create_unique_constraint("sandbox_contract_once", ["customer", "plan", "start_date", "deal"])
    op.create_index("ix_sandbox_contracts_billed_to", "sandbox_contracts", ["billed_to"])
    op.add_column("precedents", sa.Column("source", sa.Text))
    op.add_column("precedents", sa.Column("reading", sa.JSON))
    _complete_precedents()


def _complete_precedents() -> None:
    """From the example's lines, where the archive has just one document of that name."""
    connection = op.get_bind()
    table = sa.table("precedents", sa.column("id"), sa.column("source"), sa.column("reading", sa.JSON))
    found = sa.text(
        "SELECT p.id, p.example, min(d.id) FROM precedents p JOIN archive_documents d ON d.name = p.file_name "
        "GROUP BY p.id, p.example HAVING count(DISTINCT d.id) = 1"
    )
    for id, example, source in connection.execute(found).all():
        if len(example) <= _NEVER_CUT:
            connection.execute(table.update().where(table.c.id == id).values(source=source, reading=_reading(example)))


def _reading(example: str) -> Any:
    tree: dict[str, Any] = {}
    for path, _, rest in (line.partition(" = ") for line in filter(None, example.split("\n"))):
        *parents, last = path.split(".")
        holder = tree
        for name in parents:
            holder = holder.setdefault(name, {})
        holder[last] = json.JSONDecoder().raw_decode(rest)[0]
    return _with_lists(tree)


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    inner = {name: _with_lists(value) for name, value in node.items()}
    return [inner[name] for name in sorted(inner, key=int)] if inner and all(map(str.isdigit, inner)) else inner


def _texts(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]
