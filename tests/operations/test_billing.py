"""What each operation bills. Every total was worked out apart from the code."""

from datetime import date

import pytest

from tests.operations.desk import BRANCH, CEDRO, IPE, codes, customer, deal, op, plan

MINIMUM = [{"covers": ["Consultas"], "minimum": "300"}]


@pytest.mark.parametrize(
    ("operations", "totals"),
    [
        ([], "1100 1100 1100 1100 1100 1100"),
        ([op("change_plan", "2040-03-01", plan="Max")], "1100 1100 3050 3050 3050 3050"),
        ([op("change_plan", "2040-04-16", plan="Max", until="2040-05-31")], "1100 1100 1100 2075 3050 1100"),
        (
            [op("change_prices", "2040-02-01", until="2040-03-31", prices={"fixed_fee": "600"})],
            "1100 700 700 1100 1100 1100",
        ),
        ([op("change_prices", "2040-05-01", prices={"metrics": {"consulta": None}})], "1100 1100 1100 1100 1000 1000"),
        (
            [op("change_prices", "2040-06-01", prices={"metrics": {"Consultas": {"included": "0"}}})],
            "1100 " * 5 + "1300",
        ),
        ([op("give_discount", "2040-01-01", until="2040-02-29", percent="15")], "935 935 1100 1100 1100 1100"),
        ([op("give_discount", "2040-06-01", percent="50", on="usage")], "1100 1100 1100 1100 1100 1050"),
        ([op("give_discount", "2040-06-01", amount="5000")], "1100 1100 1100 1100 1100 100"),
        ([op("adjust_prices", "2040-04-01", percent="-2.5", on="fee")], "1100 1100 1100 1075 1075 1075"),
        ([op("pause", "2040-02-01", until="2040-04-15")], "1100 0 0 550 1100 1100"),
        ([op("end_deal", last_day="2040-04-10")], "1100 1100 1100 366.66 0 0"),
        ([op("end_deal", last_day="2039-12-31")], "0 0 0 0 0 0"),
        ([op("change_terms", set={"start_date": "2040-03-01"})], "0 0 1100 1100 1100 1100"),
        (
            [op("add_charge", description="Treinamento", amount="100", month="2040-02", instalments=3)],
            "1100 1133.34 1133.33 1133.33 1100 1100",
        ),
        ([op("grant_credit", "2040-02-01", amount="2500", price="2000")], "1100 2000 0 800 1100 1100"),
        (
            [op("grant_credit", "2040-02-01", amount="2500", price="0", expires="2040-02-29")],
            "1100 0 1100 1100 1100 1100",
        ),
        ([op("commit_spend", "2040-01-01", until="2040-03-31", amount="4000")], "1100 1100 1800 1100 1100 1100"),
        (  # percentages multiply, and the amount comes off after them
            [
                op("give_discount", "2040-06-01", amount="100"),
                op("give_discount", "2040-06-01", percent="10", on="fee"),
                op("give_discount", "2040-05-01", percent="50", on="fee"),
            ],
            "1100 1100 1100 1100 600 450",
        ),
        (  # an adjustment reaches a later phase, and a discount holds whatever the plan
            [
                op("give_discount", "2040-06-01", percent="50"),
                op("change_plan", "2040-05-01", plan="Max"),
                op("adjust_prices", "2040-03-01", percent="10"),
            ],
            "1100 1100 1210 1210 3355 1677.50",
        ),
        (  # the credit that expires first is spent first
            [
                op("grant_credit", "2040-01-01", amount="1100", price="0"),
                op("grant_credit", "2040-01-01", amount="1100", price="0", expires="2040-01-31"),
            ],
            "0 0 1100 1100 1100 1100",
        ),
        (  # a commitment outlives an early end, and a voided deal owes none
            [
                op("commit_spend", "2040-01-01", until="2040-06-30", amount="6000"),
                op("end_deal", last_day="2040-02-29"),
            ],
            "1100 1100 0 0 0 3800",
        ),
        (
            [
                op("commit_spend", "2040-01-01", until="2040-06-30", amount="6000"),
                op("end_deal", last_day="2039-01-01"),
            ],
            "0 0 0 0 0 0",
        ),
    ],
)
def test_what_is_billed_at_150_queries(signed, operations, totals):
    for operation in operations:
        signed.do(operation)
    assert signed.totals(Consultas=150) == totals


