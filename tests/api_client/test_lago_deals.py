"""Deals on Lago: what release 1 and other people left there, and what is refused before approval."""

from datetime import date
from decimal import Decimal

import pytest

from aira_chat.errors import PlatformError
from tests.api_client.lago_year import Year
from tests.operations.desk import BRANCH, CEDRO, IPE, codes, customer, deal, op, plan


@pytest.fixture
def year(lago):
    year = Year(lago)
    year.do(customer(), plan(), plan("Max", "3000", "1"))
    return year


def subscribe(fake, id, start, plan="pro", **more):
    """As someone else would, or release 1."""
    fields = {"external_id": id, "external_customer_id": CEDRO, "plan_code": plan}
    return fake._post_subscriptions(fields | {"subscription_at": f"{start}T03:00:00Z"} | more)


def test_the_proposal_gives_the_id_for_usage_once(year):
    [id] = [each.message for each in year.do(deal()).findings if each.code == "lago.usage_id"]
    assert year.fake.subscriptions[0]["external_id"] in id
    assert not {"lago.usage_id", "lago.new_id"} & codes(year.do(op("change_plan", "2040-04-01", plan="Max")))


def test_a_subscription_of_release_1_keeps_its_id_through_a_change(year):
    subscribe(year.fake, f"{CEDRO}-pro-20400101", "2040-01-01")
    year.until("2040-02-10").do(op("give_discount", "2040-04-01", percent="50", until="2040-04-30"))
    assert year.finish().split()[2:5] == ["1420", "710", "1420"]
    assert {each["external_id"] for each in year.fake.subscriptions} == {f"{CEDRO}-pro-20400101"}


def test_a_later_phase_with_an_id_of_its_own_is_told_first(year):
    year.do(deal(), op("change_plan", "2040-07-01", plan="Max"))
    year.until("2040-07-02")
    old, new = year.fake.subscriptions
    # As release 1 left an amendment: the later phase is pending under another id, and the ledger links the two.
    year.fake.now = year.fake.at(date(2040, 2, 10), 3)
    old.update(status="active", terminated_at=None, next_plan_code=None, ending_at="2040-06-30T23:59:59Z")
    new.update(status="pending", started_at=None, previous_plan_code=None, external_id="later")
    new["subscription_at"] = "2040-07-01T03:00:00Z"
    for entry in year.world.store.ledger.written(year.world.platform.address, "contract").values():
        write = entry.write.model_copy(update={"hands_over": False})
        id = "later" if write.takes_over else entry.record_id
        year.world.store.ledger.record(entry.model_copy(update={"record_id": id, "write": write}))

    first = year.desk.propose(op("give_discount", "2040-04-01", percent="10", until="2040-04-30")).findings[0]

    assert (first.code, "01/07/2040" in first.message, "later" in first.message) == ("lago.new_id", True, True)


def test_release_1s_ending_is_read_as_its_last_day_and_the_usage_it_loses_is_told(year):
    subscribe(year.fake, "old", "2040-01-01", ending_at="2040-03-31T23:59:59Z")
    [stored] = year.world.platform.contracts(CEDRO).items
    assert (stored.record.end_date, "uso desse dia não é cobrado" in stored.remark) == (date(2040, 3, 31), True)
    assert year.until("2040-04-02").lagos() == year.ours()
    assert (year.ours()["2040-03"], year.desk.spans()) == (1400, [("2040-01-01", "2040-03-31")])


def test_someone_elses_ending_and_downgrade_are_read_by_what_lago_does(year):
    subscribe(year.fake, "theirs", "2040-01-01", "max", ending_at="2040-07-01T00:00:00Z", billing_time="anniversary")
    year.until("2040-02-10")
    subscribe(year.fake, "theirs", "2040-02-10", "pro")
    assert year.desk.spans() == [("2040-01-01", "2040-02-29"), ("2040-03-01", "2040-06-30")]
    assert len(year.desk.report()) == 1
    assert year.until("2040-07-02").lagos() == year.ours()


