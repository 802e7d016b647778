"""Histories, scheduled writes, the audit trail's author, and what the sandbox holds of deals."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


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


def _texts(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]
