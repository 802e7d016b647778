"""Deals on Aira: a contract's status, its index, the plans to type, and what has no route."""

import json

import pytest

from tests.operations.desk import BRANCH, CEDRO, codes, customer, deal, op, plan

DISCOUNT = op("give_discount", "2040-03-01", amount="100", until="2040-04-30", id="x")


def do(aira, *operations):
    proposal = aira.desk.propose(*operations)
    assert {each.outcome for each in aira.approve_operations(proposal)} <= {"written"}
    return proposal


@pytest.fixture
def aira(aira):
    do(aira, customer(), plan())
    return aira


def statuses(aira):
    return [each["status"] for each in aira.fake.contracts.values()]


@pytest.mark.parametrize("flat", [False, True])
def test_a_draft_is_activated(aira, flat):
    aira.fake.new_status, aira.fake.flat_contracts = "draft", flat
    do(aira, deal(due_days=15))
    assert (statuses(aira), aira.desk.totals("2040-01", "2040-01")) == (["active"], "1000")


def test_a_draft_that_aira_will_not_activate_is_not_written_and_bills_nothing(aira):
    aira.fake.new_status, aira.fake.activates = "draft", False
    proposal = aira.desk.propose(deal())

    [outcome] = aira.approve_operations(proposal)

    assert (outcome.outcome, "Uma pessoa precisa ativá-lo" in outcome.detail) == ("failed", True)
    assert (aira.desk.report(), aira.desk.totals("2040-01", "2040-01")) == ([], "0")
    aira.fake.contracts[outcome.id]["status"] = "active"
    assert aira.desk.approve(proposal) == ["written"]
    assert (statuses(aira), len(aira.desk.report())) == (["active"], 1)


@pytest.mark.parametrize(("status", "deals", "words"), [("canceled", 0, "cancelado"), ("suspended", 1, "suspended")])
def test_a_status_set_in_aira_shows_in_the_report(aira, status, deals, words):
    do(aira, deal())
    next(iter(aira.fake.contracts.values()))["status"] = status
    book = aira.book()
    assert len(list(book.report(aira.platform.today()))) == deals
    assert words in " ".join(book.caveats)


def held_terms(aira):
    return next(iter(aira.fake.contracts.values()))["contract"]


def test_the_index_goes_in_a_put_and_is_cleared_there(aira):
    assert "aira.index" in codes(do(aira, deal(adjustment_index="IGP-M")))
    assert held_terms(aira)["rateAdjustmentIndex"] == "igpm"
    do(aira, op("change_terms", "2040-01-01", set={"adjustment_index": None}))
    assert held_terms(aira)["rateAdjustmentIndex"] == "none"


def test_an_index_that_aira_refuses_is_told_and_blocks_nothing(aira):
    [outcome] = aira.approve_operations(aira.desk.propose(deal(adjustment_index="INPC")))
    assert (outcome.outcome, "não aceitou o índice" in outcome.detail) == ("written", True)
    do(aira, op("end_deal", last_day="2040-06-30"))
    assert [(str(each.end_date), each.adjustment_index) for each in aira.desk.contracts()] == [("2040-06-30", "INPC")]


def test_a_put_holds_only_what_its_documented_body_takes(aira):
    do(aira, deal())
    held_terms(aira).update(billingSettings={"billingCycleMinimumAmount": 500}, rateAdjustmentIndex="ipca")
    do(aira, op("end_deal", last_day="2040-06-30"))
    sent = json.loads(aira.network.writes[-1].content)["contract"]
    assert (sent["billingSettings"], sent["rateAdjustmentIndex"]) == ({"billingCycleMinimumAmount": 500}, "ipca")


def test_the_form_for_an_amendment_leads_with_what_differs(aira):
    do(aira, deal())
    [form] = [each.detail for each in aira.writer.run(aira.desk.propose(DISCOUNT), "ana") if each.manual]
    assert form.splitlines()[2:4] == ["Mensalidade: R$ 900,00", "O restante é igual ao plano “Pro”:"]


@pytest.mark.parametrize(
    ("operation", "totals"),
    [
        (op("pause", "2040-06-01", until="2040-06-30"), "1000 900 900 1000 0 1000"),
        (op("change_terms", "2040-06-01", set={"due_day": 5}), "1000 900 900 1000 1000 1000"),
        (op("change_prices", "2040-07-01", prices={"fixed_fee": "900.00"}), "1000 900 900 1000 1000 900"),
        (op("cancel", "2040-03-01", operation="x"), "1000 1000 1000 1000 1000 1000"),
        (op("cancel", "2040-04-01", operation="x"), "1000 900 1000 1000 1000 1000"),
    ],
)
def test_a_change_that_needs_no_new_plan_asks_for_none(aira, operation, totals):
    do(aira, deal(), DISCOUNT)
    do(aira, operation)
    assert (len(aira.fake.plans), aira.desk.totals("2040-02", "2040-07")) == (2, totals)
    assert aira.book().account(CEDRO).new_steps == []


def test_a_person_has_a_deal(aira):
    do(aira, customer("52998224725", "Maria da Silva"), deal("52998224725"))
    assert [each.tax_id for each in aira.desk.report()] == ["52998224725"]


@pytest.mark.parametrize(
    ("operations", "words"),
    [
        ([op("add_charge", description="Visita", amount="5", month="2040-05")], "suba a mensalidade"),
        ([op("grant_credit", "2040-03-01", amount="100")], "dê um desconto"),
        ([op("commit_spend", "2040-03-01", amount="9000", until="2040-12-31")], "franquia mínima"),
        ([op("end_deal", last_day="2039-12-31")], "Cancele na Aira o contrato"),
        ([op("change_terms", "2040-03-01", set={"in_advance": True})], "mensalidade adiantada"),
        ([customer(BRANCH, "Filial"), deal(BRANCH, billed_to=CEDRO)], "quem paga"),
        ([customer("DE811907980", "Nordlicht GmbH", country="DE")], "só mostra clientes no Brasil"),
    ],
)
def test_what_has_no_documented_route_is_refused_with_what_would_work(aira, operations, words):
    do(aira, deal())
    assert words in " ".join(each for own in aira.desk.changes(*operations).refusals.values() for each in own)
