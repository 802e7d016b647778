import io
import json
from datetime import datetime
from email.message import EmailMessage

import openpyxl
import pytest

from tests.book.team import CEDRO, IPE, NAMES, PLANS
from tests.documents.builders import saved
from tests.fake_model import calls
from tests.operations.desk import customer, deal, op

WHO = "Razão social;CNPJ;E-mail;Endereço;Cidade/UF;CEP"
HEADING = f"{WHO};Plano;Início;Fim;Vencimento;Índice;Mensalidade;Desconto;Desconto até"
CEDROS = "Cedro Alto Logística Ltda;11.222.333/0001-81;nf@cedro.example;Rua Um, 120;Campinas/SP;13010-050"
IPES = "Ipê Roxo Farmácias Ltda;45.723.174/0001-10;nf@ipe.example;Rua Dois, 9;Maringá/PR;87013-000"
LIST = f"""{HEADING}
{CEDROS};Pro;01/03/2040;;10;IPCA;R$ 900,00;;
{IPES};leve;01/04/2040;31/03/2042;dia 5;igpm;;15%;30/06/2040"""
TERMS = ("op", "plan", "start_date", "end_date", "due_day", "adjustment_index", "prices", "percent", "from", "until")
EXPECTED = [
    ("Cedro", "start_deal", "Pro", "2040-03-01", None, 10, "IPCA", {"fixed_fee": "900"}, None, None, None),
    ("Ipê", "start_deal", "Leve", "2040-04-01", "2042-03-31", 5, "IGP-M", None, None, None, None),
    ("Ipê", "give_discount", None, None, None, None, None, None, "15", "2040-04-01", "2040-06-30"),
]


@pytest.fixture
def chat(open_chat):
    return open_chat(given=PLANS)


def send(chat, text=LIST, words="importa essa planilha", encoding="utf-8"):
    return chat.say(words, ("carteira.csv", text.encode(encoding)))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row.split(";") if isinstance(row, str) else row)
    return "carteira.xlsx", saved(book)


def test_a_list_is_one_proposal_of_customers_and_deals_with_its_mapping(chat):
    reply = send(chat, words="")
    assert chat.each(*TERMS) == EXPECTED
    (mapping,) = reply.proposal.mappings
    assert {each.heading: each.field for each in mapping.columns}["Mensalidade"] == "fixed_fee"
    assert "Vencimento → dia de vencimento" in reply.reply
    assert "R$ 0,00 → R$ 1.240,00" in reply.reply
    assert (reply.proposal.not_applied, reply.proposal.left_out) == ([], [])
    chat.approve()
    assert chat.mrr("2040-06-30") == {"Cedro": "900", "Ipê": "340"}
    chat.say("desfaz a última proposta")
    chat.approve()
    assert (chat.mrr("2040-06-30"), set(chat.customers)) == ({}, {CEDRO, IPE})


@pytest.mark.parametrize(
    "text",
    [
        f"Carteira de 2040\nGerado em 02/01/2040\n\n{LIST}\n\n;Total: 2 clientes;;;;;;;;;;R$ 900,00",
        LIST.replace("01/03/2040", "1º de março de 2040").replace("01/04/2040", "abr/2040"),
        LIST.replace("01/03/2040", "51196").replace("31/03/2042", "03/2042").replace("30/06/2040", "2040-06-30"),
        LIST.replace("01/03/2040", "3/1/40").replace("01/04", "4/1").replace("31/03", "3/31").replace("30/06", "6/30"),
        LIST.replace(";;10;", ";indeterminado;10,0;").replace("igpm;", "IGP-M (FGV);tabela").replace("00;;", "00;0%;-"),
        LIST.replace("Desconto;", "% desc.;").replace("15%", "15").replace("R$ 900,00", "900.00"),
        LIST.replace("Plano", "Linha vendida").replace("Índice", "Atualiza por").replace("CNPJ", "Inscrição na RFB"),
        "Cliente;;;;;;Contrato;;;;;;Desconto;\n" + LIST.replace("Desconto;Desconto até", "%;Fim"),
    ],
)
def test_a_list_as_people_write_it(chat, text):
    reply = send(chat, text, encoding="cp1252")
    assert chat.each(*TERMS) == EXPECTED
    assert (reply.proposal.not_applied, reply.proposal.left_out) == ([], [])


