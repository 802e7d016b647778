"""Carries out an approved proposal: each write in order, and each exactly once."""

import re
from collections import defaultdict
from contextlib import AbstractContextManager

from aira_chat.api_client.delivery import Delivery, write_lock
from aira_chat.api_client.http import Refused
from aira_chat.api_client.matching import natural_key, twin
from aira_chat.api_client.platform import Platform
from aira_chat.errors import AiraError, PlatformError
from aira_chat.messages import number, say
from aira_chat.progress import report
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.compact import lean
from aira_chat.schemas.proposal import Outcome, Proposal, Write
from aira_chat.schemas.records import Contract, Extra
from aira_chat.store.ledger import Entry
from aira_chat.store.store import Store

PATIENCE = 3  # Writes in a row that may find the platform in trouble before the rest are left for later.
PROGRESS_EVERY = 25
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


class Writer:
    def __init__(self, platform: Platform, store: Store) -> None:
        self._platform = platform
        self._store = store
        self._ledger = store.ledger
        self._delivery = Delivery(platform, store.ledger)

    def run(self, proposal: Proposal, actor: str) -> list[Outcome]:
        """One outcome for each write. Safe to call again, and from several processes at once."""
        if proposal.platform != self._platform.name:
            raise AiraError(say("writer.other_platform", theirs=proposal.platform, ours=self._platform.name))
        entries: list[Entry] = []
        troubles: list[str] = []
        for index, needs in enumerate(_dependencies(proposal.writes)):
            _progress("writer.writing", index, proposal)
            if len(troubles) >= PATIENCE:
                entries.append(self._entry(proposal, index, actor, say("writer.left", cause=troubles[-1])))
                continue
            with self._lock(proposal.writes[index]):
                entry, trouble = self._write(proposal, index, actor, {each: entries[each] for each in needs})
            # The proposal's own write will do from here, and a long list is not held twice.
            entries.append(lean(entry.model_copy(update={"write": proposal.writes[index]})))
            troubles = [*troubles, trouble] if trouble else []
        return [lean(self._outcome(entry)) for entry in entries]

    def outcomes(self, proposal: Proposal) -> list[Outcome]:
        """What the ledger knows of the writes tried so far. Makes no request."""
        entries = self._ledger.of_proposal(self._platform.address, proposal.id)
        return [self._outcome(entries[index]) for index in sorted(entries)]

    def is_stale(self, proposal: Proposal) -> bool:
        """Whether the platform no longer matches what the proposal assumed. Its own writes do not count."""
        changing: set[str | None] = set()
        for index, write in enumerate(proposal.writes):
            _progress("writer.checking", index, proposal)
            with self._lock(write):
                entry = self._ledger.get(self._platform.address, proposal.id, index)
                if entry and entry.state == "lost":
                    entry = self._delivery.resolve(entry)
                if entry and (entry.state == "written" or entry.due):
                    continue
                if not (entry and entry.in_doubt) and self._delivery.conflict(write, changing):
                    return True
            changing.add(write.record_id)
        return False

    def settle(self, proposal: Proposal, index: int, actor: str, record_id: str | None) -> Outcome:
        """Takes the operator's word on an unknown or a manual write: its id, or None if it did not arrive.

        Sends nothing; `run` goes on from here. Raises `AiraError` for an id that cannot be this write's.
        """
        write = proposal.writes[index]
        with self._lock(write):
            own = self._entry(proposal, index, actor)
            claim = None if own.state == "written" else self._ledger.claim_on(own.platform, write.kind, own.key)
            entry = (claim or own).model_copy(update={"actor": actor})
            if record_id is not None and (entry.in_doubt or entry.state == "manual"):
                id = self._verified(entry, record_id)
                entry = entry.model_copy(update={"state": "written", "record_id": id, "detail": ""})
                self._ledger.record(entry, answer=say("writer.said_arrived"))
                self._delivery.read_back(entry)
            elif entry.in_doubt:
                self._ledger.record(entry.model_copy(update={"state": "lost", "detail": say("writer.said_lost")}))
            return self._outcome(self._entry(proposal, index, actor))

    def _verified(self, entry: Entry, record_id: str) -> str:
        write, record_id = entry.write, record_id.strip()
        if entry.state != "manual":
            found = self._platform.read(write.kind, record_id) if record_id else None
            ours = found and natural_key(found.record) in (entry.key, natural_key(write.after))
            if not (found and ours):
                raise AiraError(say("writer.wrong_id", id=record_id))
            return found.id
        if not (match := _UUID.search(record_id)):  # The address of the plan's page will do.
            raise AiraError(say("writer.not_an_id", id=record_id))
        if taken := self._platform.read(write.kind, match[0].lower()) or twin(self._platform, write.after):
            raise AiraError(say("writer.id_taken", id=taken.id, name=getattr(taken.record, "name", "")))
        return match[0].lower()

    def _write(self, proposal: Proposal, index: int, actor: str, needs: dict[int, Entry]) -> tuple[Entry, str | None]:
        """The entry, and the cause when the platform itself is in trouble."""
        entry = self._entry(proposal, index, actor)
        write = entry.write
        if entry.due:  # Once scheduled, it is the schedule's to send.
            return entry, None
        if entry.unsent:
            if unmet := [each for each in needs.values() if not _can_build_on(each)]:
                key = (
                    "writer.needs_plan"
                    if unmet[0].state == "written" and unmet[0].write.kind == "plan"
                    else "writer.needs"
                )
                return self._delivery.fail(entry, say(key, position=unmet[0].position + 1)), None
            if write.follows is not None:
                after = write.after.model_copy(update={"replaces": needs[write.follows].record_id})
                entry = entry.model_copy(update={"write": write.model_copy(update={"after": after})})
        try:
            return self._delivery.deliver(entry), None
        except PlatformError as error:
            entry = self._entry(proposal, index, actor)
            if entry.unsent:
                entry = self._delivery.fail(entry, str(error))
            return entry, None if isinstance(error, Refused) else str(error)

    def _entry(self, proposal: Proposal, index: int, actor: str, detail: str = "") -> Entry:
        """The ledger's entry, or one for a write not yet tried."""
        if entry := self._ledger.get(self._platform.address, proposal.id, index):
            return entry.model_copy(update={"actor": actor})
        write = proposal.writes[index]
        quoted = {evidence.file_id for evidence in write.evidence.values()}
        return Entry(
            platform=self._platform.address,
            proposal=proposal.id,
            position=index,
            key=natural_key(write.before or write.after),
            write=write.model_copy(update={"evidence": {}, "source_points": []}),  # Quotes go with their conversation.
            thread=proposal.thread,
            actor=actor,
            author=", ".join(proposal.authors),
            files=[file for file in proposal.files if file.id in quoted] or proposal.files,
            detail=detail,
        )

    def _outcome(self, entry: Entry) -> Outcome:
        write = entry.write
        outcome = Outcome(index=entry.position, kind=write.kind, outcome="failed", detail=entry.detail)
        if entry.waiting:
            return outcome.model_copy(update={"outcome": "scheduled", "id": entry.record_id})
        if entry.read_back == "inactive":
            return outcome.model_copy(update={"id": entry.record_id})
        if entry.state == "written":
            return outcome.model_copy(update={"outcome": "written", "id": entry.record_id})
        if entry.in_doubt or self._ledger.claim_on(entry.platform, write.kind, entry.key):
            return outcome.model_copy(update={"outcome": "unknown", "detail": entry.detail or say("writer.cut_short")})
        return outcome.model_copy(update={"manual": entry.state == "manual"})

    def _lock(self, write: Write) -> AbstractContextManager[None]:
        return write_lock(self._store, write)


