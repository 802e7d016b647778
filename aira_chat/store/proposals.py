"""Proposals, and whether each still waits for a person."""

import base64
import gzip
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter
from sqlalchemy import Engine, Executable, bindparam, exists, select, update

from aira_chat.schemas.book import DealChange
from aira_chat.schemas.compact import LONG, Compactor
from aira_chat.schemas.history import Step
from aira_chat.schemas.operations import Operation
from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.schemas.records import Plan
from aira_chat.store.database import upsert
from aira_chat.store.tables import proposal_customers, proposals

Closed = Literal["approved", "rejected", "superseded"]
_LISTS: dict[str, Any] = {"writes": Write, "steps": Step, "operations": Operation, "deals": DealChange}

# Every turn runs these, and building a statement takes longer than running it.
_PENDING = proposals.c.status == "pending"
_SAVED = select(*proposals.c["body", "owner", "created_at", "status"]).order_by(proposals.c.created_at)
_BY_ID = _SAVED.where(proposals.c.id == bindparam("id"))
_PENDING_ELSEWHERE = _SAVED.where(
    _PENDING,
    proposals.c.thread != bindparam("thread"),
    exists().where(proposal_customers.c.proposal == proposals.c.id, proposal_customers.c.tax_id == bindparam("tax_id")),
)
_SUPERSEDE = update(proposals).where(proposals.c.thread == bindparam("of"), _PENDING).values(status="superseded")


@dataclass(frozen=True)
class SavedProposal:
    proposal: Proposal
    owner: str
    created_at: datetime
    status: Literal["pending"] | Closed


class Proposals:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        save = upsert(engine, proposals)
        self._save = save.on_conflict_do_update(
            index_elements=["id"],
            set_={"status": "pending", "body": save.excluded.body},
            where=proposals.c.status == "superseded",
        )
        self._name_customers = upsert(engine, proposal_customers).on_conflict_do_nothing()

    def save(self, proposal: Proposal, owner: str) -> None:
        """It becomes its conversation's one pending proposal, unless a person has already decided on it."""
        row = {"id": proposal.id, "thread": proposal.thread, "owner": owner, "status": "pending"}
        tax_ids = {write.after.tax_id for write in proposal.writes if not isinstance(write.after, Plan)}
        tax_ids |= proposal.seen.keys()
        with self._engine.begin() as connection:
            connection.execute(_SUPERSEDE, {"of": proposal.thread})
            connection.execute(self._save, row | {"body": _packed(proposal)})
            if tax_ids:
                connection.execute(
                    self._name_customers, [{"tax_id": each, "proposal": proposal.id} for each in tax_ids]
                )

    def close(self, id: str, status: Closed) -> None:
        """Only a pending proposal can be closed: the first decision stands."""
        with self._engine.begin() as connection:
            connection.execute(update(proposals).where(proposals.c.id == id, _PENDING).values(status=status))

    def get(self, id: str) -> SavedProposal | None:
        return next(iter(self._found(_BY_ID, id=id)), None)

    def pending(self, owner: str | None = None) -> list[SavedProposal]:
        """Oldest first."""
        query = _SAVED.where(_PENDING)
        return self._found(query if owner is None else query.where(proposals.c.owner == owner))

    def pending_elsewhere(self, tax_id: str, thread: str) -> list[SavedProposal]:
        """Those of any other conversation that write this customer or a contract of theirs."""
        return self._found(_PENDING_ELSEWHERE, tax_id=tax_id, thread=thread)

    def _found(self, query: Executable, **values: str) -> list[SavedProposal]:
        with self._engine.connect() as connection:
            rows = connection.execute(query, values).all()
        return [SavedProposal(_unpacked(body, owner), owner, *others) for body, owner, *others in rows]


def _packed(proposal: Proposal) -> dict[str, Any]:
    """Each write and step as text, so that a long list is never a whole tree of dictionaries as well.

    In a long proposal, all its lists are compressed as they are written, since the database driver copies the body.
    """
    is_long = len(proposal.writes) + len(proposal.operations) > LONG
    lists = _LISTS if is_long else ("writes", "steps")
    body = proposal.model_dump(mode="json", exclude_defaults=True, exclude={*lists}) | {"seen": proposal.seen}
    for name in lists:
        lines = (each.model_dump_json(exclude_defaults=True) for each in getattr(proposal, name))
        body[name] = _compressed(lines) if is_long else list(lines)
    return body


def _compressed(lines: Iterable[str]) -> str:
    with gzip.open(file := io.BytesIO(), "wt", compresslevel=1, encoding="utf-8", newline="\n") as text:
        text.writelines(f"{line}\n" for line in lines)
    return base64.b64encode(file.getvalue()).decode()


def _lines(compressed: str) -> Iterator[bytes]:
    with gzip.open(io.BytesIO(base64.b64decode(compressed))) as file:
        yield from file


def _unpacked(body: dict[str, Any], owner: str) -> Proposal:
    is_long = isinstance(body["writes"], str)
    compact, lists = Compactor(is_long=is_long), {}
    for name in _LISTS if is_long else ("writes", "steps"):
        lines = _lines(body[name]) if is_long else body.get(name, [])
        lists[name] = [compact(_adapter(name).validate_json(line)) for line in lines]
    proposal = Proposal.model_validate({"authors": [owner]} | body | lists)
    for marks in proposal.evidence.values():
        marks.update({path: compact(mark) for path, mark in marks.items()})
    return proposal


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_LISTS[name])
