"""A five-record change on Lago and on Aira that meets a fault, a kill or a crowd at each of its requests."""

import signal
from datetime import date

import pytest

from aira_chat.operations.approval import carry_out, settle
from tests.api_client import world as faults
from tests.api_client.children import die_at, own_context
from tests.api_client.lago_year import Year
from tests.api_client.records import tax_id
from tests.api_client.world import World
from tests.operations.desk import customer, deal, op, plan
from tests.processes import CONTEXT, PATIENCE, exit_codes, start

TODAY = date(2040, 1, 10)


class OnLago:
    """A plan, the end of a subscription, its upgrade, a one-off invoice and a wallet."""

    name, totals = "lago", "2412.89 3000 3000"

    def propose(self, world, who, number):
        Year(world).fake.now = world.fake.at(TODAY, 3)
        visit = op("add_charge", None, who, description="Visita", amount="1", month="2040-01")
        world.desk.do(
            customer(who, f"Cliente {number}"),
            plan(),
            plan(f"Max {number}", "5000"),
            deal(who, f"Max {number}", "2040-01-01", prices={"fixed_fee": "1000"}),
            visit,
        )
        return world.desk.propose(
            op("change_prices", "2040-01-10", who, prices={"fixed_fee": "3000"}),
            visit | {"amount": "42.54"},
            op("grant_credit", "2040-01-01", who, amount="50", price="0"),
        )

    def records(self, world):
        return sum(map(len, (world.fake.plans, world.fake.subscriptions, world.fake.invoices, world.fake.wallets)))


class OnAira:
    """The end of a contract, and four more. Whether a new one arrived is the operator's to say."""

    name, totals = "aira", "1000 3000 1000"

    def propose(self, world, who, number):
        world.approve_operations(
            world.desk.propose(customer(who, f"Cliente {number}"), plan(), plan("Max", "3000"), deal(who))
        )
        months = [("2040-02-01", "2040-02-29"), ("2040-04-01", "2040-04-30")]
        return world.desk.propose(*(op("change_plan", first, who, plan="Max", until=last) for first, last in months))

    def records(self, world):
        return len(world.fake.contracts)


@pytest.fixture(params=[OnLago(), OnAira()], ids=lambda case: case.name)
def case(request):
    return request.param


def complete(world, proposal):
    outcomes = carry_out(proposal, "bia", world.context)
    for outcome in (each for each in outcomes if each.outcome == "unknown" and world.name == "aira"):
        known = world.store.ledger.written(world.platform.address, "contract")
        settle(
            proposal,
            outcome.index,
            "bia",
            next((id for id in world.fake.contracts if id not in known), None),
            world.context,
        )
        outcomes = carry_out(proposal, "bia", world.context)
    assert [(each.outcome, each.detail) for each in outcomes] == [("written", "")] * 5


def at_each_request(world, case, disturb):
    for step in range(5):
        who = tax_id(step)
        proposal, before = case.propose(world, who, step), case.records(world)
        disturb(proposal, step)
        complete(world, proposal)
        # Lago's fifth is the invoice that an upgrade issues. On Aira, the first write only ends a contract.
        assert case.records(world) - before == (5 if case.name == "lago" else 4)
        assert world.desk.totals("2040-01", "2040-03", tax_id=who) == case.totals
        assert world.book().account(who).new_steps == []


@pytest.mark.parametrize(
    ("database", "fault"),
    [("postgres", faults.lost_reply), ("sqlite", faults.error_after), ("sqlite", faults.too_many)],
    indirect=["database"],
)
def test_a_fault_at_each_write(store, respx_mock, case, fault):
    world = World(case.name, store)
    respx_mock.route(host="billing.test").mock(side_effect=world.network)

    def disturb(_, step):
        world.network.faults = {len(world.network.writes) + step: fault}

    at_each_request(world, case, disturb)


def approve_and_die(settings, proposal, moment, number):
    die_at(moment, number)
    carry_out(proposal, "ana", own_context(settings, TODAY))


@pytest.mark.parametrize(("database", "moment"), [("postgres", "claimed"), ("sqlite", "sent")], indirect=["database"])
def test_a_kill_at_each_write(served, store, case, moment):
    world = served(case.name, store)

    def disturb(proposal, step):
        assert exit_codes(start(approve_and_die, world.settings, proposal, moment, step)) == [-signal.SIGKILL]

    at_each_request(world, case, disturb)


def approve_with_the_others(settings, proposal, barrier):
    context = own_context(settings, TODAY)
    barrier.wait(PATIENCE)
    assert [each.outcome for each in carry_out(proposal, "ana", context)] == ["written"] * 5


def test_four_approvals_at_once(served, store, case):
    world = served(case.name, store)
    proposal, barrier, sent = case.propose(world, tax_id(0), 0), CONTEXT.Barrier(4), len(world.network.writes)
    assert exit_codes(*(start(approve_with_the_others, world.settings, proposal, barrier) for _ in range(4))) == [0] * 4
    assert len(world.network.writes) - sent == 5
    assert world.desk.totals("2040-01", "2040-03", tax_id=tax_id(0)) == case.totals


def test_a_subscription_left_without_its_successor_is_named_and_mended(lago):
    proposal = OnLago().propose(lago, who := tax_id(0), 0)
    lago.network.faults = {len(lago.network.writes) + 2: faults.refusal}
    assert lago.desk.approve(proposal) == ["written", "written", "failed", "failed", "failed"]
    assert "continua cobrando" in lago.platform.contracts(who).items[0].remark
    lago.desk.do(op("end_deal", None, who, last_day="2040-02-29"))
    assert lago.desk.totals("2040-01", "2040-03", tax_id=who) == "1001 1000 0"
