"""Typed operations through the assistant, and changes that must reach the right deal, whole."""

import pytest

from aira_chat import limits
from tests.conversations.chat import CEDRO, IPE
from tests.operations.desk import customer, deal, op, plan

OTHER = "34028316000103"


def test_a_batch_is_one_proposal_that_keeps_the_callers_ids(chat):
    reply = chat.propose(customer(), plan(), deal(), op("give_discount", "2040-02-01", percent="10", id="mine"))
    assert [each.id for each in reply.proposal.operations][-1] == "mine"
    assert "Cedro Alto Logística Ltda" in chat.approve().reply
    assert chat.totals("2040-01", "2040-02") == "1000 900"


@pytest.mark.parametrize(
    ("operation", "named"),
    [
        ({"op": "merge"}, "merge"),
        (op("pause", "2040-02-01", until="2040-03-01", colour="red"), "colour"),
        (op("pause", "2040-02-30", until="2040-03-01"), "from"),
        (op("pause", "2040-04-01", until="2040-03-01"), "until"),
        (op("give_discount", "2040-04-01", percent="101"), "percent"),
        (op("change_prices", "2040-04-01", prices={"metrics": {"Voos": {"unit_price": "1"}}}), "prices"),
    ],
)
def test_a_bad_batch_names_its_operation_and_field_and_the_draft_stays(book, operation, named):
    waiting = book.propose(op("give_discount", "2040-02-01", percent="5")).proposal
    reply = book.propose(op("end_deal", customer=IPE, last_day="2040-12-31"), operation)
    assert (reply.proposal, named in reply.notes[0], "Operação 2" in reply.notes[0]) == (waiting, True, True)


def test_a_batch_past_the_limit_is_refused_by_its_size(chat):
    assert "50.000" in chat.propose(*[{}] * (limits.OPERATIONS + 1)).reply


def test_no_word_of_a_name_is_dropped(chat):
    chat.do(customer(name="Aurora Ltda"), customer(IPE, "Nova Aurora Ltda"), plan(), deal(), deal(IPE))
    assert "Nova Aurora Ltda" in chat.register("encerra o contrato da Nova Aurora em 30/06/2040").reply
    assert [chat.totals("2040-07", "2040-07", each) for each in (CEDRO, IPE)] == ["1000", "0"]


def test_the_last_customer_spoken_of_never_stands_in_for_a_name(book):
    book.do(customer(OTHER, "Bom Plano Ltda"), deal(OTHER))
    book.say("qual é o plano da Cedro Alto?")
    book.say("encerra o contrato do Bom Plano em 30/04/2040")
    assert book.operations == [op("end_deal", customer=OTHER, last_day="2040-04-30")]
    assert book.say("encerra o contrato do Bom Retiro em 30/04/2040").state == "question"


def test_an_ending_removes_the_phases_after_it(book):
    book.do(op("change_prices", "2040-08-01", prices={"fixed_fee": "1500"}))
    book.register("encerra o contrato da Cedro Alto em 30/04/2040")
    assert book.totals("2040-04", "2040-09") == "1000 0 0 0 0 0"


def test_plans_made_for_deals_are_not_in_the_catalogue(book):
    book.do(op("change_prices", "2040-08-01", prices={"fixed_fee": "1500"}))
    listed = book.say("quais planos existem?").reply
    assert (len(book.plans), "Max" in listed, "1.500" in listed) == (3, True, False)


def test_a_price_per_seat_asks_how_it_is_counted_and_shows_the_answer(chat):
    question = chat.say("cria o plano Equipe: R$ 30 por usuário").question
    reply = chat.say(question.options[0].label)
    assert reply.proposal.writes[0].after.charges[0].aggregation != "sum"
    assert "usuário" in reply.reply


def test_a_change_of_an_overage_price_shows_in_the_invoices_before_and_after(book):
    reply = book.propose(op("change_prices", "2040-03-01", prices={"metrics": {"Consultas": {"unit_price": "3"}}}))
    first = reply.proposal.invoices[0]
    assert (first.month, first.before, first.after) == ("2040-03", 1000, 1000)
    assert first.after_at_usage > first.before_at_usage
