import pytest

from aira_chat.operations.problems import Invalid
from tests.operations.desk import CEDRO, IPE, codes, customer, deal, op


def undo(proposal):
    return {"op": "undo", "proposal": proposal.id}


@pytest.mark.parametrize(
    ("operation", "totals"),
    [
        (op("give_discount", "2040-02-01", percent="10"), "1000 900 900 1000 1000 1000"),
        (op("adjust_prices", "2040-02-01", percent="10"), "1000 1100 1100 1000 1000 1000"),
        (op("change_plan", "2040-02-01", plan="Max"), "1000 3000 3000 1000 1000 1000"),
        (op("pause", "2040-02-01", until="2040-06-30"), "1000 0 0 1000 1000 1000"),
        (
            op("add_charge", description="ERP", amount="400", month="2040-02", instalments=4),
            "1000 1100 1100 1000 1000 1000",
        ),
        (op("grant_credit", "2040-02-01", amount="9000", price="50"), "1000 50 0 1000 1000 1000"),
        (op("commit_spend", "2040-02-01", until="2040-06-30", amount="9000"), "1000 1000 1000 1000 1000 1000"),
    ],
    ids=lambda value: value["op"] if isinstance(value, dict) else "",
)
def test_cancelling_from_april_and_then_from_its_first_day(signed, operation, totals):
    signed.do(operation | {"id": "mine"})
    signed.do(op("cancel", "2040-04-01", operation="mine"))
    assert signed.totals() == totals
    signed.do(op("cancel", "2040-02-01", operation="mine"))
    assert (signed.totals(), signed.spans()) == ("1000 " * 5 + "1000", [("2040-01-01", None)])
    assert signed.platform.extras().items == []


def test_an_undo_takes_back_only_its_proposal_and_can_itself_be_undone(signed):
    mistake = signed.do(
        op("give_discount", "2040-02-01", percent="50"), op("update_customer", set={"address.number": "9"})
    )
    signed.do(op("give_discount", "2040-04-01", percent="10"))
    undone = signed.do(undo(mistake))
    assert (signed.totals(), signed.platform.find_customer(CEDRO).record.number) == (
        "1000 1000 1000 900 900 900",
        "120",
    )
    assert signed.changes(undo(mistake)).batch.unchanged
    signed.do(undo(undone))
    assert (signed.totals(), signed.platform.find_customer(CEDRO).record.number) == ("1000 500 500 450 450 450", "9")


def test_undoing_an_onboarding_voids_the_deal_and_says_that_the_customer_stays(signed):
    onboarding = signed.do(customer(IPE, "Ipê Roxo Ltda"), deal(IPE))
    assert "operations.records_stay" in codes(signed.do(undo(onboarding)))
    assert (signed.contracts(IPE), signed.platform.find_customer(IPE).record.legal_name) == ([], "Ipê Roxo Ltda")
    signed.do(deal(IPE))
    assert signed.spans(IPE) == [("2040-01-01", None)]


def test_an_ending_reaches_later_phases_and_lists_what_outlives_it(signed):
    signed.do(
        op("change_plan", "2040-05-01", plan="Max"), op("add_charge", description="ERP", amount="7", month="2040-06")
    )
    ending = signed.do(op("end_deal", last_day="2040-02-29"))
    assert [write.action for write in ending.writes] == ["void", "end"]
    assert ("operations.outlives" in codes(ending), signed.totals()) == (True, "1000 1000 0 0 0 7")
    signed.do(undo(ending))
    assert signed.totals() == "1000 1000 1000 1000 3000 3007"


def test_an_operation_that_the_deal_has_changes_nothing_unless_it_was_since_replaced(signed):
    cheap, dear = (op("change_prices", "2040-03-01", prices={"fixed_fee": fee}) for fee in ("500", "2000"))
    adjustment = op("adjust_prices", "2040-05-01", percent="10")
    signed.do(cheap, adjustment)
    again = signed.changes(customer(), deal(due_day=10, adjustment_index="IPCA"), cheap, adjustment)
    assert (again.batch.operations, len(again.batch.unchanged), again.writes) == ([], 4, [])
    signed.do(dear)
    signed.do(cheap)
    assert signed.totals("2040-03", "2040-03") == "500"


def test_a_valid_operation_is_kept_though_it_changes_no_invoice_yet(signed):
    signed.do(op("pause", "2040-02-01", until="2040-02-29", id="pause"))
    assert signed.do(op("give_discount", "2040-02-01", until="2040-02-29", percent="10")).writes == []
    signed.do(op("cancel", "2040-02-01", operation="pause"))
    assert signed.totals("2040-02", "2040-02") == "900"


def test_what_cannot_be_taken_back_says_why(desk):
    registered = desk.do(customer())
    for operation, words in (
        (undo(registered), "nunca são apagados"),
        ({"op": "undo", "proposal": "nope"}, "nope"),
        (op("cancel", "2040-01-01", operation="nope"), "não tem a operação"),
    ):
        with pytest.raises(Invalid, match=words):
            desk.changes(operation)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        (op("end_deal", last_day="2040-03-31"), op("change_terms", "2040-03-01", set={"end_date": "2040-12-31"})),
        (op("change_terms", "2040-03-01", set={"due_day": 5}), op("change_terms", "2040-01-01", set={"due_days": 9})),
        (
            op("change_prices", "2040-03-01", prices={"fixed_fee": "480"}),
            op("change_prices", "2040-01-01", prices={"fixed_fee": "430"}),
        ),
    ],
)
def test_what_a_later_operation_replaced_can_be_asked_for_again(signed, first, then):
    signed.do(first)
    contracts = [(each.start_date, each.end_date, each.due_day) for each in signed.contracts()]
    signed.do(then)
    assert signed.do(first).writes
    assert [(each.start_date, each.end_date, each.due_day) for each in signed.contracts()][-1] == contracts[-1]


def test_a_charge_is_the_same_with_its_default_currency_spelled_out(signed):
    charge = op("add_charge", description="Curso", amount="90", month="2040-02")
    signed.do(charge)
    assert signed.changes(charge | {"currency": "BRL"}).writes == []


def test_undoing_two_updates_oldest_first_restores_the_customer(signed):
    for done in [signed.do(op("update_customer", set={"address.number": number})) for number in "12"]:
        signed.do({"op": "undo", "proposal": done.id})
    assert signed.platform.customers().items[0].record.number == "120"


def test_undoing_an_end_warns_of_the_deal_that_took_its_place(signed):
    voided = signed.do(op("end_deal", last_day="2039-12-31"))
    signed.do(deal())
    assert "operations.two_deals" in codes(signed.propose({"op": "undo", "proposal": voided.id}))


def test_moving_the_start_names_what_keeps_its_own_dates(signed):
    signed.do(op("change_prices", "2040-01-01", prices={"fixed_fee": "420"}))
    assert "operations.keeps_its_days" in codes(signed.propose(op("change_terms", set={"start_date": "2039-11-01"})))


def test_a_shortfall_goes_to_whoever_pays_its_own_deal(signed):
    commitment = op("commit_spend", "2040-01-01", amount="2500", until="2040-02-29")
    signed.do(commitment, customer(IPE, "Ipê Roxo Ltda"), deal(plan="Max", start="2040-02-01", billed_to=IPE))
    assert signed.totals("2040-02", "2040-02") == "1500"


def test_undoing_an_undo_says_what_comes_back(signed):
    undone = signed.do({"op": "undo", "proposal": signed.do(op("give_discount", "2040-02-01", percent="10")).id})
    assert "operations.redoes" in codes(signed.propose({"op": "undo", "proposal": undone.id}))
