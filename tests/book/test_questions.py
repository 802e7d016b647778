import io
from datetime import datetime

import openpyxl
import pytest

from tests.book.team import NAMES, PEQUI
from tests.fake_model import calls
from tests.operations.desk import deal, op, plan


def named(reply):
    return " ".join(sorted(name.split()[0] for name in NAMES.values() if name in reply.reply))


def test_who_questions(chat):
    for text, who in {
        "quem está no plano Pro em 01/06/2040?": "Cedro Ipê",
        "quais clientes do plano Pro Max em junho de 2040?": "Buriti",
        "quem tem desconto em 10/07/2040?": "Buriti",
        "quem tem desconto em 10/08/2040?": "",
        "quem está sem contrato?": "Pequi",
        "quais clientes estão sem contrato em 01/07/2041?": "Buriti Pequi",
        "quais contratos terminam entre 01/01/2041 e 30/06/2041?": "Buriti",
        "quais contratos têm reajuste em março de 2041?": "Cedro Ipê",
        "quais contratos vencem em junho de 2041?": "Buriti",
        "quem faz aniversário em março de 2042?": "Aroeira Cedro Ipê",
        "quais contratos têm reajuste em maio de 2042?": "",
        "who is on plan Leve on 2040-06-01?": "Aroeira",
    }.items():
        reply = chat.say(text)
        assert (named(reply), reply.state, reply.not_applied) == (who, "idle", []), text


def test_mrr_by_plan_and_its_follow_ups(chat):
    reply = chat.say("qual o MRR em 15/06/2040?")
    assert "MRR em 15/06/2040: R$ 4.100,00" in reply.reply
    assert chat.table() == [
        ["Data", "Plano", "Contratos", "Moeda", "MRR"],
        ["15/06/2040", "Pro", "2", "BRL", "1900,00"],
        ["15/06/2040", "Pro Max", "1", "BRL", "1800,00"],
        ["15/06/2040", "Leve", "1", "BRL", "400,00"],
    ]
    assert "30/09/2040: R$ 5.300,00" in chat.say("e em setembro de 2040?").reply
    assert "R$ 2.900,00. Contratos ativos: 3" in chat.say("e do plano Pro?").reply
    assert "R$ 1.900,00. Contratos ativos: 2" in chat.say("e em 01/04/2040?").reply
    chat.say("lista os planos")
    assert not chat.say("e em 01/05/2040?").downloads


def test_currencies_are_never_added_and_a_pause_is_no_revenue(chat):
    chat.do(plan("Global", "100", currency="USD"), deal(PEQUI, "Global"), op("pause", "2040-06-01", until="2040-06-30"))
    assert "R$ 3.100,00 e US$ 100,00" in chat.say("qual o MRR em 15/06/2040?").reply


def test_an_invoice_keeps_its_customer_month_and_usage(chat):
    assert "R$ 1.400,00" in chat.say("quanto fica a fatura da Cedro em abril de 2040 com 300 consultas?").reply
    assert [row[-1] for row in chat.table()] == ["Valor", "1000,00", "400,00"]
    assert "abr/2040: R$ 2.200,00" in chat.say("e com 700 consultas?").reply
    assert "abr/2040: R$ 2.100,00" in chat.say("e da Ipê?").reply
    assert "fev/2040: R$ 0,00" in chat.say("e em fevereiro de 2040?").reply
    chat.say("quanto fica a fatura da Aroeira com 150 consultas?")
    assert "mai/2040: R$ 500,00" in chat.say("e em maio de 2040?").reply


@pytest.mark.parametrize("text", ["qual o MRR de Campinas?", "quem está no plano Pro há mais de um ano?"])
def test_a_question_with_words_beyond_the_commands_is_not_answered_in_part(chat, text):
    reply = chat.say(text)
    assert (reply.downloads, named(reply), "R$" in reply.reply) == ([], "", False)


def test_a_download_has_typed_cells_and_no_formula(chat):
    chat.do({"op": "update_customer", "customer": "Aroeira", "set": {"legal_name": "=1+1 Ltda"}})
    chat.say("quem está no plano Leve em 01/06/2040?")
    assert chat.table()[1][0] == "'=1+1 Ltda"
    heading, row = openpyxl.load_workbook(io.BytesIO(chat.file(".xlsx"))).active.iter_rows()
    cells = {label.value: cell for label, cell in zip(heading, row, strict=True)}
    assert (cells["Cliente"].value, cells["Cliente"].data_type) == ("=1+1 Ltda", "s")
    assert (cells["MRR"].value, cells["Início"].value) == (400, datetime(2040, 3, 1))


def test_a_question_leaves_the_proposal_waiting(chat):
    proposal = chat.say("dá 10% de desconto para todos a partir de 01/06/2040").proposal
    assert chat.say("qual o MRR em 15/06/2040?").proposal.id == proposal.id


def test_the_agent_shows_only_what_it_chose_and_may_quote_the_total(with_model):
    chat, _ = with_model(
        calls("deals", what="deals", show="nothing", where={"on": "2040-06-01"}),
        calls("deals", what="deals", show="names", where={"anniversary": "2041-03", "index": "any"}),
        "Somam R$ 1.416,13. Ao todo são R$ 4.100,00.",
    )
    reply = chat.say("qm reajusta em mar/41? só os nomes")
    assert named(reply) == "Cedro Ipê"
    assert ("R$ 4.100,00" in reply.reply, "1.416,13" in reply.reply) == (True, False)
    assert [row[0] for row in chat.table()[1:]] == ["Cedro Alto Logística Ltda", "Ipê Roxo Farmácias Ltda"]