def test_a_fee_far_from_the_plans_is_pointed_out(chat):
    send(chat, LIST.replace("900,00", "90000"))
    assert "linha 2" in chat.finding("importing.far_fee").message


def test_the_words_of_an_e_mail_that_brings_a_list_are_listed(chat):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ana@nos.example", "Carteira"
    mail.set_content("Segue. A Ipê ainda não assinou.")
    mail.add_attachment(LIST.encode(), "text", "csv", filename="carteira.csv")
    reply = chat.say("importa", ("carteira.eml", mail.as_bytes()))
    assert chat.each(*TERMS) == EXPECTED
    assert "ainda não assinou" in reply.proposal.not_applied[0].quote


def test_an_import_that_stops_half_way_can_be_asked_about_and_goes_on(chat, monkeypatch):
    def fall(*_):
        raise KeyboardInterrupt

    proposal = send(chat).proposal
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(chat.context.store.history, "finish", fall)
        chat.approve()
    assert "R$ 1.240,00" in chat.say("qual o MRR em 15/06/2040?").reply
    assert chat.approve(proposal).state == "idle"
    assert (len(chat.contracts), send(chat).state) == (3, "idle")


def test_a_long_list_is_kept_compactly_and_is_the_same_proposal(chat, monkeypatch):
    for module in ("store.proposals", "drafting.task", "book.importing", "operations.proposing"):
        monkeypatch.setattr(f"aira_chat.{module}.LONG", 0)
    proposal = send(chat).proposal
    saved_one = chat.context.store.proposals.get(proposal.id).proposal
    assert (saved_one, saved_one.steps[1].operation is saved_one.operations[2]) == (proposal, True)
    chat.edit({1: {"terms.due_day": 6}})
    assert chat.each("due_day") == [("Cedro", 10), ("Ipê", 6), ("Ipê", None)]
    chat.approve()
    assert chat.mrr("2040-06-30") == {"Cedro": "900", "Ipê": "340"}


def test_a_pasted_list(chat):
    reply = chat.say(f"importa esses clientes:\n{LIST}")
    assert (chat.each(*TERMS), reply.proposal.not_applied) == (EXPECTED, [])


def test_a_workbook_with_typed_cells_and_a_legend(chat):
    rows = [f"{WHO};Plano;Início;Franquia de consultas", [*CEDROS.split(";"), "P1", datetime(2040, 3, 1), 500]]
    reply = chat.say("", workbook(Base=rows, Legenda=["Código;Plano", "P1;Pro Max"]))
    prices = {"metrics": {"Consultas": {"included": "500"}}}
    assert chat.each("plan", "start_date", "prices") == [("Cedro", "Pro Max", "2040-03-01", prices)]
    assert "Legenda" in reply.proposal.not_applied[0].reason


