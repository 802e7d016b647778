"""Real processes, killed in mid-write or approving together, against a platform on loopback."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from aira_chat.api_client.connect import connect
from aira_chat.api_client.writer import Writer
from tests.api_client.children import die_at, own_context
from tests.api_client.records import TAX_ID, contract, customer, plan, results, tax_id
from tests.api_client.world import PLATFORMS, STEPS, World
from tests.processes import CONTEXT, PATIENCE, exit_codes, start


def approve_and_die(settings, proposal, moment, number):
    die_at(moment, number)
    own_context(settings).writer.run(proposal, "ana")


def kill_and_recover(world, step, moment):
    records = [customer(), plan(), contract()]
    if world.name == "aira":
        world.write(records.pop(1))
    proposal = world.propose(*records)

    child = start(approve_and_die, world.settings, proposal, moment, STEPS[world.name].index(step))
    assert exit_codes(child) == [-signal.SIGKILL]

    assert world.store.audit.entries()[-1]["outcome"] == ("written" if moment == "recorded" else "unknown")
    assert not world.writer.is_stale(proposal)
    outcomes = world.writer.run(proposal, "bia")
    if (world.name, step) == ("aira", "contract") and moment != "recorded":
        assert results(outcomes) == ["written", "unknown"]
        world.writer.settle(proposal, 1, "bia", next(iter(world.fake.contracts), None))
        outcomes = world.writer.run(proposal, "bia")
    assert [(outcome.outcome, outcome.detail) for outcome in outcomes] == [("written", "")] * len(records)
    assert world.counts() == (1, 1, 1)
    assert len(world.network.writes) == len(STEPS[world.name])
    assert [each.record for each in world.platform.contracts(TAX_ID).items] == [contract()]


KILLS = [
    (name, step, moment)
    for name, steps in STEPS.items()
    for step in steps
    for moment in ("claimed", "sent", "recorded")
    if (step, moment) != ("meter", "recorded")  # A meter is recorded with its plan.
]


@pytest.mark.parametrize(("name", "step", "moment"), KILLS)
def test_a_kill_at_each_moment_of_each_write(served, sqlite, name, step, moment):
    kill_and_recover(served(name, sqlite), step, moment)


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_kill_on_either_database(served, store, name):
    kill_and_recover(served(name, store), "contract", "sent")


def approve_with_the_other(settings, proposal, barrier, answers):
    writer = own_context(settings).writer
    barrier.wait(PATIENCE)
    answers.put(writer.run(proposal, f"operator {os.getpid()}"))


def approve_together(world, *proposals):
    barrier, answers = CONTEXT.Barrier(len(proposals)), CONTEXT.Queue()
    children = [start(approve_with_the_other, world.settings, each, barrier, answers) for each in proposals]
    outcomes = [answers.get(timeout=PATIENCE) for _ in children]
    assert exit_codes(*children) == [0] * len(children)
    return outcomes


def onboarding(customers):
    return [record for n in range(customers) for record in (customer(tax_id=tax_id(n)), contract(tax_id=tax_id(n)))]


@pytest.mark.parametrize("name", PLATFORMS)
def test_two_processes_approve_one_proposal_together(served, store, name):
    world = served(name, store)
    world.write(plan())
    sent, proposal = len(world.network.writes), world.propose(*onboarding(3))

    one, other = approve_together(world, proposal, proposal)

    assert one == other
    assert results(one) == ["written"] * 6
    assert (world.counts(), len(world.network.writes) - sent) == ((3, 1, 3), 6)


def test_two_processes_approve_rival_proposals_where_the_platform_would_take_both(served, store):
    world = served("aira", store)
    world.write(plan(), *onboarding(4)[::2])
    contracts = onboarding(4)[1::2]

    one, other = approve_together(world, world.propose(*contracts), world.propose(*contracts, thread="t2"))

    assert [sorted(pair) for pair in zip(results(one), results(other), strict=True)] == [["failed", "written"]] * 4
    assert world.counts() == (4, 1, 4)


def test_many_threads_click_at_once(store, database):
    platform = connect(database, store)
    proposal = World("sandbox", store).propose(plan(), *onboarding(2))
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda n: Writer(platform, store).run(proposal, f"operator {n}"), range(8)))
    assert outcomes == [outcomes[0]] * 8
    assert results(outcomes[0]) == [line["outcome"] for line in store.audit.entries()] == ["written"] * 5
