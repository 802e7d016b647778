import pytest

from aira_chat.operations.problems import Invalid, Unclear
from tests.operations.desk import BRANCH, CEDRO, IPE, customer, deal, op, plan


@pytest.mark.parametrize(
    ("operation", "field"),
    [
        ({"op": "delete_everything"}, "op"),
        ("pause", "op"),
        (op("pause", "2040-02-01", untill="2040-03-01"), "untill"),
        (op("pause", "2040-02-30", until="2040-03-01"), "from"),
        (op("pause", 20400201, until="2040-03-01"), "from"),
        (op("pause", "2040-02-01", until="9999-12-31"), "until"),
        (op("pause", "2040-02-01", until="2040-01-31"), "until"),
        (op("give_discount", "2040-02-01", percent="101"), "percent"),
        (op("give_discount", "2040-02-01", percent=10.5), "percent"),
        (op("give_discount", "2040-02-01", percent="10", amount="5"), "percent"),
        (op("adjust_prices", "2040-02-01", percent="-100"), "percent"),
        (op("change_plan", "2040-02-01", plan="Pro Plus"), "plan"),
        (op("change_prices", "2040-02-01", prices={"metrics": {"Boletos": None}}), "prices.metrics.Boletos"),
        (op("change_prices", "2040-02-01", prices={}), "prices"),
        (op("change_terms", set={"due_day": 5}), "from"),
        (op("change_terms", set={"end_date": "2039-01-01"}), "set.end_date"),
        (op("change_terms", "2040-02-01", set={"billed_to": CEDRO}), "set.billed_to"),
        (op("give_discount", "2041-01-01", percent="10"), "from"),
        (op("add_charge", description="ERP", amount="10", month="2040-13"), "month"),
        (op("add_charge", description="ERP", amount="10.001", month="2040-01"), "amount"),
        (op("update_customer", set={"address.zip_code": "1"}), "set.zip_code"),
        (op("update_customer", set={"tax_id": IPE}), "set.tax_id"),
        (op("pause", "2040-02-01", until="2040-03-01", deal="deal-x"), "deal"),
        (customer("52998224724"), "record.tax_id"),
        (customer(IPE, state=None), "record.address.state"),
        (customer(IPE, country="XX"), "record.address.country"),
        (customer(number="7"), "record.tax_id"),
        (deal(due_day=11), "plan"),
    ],
)
def test_bad_input_names_its_field(signed, operation, field):
    signed.do(op("end_deal", last_day="2040-12-31"))
    with pytest.raises(Invalid) as problem:
        signed.changes(operation)
    assert problem.value.field == field


def test_a_lone_unit_price_does_not_fit_tiers(desk):
    tiered = plan()
    tiered["record"]["charges"][0]["tiers"].insert(0, {"up_to": "10", "unit_price": "3"})
    with pytest.raises(Invalid, match="todas as faixas"):
        desk.changes(customer(), tiered, deal(prices={"metrics": {"Consultas": {"unit_price": "1"}}}))


@pytest.mark.parametrize(
    ("named", "found"),
    [
        ("Nova Estrela", IPE),
        ("estrela ltda", CEDRO),
        ("45.723.174/0001-10", IPE),
        ("Estrela", {CEDRO, IPE}),
        ("Velha Estrela", {CEDRO, IPE}),
        ("Estre", set()),
        ("Ltda", set()),
        (BRANCH, set()),
    ],
)
def test_a_name_is_exactly_one_customer_or_a_question_with_the_candidates(desk, named, found):
    desk.do(customer(CEDRO, "Estrela Ltda"), customer(IPE, "Nova Estrela Ltda"), plan())
    if isinstance(found, str):
        assert desk.propose(deal(named)).operations[0].customer == found
        return
    with pytest.raises(Unclear) as question:
        desk.changes(deal(named))
    assert {option.edits[0].value for option in question.value.options} == found


def test_several_deals_an_end_past_the_end_and_an_index_with_no_rate_are_questions(signed):
    signed.do(deal(plan="Max", end_date="2040-06-30"))
    first, second = (line.deal for line in signed.report())
    for operation, field in (
        (op("give_discount", "2040-02-01", percent="10"), "deal"),
        (op("end_deal", last_day="2040-07-31", deal=second), "last_day"),
        (op("adjust_prices", "2041-01-01", index="IPCA"), "percent"),
    ):
        with pytest.raises(Unclear) as question:
            signed.changes(operation)
        assert question.value.field == field
    assert signed.propose(op("give_discount", "2040-07-01", percent="10")).operations[0].deal == first
