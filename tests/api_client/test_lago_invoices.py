"""For each operation, over fourteen months, the fake Lago issues the invoices that we foresaw.

Pro is R$ 1.000 a month with 100 queries included and R$ 2 for each other, so at 310 queries a month is R$ 1.420.
"""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from aira_chat.operations.problems import Problem
from tests.api_client.lago_year import Year
from tests.operations.desk import CEDRO, codes, customer, deal, op, plan

SEATS = {"metric": "Usuários", "aggregation": "last", "tiers": [{"unit_price": "30"}]}
FLAT = {"metric": "Consultas", "tiers": [{"up_to": "500", "flat_fee": "200"}, {"unit_price": "1"}]}
CATALOGUE = [
    plan(),
    plan("Max", "3000", "1"),
    plan("Mini", "400", "3"),
    plan("Anual", "12000", "1", included="1200", interval="year"),
    plan("Trimestral", "2700", "1", interval="quarter"),
    plan("Equipe", "100", charges=[SEATS]),
    plan("Pacote", "100", charges=[FLAT]),
    plan("Piso", "100", "1", limits=[{"covers": ["Consultas"], "minimum": "600"}]),
]


def spelled(short):
    """ "1420*3 0" is three months of 1420 and one of nothing."""
    parts = (part.partition("*") for part in short.split())
    return " ".join(total for total, _, times in parts for _ in range(int(times or 1)))


@pytest.fixture
def year(lago):
    year = Year(lago)
    year.do(customer(), *CATALOGUE)
    return year


def fee(amount):
    return {"fixed_fee": amount}


CHARGE = op("add_charge", description="Treinamento", amount="100", month="2040-04", instalments=3, id="x")
CREDIT = op("grant_credit", "2040-04-01", amount="3000", price="2500", id="x")
HALF_OF_APRIL = op("give_discount", "2040-04-01", amount="300", until="2040-04-15", id="x")
DISCOUNT = op("give_discount", "2040-04-01", percent="10", until="2040-06-30", id="x")


@pytest.mark.parametrize(
    ("operations", "totals"),
    [
        ([deal()], "1420*14"),
        # 16 of 31 days: R$ 516,13 of the fee, and 160 queries against the whole allowance.
        ([deal(start="2040-01-16")], "636.13 1420*13"),
        ([deal(end_date="2040-06-30")], "1420*6 0*8"),
        ([deal(prices={"fixed_fee": "900", "setup_fee": "500"})], "1820 1320*13"),
        ([deal(in_advance=True, due_days=15, purchase_order="OC 77")], "1420*14"),
        ([deal(plan="Anual", start="2040-03-01")], "0*13 14520"),
        ([deal(plan="Anual", start="2040-03-01", in_advance=True)], "0 0 12000 0*10 2520"),
        ([deal(plan="Trimestral", start="2040-02-01")], "0 0 0 3530 0 0 3530 0 0 3530 0 0 3530 0"),
        ([deal(plan="Equipe", start="2040-01-16")], "261.61 310*13"),
        ([deal(plan="Piso", start="2040-01-16")], "361.29 700*13"),
    ],
)
def test_starting_a_deal(year, operations, totals):
    year.do(*operations)
    assert year.finish() == spelled(totals)