def test_an_unused_column_is_listed_and_the_mapping_can_be_corrected(chat):
    reply = send(chat, LIST.replace("Mensalidade", "Combinado"))
    assert [each.quote for each in reply.proposal.not_applied] == ["Combinado"]
    chat.say("o e-mail da Cedro é fiscal@cedro.example")
    reply = chat.say("a coluna Combinado é mensalidade")
    assert (chat.each(*TERMS), reply.proposal.not_applied) == (EXPECTED, [])
    assert reply.proposal.writes[0].after.emails == ["fiscal@cedro.example"]
    reply = chat.edit({0: {"columns.Índice": None}, 1: {"left_out": True}})
    assert chat.each("adjustment_index") == [("Cedro", None)]
    assert "Ela tem Razão social" in chat.say("ignora a coluna Cor").reply
    assert chat.last.proposal.id == reply.proposal.id


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("01/04/2040", "31/02/2040", "início “31/02/2040”"),
        ("01/04/2040", "01/04", "data com ano"),
        ("01/04/2040", "", "Em que data"),
        ("31/03/2042", "31/03/2039", "antes"),
        ("leve", "Diamante", "Diamante"),
        ("dia 5", "45", "dia do mês"),
        ("dia 5", "05/04/2040", "dia do mês"),
        ("igpm", "IPCA + 2%", "índice"),
        ("igpm;", "igpm;1,500", "separador"),
        ("igpm;", "igpm;US$ 300", "BRL"),
        ("igpm;", "igpm;300 por loja", "não é um valor"),
        ("igpm;", "igpm;-300", "não é um valor"),
        ("igpm;", "igpm;#REF!", "não é um valor"),
        ("15%", "15", "percentual ou dinheiro"),
        ("0001-10", "0001-11", "dígitos"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_none_of_it_is_written(chat, old, new, cause):
    reply = send(chat, "Carteira\n\n" + LIST.replace(old, new))
    (row,) = reply.proposal.left_out
    assert (row.place, row.cells["Plano"] in ("leve", new)) == ("carteira.csv, linha 5", True)
    assert cause in row.reason
    assert {each.customer for each in reply.proposal.operations} == {CEDRO}


def test_a_bad_row_is_mended_in_words_by_a_cell_by_a_path_or_in_a_file(chat):
    bad = LIST.replace("01/04/2040", "logo")
    send(chat, bad)
    fixed = chat.file(".csv").decode("utf-8-sig").replace(";logo;", ";01/04/2040;")
    for mend in (
        lambda: chat.say("na linha 3, o início é 01/04/2040"),
        lambda: chat.edit({1: {"cells.Início": "01/04/2040"}}),
        lambda: chat.edit({1: {"terms.start_date": "2040-04-01"}}),
    ):
        send(chat, bad)
        mend()
        assert chat.each(*TERMS) == EXPECTED
    send(chat, fixed)
    assert chat.each(*TERMS) == EXPECTED[1:]


@pytest.mark.parametrize(
    ("text", "answer", "starts"),
    [
        (f"{WHO};Plano;Entrou\n{CEDROS};Pro;01/03/2040", "1", "2040-03-01"),
        (f"{WHO};Plano\n{CEDROS};Pro\n{IPES};Pro", "01/05/2040", "2040-05-01"),
        (f"{WHO};Plano;Início;Ativação\n{CEDROS};Pro;01/03/2040;01/04/2040", "2", "2040-04-01"),
        (f"{WHO};Plan;Start date\n{CEDROS};Pro;03/01/2040", "2", "2040-03-01"),
    ],
)
def test_what_is_in_doubt_for_every_row_is_asked_once(chat, text, answer, starts):
    assert send(chat, text).state == "question"
    chat.say(answer)
    assert {start for _, start in chat.each("start_date")} == {starts}


def test_words_beside_the_file_narrow_it_or_hold_it(chat):
    assert {each.op for each in send(chat, words="cadastra só os clientes").proposal.operations} == {
        "register_customer"
    }
    send(chat, words="importa todos menos a Cedro")
    assert chat.each(*TERMS) == EXPECTED[1:]
    assert send(chat, words="importa só quem pagou").state == "question"
    send(chat)
    assert "Nenhuma linha" in chat.say("só as linhas com Plano igual a Ouro").reply
    chat.say("só as linhas com Plano igual a Pro")
    assert chat.each(*TERMS) == EXPECTED[:1]


def test_a_list_with_no_plan_lists_its_deal_columns_until_one_is_given(chat):
    reply = send(chat, f"{WHO};Início\n{CEDROS};01/03/2040\n{IPES};01/04/2040")
    assert ([each.quote for each in reply.proposal.not_applied], chat.each()) == (["Início"], [])
    chat.say("o plano de todos é Pro Max; o vencimento de todos é dia 20")
    assert chat.each("plan", "due_day") == [("Cedro", "Pro Max", 20), ("Ipê", "Pro Max", 20)]


def test_registered_customers_need_only_a_tax_id_or_a_name(open_chat):
    chat = open_chat(given=[*PLANS, customer(), customer(IPE, NAMES[IPE])])
    send(chat, "Cliente;Plano;Início\nCedro Alto;Pro;01/03/2040\nIpê;Leve;01/03/2040")
    assert chat.each("op") == [("Cedro", "start_deal"), ("Ipê", "start_deal")]
    reply = send(chat, f"Cliente;CNPJ;Plano;Início\nCedro;{CEDRO};Pro;01/03/2040\nPaineira;{IPE};Leve;01/03/2040")
    assert chat.each("op") == [("Cedro", "start_deal")]
    assert "cadastrado para Ipê Roxo" in reply.proposal.left_out[0].reason


def test_a_customer_has_a_row_for_each_deal_and_a_deal_only_one(chat):
    text = f"{WHO};Plano;Início\n" + "\n".join(f"{CEDROS};{plan};01/03/2040" for plan in ("Pro", "Leve", "Pro"))
    assert "Repetido" in send(chat, text).proposal.left_out[0].reason
    assert chat.each("plan") == [("Cedro", "Pro"), ("Cedro", "Leve")]
    chat.edit({0: {"left_out": True}})
    assert [write.kind for write in chat.last.proposal.writes] == ["customer", "contract"]
    chat.edit({0: {"left_out": False}})
    chat.approve()
    assert send(chat, text).state == "idle"


def test_the_same_file_again_changes_nothing_whatever_happened_since(chat):
    send(chat)
    chat.approve()
    assert (send(chat).state, "Nada muda" in chat.last.reply) == ("idle", True)
    chat.do(
        op("adjust_prices", "2041-03-01", percent="5"),
        op("give_discount", "2040-08-01", percent="5"),
        op("change_terms", "2040-09-01", set={"due_day": 25}),
        op("end_deal", last_day="2041-12-31"),
        op("change_plan", "2041-01-01", IPE, plan="Pro"),
        op("change_terms", customer=IPE, set={"end_date": "2043-03-31"}),
    )
    assert send(chat).state == "idle"
    assert send(chat, LIST.replace("900,00", "945,00").replace(";10;", ";25;")).state == "idle"
    assert "mudaram depois do início" in send(chat, LIST.replace("900,00", "990,00")).question.text
    chat.say("as mudanças valem a partir de 01/06/2041")
    assert ("Cedro", "2041-06-01", {"fixed_fee": "990"}) in chat.each("from", "prices")


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("900,00", "950,00", [("Cedro", "change_prices", {"fixed_fee": "950"})]),
        ("R$ 900,00", "", [("Cedro", "change_prices", {"fixed_fee": "1000"})]),
        (";10;", ";20;", [("Cedro", "change_terms", {"due_day": 20})]),
        ("01/03/2040", "01/02/2040", [("Cedro", "change_terms", {"start_date": "2040-02-01"})]),
        ("31/03/2042", "", [("Ipê", "change_terms", {"end_date": None})]),
        ("leve", "Pro", [("Ipê", "change_plan", "Pro")]),
        ("15%", "20%", [("Ipê", "cancel", None), ("Ipê", "give_discount", None)]),
        ("15%;30/06/2040", ";", [("Ipê", "cancel", None)]),
        ("nf@ipe", "fiscal@ipe", [("Ipê", "update_customer", {"emails": ["fiscal@ipe.example"]})]),
    ],
)
def test_a_changed_file_proposes_only_its_differences(chat, old, new, changes):
    send(chat)
    chat.approve()
    send(chat, changed := LIST.replace(old, new))
    made = chat.each("op", "prices", "set", "plan")
    assert [(name, kind, next(filter(None, values), None)) for name, kind, *values in made] == changes
    assert chat.finding("importing.unchanged").message.endswith(": 1.")
    chat.approve()
    assert send(chat, changed).state == "idle"
    assert send(chat).state == "confirm"


