"""Approved writes that a platform cannot date ahead. They wait in the ledger, and each is sent on its day, once."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from aira_chat.api_client.delivery import Delivery, write_lock
from aira_chat.api_client.platform import Platform
from aira_chat.describe import describe
from aira_chat.errors import AiraError, PlatformError
from aira_chat.messages import day, say
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Kind, Schema
from aira_chat.store.ledger import Entry
from aira_chat.store.store import Store


class Scheduled(Schema):
    """One line of `send-due --json`."""

    id: str
    kind: Kind
    tax_id: str
    due: date
    proposal: str
    description: str
    outcome: Literal["scheduled", "written", "failed", "unknown", "withdrawn"]
    detail: str = ""


class Schedule:
    def __init__(self, platform: Platform, store: Store) -> None:
        self._platform = platform
        self._store = store
        self._ledger = store.ledger
        self._delivery = Delivery(platform, store.ledger)

    def waiting(self) -> list[Scheduled]:
        """The soonest first. Makes no request."""
        return [_line(entry) for entry in self._ledger.waiting(self._platform.address)]

    def overdue(self) -> Finding | None:
        """A warning when a write's day has passed. Makes no request."""
        if not (late := [each for each in self.waiting() if each.due < self._platform.today()]):
            return None
        return Finding.of("warning", "schedule.overdue", count=len(late), since=day(late[0].due))

    def send_due(self) -> Iterator[Scheduled]:
        """Safe to run again, and from several processes at once. One that fails waits for the next run."""
        for seen in self._ledger.waiting(self._platform.address):
            if seen.due and seen.due <= self._platform.today():
                with write_lock(self._store, seen.write):
                    line = self._send(entry) if (entry := self._now(seen)).waiting else None
                if line:
                    yield line

    def withdraw(self, id: str, actor: str) -> Scheduled:
        """Gives up on a charge or a credit. A deal's phase goes by `cancel` or `undo`, which mend its neighbours."""
        for seen in self._ledger.waiting(self._platform.address):
            if seen.record_id == id and seen.write.kind == "contract":
                raise AiraError(say("schedule.is_a_phase", proposal=seen.proposal))
            if seen.record_id == id:
                with write_lock(self._store, seen.write):
                    if self._delivery.withdraw(self._now(seen), actor):
                        return _line(self._now(seen))
        raise AiraError(say("schedule.not_waiting", id=id))

    def _send(self, entry: Entry) -> Scheduled:
        try:
            entry = self._delivery.deliver(entry)
        except PlatformError as error:
            entry = self._now(entry)
            entry = self._delivery.fail(entry, str(error)) if entry.unsent else entry
        line = _line(entry)
        if entry.state == "written":  # Sent late, it may have missed an invoice.
            missed = [finding.message for finding in self._platform.check(entry.write) if finding.cost]
            line.detail = " ".join(filter(None, [line.detail, *missed]))
        return line

    def _now(self, entry: Entry) -> Entry:
        return self._ledger.get(entry.platform, entry.proposal, entry.position) or entry


def _line(entry: Entry) -> Scheduled:
    outcome = "unknown" if entry.in_doubt else "failed" if entry.state == "lost" else entry.state
    fields = {"id": entry.record_id, "kind": entry.write.kind, "tax_id": getattr(entry.write.after, "tax_id", "")}
    fields |= {"description": " ".join(describe(entry.write.after).split()), "outcome": outcome}
    return Scheduled.model_validate(fields | entry.model_dump(include={"due", "proposal", "detail"}))