@pytest.mark.parametrize(
    ("operation", "totals"),
    [
        (op("update_customer", set={"emails": ["a@x.example", "b@x.example"]}), "1420*14"),
        (op("change_plan", "2040-04-01", plan="Max"), "1420*3 3210*11"),
        (op("change_plan", "2040-04-01", plan="Mini", until="2040-05-31"), "1420*3 1030*2 1420*9"),
        # Half of April on each, with 155 queries against each allowance: 500 + 110 + 1500 + 55.
        (op("change_plan", "2040-04-16", plan="Max"), "1420*3 2165 3210*10"),
        # Going down, Lago bills the 16th on both: 533,33 + 110 + 200 + 165.
        (op("change_plan", "2040-04-16", plan="Mini"), "1420*3 1008.33 1030*10"),
        (op("change_plan", "2040-03-01", plan="Anual"), "1420*2 0*11 14520"),
        (op("change_prices", "2040-04-01", prices={"metrics": {"Consultas": {"unit_price": "1"}}}), "1420*3 1210*11"),
        # From that very day: 9 of 29 days at 1.000, and 20 at 1.290 with 113,79 queries over the allowance.
        (op("change_prices", "2040-02-10", prices=fee("1290")), "1420 1427.59 1710*12"),
        (DISCOUNT, "1420*3 1278*3 1420*8"),
        (op("give_discount", "2040-03-01", amount="250"), "1420*2 1170*12"),
        # A coupon for the month that has begun, a plan for the next, and a coupon for half of the last.
        (op("give_discount", "2040-02-01", amount="300", until="2040-04-15"), "1420 1120 1120 1270 1420*10"),
        (op("give_discount", "2040-04-11", percent="30", on="fee", until="2040-04-20"), "1420*3 1320 1420*10"),
        (op("give_discount", "2040-03-01", percent="100", until="2040-03-31"), "1420*2 0 1420*11"),
        (op("adjust_prices", "2041-01-01", percent="5"), "1420*12 1491*2"),
        (op("change_terms", "2040-04-16", set={"due_day": 5}), "1420*14"),
        (op("change_terms", "2040-04-01", set={"due_days": 30}), "1420*14"),
        (op("change_terms", "2040-04-01", set={"in_advance": True}), "1420*14"),
        (op("change_terms", set={"end_date": "2040-09-30"}), "1420*9 0*5"),
        (op("pause", "2040-04-01", until="2040-05-31"), "1420*3 0*2 1420*9"),
        (op("pause", "2040-04-16", until="2040-06-15"), "1420*3 643.33 0 610 1420*8"),
        (op("end_deal", last_day="2040-06-30"), "1420*6 0*8"),
        (op("end_deal", last_day="2040-06-15"), "1420*5 643.33 0*8"),
        (CHARGE, "1420*3 1453.34 1453.33*2 1420*8"),
        (op("add_charge", description="Visita", amount="80", month="2040-02"), "1420 1500 1420*12"),
        (CREDIT, "1420*3 2500 0 1260 1420*8"),
        (op("grant_credit", "2040-02-01", amount="5000", price="0", expires="2040-03-15"), "1420 0 0 1420*11"),
    ],
)
def test_a_change_approved_on_the_tenth_of_february(year, operation, totals):
    year.do(deal())
    year.until("2040-02-10").do(operation)
    assert year.finish() == spelled(totals)


@pytest.mark.parametrize(
    ("operation", "on", "since", "totals"),
    [
        (DISCOUNT, "2040-03-01", "2040-04-01", "1420*14"),
        (DISCOUNT, "2040-03-28", "2040-04-01", "1420*14"),  # The downgrade is pending in Lago by then.
        (DISCOUNT, "2040-04-10", "2040-05-01", "1420*3 1278 1420*10"),
        (HALF_OF_APRIL, "2040-03-10", "2040-04-01", "1420*14"),
        (HALF_OF_APRIL, "2040-04-05", "2040-04-11", "1420*3 1320 1420*10"),
        (CHARGE, "2040-04-10", "2040-05-01", "1420*3 1453.34 1420*10"),
        (CREDIT, "2040-03-10", "2040-04-01", "1420*14"),
        (CREDIT, "2040-04-10", "2040-05-01", "1420*3 2500 1420*10"),
    ],
)
def test_cancelling(year, operation, on, since, totals):
    year.do(deal(), operation)
    year.until(on).do(op("cancel", since, operation="x"))
    assert year.finish() == spelled(totals)


@pytest.mark.parametrize("operation", [DISCOUNT, CHARGE, CREDIT, op("end_deal", last_day="2040-03-31")])
def test_undoing_withdraws_what_was_not_sent(year, operation):
    year.do(deal())
    proposal = year.do(operation)
    year.until("2040-03-10").do({"op": "undo", "proposal": proposal.id})
    assert year.world.context.schedule.waiting() == []
    assert year.finish() == spelled("1420*14")


@pytest.mark.parametrize("on", ["2039-12-20", "2040-01-20"])
def test_a_deal_is_repriced_or_taken_back_until_its_first_invoice(year, on):
    year.do(deal())
    year.until(on).do(op("change_prices", "2040-01-01", prices=fee("800")))
    assert year.finish() == spelled("1220*14")


def test_a_deal_that_has_ended_is_renewed_under_the_same_id(year):
    year.do(deal(end_date="2040-03-31"))
    year.until("2040-04-10").do(op("change_terms", set={"end_date": "2040-12-31"}))
    assert year.finish() == spelled("1420*12 0*2")


def test_a_fee_in_advance_is_returned_for_the_days_not_used(year):
    year.do(deal(plan="Anual", in_advance=True), op("end_deal", last_day="2040-06-30"))
    # 183 of 366 days come back, and 1.860 queries are 660 over the year's allowance.
    assert year.finish() == spelled("12000 0*4 -5340 0*8")


