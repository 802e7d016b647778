"""Order, dependencies, the audit trail and the ledger's scope."""

import json

import pytest

from aira_chat import progress
from aira_chat.api_client.connect import connect
from aira_chat.errors import AiraError
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.proposal import FileRef
from aira_chat.settings import Settings
from aira_chat.store.audit import COLUMNS
from tests.api_client import world as faults
from tests.api_client.records import SOURCE, TAX_ID, YEAR, change, contract, create, customer, plan, results, tax_id


def test_one_bad_row_stops_only_what_depends_on_it(sandbox):
    sandbox.network.faults = {1: faults.refusal}
    rows = [record for n in range(3) for record in (customer(tax_id=tax_id(n)), contract(tax_id=tax_id(n)))]

    outcomes = sandbox.approve(sandbox.propose(plan(), *rows))

    assert results(outcomes) == ["written", "failed", "failed", "written", "written", "written", "written"]
    assert [outcome.index for outcome in outcomes] == list(range(7))
    assert len(sandbox.network.writes) == 6


def test_a_contract_is_not_ended_when_its_successors_plan_failed(sandbox):
    *_, old = sandbox.write(customer(), plan(), contract())
    sandbox.network.faults = {3: faults.refusal}
    end = change(old, contract(), "end", end_date=f"{YEAR}-06-30")
    proposal = sandbox.propose(
        plan(name="Novo"), end, create(contract(plan="Novo", start_date=f"{YEAR}-07-01"), follows=1)
    )

    assert results(sandbox.approve(proposal)) == ["failed"] * 3
    assert [each.record for each in sandbox.platform.contracts().items] == [contract()]
    assert results(sandbox.approve(proposal)) == ["written"] * 3


def test_the_same_row_twice_is_written_once(sandbox):
    assert results(sandbox.approve(sandbox.propose(customer(), customer()))) == ["written", "failed"]


def test_two_changes_to_one_record_do_not_overtake_each_other(sandbox):
    *_, id = sandbox.write(customer(), plan(), contract())
    first = change(id, contract(), due_day=5)
    proposal = sandbox.propose(first, change(id, first.after, "end", end_date=f"{YEAR}-06-30"))
    assert not sandbox.writer.is_stale(proposal)
    assert results(sandbox.approve(proposal)) == ["written", "written"]


def test_a_correction_never_turns_a_contract_into_the_twin_of_another(world):
    *_, id = world.write(customer(), plan(), contract(), later := contract(start_date=f"{YEAR}-03-01"))
    [outcome] = world.approve(world.propose(change(id, later, start_date=f"{YEAR}-02-01")))
    assert (outcome.outcome, "já existe" in outcome.detail) == ("failed", True)


def test_a_record_that_is_gone_overtakes_its_change(world):
    assert world.writer.is_stale(world.propose(change("../gone", contract(), due_day=5)))


def test_a_customer_deleted_on_the_platform_can_be_registered_again(lago):
    lago.write(customer())
    lago.fake.customers.clear()
    lago.write(customer())
    assert lago.counts() == (1, 0, 0)


def test_the_ledger_of_one_address_says_nothing_of_another(sandbox):
    proposal = sandbox.propose(customer())
    sandbox.approve(proposal)
    sandbox.connect("https://billing.test:8443")
    assert sandbox.writer.outcomes(proposal) == []


def test_a_proposal_for_another_platform_is_refused(sandbox):
    proposal = sandbox.propose(customer()).model_copy(update={"platform": "lago"})
    with pytest.raises(AiraError, match="feita para a plataforma lago"):
        sandbox.approve(proposal)
    assert sandbox.network.requests == []


def test_a_write_that_could_not_be_read_back_says_so_and_is_read_later(sandbox):
    def then_goes_down(far_end, request):
        sandbox.network.read_fault = faults.error_before
        return far_end(request)

    sandbox.network.faults = {0: then_goes_down}
    proposal = sandbox.propose(customer())
    [first] = sandbox.approve(proposal)
    sandbox.network.read_fault = None
    [second] = sandbox.approve(proposal)

    assert (first.outcome, "não consegui conferir" in first.detail) == ("written", True)
    assert (second.id, second.detail) == (first.id, "")


