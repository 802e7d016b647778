"""Where hosted Aira differs: plans are typed, contracts cannot be listed, and the CNPJ is in a payment account."""

from contextlib import nullcontext

import httpx
import pytest

from aira_chat.api_client.abilities import check_plan
from aira_chat.errors import AiraError, PlatformError
from aira_chat.schemas.records import Meter
from tests.api_client import world as faults
from tests.api_client.records import TAX_ID, YEAR, change, contract, create, customer, plan, results, tax_id

ACCOUNT = {"businessName": "Padaria São João Ltda.", "taxId": "11.222.333/0001-81", "emails": ["a@x.example"]}


def test_a_plan_ends_as_the_values_for_the_form(aira):
    seats = {"metric": "Usuários", "aggregation": "last", "mode": "volume"}
    seats["tiers"] = [{"up_to": "10", "unit_price": "30"}, {"unit_price": "28", "flat_fee": "50"}]
    limits = [
        {"covers": ["Usuários"], "minimum": "90"},
        {"covers": ["Usuários", "Consultas de CPF"], "with_fixed_fee": True, "minimum": "1000"},
    ]
    proposal = aira.propose(plan(charges=[*plan().charges, seats], limits=limits))

    [outcome] = aira.writer.run(proposal, "ana")

    assert (outcome.outcome, outcome.manual, aira.network.requests) == ("failed", True, [])
    assert outcome.detail.splitlines() == [
        "Crie o plano na Aira com exatamente estes valores:",
        "Nome: Corporativo",
        "Cobrança: mensal, em BRL",
        "Mensalidade: R$ 490,00",
        "Franquia mínima (sem contar a mensalidade): R$ 510,00",
        "Métrica “Consultas de CPF”: recurso consultas_de_cpf (soma)",
        "  Modelo Integral, sem valor fixo, mínimo de R$ 0,00",
        "  Faixas progressivas: cada faixa cobra só as suas unidades",
        "  Até 100: R$ 0,00 por unidade, mais R$ 0,00 fixos",
        "  Acima de 100 até 1.000: R$ 0,35 por unidade, mais R$ 0,00 fixos",
        "  Acima de 1.000: R$ 0,25 por unidade, mais R$ 0,00 fixos",
        "Métrica “Usuários”: recurso usuarios (último valor do período)",
        "  Modelo Integral, sem valor fixo, mínimo de R$ 90,00",
        "  Faixa única: a faixa alcançada vale para todas as unidades",
        "  Até 10: R$ 30,00 por unidade, mais R$ 0,00 fixos",
        "  Acima de 10: R$ 28,00 por unidade, mais R$ 50,00 fixos",
    ]


def test_the_contract_waits_for_the_plans_id_and_the_plan_is_marked_as_not_read_back(aira):
    proposal = aira.propose(customer(), plan(), contract())
    assert results(aira.writer.run(proposal, "ana")) == ["written", "failed", "failed"]
    assert aira.writer.settle(proposal, 1, "ana", None).manual

    id = aira.fake.add_plan("Corporativo")
    settled = aira.writer.settle(proposal, 1, "ana", f"https://app.aira.test/plans/{id.upper()}")

    assert (settled.outcome, settled.id, "não conferido" in settled.detail) == ("written", id, True)
    assert results(aira.writer.run(proposal, "ana")) == ["written"] * 3
    assert [each.from_ledger for each in aira.platform.plans().items] == [True]
    for listing in (aira.platform.plans(), aira.platform.contracts()):
        assert "registro do Aira Chat" in listing.caveat


def test_a_word_or_another_plans_id_is_not_taken_as_the_id(aira):
    [taken] = aira.write(plan(name="Outro"))
    proposal = aira.propose(plan())
    aira.writer.run(proposal, "ana")
    for given, words in (("pronto", "não parece um id"), (taken, "“Outro” já está registrado")):
        with pytest.raises(AiraError, match=words):
            aira.writer.settle(proposal, 0, "ana", given)
    assert aira.writer.outcomes(proposal)[0].manual


def test_the_id_of_the_wrong_plan_shows_when_the_contract_is_read_back(aira):
    proposal = aira.propose(customer(), plan(), contract())
    aira.writer.run(proposal, "ana")
    aira.writer.settle(proposal, 1, "ana", aira.fake.add_plan("Básico"))
    assert "é, na Aira, o do plano “Básico”" in aira.writer.run(proposal, "ana")[2].detail


