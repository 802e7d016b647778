"""Gets one write to the platform exactly once. The caller holds the lock on its record.

    claim in the ledger -> send -> record the id -> read back

Whenever the answer is lost, the record is looked up before anything is sent again. A write that is due
on a later day stops in the ledger, and comes through here again on that day.
"""

import zlib
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import Any

from aira_chat.api_client import http
from aira_chat.api_client.matching import differences, natural_key, target, twin
from aira_chat.api_client.platform import Held, Platform, Stored
from aira_chat.errors import PlatformError
from aira_chat.messages import day, say
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Plan, Record
from aira_chat.store.ledger import Entry, Ledger
from aira_chat.store.store import Store

ATTEMPTS = 3
LOCKS = 64  # Customers share this many locks, so that a long list leaves no file for each row.


def write_lock(store: Store, write: Write) -> AbstractContextManager[None]:
    """All plans share one lock, since they share meters."""
    record = write.after
    return store.lock(f"write {'plans' if isinstance(record, Plan) else zlib.crc32(record.tax_id.encode()) % LOCKS}")


class Delivery:
    def __init__(self, platform: Platform, ledger: Ledger) -> None:
        self._platform = platform
        self._ledger = ledger

    def deliver(self, entry: Entry) -> Entry:
        """Raises `PlatformError` when the platform is in trouble. The ledger then says how far the write got."""
        entry = self.resolve(entry)
        if entry.state == "written":
            return self.read_back(entry)
        if entry.in_doubt:
            return entry
        if refusals := [
            finding.message for finding in self._platform.check(entry.write) if finding.severity == "error"
        ]:
            return self.fail(entry, " ".join(refusals))
        rival = self._ledger.claim_on(entry.platform, entry.write.kind, entry.key)
        if rival and self.resolve(rival).in_doubt:
            return self.fail(entry, say("writer.rival", actor=rival.actor))
        return self._send(entry)

    def _send(self, entry: Entry) -> Entry:
        for attempt in range(ATTEMPTS):
            if conflict := self.conflict(entry.write, is_scheduled=entry.waiting):
                return self.fail(entry, conflict)
            if entry.write.due and entry.write.action == "void":
                return self._unschedule(entry)
            if (due := entry.write.due) and due > self._platform.today():
                id, detail = (
                    entry.write.reference or f"{entry.proposal}-{entry.position}",
                    say("schedule.waits", due=day(due)),
                )
                return self._record(entry, state="scheduled", due=due, record_id=id, detail=detail)
            if form := self._platform.form(entry.write):
                return self._record(entry, state="manual", detail=form, sent=form)
            entry = self._send_once(entry)
            if entry.state == "unknown":
                http.pause(attempt)  # The request may still be on its way.
                entry = self.resolve(entry)
            if entry.state != "lost":
                return self.read_back(entry)
        raise PlatformError(entry.detail)

    def _unschedule(self, entry: Entry) -> Entry:
        write = entry.write
        done = entry.model_copy(update={"state": "written", "record_id": write.record_id, "read_back": "same"})
        done.detail = say("schedule.withdrawn")
        for waiting in self._ledger.waiting(entry.platform, getattr(write.after, "tax_id", None)):
            if waiting.record_id == write.record_id and self.withdraw(waiting, entry.actor, done):
                return done
        return self.fail(entry, say("schedule.already_sent"))

    def withdraw(self, entry: Entry, actor: str, by: Entry | None = None) -> bool:
        """Takes back a scheduled write. False when it has reached the platform, or may have."""
        entry = self.resolve(entry).model_copy(update={"actor": actor, "detail": say("schedule.withdrawn")})
        return self._ledger.withdraw(entry, by)

    def _send_once(self, entry: Entry) -> Entry:
        requests = self._platform.requests(entry.write)
        answers: list[Any] = []
        if not self._ledger.claim(entry, _dump(requests)):
            raise PlatformError(say("writer.claimed"))
        try:
            id = self._platform.send(entry.write, requests, answers)
        except PlatformError as error:
            answers.append(str(error))
            if not isinstance(error, http.NotApplied):
                return self._record(entry, state="unknown", detail=str(error), sent=_dump(requests), answer=answers)
            entry = self.fail(entry, str(error), _dump(requests), answers)
            # A refusal after a lost request may mean that the first one has just arrived.
            if (entry := self.resolve(entry)).state == "written":
                return entry
            raise
        return self._record(entry, state="written", record_id=id, detail="", sent=_dump(requests), answer=answers)

    def resolve(self, entry: Entry) -> Entry:
        """Finds out, where the platform allows, what became of a request whose answer never came."""
        if not (entry.in_doubt or entry.state == "lost"):
            return entry
        write = entry.write
        if not self._platform.can_find(write):
            if entry.in_doubt and entry.record_id and self._platform.read(write.kind, entry.record_id):
                return self._record(entry, state="written", detail="")
            return self._record(entry, state="unknown") if entry.state == "sending" else entry
        found = target(self._platform, write)
        if write.action == "void":
            if not found:
                return self._record(entry, state="written", record_id=write.record_id, detail="")
        # We saw no such record just before we claimed it, so one that is there now is ours, even if it differs.
        elif found and ((entry.in_doubt and write.action == "create") or not self._differ(write.after, found)):
            answer = {"found": found.record.model_dump(mode="json", exclude={"evidence"}, exclude_defaults=True)}
            return self._record(entry, state="written", record_id=found.id, detail="", answer=answer)
        if not entry.in_doubt:
            return entry
        if found and write.before and self._differ(write.before, found):
            return self._record(entry, state="unknown", detail=say("writer.neither"))
        return self._record(entry, state="lost", detail=f"{entry.detail} {say('writer.not_arrived')}".strip())

    def _differ(self, ours: Record, theirs: Stored[Held]) -> list[str]:
        return differences(self._platform, ours, theirs.record)

    def conflict(
        self, write: Write, changing: Collection[str | None] = (), *, is_scheduled: bool = False
    ) -> str | None:
        """How the platform differs from what the write assumes. Records in `changing` are about to change anyway."""
        if write.action != "create":
            if write.record_id in changing:
                return None
            if not (now := target(self._platform, write)):
                return say("writer.gone", id=write.record_id)
            if write.due and not now.due:
                return say("schedule.already_sent")
            if write.before and (changes := self._differ(write.before, now)):
                return say("writer.changed", changes=" ".join(changes))
            if natural_key(now.record) == natural_key(write.after):
                return None
        found = twin(self._platform, write.after, or_scheduled=not is_scheduled)
        return say("writer.exists", id=found.id) if found and found.id not in changing else None

    def read_back(self, entry: Entry) -> Entry:
        """Platforms drop fields in silence. One that differed is read again, in case a person has since fixed it."""
        if entry.state != "written" or entry.read_back in ("same", "impossible"):
            return entry
        try:
            found = self._platform.read(entry.write.kind, entry.record_id or "")
            if found and (requests := self._platform.follow_up(entry.write, found)):
                entry = self._follow_up(entry, requests)
                found = self._platform.read(entry.write.kind, found.id)
        except PlatformError as error:
            return entry.model_copy(update={"detail": say("writer.not_read_back", cause=error)})
        if found and found.from_ledger:
            return self._record(entry, read_back="impossible", detail=say("writer.cannot_read_back"))
        if not self._took_effect(entry.write, found):
            return self._record(entry, state="unknown", read_back=None, detail=say("writer.not_stored"))
        if found and found.inactive:
            return self._record(entry, read_back="inactive", detail=found.remark or "")
        changes = self._differ(entry.write.after, found) if found else []
        if changes := [*changes, *([found.remark] if found and found.remark else [])]:
            return self._record(entry, read_back="different", detail=say("writer.read_back", changes=" ".join(changes)))
        if entry.read_back:
            return self._record(entry, read_back="same", detail="")
        self._ledger.confirm(entry := entry.model_copy(update={"read_back": "same"}))
        return entry

    def _follow_up(self, entry: Entry, requests: list[Payload]) -> Entry:
        """A request that fails is only audited: reading the record again tells what it still lacks."""
        answers: list[Any] = []
        for request in requests:
            try:
                self._platform.send(entry.write, [request], answers)
            except PlatformError as error:
                answers.append(str(error))
        return self._record(entry, _dump(requests), answers, read_back="inactive")

    def _took_effect(self, write: Write, found: Stored[Held] | None) -> bool:
        """A platform may answer with success and store nothing."""
        if write.action == "void" or not found:
            return (write.action == "void") == (found is None)
        return not (write.before and self._differ(write.after, found) and not self._differ(write.before, found))

    def fail(self, entry: Entry, why: str, sent: Any = None, answer: Any = None) -> Entry:
        """A lost write stays lost, so that it is still known as ours if it turns up late."""
        return self._record(entry, sent, answer, state="lost" if entry.state == "lost" else "failed", detail=why)

    def _record(self, entry: Entry, sent: Any = None, answer: Any = None, **changes: Any) -> Entry:
        changed = entry.model_copy(update=changes)
        if changed != entry or sent:
            self._ledger.record(changed, sent, answer)
        return changed


def _dump(requests: list[Payload]) -> list[Any]:
    return [request.model_dump() for request in requests]
