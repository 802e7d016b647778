import io

import openpyxl
import pytest

from tests.conversations.chat import BASIC_TEXT

FORMULA = "cria o plano Faixas: =SE(A2<=100;500;500+(A2-100)*2), A2 são os envios"


def workbook(*rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return "precos.xlsx", stream.getvalue()


def test_simulates_and_corrects_before_approval(chat):
    proposal = chat.say(BASIC_TEXT).proposal
    reply = chat.say("quanto fica a fatura com 1.500 pedidos?")
    assert ("Total: R$ 650,00" in reply.reply, reply.proposal) == (True, proposal)
    chat.register("muda a mensalidade para R$ 450")
    assert [chat.bills("Básico", orders) for orders in (0, 1000, 1001)] == ["450.00", "450.00", "450.50"]


def test_asks_graduated_or_volume_with_both_totals(chat):
    question = chat.say("plano Degraus: até 100 laudos R$ 10 cada, acima de 100 R$ 8 cada").question
    assert [option.detail for option in question.options[:2]] == [
        "150 laudos = R$ 1.400,00",
        "150 laudos = R$ 1.200,00",
    ]
    assert chat.say("não é progressivo").question == question
    chat.register("por volume")
    assert chat.bills("Degraus", 101) == "808.00"


def test_refuses_a_falling_total_with_its_counterexample(chat):
    reply = chat.say("crie um plano com =SE(A2>100; A2*1,1; 1000)")
    assert (reply.state, "R$ 1.000,00" in reply.reply, "R$ 111,10" in reply.reply) == ("idle", True, True)


def test_an_edit_keeps_the_proof_only_while_the_plan_equals_the_formula(chat):
    assert chat.say(FORMULA).proposal.writes[0].checks == ["proved"]
    assert chat.edit({0: {"plan.name": "Outro"}}).proposal.writes[0].checks == ["proved"]
    assert chat.edit({0: {"plan.fixed_fee": "510"}}).proposal.writes[0].checks == []
    assert "R$ 510,00" in chat.finding("plan.left_formula").message
    assert chat.edit({0: {"plan.fixed_fee": "500"}}).proposal.writes[0].checks == ["proved"]


def test_an_edit_that_the_platform_would_refuse_is_undone(chat):
    proposal = chat.say(BASIC_TEXT).proposal
    tiers = [{"up_to": "2000", "flat_fee": "900"}, {"unit_price": "0.01"}]
    reply = chat.edit({0: {"plan.charges.0.tiers": tiers, "plan.charges.0.mode": "volume"}})
    assert (reply.proposal, reply.notes[-1].endswith("Desfiz essa alteração.")) == (proposal, True)
    assert chat.edit({0: {"plan.name": "Outro"}}).proposal.writes[0].after.charges == proposal.writes[0].after.charges


def test_a_name_is_unique_and_an_equal_plan_is_not_made_again(chat):
    chat.register(BASIC_TEXT)
    assert chat.say(BASIC_TEXT).reply.startswith("Já existe um plano que cobra exatamente isso.")
    assert chat.say(BASIC_TEXT.replace("400", "300")).question.options[0].label == "Básico 2"
    chat.register("Leve")
    assert (chat.bills("Básico"), chat.bills("Leve")) == ("400.00", "300.00")


def test_the_operator_says_which_cell_is_the_total(chat):
    file = workbook(("Envios", 10), ("Total da opção A", "=B1*2"), ("Total da opção B", "=100+B1"))
    assert chat.say("cadastra essa planilha como plano Escolhido", file).state == "question"
    chat.register("o total é B3")
    assert chat.bills("Escolhido", 50) == "150.00"


def test_plans_side_by_side_share_one_proposal(chat):
    table = (
        "Plano;Mensalidade;Pedidos inclusos;Pedido excedente\nPrata;R$ 100,00;50;R$ 2,00\nOuro;R$ 300,00;200;R$ 1,50\n"
    )
    chat.register("cadastra esses planos", ("planos.csv", table.encode()))
    assert (chat.bills("Prata", 60), chat.bills("Ouro", 210)) == ("120.00", "315.00")


def test_a_temporary_discount_is_never_dropped_from_a_plan_in_silence(chat):
    reply = chat.say("cria o plano Promo: R$ 200 por mês, com 50% de desconto nos três primeiros meses")
    assert "50% de desconto por 3" in reply.question.text
    chat.register("Cadastrar com o preço cheio")
    assert chat.bills("Promo") == "200.00"


def test_exports_a_plan_that_reads_back_equal(chat):
    chat.register(BASIC_TEXT)
    file = chat.say("exporta o plano Básico").downloads[0]
    assert "Já existe um plano" in chat.say("cadastra o plano", (file.name, chat.assistant.download(file))).reply


def test_lists_plans_and_quotes_a_registered_one(chat):
    assert chat.say("quais planos existem?").reply == "Ainda não há planos cadastrados."
    chat.register(BASIC_TEXT)
    assert "R$ 400,00 por mês" in chat.elsewhere().say("lista os planos").reply
    assert "Total: R$ 1.400,00" in chat.elsewhere().say("quanto fica o plano Básico com 3 mil pedidos?").reply


def test_an_edit_to_a_price_shown_is_not_discounted_again(chat):
    reply = chat.say(
        "cria o plano Amigo: R$ 1.000 por mês mais R$ 2 por pedido. Desconto permanente de 20% sobre a fatura."
    )
    assert reply.proposal.writes[0].after.fixed_fee == 800
    chat.edit({0: {"plan.fixed_fee": "850"}})
    chat.approve()
    assert chat.bills("Amigo", 100) == "1010.00"


def test_the_plan_named_is_the_one_picked_from_the_sheets_list(chat):
    total = "=VLOOKUP(B1,D1:F2,2,FALSE)+B2*VLOOKUP(B1,D1:F2,3,FALSE)"
    file = workbook(("Plano", "Prata", None, "Prata", 100, 2), ("Envios", 10, None, "Ouro", 300, 1), ("Total", total))
    chat.register("cadastra essa planilha como plano Ouro", file)
    chat.register("cadastra essa planilha como plano Novo", file)
    assert (chat.bills("Ouro", 10), chat.bills("Novo", 10)) == ("310.00", "120.00")


def test_a_total_worked_out_inside_text_is_not_replaced_by_its_subtotal(chat):
    file = workbook(("Envios", 10), ("Subtotal", "=B1*2"), ("Total", '="R$ "&TEXT(B2+100,"0.00")'))
    reply = chat.say("cadastra o plano", file)
    assert (reply.proposal, "B3" in reply.reply) == (None, True)


def test_an_option_may_be_explained_and_a_name_spelled_out(chat):
    chat.say("preciso de um plano chamado Viola: até 400 laudos R$ 2 cada, acima de 400 R$ 1 cada")
    chat.register("é escalonado, só o que passar de 400 paga o preço menor")
    assert chat.bills("Viola", 401) == "801.00"


def test_the_mode_may_be_described_and_a_usage_asked_in_any_words(chat):
    chat.say("cria o plano Viola: R$ 2 por laudo até 400 e R$ 1 por laudo acima de 400")
    chat.say("o preço menor vale para todos os laudos")
    assert "Total: R$ 500,00" in chat.say("e num mês de 500 laudos, como fica?").reply


def test_words_that_pick_no_option_are_told_so(chat):
    asked = chat.say("plano Neve: até 2000 alertas R$ 0,30 cada, mais de 2000 R$ 0,22 cada").question
    reply = chat.say("só o que passar de 2000 sai a 0,22")
    assert (reply.question, reply.notes) == (asked, ["Ainda preciso desta resposta."])


@pytest.mark.parametrize(
    "request_",
    ["Vamos criar um plano chamado Lírio?", "Crie um plano denominado Lírio:", "Cria um plano. O nome vai ser Lírio."],
)
def test_a_plan_takes_the_name_that_it_is_given(chat, request_):
    assert chat.say(f"{request_} R$ 480 por mês").proposal.writes[0].after.name == "Lírio"


def test_saying_how_usage_is_counted_keeps_a_formula_s_proof(chat):
    chat.say("cria o plano Assentos: =100+A2*30, A2 são os usuários")
    (write,) = chat.say("1").proposal.writes
    assert (write.after.charges[0].aggregation, write.checks) == ("last", ["proved"])