@pytest.fixture
def in_doubt(aira):
    aira.write(customer(), plan())
    aira.network.faults = {1: faults.lost_reply}
    proposal = aira.propose(contract())
    assert results(aira.approve(proposal)) == ["unknown"]
    return proposal


def test_an_unknown_contract_is_sent_again_by_nobody(aira, in_doubt):
    colleague = aira.propose(contract(), thread="t2")
    assert results(aira.approve(in_doubt)) == results(aira.approve(colleague, "bia")) == ["unknown"]
    assert results(aira.writer.outcomes(colleague)) == ["unknown"]
    assert aira.counts() == (1, 1, 1)


def test_the_claim_alone_stops_a_twin_contract_when_a_lock_is_lost(aira, monkeypatch):
    aira.write(customer(), plan())
    proposal, requests = aira.propose(contract()), aira.platform.requests
    monkeypatch.setattr(aira.store, "lock", lambda name: nullcontext())

    def while_another_approval_finishes(write):
        monkeypatch.setattr(aira.platform, "requests", requests)
        aira.approve(proposal, "bia")
        return requests(write)

    monkeypatch.setattr(aira.platform, "requests", while_another_approval_finishes)
    assert (results(aira.approve(proposal)), aira.counts()) == (["written"], (1, 1, 1))


def test_the_id_given_for_an_unknown_contract_is_checked(aira, in_doubt):
    [real] = aira.fake.contracts
    [other] = aira.write(contract(start_date=f"{YEAR}-05-01"))
    for wrong in ("", "no-such-id", other):
        with pytest.raises(AiraError, match="não é o desse registro"):
            aira.writer.settle(in_doubt, 0, "ana", wrong)

    assert aira.writer.settle(in_doubt, 0, "bia", real).outcome == "written"
    assert aira.writer.settle(in_doubt, 0, "bia", None).id == real
    assert [(line["actor"], line["outcome"]) for line in aira.store.audit.entries(real)] == [("bia", "written")]


def test_a_colleague_can_settle_a_claim_whose_conversation_is_gone(aira, in_doubt):
    aira.fake.contracts.clear()
    colleague = aira.propose(contract(), thread="t2")
    aira.approve(colleague, "bia")

    assert aira.writer.settle(colleague, 0, "bia", None).outcome == "failed"

    assert results(aira.approve(colleague, "bia")) == ["written"]
    assert aira.writer.is_stale(in_doubt)
    assert results(aira.approve(in_doubt)) == ["failed"]
    assert aira.counts() == (1, 1, 1)


def test_a_contract_deleted_in_aira_may_be_made_again_but_not_one_that_it_never_showed(aira):
    aira.write(customer(), plan(), contract())
    aira.fake.contracts.clear()
    aira.network.read_fault = lambda far_end, request: (
        httpx.Response(404) if "/contracts/" in request.url.path else far_end(request)
    )
    [first], [second] = (aira.approve(aira.propose(contract())) for _ in range(2))
    assert (first.outcome, "não mostra" in first.detail, second.outcome) == ("unknown", True, "unknown")
    assert aira.counts() == (1, 1, 1)


@pytest.mark.parametrize("generation", ["A", "B"])
def test_both_shapes_of_payment_account_are_read(aira, generation):
    aira.fake.generation = generation
    aira.write(customer(), plan(), contract())
    assert aira.platform.find_customer(TAX_ID).record.record() == customer()


def test_a_customer_made_by_someone_else_is_found_by_name_and_then_remembered(aira):
    aira.fake.add_customer("crm-6", "Padaria Central", ACCOUNT | {"taxId": tax_id(1)})
    theirs = aira.fake.add_customer("crm-7", "PADARIA (matriz)", ACCOUNT | {"zipCode": "?"}, archived_at="2020-01-01")
    proposal = aira.propose(customer())

    assert aira.writer.is_stale(proposal)

    found = aira.platform.find_customer(TAX_ID)
    assert (found.id, found.record.tax_id, found.record.zip_code) == (theirs["id"], TAX_ID, None)
    assert [finding.code for finding in found.record.findings] == ["platform.odd_value", "platform.archived"]
    assert results(aira.approve(proposal)) == ["failed"]


