"""Proposals, and whether each still waits for a person."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Engine, select, update

from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.schemas.records import Plan
from aira_chat.store.database import upsert
from aira_chat.store.tables import proposal_customers, proposals

Closed = Literal["approved", "rejected", "superseded"]

_PENDING = proposals.c.status == "pending"


@dataclass(frozen=True)
class SavedProposal:
    proposal: Proposal
    owner: str
    created_at: datetime
    status: Literal["pending"] | Closed


class Proposals:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def save(self, proposal: Proposal, owner: str) -> None:
        """It becomes its conversation's one pending proposal, unless a person has already decided on it."""
        row = {"id": proposal.id, "thread": proposal.thread, "owner": owner, "status": "pending"}
        save = upsert(self._engine, proposals)
        pending = {"status": "pending", "body": save.excluded.body}
        save = save.on_conflict_do_update(index_elements=["id"], set_=pending, where=proposals.c.status == "superseded")
        tax_ids = {write.after.tax_id for write in proposal.writes if not isinstance(write.after, Plan)}
        with self._engine.begin() as connection:
            earlier = update(proposals).where(proposals.c.thread == proposal.thread, _PENDING)
            connection.execute(earlier.values(status="superseded"))
            connection.execute(save, row | {"body": _packed(proposal)})
            if tax_ids:
                connection.execute(
                    upsert(self._engine, proposal_customers).on_conflict_do_nothing(),
                    [{"tax_id": tax_id, "proposal": proposal.id} for tax_id in tax_ids],
                )

    def close(self, id: str, status: Closed) -> None:
        """Only a pending proposal can be closed: the first decision stands."""
        with self._engine.begin() as connection:
            connection.execute(update(proposals).where(proposals.c.id == id, _PENDING).values(status=status))

    def get(self, id: str) -> SavedProposal | None:
        return next(iter(self._where(proposals.c.id == id)), None)

    def pending(self, owner: str | None = None) -> list[SavedProposal]:
        """Oldest first."""
        return self._where(_PENDING) if owner is None else self._where(_PENDING, proposals.c.owner == owner)

    def pending_for(self, tax_id: str) -> list[SavedProposal]:
        """Whoever's they are, those that write this customer or a contract of theirs."""
        naming = select(proposal_customers.c.proposal).where(proposal_customers.c.tax_id == tax_id)
        return self._where(_PENDING, proposals.c.id.in_(naming))

    def _where(self, *conditions: ColumnElement[bool]) -> list[SavedProposal]:
        columns = proposals.c.body, proposals.c.owner, proposals.c.created_at, proposals.c.status
        with self._engine.connect() as connection:
            rows = connection.execute(select(*columns).where(*conditions).order_by(proposals.c.created_at)).all()
        return [SavedProposal(_unpacked(body), *others) for body, *others in rows]


def _packed(proposal: Proposal) -> dict[str, Any]:
    """Each write as text, so that a long list is never a whole tree of dictionaries as well."""
    writes = [write.model_dump_json(exclude_defaults=True) for write in proposal.writes]
    return proposal.model_dump(mode="json", exclude_defaults=True, exclude={"writes"}) | {"writes": writes}


def _unpacked(body: dict[str, Any]) -> Proposal:
    return Proposal.model_validate(body | {"writes": [Write.model_validate_json(write) for write in body["writes"]]})
