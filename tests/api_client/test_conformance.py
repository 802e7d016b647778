"""What every platform must do alike."""

import json
import logging
from datetime import date

import httpx
import pytest

from aira_chat.api_client.connect import connect
from aira_chat.api_client.writer import Writer
from aira_chat.errors import PlatformError
from aira_chat.pricing.compare import compare
from aira_chat.schemas.records import Meter
from aira_chat.settings import Settings
from tests.api_client.records import TAX_ID, YEAR, change, contract, create, customer, plan, results, tax_id
from tests.api_client.world import error_before, no_connection


def test_an_empty_platform_holds_nothing(world):
    platform = world.platform
    assert (platform.find_customer(TAX_ID), platform.find_plan("Corporativo")) == (None, None)
    assert platform.customers().items == platform.plans().items == platform.contracts().items == []
    assert platform.contracts(TAX_ID).items == platform.search_customers("pão") == platform.meters() == []


@pytest.mark.parametrize("number", [TAX_ID, "12ABC34501DE35"])
def test_a_customer_comes_back_as_it_was_written(world, number):
    [outcome] = world.approve(world.propose(customer(tax_id=number)))

    found = world.platform.find_customer(number)
    assert (outcome.outcome, outcome.id, outcome.detail) == ("written", found.id, "")
    assert found.record.record() == customer(tax_id=number)
    assert [each.id for each in world.platform.customers().items] == [found.id]


def test_a_customer_with_only_the_required_fields_comes_back_so(world):
    address = {"zip_code": "01001000", "street": "Rodovia BR 116, km 4", "number": "s/n", "city": "Itu", "state": "SP"}
    world.write(customer(trade_name=None, address=address))
    assert world.platform.find_customer(TAX_ID).record.record() == customer(trade_name=None, address=address)


@pytest.mark.parametrize("text", ["Padaria", "são joão", "11.222.333/0001-81", TAX_ID])
def test_customers_are_searched_by_name_or_cnpj(world, text):
    world.write(customer(), customer(tax_id=tax_id(1), legal_name="Oficina Central S.A.", trade_name=None))
    assert [each.record.tax_id for each in world.platform.search_customers(text)] == [TAX_ID]


def test_a_list_goes_past_its_first_page(world, monkeypatch):
    monkeypatch.setattr("aira_chat.api_client.aira_routes.PAGE", 2)
    monkeypatch.setattr("aira_chat.api_client.lago.pages.PAGE", 2)
    world.write(*(customer(tax_id=tax_id(number)) for number in range(5)))
    assert sorted(each.record.tax_id for each in world.platform.customers().items) == [tax_id(n) for n in range(5)]


def test_a_plan_comes_back_equal_whatever_the_case_of_its_name(world):
    [id] = world.write(plan(name="Gestão Pro"))

    found = world.platform.find_plan("  gestao  PRO")
    assert (found.id, found.record.name, found.from_ledger) == (id, "Gestão Pro", world.name == "aira")
    assert compare(plan(), found.record).verdict == "equal"
    assert world.platform.plans().items == [found]


def test_names_that_differ_by_a_sign_are_two_plans(world):
    world.write(plan(name="Pro"), plan(name="Pro+", fixed_fee="990"))
    assert [world.platform.find_plan(name).record.fixed_fee for name in ("Pro", "Pro+")] == [490, 990]


@pytest.mark.parametrize("name", ["sandbox", "lago"])
def test_two_plans_share_a_meter(world_of, name):
    world = world_of(name)
    world.write(plan(), plan(name="Outro"))
    assert world.platform.meters() == [Meter(code="consultas_de_cpf", name="Consultas de CPF", aggregation="sum")]