def test_a_fee_in_advance_is_not_invoiced_for_the_hours_before_an_upgrade(year):
    year.do(deal(in_advance=True), op("change_plan", "2040-04-01", plan="Max"))
    assert year.finish() == spelled("1420*3 3210*11")


def test_of_two_wallets_made_on_one_day_the_first_is_spent_first(year):
    credits = [
        op("grant_credit", "2040-01-01", amount="1420", price="0", expires=day) for day in ("2040-01-31", "2040-02-29")
    ]
    year.do(deal(), *credits)
    assert year.finish() == spelled("0 0 1420*12")


def test_a_flat_fee_is_not_billed_again_for_the_hours_before_an_upgrade(year):
    year.do(deal(plan="Pacote"), op("change_plan", "2040-04-01", plan="Pro"))
    assert year.finish() == spelled("300*3 1420*11")


def test_days_are_counted_in_the_customers_time_zone(lago):
    lago.fake.timezone = "America/Manaus"
    year = Year(lago)
    year.do(customer(), plan(), deal(end_date="2040-08-31"), DISCOUNT)
    assert lago.fake.subscriptions[0]["subscription_at"] == "2040-01-01T04:00:00Z"
    assert year.finish() == spelled("1420*3 1278*3 1420*2 0*6")


def test_a_start_in_the_past_says_what_will_not_be_billed_and_offers_it(year):
    proposal = year.until("2040-03-10").do(deal(start="2040-01-16"))
    [warning], [offer] = [each for each in proposal.findings if each.code == "lago.closed_periods"], proposal.offers
    assert (warning.cost, offer.amount, offer.month) == (Decimal("1516.13"), Decimal("1516.13"), "2040-03")
    year.do(offer.as_json())
    for event in year.fake.events:
        event["id"] = year.fake.subscriptions[0]["external_id"]
    assert year.finish() == spelled("0 0 2936.13 1420*11")


def test_the_proposal_shows_the_months_that_lago_then_bills(year):
    year.do(deal(plan="Mini", prices={"metrics": {"Consultas": None}}))
    proposal = year.do(op("pause", "2040-04-16", until="2040-06-15"), CHARGE)
    year.finish()
    assert {each.month: each.after for each in proposal.invoices} == {
        month: total for month, total in year.lagos().items() if total != 400
    }
    assert {"lago.extra_day", "schedule.needs_cron"} <= codes(proposal)


def random_operation(dice, today, made):
    start = today + timedelta(dice.choice([0, 1, 5, 20, 45, 80]))
    start = (start + timedelta(31)).replace(day=1) if dice.random() < 0.6 else start
    until = start + timedelta(dice.randrange(20, 100))
    until = until.replace(day=1) - timedelta(1) if dice.random() < 0.6 and until.month != start.month else until
    start, until = str(start), str(until)
    choices = [
        op("change_plan", start, plan=dice.choice(["Pro", "Max", "Mini", "Equipe", "Piso", "Trimestral"])),
        op("change_prices", start, prices=fee(str(dice.randrange(1, 30) * 100)), until=until),
        op("give_discount", start, percent=str(dice.randrange(5, 50)), until=until),
        op("give_discount", dice.choice([start, str(today.replace(day=1))]), amount="90", until=until),
        op("adjust_prices", start, percent="7"),
        op("pause", start, until=until),
        op("change_terms", start, set=dice.choice([{"due_days": 20}, {"due_day": 5}, {"purchase_order": start}])),
        op("change_terms", set={"end_date": dice.choice([None, "2040-12-31", "2041-01-20"])}),
        op("add_charge", description="Visita", amount="90", month=start[:7], instalments=2),
        op("grant_credit", start, amount="1500", price=dice.choice(["0", "1200"]), expires=until),
    ]
    for proposal in dice.sample(made, min(2, len(made))):
        choices += [{"op": "undo", "proposal": proposal.id}, op("cancel", start, operation=proposal.operations[0].id)]
    return dice.choice(choices)


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_any_changes_that_lago_is_said_to_take_are_billed_as_foreseen(year, seed):
    dice, made = random.Random(seed), []
    year.do(deal(start=dice.choice(["2040-01-01", "2040-01-16"])))
    while (today := year.fake.today) < date(2040, 9, 1):
        operation = random_operation(dice, today, made)
        try:
            if not year.refusal(operation) and (proposal := year.do(operation)).operations:
                made.append(proposal)
        except Problem:
            pass
        assert year.world.book().account(CEDRO).new_steps == []
        year.until(str(today + timedelta(dice.choice([0, 3, 12, 25, 50]))))
    assert len(made) > 3
    year.finish()
