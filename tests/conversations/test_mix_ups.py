"""Ways in which a change could land on the wrong customer, or with the wrong money."""

from datetime import date

import pytest

from aira_chat.schemas.records import Contract, Plan
from tests.conversations.chat import BASIC_TEXT, CEDRO, CEDRO_TEXT, IPE, IPE_TEXT, YEAR, amendment, contract

START, LATER = f"01/03/{YEAR}", f"01/03/{YEAR + 1}"
RAISE = f"a partir de {LATER} a mensalidade da Cedro Alto passa a ser R$ 480"
GOLD = "cria o plano Ouro: R$ 1.000 por mês, taxa de implantação de R$ 2.000"


@pytest.fixture
def both(chat):
    """Two customers on Básico. Cedro Alto was the last spoken of."""
    for text in (CEDRO_TEXT, IPE_TEXT, BASIC_TEXT, GOLD):
        chat.register(text)
    for name in ("Ipê Roxo", "Cedro Alto"):
        chat.register(f"coloca a {name} no plano Básico a partir de {START}")
    return chat


def proposed(chat, kind):
    assert chat.last.proposal, chat.last.reply
    return [write.after for write in chat.last.proposal.writes if isinstance(write.after, kind)]


def prices(chat):
    plan = chat.last.proposal.writes[-1].plans[0] if chat.last.proposal else pytest.fail(chat.last.reply)
    return [str(amount) for amount in (plan.fixed_fee, *(charge.tiers[0].unit_price for charge in plan.charges))]


def test_a_request_about_another_customer_never_lands_on_the_draft_in_hand(both):
    for first, second in (
        (
            f"coloca a Cedro Alto no plano Ouro a partir de {LATER}",
            f"coloca a Ipê Roxo no plano Ouro a partir de {LATER}",
        ),
        (RAISE, f"e a mensalidade da Ipê Roxo, R$ 520 a partir de {LATER}"),
        (RAISE, f"encerra o contrato: Ipê Roxo, em 31/12/{YEAR}"),
    ):
        both.say(first)
        both.say(second)
        assert {contract.tax_id for contract in proposed(both, Contract)} == {IPE}
        both.say("cancela")
    both.say("muda o e-mail da Cedro Alto para a@cedro.example")
    assert both.say("muda o e-mail da Zebra Azul para z@zebra.example").question.code == "operations.no_customer"


def test_whose_contract_is_asked_unless_one_customer_is_named(both):
    for text in (
        f"encerra o contrato da Zebra Azul em 31/12/{YEAR}, a pedido deles",
        f"reajusta o contrato da Cedro Alto e da Ipê Roxo em 5% a partir de {LATER}",
    ):
        assert both.say(text).state == "question", text
        assert both.say("sim").proposal is None, text
        both.say("cancela")


def test_two_amendments_keep_to_their_own_customers(both):
    first = amendment(f"A partir de {LATER}, a mensalidade passa a ser de R$ 500,00.")
    other = first[1].decode().replace("500", "600").replace("11.222.333/0001-81", "45.723.174/0001-10")
    both.register("", first, ("outro.txt", other.replace("Cedro Alto Logística", "Ipê Roxo Farmácias").encode()))
    assert {c.tax_id: both.bills(c.plan) for c in both.contracts[2:]} == {CEDRO: "500.00", IPE: "600.00"}


def test_the_direction_of_an_adjustment_comes_from_its_own_verb(both):
    both.say(f"reajusta o contrato da Cedro Alto em 5% a partir de {LATER} conforme o e-mail abaixo, sem desconto")
    both.say("seguir sem esse trecho")
    assert prices(both) == ["420", "0.525"]
    both.say(f"reduz o contrato da Cedro Alto em 10% a partir de {LATER}")
    both.say("na verdade 8%")
    assert prices(both) == ["368", "0.46"]


def test_a_percentage_of_something_else_is_no_adjustment(both):
    for request in (
        (f"aumenta a franquia da Cedro Alto em 20% a partir de {LATER}",),
        (
            "",
            amendment(
                f"A partir de {LATER}, os preços são reajustados em 5% e a franquia passa a ser de 2.000 pedidos."
            ),
        ),
    ):
        assert both.say(*request).state == "question"
        both.say("cancela")
    both.say(f"reajusta só o excedente da Cedro Alto em 10% a partir de {LATER}")
    assert prices(both) == ["400", "0.55"]


