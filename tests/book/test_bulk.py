import json

import pytest

from tests.book.team import BURITI, CEDRO, IPE
from tests.fake_model import calls

DISCOUNT = "dá 10% de desconto para todos do plano Pro a partir de 01/06/2040"


def test_a_change_for_a_plan_is_one_proposal_with_the_mrr_and_undo_takes_it_back(chat):
    before = chat.mrr("2040-06-15")
    reply = chat.say(DISCOUNT)
    assert chat.each("percent", "from") == [("Cedro", "10", "2040-06-01"), ("Ipê", "10", "2040-06-01")]
    changes = [(each.row, each.tax_id, each.mrr_before, each.mrr_after) for each in reply.proposal.deals]
    assert changes == [(0, CEDRO, 1000, 900), (1, IPE, 900, 810)]
    assert "R$ 1.900,00 → R$ 1.710,00" in reply.reply
    assert "Seleção: contratos em vigor em 01/06/2040, no plano Pro." in reply.reply
    chat.approve()
    assert chat.mrr("2040-06-15") == before | {"Cedro": "900", "Ipê": "810"}
    assert "R$ 1.710,00 → R$ 1.900,00" in chat.say("desfaz a última proposta").reply
    chat.approve()
    assert chat.mrr("2040-06-15") == before


def test_a_deal_that_has_not_begun_waits_unticked_and_rows_can_be_ticked_either_way(chat):
    (later,) = chat.say(DISCOUNT).proposal.left_out
    assert (later.name, later.unticked) == ("Jatobá Móveis Ltda", True)
    assert "01/09/2040" in later.reason
    chat.edit({later.row: {"left_out": False}, 0: {"left_out": True}})
    assert chat.each() == [("Ipê",), ("Jatobá",)]
    chat.say("tira a Ipê")
    assert chat.each() == [("Jatobá",)]


@pytest.mark.parametrize(
    ("text", "op", "who"),
    [
        ("muda o vencimento de todos para dia 25 a partir de 01/06/2040, menos a Ipê", "change_terms", "Ar Bu Ce"),
        (
            "muda o vencimento de todos menos a Ipê e a Cedro para dia 25 desde 01/06/2040",
            "change_terms",
            "Ar Bu",
        ),
        ("muda todos do plano Pro Max para o plano Leve a partir de 01/08/2040", "change_plan", "Bu"),
        ("cobra R$ 180 de todos os clientes do plano Leve por treinamento em maio de 2040", "add_charge", "Ar"),
        ("reajusta os contratos com índice IPCA em 5% a partir de 01/03/2041", "adjust_prices", "Bu Ce"),
        ("prorroga os contratos que terminam em junho de 2041 até 31/12/2041", "change_terms", "Bu"),
        ("pausa todos com preço negociado de 01/07/2040 até 31/07/2040", "pause", "Ip"),
        ("cancela o desconto de todos a partir de 01/06/2040", "cancel", "Bu"),
        ("encerra estes contratos em 31/12/2040: Cedro Alto, Aroeira", "end_deal", "Ar Ce"),
        (
            "a partir de 01/10/2040 a mensalidade de todos do plano Pro passa a ser R$ 950",
            "change_prices",
            "Ce Ip Ja",
        ),
        ("move everyone on plan Leve to plan Pro from 2040-08-01", "change_plan", "Ar"),
    ],
)
def test_any_command_takes_a_selection(chat, text, op, who):
    chat.say(text)
    assert [(name[:2], made) for name, made in chat.each("op")] == [(name, op) for name in who.split()]
    assert not chat.last.proposal.not_applied


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (DISCOUNT.replace("Pro", "Pro Ultra"), ""),
        (DISCOUNT.replace("Pro", "Diamante"), "Diamante"),
        (DISCOUNT.replace("do plano Pro", "de Campinas"), ""),
        (DISCOUNT + ", menos a Paineira", "Paineira"),
        (DISCOUNT + " se pagarem em dia", "pagarem em dia"),
        (DISCOUNT.replace("do plano Pro", "pausados"), "Não há contratos"),
    ],
)
def test_a_selection_in_doubt_proposes_nothing(chat, text, said):
    reply = chat.say(text)
    assert not reply.proposal
    assert said in reply.reply


