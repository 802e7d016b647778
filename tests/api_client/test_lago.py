"""Lago's traps, one by one."""

import json
from datetime import date, timedelta

import httpx
import pytest

from aira_chat.errors import PlatformError
from tests.api_client import lago_spec
from tests.api_client import world as faults
from tests.api_client.records import TAX_ID, YEAR, change, contract, create, customer, plan, results, tax_id


def add_customers(lago, numbers):
    for number in numbers:
        lago.fake.customers[f"crm-{number}"] = {
            "external_id": f"crm-{number}",
            "tax_identification_number": tax_id(number),
        }


def test_an_update_sends_only_what_changes_because_the_post_overwrites(lago):
    [id] = lago.write(customer())
    lago.write(change(id, customer(), emails=["novo@x.example"]))
    assert json.loads(lago.network.writes[-1].content) == {"customer": {"external_id": id, "email": "novo@x.example"}}


@pytest.mark.parametrize("newest_first", [True, False])
def test_a_customer_made_by_someone_else_is_found_by_paging(lago, newest_first):
    lago.fake.newest_first = newest_first
    add_customers(lago, range(250))
    assert lago.platform.find_customer(TAX_ID) is None
    lago.fake.customers["crm-7x"] = {"external_id": "crm-7x", "tax_identification_number": "11.222.333/0001-81"}
    add_customers(lago, range(250, 400))

    assert results(lago.approve(lago.propose(customer()))) == ["failed"]

    *_, id = lago.write(plan(), contract())
    assert lago.fake.subscription(id)["external_customer_id"] == "crm-7x"
    assert len(lago.fake.customers) == 401


def test_after_the_first_reading_an_existence_check_is_two_requests(lago):
    add_customers(lago, range(450))
    lago.platform.find_customer(TAX_ID)
    lago.network.requests.clear()
    assert lago.platform.find_customer(tax_id(999)) is None
    assert len(lago.network.requests) == 2


def test_a_reading_of_the_customers_that_broke_off_is_not_trusted(lago):
    add_customers(lago, range(250))
    lago.network.read_fault = lambda far_end, request: (
        faults.error_before(far_end, request) if request.url.params.get("page") == "3" else far_end(request)
    )
    with pytest.raises(PlatformError):
        lago.platform.find_customer(tax_id(0))
    lago.network.read_fault = None
    assert lago.platform.find_customer(tax_id(0)).id == "crm-0"


@pytest.mark.skipif(not lago_spec.SPEC, reason="set TEST_LAGO_OPENAPI to the path of Lago's OpenAPI file")
@pytest.mark.parametrize(
    ("method", "path", "body", "fault"),
    [
        ("POST", "/customers", {"customer": {"name": "A"}}, "'external_id' is a required property"),
        ("POST", "/customers", {"customer": {"external_id": "a", "cnpj": "1"}}, "no field cnpj"),
        ("GET", "/invoices?invoice_type=setup", None, "'setup' is not one of"),
        ("DELETE", "/plans", None, "no route"),
    ],
)
def test_the_check_against_the_openapi_file_finds_a_wrong_request(lago, method, path, body, fault):
    with pytest.raises(pytest.fail.Exception, match=fault):
        lago.fake(httpx.Request(method, f"https://billing.test/api/v1{path}", json=body))


def test_every_email_is_kept(lago):
    lago.write(two := customer(emails=["a@x.example", "b@x.example"]))
    assert lago.fake.customers[TAX_ID]["email"] == "a@x.example,b@x.example"
    assert lago.platform.find_customer(TAX_ID).record.record() == two


@pytest.mark.parametrize(
    "charges", [plan().charges, [*plan().charges, {"metric": "B", "tiers": [{"unit_price": "1"}]}]]
)
def test_a_minimum_dropped_by_the_free_edition_is_caught_and_holds_back_the_contract(lago, charges):
    lago.fake.premium = False
    floor = plan(charges=charges, limits=[{"covers": ["Consultas de CPF"], "minimum": "200"}])
    proposal = lago.propose(customer(), floor, contract())

    _, written, held_back = lago.approve(proposal)

    assert (written.outcome, held_back.outcome) == ("written", "failed")
    assert "R$ 690,00" in written.detail
    assert "R$ 490,00" in written.detail
    assert lago.counts() == (1, 1, 0)

    lago.fake.plans["corporativo"]["charges"][0]["min_amount_cents"] = 20000
    assert [(outcome.outcome, outcome.detail) for outcome in lago.approve(proposal)] == [("written", "")] * 3