def test_an_adjustment_keeps_a_new_due_day_and_never_compounds(both):
    both.say(f"reajusta o contrato da Cedro Alto em 5% a partir de {LATER} e muda o vencimento para dia 20")
    assert proposed(both, Contract)[-1].due_day == 20
    from_the_start = f"reajusta o contrato da Cedro Alto em 10% a partir de {START}"
    both.register(from_the_start)
    assert both.say(from_the_start).reply.startswith("Já está assim")


def test_a_move_takes_its_own_terms_and_no_setup_fee(both):
    both.say(f"muda a Cedro Alto para o plano Ouro a partir de {LATER} com mensalidade de R$ 900")
    assert prices(both) == ["900"]
    both.say("muda a mensalidade para R$ 850")
    assert [(plan.fixed_fee, plan.setup_fee) for plan in proposed(both, Plan)] == [(850, 0)]


def test_a_plan_is_not_picked_by_the_start_of_a_name(both):
    assert both.say(f"coloca a Cedro Alto no plano Ouro Plus a partir de {LATER}").question.code == "operations.no_plan"


def test_a_colleagues_ending_is_not_undone(both):
    both.say(RAISE)
    both.elsewhere().register(f"encerra o contrato da Cedro Alto em 31/12/{YEAR + 1}")
    assert both.approve().outcomes == []
    assert proposed(both, Contract)[-1].end_date == date(YEAR + 1, 12, 31)


def test_a_price_corrected_from_a_date_leaves_the_start_alone(both):
    both.say(f"corrige o contrato da Cedro Alto: a mensalidade é R$ 420 a partir de {LATER}")
    assert [c.start_date.year for c in proposed(both, Contract)] == [YEAR, YEAR + 1]


def test_a_correction_survives_a_move_of_the_date_to_another_contract(both):
    both.register(RAISE)
    both.say(f"a partir de 01/06/{YEAR} a mensalidade da Cedro Alto passa a ser R$ 450")
    both.say("muda a mensalidade para R$ 455")
    both.say(f"a partir de 01/06/{YEAR + 1}")
    assert prices(both)[0] == "455"
    both.say(f"encerra a Cedro Alto em 31/12/{YEAR + 1}")
    assert both.writes == [("end", "contract")]


def test_correcting_a_plan_names_the_negotiated_deals_that_stay(both):
    both.register(f"coloca a Ipê Roxo no plano Ouro a partir de {LATER} com mensalidade de R$ 900")
    both.say("corrige o plano Ouro: a mensalidade é R$ 1.100")
    assert "Ipê Roxo" in both.finding("contract.negotiated_stay").message


def test_files_that_disagree_on_the_term_are_a_question(chat):
    other = contract("", f"Este contrato vigora de 01/05/{YEAR} a 31/01/{YEAR + 2}.", name="outro.txt")
    question = chat.say("cadastra esses contratos", contract("A mensalidade é de R$ 900,00."), other).question
    assert [option.label for option in question.options] == [
        f"01/02/{YEAR} (contrato.txt, p. 1)",
        f"01/05/{YEAR} (outro.txt, p. 1)",
        "Outra coisa",
    ]


def test_an_option_is_not_picked_by_accident(chat):
    for text in ("tudo menos por volume", "it isn't graduated", "vou confirmar com todos e te aviso"):
        chat.say("cria o plano Degraus: até 100 laudos R$ 10 cada, acima de 100 R$ 8 cada")
        assert chat.say(text).state == "question", text
    chat.say("progressivo, e a cobrança é anual")
    assert [(plan.interval, plan.charges[0].mode) for plan in proposed(chat, Plan)] == [("year", "graduated")]


def test_every_task_set_aside_can_be_resumed(chat):
    for text in (CEDRO_TEXT, "cria o plano Prata: R$ 700 por mês", "o plano Bronze: R$ 300 por mês", "sim"):
        chat.say(text)
    chat.register("retomar")
    chat.register("retomar")
    assert (list(chat.customers), chat.bills("Prata"), chat.bills("Bronze")) == ([CEDRO], "700.00", "300.00")


def test_a_new_formula_keeps_the_setup_fee_and_a_refusal_is_no_name(chat):
    chat.register(GOLD)
    chat.say(GOLD.replace("1.000", "900"))
    for text in ("não", "deixa o mesmo nome"):
        assert chat.say(text).question.code == "plan.name_taken"
    chat.say("Prata")
    chat.say("=100+A2*2")
    assert [(plan.name, plan.fixed_fee, plan.setup_fee) for plan in proposed(chat, Plan)] == [("Prata", 100, 2000)]