def test_the_setup_fee_is_billed_once_and_never_discounted(desk):
    desk.do(
        customer(), plan(setup_fee="500"), deal(), op("give_discount", "2040-01-01", until="2040-02-29", percent="100")
    )
    assert desk.totals("2040-01", "2040-04") == "500 0 1000 1000"
    assert [desk.platform.find_plan(each.plan).record.setup_fee for each in desk.contracts()] == [500, 0]


def test_an_adjustment_of_all_prices_scales_limits_and_no_percentage_of_money(desk):
    share = {"metric": "Valor das vendas", "step": "0.01", "tiers": [{"unit_price": "0.02"}]}
    record = plan(limits=MINIMUM)
    record["record"]["charges"].append(share)
    desk.do(customer(), record, deal(), op("adjust_prices", "2040-02-01", percent="10"))
    desk.do(op("give_discount", "2040-03-01", percent="50", on="usage"))
    assert desk.totals("2040-01", "2040-03", **{"Valor das vendas": 10_000}) == "1500 1630 1530"


def test_dropping_a_metric_drops_the_limit_that_covered_only_it(desk):
    desk.do(customer(), plan(limits=MINIMUM), deal(prices={"metrics": {"Consultas": None}}))
    assert desk.totals("2040-01", "2040-01") == "1000"


def test_a_yearly_plan_bills_each_period_at_its_start_and_a_change_by_days(desk):
    desk.do(customer(), plan(fee="3660", price=None, interval="year"), deal())
    desk.do(op("change_prices", "2040-07-01", prices={"fixed_fee": "7320"}), op("end_deal", last_day="2041-01-31"))
    billed = {each.month: str(each.total) for each in desk.invoices("2040-01", "2041-06") if each.total}
    assert billed == {"2040-01": "3660.00", "2040-07": "1840.00", "2041-01": "621.70"}
    assert str(desk.report()[0].mrr) == "305.00"


def test_a_branch_appears_on_its_head_offices_invoice(signed):
    signed.do(
        customer(BRANCH, "Cedro Alto Sul Ltda"),
        deal(BRANCH, start="2040-02-01", billed_to=CEDRO),
        op("add_charge", customer=BRANCH, description="Visita", amount="50", month="2040-03"),
    )
    assert (signed.totals("2040-01", "2040-03"), signed.totals(tax_id=BRANCH)) == ("1000 2000 2050", "0 0 0 0 0 0")
    assert "Cedro Alto Sul" in signed.invoices("2040-03", "2040-03")[0].lines[-1].description


def test_each_currency_has_its_own_invoice_and_a_total_is_the_sum_of_its_lines(signed):
    signed.do(op("change_prices", "2040-01-01", prices={"metrics": {"Consultas": {"unit_price": "0.035"}}}))
    signed.do(op("add_charge", description="Licença", amount="20", month="2040-01", currency="USD"))
    reais, dollars = signed.invoices("2040-01", "2040-01", Consultas=201, Outra=5)
    assert [str(line.amount) for line in reais.lines] == ["1000.00", "3.54"]
    assert [(each.currency, str(each.total)) for each in (reais, dollars)] == [("BRL", "1003.54"), ("USD", "20.00")]


def test_terms_are_held_and_change_from_a_day(desk):
    terms = {"due_day": 5, "in_advance": True, "purchase_order": "PO-7", "lock_in_until": "2040-12-31"}
    desk.do(
        customer(),
        plan(),
        deal(**terms),
        op("change_terms", "2040-04-01", set={"due_days": 30, "purchase_order": None}),
    )
    assert [(c.due_day, c.due_days, c.in_advance, c.purchase_order) for c in desk.contracts()] == [
        (5, None, True, "PO-7"),
        (None, 30, True, None),
    ]
    assert "operations.locked_in" in codes(desk.propose(op("end_deal", last_day="2040-06-30")))


