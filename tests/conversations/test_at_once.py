"""Two people change one deal at the same moment, each on a replica of their own."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from aira_chat import Assistant
from tests.databases import database  # noqa: F401
from tests.operations.desk import CEDRO, customer, deal, op, plan
from tests.reconciliation.signing import do

RAISE = op("change_prices", "2040-03-01", prices={"fixed_fee": "1200"})
DISCOUNT = op("give_discount", "2040-02-01", percent="10")


@pytest.fixture
def replicas(database):  # noqa: F811
    with Assistant() as one, Assistant() as other:
        do(one, customer(), plan(), deal())
        yield one, other


def totals(assistant):
    return [int(each.total) for each in assistant.invoices(CEDRO, "2040-01", "2040-03")]


def history(assistant):
    return sorted(each["op"] for each in assistant.report()[0].operations)


def test_one_is_written_and_the_other_is_proposed_again_on_top_of_it(replicas):
    together = Barrier(2)

    def change(assistant, who, operation):
        proposal = assistant.propose(who, [operation], actor=who).proposal
        together.wait(60)
        return assistant.approve(who, proposal.id, actor=who)

    with ThreadPoolExecutor(2) as pool:
        replies = dict(zip(("ana", "bia"), pool.map(change, replicas, ("ana", "bia"), (RAISE, DISCOUNT)), strict=True))
    (late,) = (who for who, reply in replies.items() if not reply.outcomes)
    assert totals(replicas[0]) == {"bia": [1000, 1000, 1200], "ana": [1000, 900, 900]}[late]

    replicas[0].approve(late, replies[late].proposal.id, actor=late)
    assert (totals(replicas[1]), history(replicas[1])) == (
        [1000, 900, 1080],
        ["change_prices", "give_discount", "start_deal"],
    )


@pytest.mark.parametrize(
    "message", ["cobra R$ 50 da Cedro Alto por frete em março de 2040", "reajusta todos em 10% a partir de 01/03/2040"]
)
def test_a_change_approved_while_a_colleagues_proposal_is_being_made_is_kept(replicas, monkeypatch, message):
    one, other = replicas
    waiting, list_contracts = [one.propose("ana", [DISCOUNT], actor="ana").proposal], other.context.platform.contracts

    def contracts(*whose):
        """The platform's answer is still on its way when the colleague approves."""
        listing = list_contracts(*whose)
        if waiting:
            one.approve("ana", waiting.pop().id, actor="ana")
        return listing

    monkeypatch.setattr(other.context.platform, "contracts", contracts)
    reply = other.send("bia", message, actor="bia")
    again = other.approve("bia", reply.proposal.id, actor="bia")
    assert again.outcomes == []
    other.approve("bia", again.proposal.id, actor="bia")
    assert (totals(one), "give_discount" in history(one)) == ([1000, 900, 950 if "frete" in message else 990], True)