def test_differences_can_hold_from_a_later_day(chat):
    send(chat)
    chat.approve()
    send(chat, changed := LIST.replace("900,00", "950,00").replace("15%", "50%"))
    chat.say("as mudanças valem a partir de 01/06/2040")
    chat.approve()
    assert chat.mrr("2040-05-31") == {"Cedro": "900", "Ipê": "340"}
    assert chat.mrr("2040-06-01") == {"Cedro": "950", "Ipê": "200"}
    assert send(chat, changed).state == "idle"


@pytest.mark.parametrize(("answer", "made"), [("1", "change_terms"), ("2", "start_deal")])
def test_a_row_beside_a_running_deal_is_asked_about(open_chat, answer, made):
    chat = open_chat(given=[*PLANS, customer(), deal(start="2020-01-01")])
    assert send(chat, f"CNPJ;Plano;Início\n{CEDRO};Pro;01/03/2040").state == "question"
    chat.say(answer)
    assert chat.each("op") == [("Cedro", made)]


@pytest.mark.parametrize("asking", ["baixa o modelo de planilha", "show me the import template"])
def test_the_template_is_read_back_whole(chat, asking):
    chat.say(asking.replace("show me", "I want"))
    book = openpyxl.load_workbook(io.BytesIO(chat.file(".xlsx")))
    whose = "Cedro Alto Logística Ltda;Cedro;11222333000181;nf@cedro.example;Rua Um;1;;Centro;Campinas;SP;13010050"
    book.active.append([*whose.split(";"), "Pro", datetime(2040, 3, 1), None, 10, "IPCA", 900, 50, "10%", "uso"])
    reply = chat.say("", ("modelo.xlsx", saved(book)))
    assert all(each.field for each in reply.proposal.mappings[0].columns)
    assert chat.each("prices", "on") == [
        ("Cedro", {"fixed_fee": "900", "setup_fee": "50"}, None),
        ("Cedro", None, "usage"),
    ]