def test_customers_with_a_cpf_and_abroad(desk):
    abroad = customer("de-123.456.789", "Nordwind GmbH", country="de", state=None, zip_code="10115")
    desk.do(
        customer("529.982.247-25", "Lia Amaral"), abroad, plan(currency="EUR"), deal("Nordwind"), deal("52998224725")
    )
    assert [(line.tax_id, line.currency) for line in desk.report()] == [("52998224725", "EUR"), ("DE123456789", "EUR")]
    stored = desk.platform.find_customer("DE123456789").record
    assert (stored.country, stored.zip_code, stored.state, stored.findings) == ("DE", "10115", None, [])
    desk.do(op("update_customer", customer="DE123456789", set={"address.state": "Berlin"}))
    assert desk.platform.find_customer("DE123456789").record.state == "Berlin"


def test_the_report_names_the_catalogue_plan_and_only_an_adjustment_moves_the_anniversary(signed):
    signed.do(op("change_terms", "2040-02-01", set={"due_day": 20}), op("change_plan", "2040-03-01", plan="Max"))
    signed.do(op("pause", "2040-05-01", until="2040-05-31"), op("give_discount", "2040-03-01", percent="10"))
    days = ("2039-12-31", "2040-03-01", "2040-05-10")
    assert [
        (line.status, line.plan, str(line.mrr), line.adjusts_on) for day in days for line in signed.report(day)
    ] == [
        ("future", "Pro", "0.00", date(2041, 1, 1)),
        ("active", "Max", "2700.00", date(2041, 1, 1)),
        ("paused", "Max", "0.00", date(2041, 1, 1)),
    ]
    signed.do(op("adjust_prices", "2041-02-01", percent="4"), op("end_deal", last_day="2041-06-30"))
    (line,) = signed.report("2041-07-01")
    assert (line.status, line.adjusts_on, len(line.operations)) == ("ended", date(2042, 2, 1), 7)
    assert [stored.record.name for stored in signed.platform.catalogue().items] == ["Pro", "Max"]


def test_deals_at_equal_prices_share_one_plan(signed):
    signed.do(op("give_discount", "2040-02-01", percent="10"))
    later = signed.do(customer(IPE, "Ipê Roxo Ltda"), deal(IPE), op("give_discount", "2040-01-01", IPE, percent="10"))
    assert [write.kind for write in later.writes] == ["customer", "contract"]


def test_a_proposal_shows_the_months_that_change(signed):
    proposal = signed.propose(op("give_discount", "2040-03-01", until="2040-04-30", percent="10"))
    assert [(each.month, str(each.before), str(each.after)) for each in proposal.invoices] == [
        ("2040-03", "1000.00", "900.00"),
        ("2040-04", "1000.00", "900.00"),
    ]


@pytest.mark.parametrize(("fee", "offer"), [("1200", ("add_charge", 600)), ("900", ("grant_credit", 300))])
def test_a_back_dated_change_offers_the_difference(desk, fee, offer):
    desk.do(customer(), plan(), deal(start="2020-01-01"))
    proposal = desk.propose(op("change_prices", "2020-02-01", until="2020-04-30", prices={"fixed_fee": fee}))
    assert [(each.op, each.amount) for each in proposal.offers] == [offer]
    assert desk.propose(proposal.offers[0].as_json()).writes


def test_a_misplaced_comma_and_a_skipped_anniversary_are_warned_of(signed):
    assert "risks.jump" in codes(signed.propose(op("change_prices", "2040-02-01", prices={"fixed_fee": "100000"})))
    assert "risks.jump" not in codes(signed.propose(op("change_prices", "2040-02-01", prices={"fixed_fee": "1400"})))
    assert "indices.earlier_years" in codes(signed.propose(op("adjust_prices", "2042-01-01", percent="4")))


def test_a_new_allowance_says_that_it_moves_the_tiers(desk):
    tiered = plan()
    tiered["record"]["charges"][0]["tiers"] = [{"up_to": "900", "unit_price": "2"}, {"unit_price": "1"}]
    desk.do(customer(), tiered, deal())
    proposal = desk.propose(op("change_prices", "2040-02-01", prices={"metrics": {"Consultas": {"included": "300"}}}))
    assert "de 1.000 para 1.200" in str([each.message for each in proposal.findings])