def test_a_field_that_the_platform_changed_is_reported(sandbox):
    def mangles(far_end, request):
        return far_end(type(request)("POST", request.url, content=request.content.replace(b'"120"', b'"12"')))

    sandbox.network.faults = {0: mangles}
    [outcome] = sandbox.approve(sandbox.propose(customer()))
    assert (outcome.outcome, "esperava 120, e a plataforma tem 12." in outcome.detail) == ("written", True)
    lines = sandbox.store.audit.entries(outcome.id)
    assert [(line["outcome"], line["detail"]) for line in lines] == [("written", ""), ("note", outcome.detail)]


def test_a_long_list_reports_progress(sandbox):
    steps = []
    with progress.listening(steps.append):
        sandbox.write(*(customer(tax_id=tax_id(number)) for number in range(30)))
    assert steps == ["Gravando na plataforma: 0 de 30", "Gravando na plataforma: 25 de 30"]


def test_the_audit_trail_tells_who_what_and_from_where(sandbox):
    proposal = sandbox.propose(customer(), plan(), contract())
    customer_id, plan_id, contract_id = (outcome.id for outcome in sandbox.approve(proposal, "ana@x.example"))

    [line] = sandbox.store.audit.entries(contract_id)

    assert tuple(line) == COLUMNS
    assert line | {"when": "", "payload": "", "answer": ""} == {
        "when": "",
        "actor": "ana@x.example",
        "thread": "t1",
        "proposal": proposal.id,
        "platform": "sandbox https://billing.test",
        "action": "create",
        "kind": "contract",
        "key": f"{TAX_ID} {YEAR}-02-01 corporativo",
        "record_id": contract_id,
        "files": f"contrato.pdf (sha256:{SOURCE.id})",
        "payload": "",
        "answer": "",
        "outcome": "written",
        "detail": "",
        "author": "ana@x.example",
    }
    sent = json.loads(line["payload"])[0]["body"]
    assert (sent["customerId"], sent["contract"]["planIds"]) == (customer_id, [plan_id])
    assert json.loads(line["answer"])[0]["contract"]["id"] == contract_id
    assert len(sandbox.store.audit.entries()) == 3


def test_each_row_is_audited_with_the_file_that_it_was_read_from(sandbox):
    other = FileRef(id="cd" * 32, name="outro.pdf")
    write = create(customer(), evidence={"tax_id": Evidence(file_id=other.id, quote="palavras do contrato")})
    proposal = sandbox.propose(write).model_copy(update={"files": [SOURCE, other]})
    sandbox.approve(proposal)
    assert sandbox.store.audit.entries()[0]["files"] == f"outro.pdf (sha256:{other.id})"
    assert "palavras" not in str(sandbox.store.ledger.of_proposal(sandbox.platform.address, proposal.id))


def test_the_audit_trail_keeps_each_attempt(sandbox):
    sandbox.network.faults = {0: faults.refusal, 1: faults.lost_reply}
    proposal = sandbox.propose(customer())
    sandbox.approve(proposal, "ana")
    sandbox.approve(proposal, "bia")
    lines = sandbox.store.audit.entries()
    assert [(line["actor"], line["outcome"]) for line in lines] == [
        ("ana", "failed"),
        ("bia", "unknown"),
        ("bia", "written"),
    ]
    assert "not today" in lines[0]["answer"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"platform": "lago"}, "defina AIRA_PLATFORM_KEY"),
        ({"platform": "aira", "platform_key": "se\ngredo"}, "Copie a chave de novo"),
        ({"platform_url": "billing.test"}, "AIRA_PLATFORM_URL precisa"),
        ({"platform_url": "https://ana:segredo@billing.test"}, "sem usuário, senha"),
        ({"platform_url": "https://billing.test/?key=segredo"}, "sem usuário, senha"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(sqlite, settings, words):
    with pytest.raises(AiraError, match=words) as raised:
        connect(Settings(**settings), sqlite)
    assert "gredo" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "url", "address"),
    [
        ("aira", None, "aira https://api.useaira.com"),
        ("aira", "https://billing.test/v1/", "aira https://billing.test"),
        ("lago", None, "lago https://api.getlago.com/api/v1/"),
        ("lago", "https://billing.test/api/v1/", "lago https://billing.test/api/v1"),
    ],
)
def test_an_address_may_be_written_with_or_without_its_version(sqlite, name, url, address):
    assert connect(Settings(platform=name, platform_url=url, platform_key="k"), sqlite).address == address.rstrip("/")