def test_a_contract_comes_back_with_every_term(world):
    terms = contract(end_date=f"{YEAR}-12-31", due_day=10, renews_on=f"{YEAR + 1}-02-01", adjustment_index="IPCA")
    outcomes = world.approve(world.propose(customer(), plan(), terms))

    assert (outcomes[2].outcome, outcomes[2].detail) == ("written", "")
    for listing in (world.platform.contracts(TAX_ID), world.platform.contracts()):
        assert [(each.id, each.record) for each in listing.items] == [(outcomes[2].id, terms)]
    assert world.platform.contracts(tax_id(1)).items == []


def test_terms_with_no_place_on_the_platform_are_named_before_approval(world):
    findings = world.platform.check(create(contract(renews_on=f"{YEAR}-12-31")))
    assert [finding.code for finding in findings] == ([] if world.name == "sandbox" else ["platform.unkept"])


def test_a_customer_may_have_contracts_on_two_plans(world):
    world.write(customer(), plan(), plan(name="Extra"), contract(), contract(plan="Extra"))
    assert world.counts() == (1, 2, 2)


def test_a_contract_is_ended_and_followed_by_another(world):
    *_, old = world.write(customer(), plan(), contract())
    end = change(old, contract(), "end", end_date=f"{YEAR}-06-30")

    *_, new = world.write(plan(name="Novo"), end, create(contract(plan="Novo", start_date=f"{YEAR}-07-01"), follows=1))

    held = {each.id: each.record for each in world.platform.contracts(TAX_ID).items}
    assert held == {
        old: contract(end_date=date(YEAR, 6, 30)),
        new: contract(plan="Novo", start_date=date(YEAR, 7, 1), replaces=old),
    }


def test_a_contract_is_corrected(world):
    *_, id = world.write(customer(), plan(), before := contract(end_date=f"{YEAR}-12-31"))
    world.write(change(id, before, start_date=f"{YEAR}-03-01", end_date=None))
    assert [each.record for each in world.platform.contracts(TAX_ID).items] == [contract(start_date=f"{YEAR}-03-01")]


@pytest.mark.parametrize("name", ["sandbox", "aira"])
def test_a_contract_moves_to_the_right_plan(world_of, name):
    world = world_of(name)
    *_, id = world.write(customer(), plan(), plan(name="Certo"), contract())
    world.write(change(id, contract(), plan="Certo"))
    assert [(each.id, each.record.plan) for each in world.platform.contracts(TAX_ID).items] == [(id, "Certo")]


@pytest.mark.parametrize("name", ["sandbox", "lago"])
def test_the_same_change_may_be_made_again_later(world_of, name):
    world = world_of(name)
    [id] = world.write(now := customer(emails=["a@x.example"]))
    for email in ("b@x.example", "a@x.example", "b@x.example"):
        world.write(write := change(id, now, emails=[email]))
        now = write.after
        assert world.platform.find_customer(TAX_ID).record.emails == [email]


@pytest.mark.parametrize(
    ("there", "cause"),
    [(plan(), "CNPJ 11.222.333/0001-81 não está cadastrado"), (customer(), "plano “Corporativo” não está cadastrado")],
)
def test_a_contract_needs_its_customer_and_its_plan(world, there, cause):
    world.write(there)
    [outcome] = world.approve(world.propose(contract()))
    assert outcome.outcome == "failed"
    assert cause in outcome.detail
    assert sum(world.counts()) == 1


@pytest.mark.parametrize("record", [customer(legal_name="Outra Ltda."), plan(fixed_fee="1"), contract(due_day=5)])
def test_a_record_made_meanwhile_is_never_overwritten(world, record):
    late = world.propose(record, thread="t2")
    assert not world.writer.is_stale(late)
    world.write(customer(), plan(), contract())
    sent = len(world.network.writes)

    assert world.writer.is_stale(late)
    [outcome] = world.approve(late)
    assert (outcome.outcome, outcome.manual) == ("failed", False)
    assert "já existe" in outcome.detail
    assert len(world.network.writes) == sent