def test_what_all_rows_lack_is_asked_once(chat):
    assert chat.say("dá 10% de desconto para todos que fazem aniversário em março de 2041").state == "question"
    chat.say("01/04/2041")
    assert chat.each("from") == [(name, "2041-04-01") for name in ("Aroeira", "Cedro", "Ipê")]


def test_words_that_were_not_understood_are_asked_about_once_and_stay_listed(chat):
    chat.say(DISCOUNT + " se pagarem em dia")
    reply = chat.say("1")
    assert chat.each() == [("Cedro",), ("Ipê",)]
    assert [each.quote for each in reply.proposal.not_applied] == ["se pagarem em dia"]


def test_a_correction_that_names_no_row_is_for_all(chat):
    chat.say(DISCOUNT)
    chat.say("na verdade 8%")
    assert chat.each("percent") == [("Cedro", "8"), ("Ipê", "8")]


def test_a_row_that_cannot_be_changed_is_named_and_the_rest_go_on(chat):
    reply = chat.say("encerra quem faz aniversário entre 01/03/2041 e 31/05/2041 no fim de dezembro de 2041")
    assert chat.each() == [("Aroeira",), ("Cedro",), ("Ipê",)]
    assert [row.name for row in reply.proposal.left_out] == ["Buriti Alimentos S.A."]


def test_a_customer_named_who_has_no_such_deal_is_listed(chat):
    reply = chat.say("encerra estes contratos em 31/12/2041: Cedro Alto, Buriti, Pequi")
    assert chat.each() == [("Cedro",)]
    assert [each.quote for each in reply.proposal.not_applied] == ["Buriti Alimentos S.A.", "Pequi Turismo Ltda"]


def test_the_agent_stages_corrects_and_unticks_without_seeing_the_rows(with_model):
    text = "a turma do Pro e do Pro Max ganha 8% na mensalidade desde 01/06/2040, tirando a ipê"
    operation = {"op": "give_discount", "words": text, "percent": "8", "on": "fee", "from": "2040-06-01"}
    chat, model = with_model(
        calls("stage_many", operation=operation, where={"plans": ["Pro", "Pro Max"], "except": ["ipê"]}),
        "Preparei.",
        calls(
            ("change", {"id": "g1", "set": {"percent": "7"}, "words": "melhor 7%"}),
            ("drop", {"ids": ["buriti"], "words": "a buriti fica fora"}),
        ),
        "Ajustei.",
    )
    reply = chat.say(text)
    assert chat.each("percent", "on") == [("Buriti", "8", "fee"), ("Cedro", "8", "fee")]
    assert not reply.proposal.not_applied
    sent = json.dumps(model.requests[-1], ensure_ascii=False)
    assert not any(word in sent for word in (CEDRO, BURITI, "Cedro", "Buriti"))
    chat.say("melhor 7%, e a buriti fica fora")
    assert chat.each("percent") == [("Cedro", "7")]


@pytest.mark.parametrize(
    ("more", "where"),
    [({"percent": "80"}, {}), ({}, {"except": ["Cedro"]}), ({}, {"city": "Campinas"}), ({}, {"ends": "março"})],
)
def test_the_agent_cannot_invent_a_value_a_name_or_a_condition(with_model, more, where):
    text = "geral ganha 8% desde 01/06/2040"
    operation = {"op": "give_discount", "words": text, "percent": "8", "from": "2040-06-01"} | more
    chat, model = with_model(calls("stage_many", operation=operation, where=where), "Não deu.")
    assert not chat.say(text).proposal
    assert model.requests[-1]["messages"][-1]["content"].startswith("Error")
