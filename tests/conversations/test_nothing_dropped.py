"""With no model, each part of a message is carried out or told of, and no option leads to a price never stated."""

import pytest

from tests.conversations.chat import BASIC_TEXT, CEDRO, CEDRO_TEXT, IPE, contract
from tests.conversations.test_plans import workbook
from tests.operations.desk import deal

PRICES = "A mensalidade é de R$ 690,00. Taxa de implantação de R$ 2.000,00, paga uma única vez."


def plans_on_offer(chat, text):
    """The plan that each option of each question leads to, for up to three questions."""
    paths, plans = [[]], []
    while paths:
        path = paths.pop()
        talk = chat.elsewhere(f"path {path}")
        for said in (text, *path):
            reply = talk.say(said)
        if reply.proposal:
            plans.append((reply.proposal.writes[0].after, talk.not_applied))
        elif reply.question and len(path) < 3:
            paths += [[*path, option.label] for option in reply.question.options[:-1]]
    return plans


def test_a_price_said_beside_an_answer_is_applied(chat):
    name, text = contract(PRICES)
    chat.say("", (name, text.replace(b", e-mail contas@cedroalto.example", b"")))
    customer, plan, _ = chat.say("nf@cedro.example, e a mensalidade ficou em 450").proposal.writes
    assert customer.after.emails == ["nf@cedro.example"]
    assert plan.after.fixed_fee == 450 or "450" in str(chat.not_applied)


def test_words_about_one_fee_never_discard_the_draft(chat):
    chat.say("", contract(PRICES))
    reply = chat.say("desconsidera a taxa de implantação")
    assert reply.question or reply.proposal.writes[1].after.setup_fee == 0


def test_a_name_said_beside_a_workbook_is_used_or_listed(chat):
    reply = chat.say("olha a calculadora do Rubi Plus", workbook(("Envios", 10), ("Total", "=100+B1*2")))
    assert reply.proposal.writes[0].after.name == "Rubi Plus" or "Rubi Plus" in str(chat.not_applied)


def test_renaming_a_metric_renames_its_meter(chat):
    chat.say("cria o plano Reto: =100+A2*2")
    (charge,) = chat.say("a métrica é envios").proposal.writes[0].after.charges
    assert (charge.metric, charge.meter) == ("envios", "envios")


def test_a_cap_on_each_sale_never_becomes_a_cap_on_the_month(chat):
    text = "cria o plano Loja: 2% sobre o valor de cada venda, limitado a R$ 8,00 por venda"
    assert "não" in chat.say(text).reply.lower()
    assert all(not plan.limits and left for plan, left in plans_on_offer(chat, text))


def test_a_yearly_fee_is_never_billed_each_month(chat):
    text = "cria o plano Misto: R$ 6.000 por ano, mais R$ 0,20 por pedido cobrado mensalmente"
    assert chat.say(text).proposal is None
    assert all((plan.fixed_fee, plan.interval) != (6000, "month") for plan, _ in plans_on_offer(chat, text))


def test_a_pack_sold_on_request_is_never_billed_by_itself(chat):
    text = "cria o plano Nuvem: R$ 200 por mês. Pacote adicional de 50 GB por R$ 35, só se o cliente pedir"
    plans = plans_on_offer(chat, text)
    assert plans
    assert all(not plan.charges and "R$ 35" in str(left) for plan, left in plans)


def test_a_dismissed_passage_stays_listed_through_later_corrections(chat):
    chat.say(f"{BASIC_TEXT}. Bônus de R$ 77 quando chover.")
    chat.say("deixar fora do plano")
    chat.say("muda a mensalidade para R$ 450")
    assert "R$ 77" in str(chat.not_applied)
    assert chat.last.reply.index("R$ 77") < chat.last.reply.index("Novo plano")


def test_a_refused_formula_offers_a_next_step_and_keeps_its_name_and_metric(chat):
    assert "passo a passo" in chat.say("cria o plano Queda: =SE(A2>100; A2*1,1; 1000), A2 são os envios").reply
    plan = chat.say("=SE(A2>100; 1000+(A2-100)*1,1; 1000)").proposal.writes[0].after
    assert (plan.name, plan.metrics) == ("Queda", ["Envios"])


@pytest.mark.parametrize("text", ["ok", "certo", "obrigado", "valeu, ok"])
def test_an_acknowledgement_after_a_digression_approves_nothing(chat, text):
    proposal = chat.say(CEDRO_TEXT).proposal
    chat.say("quais planos existem?")
    assert (chat.say(text).proposal, chat.customers) == (proposal, {})


def test_a_draft_that_was_set_aside_is_recalled_when_the_other_ends(chat):
    chat.say(CEDRO_TEXT)
    assert "cadastrar cliente" in chat.register(BASIC_TEXT).reply


def test_words_that_a_command_did_not_consume_are_asked_about_and_stay_listed(book):
    reply = book.say("pausa o contrato da Cedro Alto de 01/03/2040 até 30/04/2040, se eles pagarem fevereiro")
    assert (reply.state, reply.form) == ("question", "pause")
    book.say("1")
    assert book.not_applied == ["se eles pagarem fevereiro"]


def test_words_beside_a_list_that_were_not_understood_hold_back_every_row(chat):
    rows = "".join(
        f"{name} Ltda;{cnpj};nf@x.example;Rua Um;1;Campinas;SP;13010-050\n"
        for name, cnpj in (("Sol", CEDRO), ("Lua", IPE))
    )
    sheet = "lista.csv", f"Razão social;CNPJ;E-mail;Rua;Número;Cidade;UF;CEP\n{rows}".encode()
    assert chat.say("cadastra só os que pagam em dia", sheet).state == "question"
    assert len(chat.say("1").proposal.writes) == 2


def test_a_deals_terms_may_all_follow_its_sentence(book):
    book.say(
        "coloca a Cedro Alto no plano Max a partir de 01/03/2040, com mensalidade de R$ 2.800, reajuste pelo IPCA, "
        "faturado para a Ipê Roxo, com mensalidade antecipada, pedido de compra 4711 e fidelidade até 31/12/2041"
    )
    terms = {"adjustment_index": "IPCA", "billed_to": IPE, "in_advance": True, "purchase_order": "4711"}
    prices = {"prices": {"fixed_fee": "2800"}, "lock_in_until": "2041-12-31"}
    assert book.operations == [deal(plan="Max", start="2040-03-01", **terms, **prices)]