def test_a_contract_goes_on_the_account_with_its_cnpj(aira):
    id = aira.fake.add_customer(TAX_ID, "Grupo", ACCOUNT | {"taxId": tax_id(1)})["id"]
    aira.write(plan())
    assert "não tem uma conta de pagamento" in aira.approve(aira.propose(contract()))[0].detail

    aira.fake.accounts[id].append(("second", ACCOUNT))
    [written] = aira.write(contract())
    assert aira.fake.contracts[written]["paymentAccountId"] == "second"


@pytest.mark.parametrize("merges", [True, False])
def test_a_change_keeps_what_was_set_in_aira_whether_put_merges_or_replaces(aira, merges):
    aira.fake.put_merges = merges
    *_, id = aira.write(customer(), plan(), before := contract(end_date=f"{YEAR}-12-31", due_day=10))
    terms = aira.fake.contracts[id]["contract"]
    terms.update(theirs := {"billingEndDay": 25, "planIds": [*terms["planIds"], aira.fake.add_plan("Adicional")]})

    [outcome] = aira.approve(aira.propose(change(id, before, end_date=None, due_day=None, due_days=15)))

    assert (outcome.outcome, outcome.detail) == ("written", "")
    assert theirs.items() <= aira.fake.contracts[id]["contract"].items()


def test_resources_are_meters_and_a_list_may_be_a_bare_array(aira):
    aira.fake.bare_lists = True
    aira.fake.resources = [{"id": "r", "name": f"Vida {n}", "aggregation": "last_during_period"} for n in range(101)]
    aira.fake.resources[0]["archivedAt"] = "2020-01-01"
    meters = aira.platform.meters()
    assert (len(meters), meters[-1]) == (100, Meter(code="vida_100", name="Vida 100", aggregation="last"))


def test_a_list_that_ignores_the_offset_does_not_go_on_for_ever(aira):
    page = {"items": [{"id": "r", "name": "Vidas", "aggregation": "sum"}], "hasMore": True}
    aira.network.read_fault = lambda *_: httpx.Response(200, json=page)
    with pytest.raises(PlatformError, match="mesma página"):
        aira.platform.meters()


def test_a_repeated_page_of_customers_is_noticed_though_their_accounts_were_fetched(aira):
    page = {"items": [{"id": "c", "externalId": "c", "name": "Acme"}], "hasMore": True}
    answers = iter([page, {"items": []}] * 3)  # a page, then its customer's accounts
    aira.network.read_fault = lambda *_: httpx.Response(200, json=next(answers))
    with pytest.raises(PlatformError, match="mesma página"):
        aira.platform.customers()


def test_a_customer_cannot_be_changed(aira):
    [finding] = aira.platform.check(change("id", customer(), trade_name="Outro"))
    assert (finding.severity, finding.code) == ("error", "abilities.aira_customer_fixed")
    assert aira.platform.check(create(customer())) == []


FLAT = {"metric": "A", "tiers": [{"unit_price": "1"}]}
FALLING = FLAT | {"mode": "volume", "tiers": [{"up_to": "100", "flat_fee": "1000"}, {"unit_price": "1.1"}]}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"charges": [FALLING]}, [("error", "pricing.total_falls")]),
        ({"charges": [FLAT | {"aggregation": "max"}]}, [("error", "abilities.aira_peak")]),
        ({"limits": [{"covers": ["A"], "maximum": "5"}]}, [("error", "abilities.cap")]),
        ({"setup_fee": "100"}, [("error", "abilities.setup_fee")]),
        ({"charges": [FLAT | {"included": "5"}]}, [("warning", "abilities.aira_graduated")]),
        ({"charges": [FLAT | {"tiers": [{"package_size": "5"}]}]}, [("warning", "abilities.aira_packages")]),
        ({"interval": "year"}, [("warning", "abilities.aira_period")]),
    ],
)
def test_what_the_form_cannot_hold_is_said_before_approval(changes, expected):
    findings = check_plan("aira", plan(**{"charges": [FLAT]} | changes))
    assert [(each.severity, each.code) for each in findings] == [*expected, ("info", "abilities.aira_by_hand")]