def _can_build_on(entry: Entry) -> bool:
    """No contract goes on a plan that may bill something other than what was approved."""
    if entry.write.kind == "plan":
        return entry.state == "written" and entry.read_back in ("same", "impossible")
    return entry.waiting or (entry.state == "written" and entry.read_back != "inactive")


def _dependencies(writes: list[Write]) -> list[list[int]]:
    """For each write, the earlier ones that must have succeeded.

    A contract waits for its customer and for every plan of that customer's contracts, so that an old
    contract is not ended when the plan of its successor could not be made. It also waits for the customer's
    contract before it: they come in an order in which no day is ever billed twice.
    """
    plans_of: dict[str, set[str]] = defaultdict(set)
    for write in writes:
        if isinstance(write.after, Contract):
            plans_of[write.after.tax_id].add(plan_key(write.after.plan))
    made: dict[tuple[str, str], int] = {}
    needs = []
    for index, write in enumerate(writes):
        record = write.after
        if isinstance(record, Contract):
            names = [("customer", record.tax_id), *(("plan", name) for name in plans_of[record.tax_id])]
            names += [("customer", record.billed_to or ""), ("contract", record.tax_id)]
        else:
            names = [("customer", record.tax_id), ("contract", record.tax_id)] if isinstance(record, Extra) else []
        earlier = {made.get(name) for name in names} | {write.follows}
        needs.append(sorted(each for each in earlier if each is not None))
        made[write.kind, record.tax_id if isinstance(record, Contract) else natural_key(record)] = index
    return needs


def _progress(key: str, index: int, proposal: Proposal) -> None:
    if index % PROGRESS_EVERY == 0 and len(proposal.writes) > PROGRESS_EVERY:
        report(say(key, done=number(index), total=number(len(proposal.writes))))
