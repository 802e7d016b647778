"""Seeded random histories of operations, on the real sandbox."""

import random
from datetime import date, timedelta
from itertools import pairwise

import pytest

from aira_chat.deals.diff import diff_deal
from aira_chat.deals.lowering import lower
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Problem
from tests.operations.desk import CEDRO, op


def random_operation(dice, made):
    start = date(2039, 12, 1) + timedelta(days=dice.randrange(400))
    until, money = str(start + timedelta(days=dice.randrange(150))), str(dice.randrange(1, 4000))
    start, maybe = str(start), dice.choice([{}, {"until": until}])
    return dice.choice(
        [
            op("change_plan", start, plan=dice.choice(["Pro", "Max"]), **maybe),
            op("change_prices", start, prices={"fixed_fee": money}, **maybe),
            op("give_discount", start, percent=str(dice.randrange(1, 101)), on=dice.choice(["all", "fee"]), **maybe),
            op("adjust_prices", start, percent=dice.choice(["4.37", "-2.1"])),
            op("change_terms", start, set={"due_day": dice.randrange(1, 29)}),
            op("change_terms", set={dice.choice(["start_date", "end_date"]): start}),
            op("pause", start, until=until),
            op("end_deal", last_day=until),
            op("add_charge", description="Visita", amount=money, month=start[:7], instalments=dice.randrange(1, 4)),
            op("grant_credit", start, amount=money, expires=until),
            op("commit_spend", start, until=until, amount=money),
            op("cancel", start, operation=dice.choice(made)),
        ]
    )


def billed_twice(contracts):
    ordered = sorted(contracts, key=lambda each: each.start_date)
    return any((one.end_date or date.max) >= other.start_date for one, other in pairwise(ordered))


def assert_no_step_bills_a_day_twice(held, writes):
    for index, write in enumerate(each for each in writes if each.kind == "contract"):
        held[write.record_id or index] = write.after
        if write.action == "void":
            del held[write.record_id]
        assert not billed_twice(held.values())


@pytest.mark.parametrize("seed", range(8))
def test_phases_stay_consecutive_and_an_undo_restores_every_invoice(signed, seed):
    dice, made = random.Random(seed), ["none yet"]
    for _ in range(9):
        before, held = signed.totals("2039-11", "2041-08", Consultas=333), signed.platform.contracts(CEDRO).items
        try:
            proposal = signed.do(random_operation(dice, made))
        except Problem:
            continue
        assert_no_step_bills_a_day_twice({each.id: each.record for each in held}, proposal.writes)
        account = Book(signed.context).account(CEDRO)
        assert account.new_steps == []
        for deal, timeline in account.timelines.items():
            assert diff_deal(account.held.deals.get(deal, {}), lower(timeline), account.held.rules) == []
        for one, other in pairwise(signed.contracts()):
            assert one.end_date + timedelta(days=1) == other.start_date
        if dice.random() < 0.4 and proposal.operations:
            signed.do({"op": "undo", "proposal": proposal.id})
            assert signed.totals("2039-11", "2041-08", Consultas=333) == before
        else:
            made += [each.id for each in proposal.operations]