def test_a_record_changed_meanwhile_is_never_overwritten(world):
    *_, id = world.write(customer(), plan(), contract())
    late = world.propose(change(id, contract(), "end", end_date=f"{YEAR}-06-30"), thread="t2")
    assert not world.writer.is_stale(late)
    world.write(change(id, contract(), end_date=f"{YEAR}-09-30"))

    assert world.writer.is_stale(late)
    [outcome] = world.approve(late)
    assert outcome.outcome == "failed"
    assert f"a plataforma tem {YEAR}-09-30" in outcome.detail
    assert world.platform.contracts(TAX_ID).items[0].record.end_date == date(YEAR, 9, 30)


def test_a_second_click_sends_nothing(world):
    proposal = world.propose(customer(), plan(), contract())
    assert world.writer.outcomes(proposal) == []
    first = world.approve(proposal)
    requests, lines = len(world.network.requests), world.store.audit.entries()

    assert not world.writer.is_stale(proposal)
    assert world.writer.run(proposal, "bia") == world.writer.outcomes(proposal) == first
    assert results(first) == ["written"] * 3
    assert (len(world.network.requests), world.store.audit.entries()) == (requests, lines)


def test_checks_and_payloads_make_no_request(world):
    for write in map(create, (customer(), plan(), contract())):
        world.platform.check(write)
        world.platform.payloads(write)
    assert world.network.requests == []


def test_what_is_sent_is_what_was_shown(world):
    proposal = world.propose(customer())
    world.approve(proposal)
    [shown], [sent] = proposal.writes[0].payloads, world.network.writes
    assert (sent.method, json.loads(sent.content)) == (shown.method, shown.body)
    assert sent.url.path.endswith(shown.path)


def test_a_plan_or_a_cnpj_is_never_changed(world):
    writes = [change("id", plan(), fixed_fee="1"), change("id", customer(), tax_id=tax_id(1))]
    codes = [finding.code for write in writes for finding in world.platform.check(write)]
    assert codes == ["abilities.plan_fixed", "abilities.tax_id_fixed"]
    assert results(world.approve(world.propose(*writes))) == ["failed", "failed"]
    assert world.network.requests == []


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (no_connection, "não está respondendo (ConnectError)"),
        (error_before, "HTTP 500 boom"),
        (lambda *_: httpx.Response(200, text="<html>"), "não tem o formato esperado"),
        (lambda *_: httpx.Response(200, json={"something": "else"}), "não tem o formato esperado"),
        (lambda *_: httpx.Response(301, headers={"Location": "https://elsewhere.test"}), "redirecionou"),
    ],
)
def test_a_failed_read_is_never_taken_for_an_absent_record(world, fault, words):
    world.network.read_fault = fault
    with pytest.raises(PlatformError) as raised:
        world.platform.find_customer(TAX_ID)
    [finding] = world.platform.diagnose()
    assert words in str(raised.value)
    assert (finding.severity, words in finding.message) == ("error", True)


def test_the_doctor_tells_a_good_address_from_a_wrong_one(world):
    assert [finding.code for finding in world.platform.diagnose()] == ["platform.reached"]
    world.connect("http://billing.test/app")
    assert [finding.code for finding in world.platform.diagnose()] == ["platform.plain_http", "platform.wrong_address"]


@pytest.mark.parametrize("name", ["aira", "lago"])
def test_a_key_that_the_platform_echoes_is_seen_nowhere(world_of, name, caplog, tmp_path):
    world, key = world_of(name), "wrong-key-0123456789"
    platform = connect(Settings(platform=name, platform_url="https://billing.test", platform_key=key), world.store)
    caplog.set_level(logging.DEBUG)

    [outcome] = Writer(platform, world.store).run(world.propose(customer()), "ana")

    assert "AIRA_PLATFORM_KEY" in outcome.detail
    assert "***" in outcome.detail
    assert key not in f"{outcome} {platform.diagnose()} {caplog.text} {world.store.audit.entries()}"
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.glob("home/*.db*"))
