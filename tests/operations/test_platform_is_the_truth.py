"""Deals that our operations did not make, or that someone changed since."""

from datetime import date

import pytest

from aira_chat.operations.problems import Invalid
from aira_chat.schemas.proposal import Proposal, Write
from aira_chat.schemas.records import Contract
from tests.operations.desk import CEDRO, codes, customer, op, plan


def behind_our_back(desk, *writes):
    outcomes = desk.context.writer.run(Proposal.of(repr(writes), 1, "sandbox", list(writes)), "someone")
    assert {each.outcome for each in outcomes} == {"written"}


def old_contract(name, start, end=None, follows=None):
    contract = Contract(tax_id=CEDRO, plan=name, start_date=start, end_date=end, due_day=10, adjustment_index="IPCA")
    return Write(action="create", kind="contract", after=contract, follows=follows)


@pytest.fixture
def chain(desk):
    desk.do(customer(), plan(), plan("Pro 2040-03", "1300"))
    behind_our_back(
        desk, old_contract("Pro", "2040-01-01", "2040-02-29"), old_contract("Pro 2040-03", "2040-03-01", follows=0)
    )
    return desk


def test_a_chain_of_replaces_is_one_deal_that_can_be_changed_and_changed_back(chain):
    (line,) = chain.report()
    before = chain.contracts()
    change = chain.do(op("adjust_prices", "2040-02-01", percent="10"), op("end_deal", last_day="2040-04-30"))
    assert ("operations.starting_point" in codes(change), chain.totals()) == (True, "1000 1100 1430 1430 0 0")
    assert [each.deal for each in chain.report()] == [line.deal]
    assert "operations.starting_point" not in codes(chain.do({"op": "undo", "proposal": change.id}))
    assert [each.model_copy(update={"deal": None}) for each in chain.contracts()] == before


def test_a_change_that_leaves_a_phase_alone_does_not_write_it(chain):
    assert [write.action for write in chain.do(op("end_deal", last_day="2040-05-31")).writes] == ["end"]


def test_a_gap_that_the_platform_has_stays_until_an_ending_removes_what_follows(desk):
    desk.do(customer(), plan())
    behind_our_back(desk, old_contract("Pro", "2040-01-01", "2040-01-31"), old_contract("Pro", "2040-05-01", follows=0))
    desk.do(op("give_discount", "2040-01-01", percent="10"))
    assert desk.totals() == "900 0 0 0 900 900"
    desk.do(op("end_deal", last_day="2040-01-31"))
    assert desk.spans() == [("2040-01-01", "2040-01-31")]


def test_an_edit_on_the_platform_becomes_the_starting_point(signed):
    adjustment = signed.do(op("adjust_prices", "2040-02-01", percent="10"))
    stored = signed.platform.contracts(CEDRO).items[-1]
    after = stored.record.model_copy(update={"end_date": date(2040, 5, 31)})
    waiting = signed.propose(op("pause", "2040-03-01", until="2040-03-31"))
    behind_our_back(
        signed, Write(action="end", kind="contract", before=stored.record, after=after, record_id=stored.id)
    )
    assert signed.approve(waiting) is None
    assert "operations.starting_point" in codes(signed.do(op("pause", "2040-03-01", until="2040-03-31")))
    assert (signed.totals(), signed.report()[0].adjusts_on) == ("1000 1100 0 1100 1100 0", date(2041, 2, 1))
    with pytest.raises(Invalid, match="alterado na plataforma"):
        signed.changes({"op": "undo", "proposal": adjustment.id})


def test_two_people_who_change_one_deal_never_overwrite_each_other(signed):
    first, second = (signed.propose(op("add_charge", description=what, amount="10", month="2040-01")) for what in "AB")
    assert (signed.approve(first), signed.approve(second), signed.approve(first)) == (["written"], None, ["written"])
    assert len(signed.report()[0].operations) == 2