def test_a_yearly_subscription_of_release_1_is_billed_by_the_calendar(year):
    year.do(plan("Anual", "36600", None, interval="year"))
    subscribe(year.fake, "old", "2040-03-01", "anual")
    assert year.until("2041-01-02").lagos()["2040-12"] == year.ours()["2040-12"] == 30600


def test_the_payment_term_is_the_customers_and_changes_on_its_day(year):
    year.do(deal(due_days=15), op("change_terms", "2040-03-01", set={"due_days": 30}))
    year.until("2040-04-02")
    assert [each["payment_due_date"] for each in year.fake.invoices] == ["2040-02-16", "2040-03-16", "2040-05-01"]
    year.fake.customers[CEDRO]["net_payment_term"] = 5
    assert "30 dias" in year.world.platform.contracts(CEDRO).items[-1].remark
    assert "lago.one_payment_term" in codes(year.desk.propose(deal(plan="Max", start="2040-05-01", due_days=10)))


def test_a_plan_with_fixed_charges_is_named_though_the_list_omits_them(year):
    year.fake.plans["theirs"] = year.fake.plans["pro"] | {"code": "theirs", "name": "Assentos"}
    year.fake.plans["theirs"]["fixed_charges"] = [{"units": 10}]
    listing = year.world.platform.plans()
    assert ("Assentos" in listing.caveat, len(listing.items)) == (True, 2)
    with pytest.raises(PlatformError, match="fixed_charges"):
        year.world.platform.find_plan("Assentos")


def test_an_overridden_subscription_is_read_at_its_own_prices_and_can_be_changed(year):
    subscription = subscribe(year.fake, "theirs", "2040-01-01")
    subscription["_plan"] = subscription["_plan"] | {"amount_cents": 70000, "_is_child": True}
    assert [(each.plan, each.mrr) for each in year.desk.report()] == [("Pro", 700)]
    year.do(op("give_discount", "2040-03-01", percent="50", until="2040-03-31"))
    assert year.finish().split()[1:4] == ["1120", "560", "1120"]


def test_someone_elses_plan_in_advance_is_read_so_and_takes_only_such_deals(year):
    year.fake.plans["max"]["pay_in_advance"] = True
    assert "adiantada" in year.refusal(deal(plan="Max"))
    year.do(deal(plan="Max", in_advance=True))
    assert ([each.in_advance for each in year.desk.contracts()], len(year.fake.plans)) == ([True], 2)


def test_the_twin_of_a_plan_in_advance_is_no_plan_of_the_catalogue(year):
    year.do(deal(in_advance=True), customer(IPE, "Ipê"), deal(IPE, in_advance=True))
    assert (len(year.fake.plans), sorted(each.name for each in year.world.book().catalogue)) == (3, ["Max", "Pro"])


def test_other_peoples_invoices_and_wallets_are_read_and_their_coupons_named(year):
    year.do(deal())
    year.until("2040-01-10").fake._post_add_ons({"code": "visita", "name": "Visita", "amount_cents": 1})
    whose = {"external_customer_id": CEDRO, "currency": "BRL"}
    year.fake._post_invoices(whose | {"fees": [{"add_on_code": "visita", "units": "2", "unit_amount_cents": 4000}]})
    wallet = {"code": "w", "rate_amount": "10", "paid_credits": "0", "granted_credits": "200"}
    year.fake._post_wallets(whose | wallet | {"expiration_at": "2040-12-31T00:00:00Z"})
    assert year.finish().split()[:3] == ["80", "840", "1420"]
    year.fake._post_coupons({"code": "c", "name": "Natal", "coupon_type": "fixed_amount", "frequency": "once"})
    year.fake._post_applied_coupons(whose | {"coupon_code": "c", "amount_cents": 100, "amount_currency": "BRL"})
    assert "Natal" in year.world.platform.extras(CEDRO).caveat