def test_a_meter_that_counts_another_way_is_refused(lago):
    lago.write(plan())
    peak = plan(name="Pico", charges=[plan().charges[0].model_copy(update={"aggregation": "max"})])
    assert [finding.code for finding in lago.platform.check(create(peak))] == ["abilities.lago_meter"]
    lago.connect("https://billing.test")  # A process that has not seen the meters yet.
    assert "já existe no Lago com outra contagem" in lago.approve(lago.propose(peak))[0].detail


def test_a_plan_made_by_someone_else_is_found_under_any_code(lago):
    lago.write(customer(), plan())
    lago.fake.plans["x9"] = lago.fake.plans.pop("corporativo") | {"code": "x9"}
    assert lago.platform.find_plan("corporativo").id == "x9"
    [id] = lago.write(contract())
    assert lago.fake.subscription(id)["plan_code"] == "x9"


def test_a_plan_that_we_cannot_state_is_named_and_never_shown_simplified(lago):
    lago.write(plan(), plan(name="Outro"))
    lago.fake.plans["corporativo"]["charges"][0]["filters"] = [{"values": {"region": ["sul"]}}]

    listing = lago.platform.plans()

    assert ([each.id for each in listing.items], "Corporativo" in listing.caveat) == (["outro"], True)
    with pytest.raises(PlatformError, match="filters"):
        lago.platform.find_plan("Corporativo")
    assert results(lago.approve(lago.propose(plan()))) == ["failed"]


def test_a_subscriptions_id_is_never_posted_twice(lago):
    *_, id = lago.write(customer(), plan(), contract())
    lago.write(change(id, contract(), start_date=f"{YEAR}-03-01"))
    [outcome] = lago.approve(lago.propose(contract()))
    assert (outcome.outcome, id in outcome.detail) == ("failed", True)


def test_pending_active_and_ended_subscriptions_are_all_seen(lago):
    past = [contract(start_date="2020-01-01"), contract(start_date="2021-01-01")]
    _, _, ended, active, pending = lago.write(customer(), plan(), *past, contract())
    lago.fake.subscription(ended).update(status="terminated", terminated_at="2020-12-31T10:00:00Z")
    lago.fake.subscriptions.append(lago.fake.subscription(active) | {"external_customer_id": "abroad"})

    listing = lago.platform.contracts()

    assert {each.id: each.record.end_date for each in listing.items} == {
        ended: date(2020, 12, 31),
        active: None,
        pending: None,
    }
    assert listing.caveat.endswith(": 1.")
    reopened = change(ended, contract(start_date="2020-01-01", end_date="2020-12-31"), end_date=None)
    assert "já foi encerrada" in lago.approve(lago.propose(reopened))[0].detail


@pytest.mark.parametrize(
    ("write", "code"),
    [
        (create(contract(start_date="2020-01-01", end_date="2020-12-31")), "lago.phase_is_over"),
        (change("id", contract(start_date="2020-01-01"), "end", end_date="2020-12-31"), "lago.back_dated"),
        (change("id", contract(), plan="Outro"), "abilities.lago_plan_fixed"),
        (change("id", contract(start_date="2020-01-01"), start_date="2020-02-01"), "abilities.lago_started"),
    ],
)
def test_what_lago_cannot_do_to_a_subscription_is_refused_before_approval(lago, write, code):
    assert [(each.severity, each.code) for each in lago.platform.check(write)] == [("error", code)]


def test_an_active_subscription_can_end_today(lago):
    *_, id = lago.write(customer(), plan(), active := contract(start_date="2020-01-01"))
    lago.write(change(id, active, "end", end_date=lago.fake.today))
    assert lago.fake.subscription(id)["ending_at"] == f"{lago.fake.today + timedelta(1)}T00:00:00Z"
