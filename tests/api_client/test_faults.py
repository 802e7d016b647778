"""Each fault at each write ends with every record there once."""

import random

import pytest

from tests.api_client import world as faults
from tests.api_client.records import TAX_ID, YEAR, change, contract, customer, plan, results, tax_id
from tests.api_client.world import STEPS

ARRIVED = (faults.lost_reply, faults.error_after, faults.garbled_reply)
NOT_ARRIVED = (faults.lost_request, faults.error_before)
NOT_SENT = (faults.too_many, faults.no_connection)


def finish(world, proposal):
    """Approves until it is done, answering truthfully when asked whether an Aira contract arrived."""
    for _ in range(10):
        outcomes = world.approve(proposal)
        if set(results(outcomes)) == {"written"}:
            return outcomes
        if world.name == "aira" and outcomes[-1].outcome == "unknown":
            world.writer.settle(proposal, outcomes[-1].index, "ana", next(iter(world.fake.contracts), None))
    raise AssertionError(outcomes)


@pytest.mark.parametrize("fault", ARRIVED + NOT_ARRIVED + NOT_SENT)
@pytest.mark.parametrize(("name", "step"), [(name, step) for name, steps in STEPS.items() for step in steps])
def test_one_fault_at_one_write(world_of, name, step, fault):
    world = world_of(name)
    world.network.faults = {STEPS[name].index(step): fault}
    proposal = world.propose(customer(), plan(), contract())

    first = world.approve(proposal)

    must_ask = (name, step) == ("aira", "contract") and fault not in NOT_SENT
    assert results(first) == ["written", "written", "unknown" if must_ask else "written"]
    assert finish(world, proposal)[2].id == world.platform.contracts(TAX_ID).items[0].id
    assert world.counts() == (1, 1, 1)
    assert len(world.network.writes) == len(STEPS[name]) + (fault not in ARRIVED)


@pytest.mark.parametrize("seed", range(6))
def test_a_storm_of_faults_on_reads_and_writes(world, seed):
    chance = random.Random(seed)
    world.network.faults = {
        number: chance.choice(ARRIVED + NOT_ARRIVED + NOT_SENT) for number in chance.sample(range(9), 6)
    }
    read_faults = (faults.lost_request, faults.error_before, faults.too_many)
    world.network.read_fault = lambda far_end, request: (
        chance.choice(read_faults)(far_end, request) if chance.random() < 0.4 else far_end(request)
    )

    finish(world, world.propose(customer(), plan(), contract()))

    world.network.read_fault = None
    assert world.counts() == (1, 1, 1)


@pytest.mark.parametrize("fault", [faults.lost_reply, faults.lost_request])
def test_a_fault_while_ending_a_contract(world, fault):
    *_, id = world.write(customer(), plan(), contract())
    sent = len(world.network.writes)
    world.network.faults = {sent: fault}

    world.write(end := change(id, contract(), "end", end_date=f"{YEAR}-06-30"))

    assert [each.record for each in world.platform.contracts(TAX_ID).items] == [end.after]
    assert len(world.network.writes) - sent == (1 if fault is faults.lost_reply else 2)


def test_a_request_that_arrives_just_as_it_is_sent_again(world):
    def arrives_twice(far_end, request):
        far_end(request)
        return far_end(request)

    world.network.faults = {0: faults.lost_request, 1: arrives_twice}
    world.write(customer())
    assert world.counts() == (1, 0, 0)


def test_a_request_that_arrives_after_we_gave_up_is_still_ours(world):
    world.network.faults = dict.fromkeys(range(3), faults.lost_request)
    proposal = world.propose(customer())
    [outcome] = world.approve(proposal)
    assert (outcome.outcome, "o pedido não chegou" in outcome.detail) == ("failed", True)

    world.network.far_end(world.network.writes[0])

    assert not world.writer.is_stale(proposal)
    assert results(world.approve(proposal)) == ["written"]
    assert len(world.network.writes) == 3


def test_a_write_stays_unknown_while_the_platform_cannot_be_asked(world):
    def goes_down(far_end, request):
        world.network.read_fault = faults.no_connection
        faults.lost_reply(far_end, request)

    world.network.faults = {0: goes_down}
    proposal = world.propose(customer())
    assert results(world.approve(proposal)) == results(world.approve(proposal)) == ["unknown"]
    assert not world.writer.is_stale(proposal)

    world.network.read_fault = None
    assert results(world.approve(proposal)) == ["written"]
    assert len(world.network.writes) == 1


def test_an_update_that_left_the_record_neither_old_nor_new_is_asked_about(sandbox):
    [id] = sandbox.write(customer())

    def someone_else_instead(far_end, request):
        far_end(type(request)("PUT", request.url, content=request.content.replace(b"novo@", b"outro@")))
        faults.lost_request(far_end, request)

    sandbox.network.faults = {1: someone_else_instead}
    proposal = sandbox.propose(change(id, customer(), emails=["novo@x.example"]))

    assert results(sandbox.approve(proposal)) == results(sandbox.approve(proposal)) == ["unknown"]
    assert sandbox.platform.find_customer(TAX_ID).record.emails == ["outro@x.example"]


def test_a_rate_limit_is_waited_out_for_as_long_as_it_asks(world, pauses):
    world.network.faults = {0: faults.too_many, 1: faults.too_many}
    world.write(customer())
    assert pauses == [2, 2]


def test_a_refusal_is_shown_and_approving_again_finishes_the_job(world):
    world.network.faults = {0: faults.refusal}
    proposal = world.propose(customer(), plan(), contract())

    first = world.approve(proposal) if world.name != "aira" else world.writer.run(proposal, "ana")

    assert (first[0].outcome, first[0].detail) == ("failed", "A plataforma recusou o pedido: HTTP 422 not today")
    assert (first[2].outcome, "depende do item 1" in first[2].detail) == ("failed", True)
    assert results(world.approve(proposal)) == ["written"] * 3
    assert world.counts() == (1, 1, 1)


def test_a_long_list_stops_trying_a_platform_that_is_down(sandbox):
    sandbox.network.read_fault = faults.no_connection
    proposal = sandbox.propose(*(customer(tax_id=tax_id(number)) for number in range(20)))

    outcomes = sandbox.approve(proposal)

    assert results(outcomes) == ["failed"] * 20
    assert "não está respondendo" in outcomes[-1].detail
    assert len(sandbox.network.requests) == 3 * 4
    sandbox.network.read_fault = None
    assert results(sandbox.approve(proposal)) == ["written"] * 20


def test_a_success_that_stored_nothing_is_unknown_and_can_be_sent_again(world):
    world.network.faults = {0: faults.stores_nothing}
    proposal = world.propose(customer())
    assert (results(world.approve(proposal)), world.counts()) == (["unknown"], (0, 0, 0))
    assert not world.writer.is_stale(proposal)
    assert (results(world.approve(proposal)), world.counts()) == (["written"], (1, 0, 0))


def test_a_change_that_was_accepted_and_not_made_is_unknown_and_can_be_sent_again(world):
    *_, id = world.write(customer(), plan(), contract())
    world.network.faults = {len(world.network.writes): faults.stores_nothing}
    proposal = world.propose(end := change(id, contract(), "end", end_date=f"{YEAR}-06-30"))
    assert [results(world.approve(proposal)) for _ in range(2)] == [["unknown"], ["written"]]
    assert [each.record for each in world.platform.contracts(TAX_ID).items] == [end.after]
