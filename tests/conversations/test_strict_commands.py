"""Near misses of the guide's sentences, which must never be carried out in part, or in another sense."""

import pytest

from tests.conversations.chat import CEDRO, IPE, contract
from tests.operations.desk import customer, deal, op, plan

ABROAD = "34028316000103"
RAISE = "a partir de 01/09/2040 a mensalidade da Cedro Alto passa a ser R$ 1.480"


@pytest.fixture
def dollars(book):
    return book.do(customer(ABROAD, "Farol Ltda"), plan("Global", "500", currency="USD"), deal(ABROAD, "Global"))


@pytest.mark.parametrize(
    "text",
    [
        "dá 15% de desconto para a Cedro Alto em maio de 2040",
        "em maio de 2040 a mensalidade da Cedro Alto fica R$ 500",
        "cobra R$ 1.800 da Cedro Alto por treinamento e R$ 500 da Ipê Roxo por suporte em maio de 2040",
        "cobra R$ 600 da Cedro Alto por treinamento todo mês em maio de 2040",
        "cobra R$ 600 da Cedro Alto por treinamento se ela aprovar em maio de 2040",
        "cobra R$ 600 da Cedro Alto por treinamento em 3 parcelas de R$ 600 em maio de 2040",
        "a partir de 01/09/2040 a mensalidade da Cedro Alto passa a ser R$ 480 a mais",
        "corrige o contrato da Cedro Alto: o vencimento é dia 20 até 31/12/2040",
        "dá R$ 100 de desconto para a Farol a partir de 01/03/2040",
        "registra um compromisso de R$ 6.000 da Farol de 01/01/2041 até 31/12/2041",
        "vende R$ 5.000 de crédito para a Cedro Alto por US$ 900 de 01/07/2040 até 31/12/2040",
    ],
)
def test_it_is_a_question(dollars, text):
    assert dollars.say(text).state == "question"


def test_a_charge_keeps_the_currency_that_it_was_said_in(dollars):
    dollars.say("cobra R$ 1.800 da Farol por treinamento de equipe em maio de 2040")
    assert dollars.operations == [
        op(
            "add_charge",
            customer=ABROAD,
            description="treinamento de equipe",
            amount="1800",
            month="2040-05",
            currency="BRL",
        )
    ]
    assert dollars.say("não é R$ 1.800, é US$ 300").state == "question"


@pytest.mark.parametrize("rule", ["=SE(A2<=100;500;500+(A2-100)*2), A2 são os envios", "R$ 400 por mês"])
@pytest.mark.parametrize("more", ["; encerra o contrato da Cedro Alto em 31/12/2040", ". Coloca a Ipê Roxo nele"])
def test_a_request_after_a_new_plan_is_listed(book, rule, more):
    book.say(f"cria o plano Novo: {rule}{more}")
    assert (book.writes, book.not_applied) == ([("create", "plan")], [more[2:]])


def test_words_taken_for_part_of_a_name_are_listed_once_a_customer_is_picked(book):
    book.say("dá 10% de desconto para a Cedro Alto e a Ipê Roxo a partir de 01/04/2040")
    book.say("1")
    assert book.not_applied == ["Cedro Alto e a Ipê Roxo"]


def test_a_later_dated_sentence_is_one_more_step(book):
    book.say(RAISE)
    book.say("e a partir de 01/11/2040 a mensalidade passa a ser R$ 1.600")
    book.register("muda o vencimento para dia 20 a partir de 01/12/2040")
    assert book.totals("2040-08", "2040-11") == "1000 1480 1480 1600"
    assert [each.due_day for each in book.contracts if each.tax_id == CEDRO] == [None, None, None, 20]


def test_a_correction_that_was_half_understood_changes_nothing(book):
    book.say("dá 15% de desconto para a Cedro Alto a partir de 01/04/2040")
    book.say("o desconto da Ipê Roxo é 20%")
    book.say("1")
    assert (book.operations[0]["percent"], book.not_applied) == ("15", ["o desconto da Ipê Roxo é 20%"])


def test_another_customers_e_mail_is_never_given_to_the_first(book):
    book.say("muda o e-mail da Cedro Alto para fiscal@cedro.example e o da Ipê Roxo para nf@ipe.example")
    assert book.say("1").proposal.writes[0].after.emails == ["fiscal@cedro.example"]


def test_a_plus_sign_turns_a_cut_into_a_rise(book):
    book.say("reduz o contrato da Cedro Alto em 5% a partir de 01/03/2041")
    book.say("na verdade +5%")
    assert book.operations[0]["percent"] == "5"


def test_an_end_with_no_year_is_the_next_after_the_start(book):
    book.say("pausa o contrato da Ipê Roxo de 01/11/2040 até 31/01")
    assert book.operations == [op("pause", "2040-11-01", IPE, until="2041-01-31")]


def test_editing_the_end_of_a_temporary_change_does_not_end_the_deal(book):
    book.propose(op("give_discount", "2040-02-01", percent="10", until="2040-02-29"))
    book.edit({0: {"terms.end_date": "2040-03-31"}})
    book.approve()
    assert book.totals("2040-02", "2040-04") == "900 900 1000"


RAMP = (
    "a mensalidade da Cedro Alto fica R$ 500 de 01/02/2040 até 29/02/2040; "
    "a mensalidade da Cedro Alto fica R$ 750 de 01/03/2040 até 31/03/2040"
)


def test_a_ramp_can_be_added_while_a_contracts_proposal_waits(chat):
    chat.say("", contract("A mensalidade é de R$ 990,00.", "Este contrato vigora de 01/02/2040 a 31/01/2042."))
    chat.register(RAMP)
    assert chat.totals("2040-02", "2040-04") == "500 750 990"


def test_a_ramp_can_be_added_to_a_registered_customers_new_deal(chat):
    chat.do(customer(), plan()).say("coloca a Cedro Alto no plano Pro a partir de 01/02/2040")
    chat.register(RAMP)
    assert chat.totals("2040-02", "2040-04") == "500 750 1000"


def test_the_invoices_of_a_period(book):
    book.do(op("give_discount", "2040-03-01", percent="10"))
    assert "mar/2040: R$ 1.900,00" in book.say("quais as faturas de fevereiro a março de 2040?").reply
    assert "mar/2040: R$ 900,00" in book.say("quanto fica a fatura da Cedro Alto em março de 2040?").reply