def test_a_wallet_whose_credits_are_still_to_come_reads_back_as_sent(year):
    year.fake.slow_jobs = True
    year.do(op("grant_credit", "2039-12-05", amount="500", price="400"))
    assert [(each.record.amount, each.record.price) for each in year.world.platform.extras().items] == [(500, 400)]


def test_a_courtesy_that_paid_nothing_and_a_deal_never_invoiced_are_taken_back(year):
    proposal = year.until("2040-01-10").do(deal(), op("grant_credit", "2040-01-01", amount="500", price="0"))
    year.do({"op": "undo", "proposal": proposal.id})
    assert (year.desk.contracts(), year.world.platform.extras(CEDRO).items) == ([], [])
    assert set(year.until("2040-03-02").lagos().values()) == {0}


@pytest.mark.parametrize(
    "record",
    [
        customer("52998224725", "Maria da Silva"),
        customer("DE811907980", "Nordlicht GmbH", country="DE", zip_code="10115", state=None, city="Berlin"),
    ],
)
def test_a_person_and_a_customer_abroad_have_deals(year, record):
    tax_id = record["record"]["tax_id"]
    year.do(record, deal(tax_id))
    found = year.world.platform.find_customer(tax_id).record
    assert (found.tax_id, found.country) == (tax_id, record["record"]["address"].get("country", "BR"))
    assert [(each.tax_id, each.mrr) for each in year.desk.report()] == [(tax_id, Decimal(1000))]


SIX_CREDITS = [op("grant_credit", "2040-03-01", amount=str(number), price="0") for number in range(1, 7)]


@pytest.mark.parametrize(
    ("operations", "words"),
    [
        ([plan("Global", currency="USD"), deal(plan="Global", start="2040-05-01")], "a deste é BRL"),
        ([op("add_charge", description="Visita", amount="5", month="2040-05", currency="USD")], "a deste é BRL"),
        ([op("commit_spend", "2040-03-01", amount="9000", until="2040-12-31")], "crédito pré-pago"),
        ([customer(BRANCH, "Filial"), deal(BRANCH, start="2040-05-01", billed_to=CEDRO)], "quem paga"),
        ([op("give_discount", "2040-02-01", percent="10")], "não muda o passado"),
        ([op("change_prices", "2040-02-10", prices={"fixed_fee": "900"})], "baixar desde 11/02/2040"),
        ([op("end_deal", last_day="2040-02-09")], "terminar a partir de 10/02/2040"),
        ([op("change_prices", "2040-01-01", prices={"fixed_fee": "900"})], "a partir de 01/03/2040"),
        ([deal(plan="Max", start="2039-01-01", end_date="2039-12-31")], "já terminou"),
        ([op("cancel", "2040-01-01", operation="visit")], "já foi emitida"),
        ([op("cancel", "2040-01-01", operation="bought")], "já foi faturado"),
        ([op("grant_credit", "2040-03-01", amount="100", price="110")], "não custa mais"),
        ([op("grant_credit", "2039-11-01", amount="100", expires="2039-12-31")], "vencer no passado"),
        (SIX_CREDITS, "até 6 carteiras"),
    ],
)
def test_what_lago_cannot_hold_is_refused_before_approval_with_what_would_work(year, operations, words):
    visit = op("add_charge", description="Visita", amount="80", month="2040-01", id="visit")
    year.do(deal(), visit, op("grant_credit", "2040-01-01", amount="9000", id="bought"))
    sent = len(year.until("2040-02-10").world.network.writes)
    assert words in year.refusal(*operations)
    assert len(year.world.network.writes) == sent


def test_two_currencies_are_refused_for_a_new_customer_too(year):
    dollars = plan("Global", currency="USD")
    assert "uma só moeda" in year.refusal(dollars, customer(IPE, "Ipê"), deal(IPE), deal(IPE, "Global"))
