"""A change to a deal, approved through operations, that meets a fault at each of its writes."""

import signal
from datetime import date
from itertools import pairwise

import pytest

from aira_chat.operations.approval import carry_out
from tests.api_client import world as faults
from tests.api_client.children import MOMENTS, die_at, own_context
from tests.api_client.records import tax_id
from tests.api_client.world import World
from tests.operations.desk import codes, customer, deal, op, plan
from tests.processes import CONTEXT, PATIENCE, exit_codes, start

END = "2040-10-31"
WRITES = [("create", "plan"), ("void", "contract"), ("end", "contract"), ("create", "contract"), ("create", "charge")]


def five_writes(world, number=0):
    """A customer on Pro, and on Max from July, gets another fee from April instead, and a charge."""
    desk, who = world.desk, tax_id(number)
    later = op("change_plan", "2040-07-01", who, plan="Max", id="later")
    desk.do(customer(who, f"Cliente {number}"), plan(), plan("Max", "3000"), deal(who, end_date=END), later)
    proposal = desk.propose(
        op("cancel", "2040-07-01", who, operation="later"),
        op("change_prices", "2040-04-01", who, prices={"fixed_fee": str(500 + number)}),
        op("add_charge", None, who, description="Treinamento", amount="70", month="2040-05"),
    )
    assert [(write.action, write.kind) for write in proposal.writes] == WRITES
    return who, proposal


def assert_no_day_twice(world, who):
    contracts = world.desk.contracts(who)
    assert all((one.end_date or date.max) < other.start_date for one, other in pairwise(contracts)), contracts


def assert_complete(world, who, number=0):
    fee = 500 + number
    assert world.desk.spans(who) == [("2040-01-01", "2040-03-31"), ("2040-04-01", END)]
    assert world.desk.totals("2040-03", "2040-07", tax_id=who) == f"1000 {fee} {fee + 70} {fee} {fee}"
    assert len(world.platform.extras(who).items) == 1
    assert len(world.store.history.of_customer(world.platform.address, who)) == 6


@pytest.fixture
def on_either(store, respx_mock):
    world = World("sandbox", store)
    respx_mock.route(host="billing.test").mock(side_effect=world.network)
    return world


@pytest.mark.parametrize("fault", [faults.lost_reply, faults.error_after, faults.too_many])
def test_a_fault_at_each_write_leaves_each_record_once(on_either, fault):
    world = on_either
    for step in range(5):
        who, proposal = five_writes(world, step)
        sent = len(world.network.writes)
        world.network.faults = {sent + step: fault}
        assert world.desk.approve(proposal) == ["written"] * 5
        assert len(world.network.writes) - sent == 5 + (fault is faults.too_many)
        assert_complete(world, who, step)


def approve_and_die(settings, proposal, moment, number):
    die_at(moment, number)
    carry_out(proposal, "ana", own_context(settings))


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_kill_at_each_write_bills_no_day_twice_and_approving_again_completes_it(served, store, moment):
    world = served("sandbox", store)
    for step in range(5):
        who, proposal = five_writes(world, step)
        sent = len(world.network.writes)
        assert exit_codes(start(approve_and_die, world.settings, proposal, moment, step)) == [-signal.SIGKILL]
        assert_no_day_twice(world, who)
        assert world.desk.approve(proposal) == ["written"] * 5
        assert len(world.network.writes) - sent == 5
        assert_complete(world, who, step)


def approve_with_the_others(settings, proposal, barrier, answers):
    context = own_context(settings)
    barrier.wait(PATIENCE)
    answers.put([each.outcome for each in carry_out(proposal, "ana", context)])


def test_four_approvals_at_once(served, store):
    world = served("sandbox", store)
    who, proposal = five_writes(world)
    sent, barrier, answers = len(world.network.writes), CONTEXT.Barrier(4), CONTEXT.Queue()
    children = [start(approve_with_the_others, world.settings, proposal, barrier, answers) for _ in range(4)]
    assert exit_codes(*children) == [0] * 4
    assert [answers.get(timeout=PATIENCE) for _ in children] == [["written"] * 5] * 4
    assert len(world.network.writes) - sent == 5
    assert_complete(world, who)


def stop_at(world, proposal, step):
    world.network.faults = {len(world.network.writes) + step: faults.refusal}
    assert world.desk.approve(proposal)[step] == "failed"


@pytest.mark.parametrize("rejected", [False, True])
def test_a_new_proposal_instead_of_one_that_stopped_keeps_the_deals_end(on_either, rejected):
    world, desk = on_either, on_either.desk
    for step in range(5):
        who, proposal = five_writes(world, step)
        stop_at(world, proposal, step)
        assert_no_day_twice(world, who)
        if rejected:
            world.store.history.abandon(world.platform.address, proposal.thread)
        desk.do(op("give_discount", "2040-02-01", who, percent="10", until="2040-02-29"))
        assert desk.totals("2040-01", "2040-11", tax_id=who) == "1000 900 1000 1000 1000 1000 3000 3000 3000 3000 0"
        assert desk.approve(proposal) is None


def test_two_changes_that_both_stopped_still_keep_the_deals_end(sandbox):
    who, first = five_writes(sandbox)
    stop_at(sandbox, first, 4)
    second = sandbox.desk.propose(op("adjust_prices", "2040-02-01", who, percent="10"))
    stop_at(sandbox, second, len(second.writes) - 1)
    third = sandbox.desk.do(op("add_charge", None, who, description="Visita", amount="5", month="2040-01"))
    assert "operations.unfinished" in codes(third)
    assert sandbox.desk.totals("2040-01", "2040-11", tax_id=who) == "1005" + " 1000" * 5 + " 3000" * 4 + " 0"


def test_a_write_left_in_doubt_does_not_block_the_proposal_made_instead(sandbox):
    def goes_down(far_end, request):
        sandbox.network.read_fault = faults.no_connection
        faults.lost_reply(far_end, request)

    for step in range(5):
        who, proposal = five_writes(sandbox, step)
        sandbox.network.faults = {len(sandbox.network.writes) + step: goes_down}
        assert sandbox.desk.approve(proposal)[step] == "unknown"
        sandbox.network.read_fault = None
        sandbox.desk.do(op("end_deal", None, who, last_day="2040-08-31"))
        assert sandbox.desk.totals("2040-03", "2040-09", tax_id=who) == "1000 1000 1000 1000 3000 3000 0"


def test_a_charge_that_a_stopped_change_voided_comes_back(sandbox):
    desk = sandbox.desk
    desk.do(customer(), op("add_charge", description="Curso", amount="20", month="2040-01", instalments=2, id="c"))
    stop_at(sandbox, desk.propose(op("cancel", "2040-01-01", operation="c")), 1)
    desk.do(op("add_charge", description="Visita", amount="5", month="2040-03"))
    assert desk.totals("2040-01", "2040-03") == "10 10 5"
