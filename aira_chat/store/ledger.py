"""What became of each approved write. Every result is also a line of the audit trail."""

from datetime import date
from typing import Literal

from pydantic import JsonValue
from sqlalchemy import ColumnElement, Engine, or_, select, true
from sqlalchemy.exc import IntegrityError

from aira_chat.schemas.fields import Kind, Schema
from aira_chat.schemas.proposal import FileRef, Write
from aira_chat.store.audit import append_line
from aira_chat.store.database import upsert
from aira_chat.store.tables import ledger, now

# "sending" and "unknown" are in doubt, and hold the claim on their key. "lost" was sent and did not arrive;
# "failed" was refused or never sent; "manual" waits for a person to type it into the platform's own form;
# "scheduled" waits for its day, and "withdrawn" was taken back before it.
State = Literal["sending", "unknown", "written", "lost", "failed", "manual", "scheduled", "withdrawn"]
_UNSENT = ("lost", "failed", "manual", "scheduled")
_SETTLED = ("written", "withdrawn")


class Entry(Schema):
    """One write of one proposal. `platform` includes its address, so a test account's writes are not production's.

    `due` is set once it has been scheduled. It reads back `inactive` when it is on the platform and bills nothing.
    """

    platform: str
    proposal: str
    position: int
    key: str
    write: Write
    thread: str
    actor: str
    author: str = ""
    files: list[FileRef] = []
    state: State = "failed"
    record_id: str | None = None
    read_back: Literal["same", "different", "impossible", "inactive"] | None = None
    detail: str = ""
    due: date | None = None

    @property
    def in_doubt(self) -> bool:
        return self.state in ("sending", "unknown")

    @property
    def unsent(self) -> bool:
        return self.state in _UNSENT

    @property
    def waiting(self) -> bool:
        """Scheduled, and not yet known to be on the platform, however often it was tried."""
        return self.due is not None and self.state not in _SETTLED


class Ledger:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        insert = upsert(engine, ledger)
        changed = {name: insert.excluded[name] for name in ("state", "record_id", "updated_at", "body", "due")}
        once = ["platform", "proposal", "position"]
        self._save = insert.on_conflict_do_update(index_elements=once, set_=changed)
        unsent = or_(*(ledger.c.state == state for state in _UNSENT))
        self._claim = insert.on_conflict_do_update(index_elements=once, set_=changed, where=unsent).returning(
            ledger.c.id
        )

    def claim(self, entry: Entry, sent: JsonValue) -> bool:
        """Marks the write as being sent, unless it is written already or any write on its record is in doubt.

        The database decides, so this holds even for a process that has lost its lock.
        """
        entry = entry.model_copy(update={"state": "sending", "detail": ""})
        try:
            with self._engine.begin() as connection:
                if won := bool(connection.execute(self._claim, _row(entry)).all()):
                    append_line(connection, entry, sent, None)
        except IntegrityError:
            return False
        return won

    def withdraw(self, entry: Entry, by: Entry | None = None) -> bool:
        """Takes back a scheduled write unless it is being sent, and records `by`, the write that does so, with it."""
        entry = entry.model_copy(update={"state": "withdrawn"})
        with self._engine.begin() as connection:
            if won := bool(connection.execute(self._claim, _row(entry)).all()):
                append_line(connection, entry, None, None)
            if won and by:
                connection.execute(self._save, _row(by))
                append_line(connection, by, None, None)
        return won

    def record(self, entry: Entry, sent: JsonValue = None, answer: JsonValue = None) -> None:
        with self._engine.begin() as connection:
            connection.execute(self._save, _row(entry))
            append_line(connection, entry, sent, answer)

    def confirm(self, entry: Entry) -> None:
        """Notes that a write read back as it was sent, which is no news for the audit trail."""
        with self._engine.begin() as connection:
            connection.execute(self._save, _row(entry))

    def get(self, platform: str, proposal: str, position: int) -> Entry | None:
        found = self._where(platform, ledger.c.proposal == proposal, ledger.c.position == position)
        return found[0] if found else None

    def of_proposal(self, platform: str, proposal: str) -> dict[int, Entry]:
        return {entry.position: entry for entry in self._where(platform, ledger.c.proposal == proposal)}

    def claim_on(self, platform: str, kind: Kind, key: str) -> Entry | None:
        """The write in doubt on this record, whichever proposal made it."""
        found = self._where(platform, ledger.c.kind == kind, ledger.c.key == key)
        return next((entry for entry in found if entry.in_doubt), None)

    def written(self, platform: str, kind: Kind, tax_id: str | None = None) -> dict[str, Entry]:
        """The last write to each record, by the record's id. A contract's key starts with its customer's CNPJ."""
        whose = ledger.c.key.startswith(tax_id or "")
        entries = self._where(platform, ledger.c.kind == kind, ledger.c.state == "written", whose)
        last = {entry.record_id: entry for entry in entries if entry.record_id}
        return {id: entry for id, entry in last.items() if entry.write.action != "void"}

    def unconfirmed(self, platform: str, kind: Kind, tax_id: str | None = None) -> list[Entry]:
        """The writes that were sent, and that may be on the platform though no answer said so."""
        sent = ledger.c.state.in_(("sending", "unknown", "lost"))
        return self._where(platform, ledger.c.kind == kind, sent, ledger.c.key.startswith(tax_id or ""))

    def waiting(self, platform: str, tax_id: str | None = None, *, record_id: str | None = None) -> list[Entry]:
        """The scheduled writes still to send, by their day and then in the order of approval."""
        whose = ledger.c.key.startswith(f"{tax_id} " if tax_id else "")
        whose &= ledger.c.record_id == record_id if record_id else true()
        unsettled = (ledger.c.due.is_not(None), ledger.c.state.not_in(_SETTLED))
        return self._where(platform, whose, *unsettled, order=("due", "id"))

    def _where(
        self, platform: str, *conditions: ColumnElement[bool], order: tuple[str, ...] = ("updated_at",)
    ) -> list[Entry]:
        query = select(ledger.c.body).where(ledger.c.platform == platform, *conditions).order_by(*ledger.c[order])
        with self._engine.connect() as connection:
            return [Entry.model_validate(body) for body in connection.scalars(query)]


def _row(entry: Entry) -> dict[str, object]:
    row = entry.model_dump(include={"platform", "proposal", "position", "key", "state", "record_id", "due"})
    return row | {"kind": entry.write.kind, "updated_at": now(), "body": entry.model_dump(mode="json")}