def test_the_agent_maps_the_columns_that_code_cannot(with_model):
    text = "sobe os fechados, vencem dia 20"
    arguments = {
        "file": "carteira.xlsx", "words": text, "columns": {"Liga em": "start_date", "Agrado": "discount_percent:fee"},
        "only": {"Etapa": ["fechado"]}, "every_row": {"due_day": "20", "fixed_fee": "850.5"},
    }  # fmt: skip
    chat, model = with_model(
        calls("import_list", **arguments | {"every_row": {"fixed_fee": "700"}}),
        calls("import_list", **arguments),
        "Preparei.",
        calls(
            "import_list", file="carteira.xlsx", words="o agrado vale em tudo", columns={"Agrado": "discount_percent"}
        ),
        "Corrigi.",
        given=PLANS,
    )
    rows = [
        f"{WHO};Plano;Liga em;Agrado;Etapa",
        f"{CEDROS};Pro;01/03/2040;10;Fechado",
        f"{IPES};Pro;01/04/2040;;Perdido",
    ]
    reply = chat.say(text, workbook(Base=rows, Notas=["Todos pagam R$ 850,50 por mês"]))
    assert all(word in json.dumps(model.requests[0], ensure_ascii=False) for word in ("Agrado -> unused", "850,50"))
    assert model.requests[1]["messages"][-1]["content"].startswith("Error")
    assert chat.each("due_day", "prices", "percent", "on") == [
        ("Cedro", 20, {"fixed_fee": "850.5"}, None, None),
        ("Cedro", None, None, "10", "fee"),
    ]
    assert [row.unticked for row in reply.proposal.left_out] == [True]
    chat.say("o agrado vale em tudo")
    assert chat.each("due_day", "on") == [("Cedro", 20, None), ("Cedro", None, None)]
