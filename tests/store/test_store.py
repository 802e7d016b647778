"""Each part of the store, on both databases."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select, text
from sqlalchemy.exc import DBAPIError

from aira_chat.errors import AiraError
from aira_chat.schemas.proposal import Proposal
from aira_chat.store import tables
from aira_chat.store.ledger import Entry
from aira_chat.store.telemetry import Measure
from tests.api_client.records import TAX_ID, contract, create, customer, plan, tax_id


def soon():
    return datetime.now(UTC) + timedelta(seconds=1)


def count(store, table):
    with store.engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def proposal(thread, revision, *records):
    return Proposal.of(thread, revision, "sandbox", [create(record) for record in records or [customer()]])


def entry(proposal="p1", **changes):
    fields = {"platform": "sandbox", "position": 0, "key": TAX_ID, "thread": "t1", "actor": "ana", "state": "sending"}
    return Entry(proposal=proposal, write=create(customer()), **fields | changes)


def test_a_conversation_keeps_its_first_owner_and_is_listed_only_for_them(store):
    for thread, owner in (("t1", "ana"), ("t2", "ana"), ("t3", "bia"), ("t1", "bia")):
        opened = store.threads.open(thread, owner, f"{owner} \0 {thread}")
    store.threads.append("t1", {"text": "oi"})

    assert (opened.owner, opened.title) == ("ana", "ana \ufffd t1")
    assert [thread.id for thread in store.threads.list("ana")] == ["t1", "t2"]
    assert store.threads.get("t9") is None
    assert store.threads.older_than(store.threads.get("t3").updated_at) == ["t2"]


def test_a_transcript_comes_back_in_order_with_any_text(store):
    said = [{"n": n, "text": "ação \0 \ud83d"} for n in range(4)]
    for each in said:
        store.threads.append("t1", each)
    assert (store.threads.entries("t1"), store.threads.entries("t1", last=2)) == (said, said[2:])
    assert store.threads.entries("t2") == []


def test_a_file_is_stored_once_and_lives_while_something_uses_it(store):
    data = bytes(range(256))
    one, other = store.files.put("a.pdf", data, "t1"), store.files.put("b.pdf", data, "t2")
    assert (one.id, other.id, other.name) == (hashlib.sha256(data).hexdigest(), one.id, "b.pdf")
    assert count(store, tables.files) == 1

    store.threads.delete("t1")
    store.files.release(one.id)
    assert store.files.get(one.id) == data
    store.files.keep(one.id)
    store.threads.delete("t2")
    assert store.files.get(one.id) == data
    store.files.release(one.id)
    for use in (store.files.get, store.files.keep):
        with pytest.raises(AiraError, match="não está mais guardado"):
            use(one.id)


def test_deleting_a_conversation_leaves_only_the_ledger_and_the_audit_trail(store):
    store.threads.open("t1", "ana", "Padaria")
    store.threads.append("t1", {"text": "oi"})
    store.files.put("a.pdf", b"a", "t1")
    store.proposals.save(proposal("t1", 1), "ana")
    store.ledger.record(entry(state="written", record_id="c1"))

    store.threads.delete("t1")

    assert {table.name for table in tables.metadata.sorted_tables if count(store, table)} == {"ledger", "audit"}


def test_a_conversation_has_one_pending_proposal_and_a_decision_stands(store):
    first, second, colleagues = proposal("t1", 1), proposal("t1", 2, plan(), contract()), proposal("t2", 1)
    for each, owner in ((first, "ana"), (second, "ana"), (second, "ana"), (colleagues, "bia")):
        each.authors = [owner]
        store.proposals.save(each, owner)

    assert store.proposals.get(first.id).status == "superseded"
    assert [saved.proposal for saved in store.proposals.pending("ana")] == [second]
    assert [saved.owner for saved in store.proposals.pending_elsewhere(TAX_ID, "t3")] == ["ana", "bia"]
    assert [saved.owner for saved in store.proposals.pending_elsewhere(TAX_ID, "t1")] == ["bia"]
    assert (store.proposals.pending_elsewhere(tax_id(1), "t3"), store.proposals.get("none")) == ([], None)

    store.proposals.close(second.id, "rejected")
    store.proposals.close(second.id, "approved")
    store.proposals.save(second, "ana")
    assert store.proposals.get(second.id).status == "rejected"
    assert [saved.proposal for saved in store.proposals.pending()] == [colleagues]


def test_the_database_allows_one_claim_on_a_record(store):
    def claim(proposal, **changes):
        return store.ledger.claim(entry(proposal, **changes), None)

    assert [claim("p1"), claim("p1"), claim("p2"), claim("p2", platform="lago")] == [True, False, False, True]
    store.ledger.record(entry("p1", state="unknown"))
    assert (claim("p1"), store.ledger.claim_on("sandbox", "customer", TAX_ID).proposal) == (False, "p1")
    store.ledger.record(entry("p1", state="lost"))
    assert claim("p1")
    store.ledger.record(entry("p1", state="written", record_id="c1"))
    assert [claim("p1"), claim("p2")] == [False, True]
    assert list(store.ledger.written("sandbox", "customer")) == ["c1"]


def test_the_database_refuses_to_change_the_audit_trail(store):
    store.ledger.record(entry(state="written", record_id="c1"))
    lines = store.audit.entries()
    own = "INSERT OR REPLACE INTO audit SELECT * FROM audit" if store.engine.name == "sqlite" else "TRUNCATE audit"
    for statement in ("UPDATE audit SET actor = 'bia'", "DELETE FROM audit", own):
        with pytest.raises(DBAPIError, match="append-only"), store.engine.begin() as connection:
            connection.execute(text(statement))
    assert store.audit.entries() == store.audit.entries("c1") == lines != []
    assert abs(datetime.fromisoformat(lines[0]["when"]) - soon()) < timedelta(minutes=5)


def test_telemetry_never_raises_and_is_purged_by_age(store):
    store.telemetry.record("t1", 1, Measure("read", 0.25, "ok", {"pages": 3}))
    store.telemetry.record("t1", 1, Measure("read", 0.25, "ok", {"not json": object()}))
    store.telemetry.record("t1", "one", Measure(None, 0.25, "ok", {}))

    [row] = store.telemetry.rows()
    assert (row.thread, row.turn, row.step, row.seconds, row.detail) == ("t1", 1, "read", 0.25, {"pages": 3})
    assert (store.telemetry.rows(row.at), store.telemetry.rows(soon())) == ([row], [])
    assert (store.telemetry.purge(row.at), store.telemetry.purge(soon())) == (0, 1)


def test_the_cache_keeps_the_last_value_until_it_is_purged(store):
    store.cache.put("k", "one")
    store.cache.put("k", "two")
    assert (store.cache.purge(soon() - timedelta(days=1)), store.cache.get("k")) == (0, "two")
    assert (store.cache.purge(soon()), store.cache.get("k")) == (1, None)


def test_many_operators_at_once_see_only_their_own(store):
    def operate(number):
        thread = f"t{number}"
        with store.lock(thread):
            store.threads.open(thread, f"operator {number}", "title")
            shared = store.files.put("same.pdf", b"same", thread)
            store.threads.append(thread, {"n": number})
            store.proposals.save(proposal(thread, 1), f"operator {number}")
            seen = store.threads.entries(thread), store.files.get(shared.id)
            store.threads.delete(thread)
        return seen

    with ThreadPoolExecutor(25) as pool:
        assert list(pool.map(operate, range(25))) == [([{"n": number}], b"same") for number in range(25)]
    assert count(store, tables.files) == 0
