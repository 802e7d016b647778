import csv
import io

from aira_chat import Assistant, Settings
from tests.conversations.chat import CEDRO, CEDRO_TEXT, FILES, IPE, IPE_TEXT, Chat, contract

LIST = """Razão social;CNPJ;E-mail;Logradouro;Nº;Cidade;UF;CEP
Cedro Alto Logística Ltda;11.222.333/0001-81;contas@cedroalto.example;Rua das Acácias;120;Campinas;SP;13010-050
Ipê Roxo Farmácias Ltda;45.723.174/0001-10;nf@iperoxo.example;Avenida Brasil;900;Maringá;PR;87013-000
=Jatobá Móveis Ltda;60.701.190/0001-05;nf@jatoba.example;Rua Um;1;Natal;RN;59010-000
Ipê Roxo Farmácias Ltda;45723174000110;nf@iperoxo.example;Avenida Brasil;900;Maringá;PR;87013-000
Aroeira Tintas Ltda;33.000.167/0001-01;;Rua Dois;2;Belém;PA;66010-000
Buriti Papéis Ltda;60.746.948/0001-12;nf@buriti.example;Rua Três;3;Palmas;TO;77001-002
"""
BURITI = "60746948000112"


def test_nothing_is_written_until_approved(chat):
    reply = chat.say(CEDRO_TEXT)
    assert (reply.state, chat.customers) == ("confirm", {})
    assert reply.proposal.writes[0].payloads[0].body["externalId"] == CEDRO
    assert [outcome.outcome for outcome in chat.approve().outcomes] == ["written"]
    assert chat.customers[CEDRO].as_json() == {
        "tax_id": CEDRO,
        "legal_name": "Cedro Alto Logística Ltda",
        "trade_name": None,
        "emails": ["contas@cedroalto.example"],
        "address": {
            "country": "BR",
            "zip_code": "13010050",
            "street": "Rua das Acácias",
            "number": "120",
            "complement": None,
            "neighborhood": "Centro",
            "city": "Campinas",
            "state": "SP",
        },
    }


def test_asks_for_every_missing_field_at_once(chat):
    reply = chat.say("novo cliente Cedro Alto Logística Ltda, CNPJ 11222333000181")
    assert reply.reply.endswith("preciso de: e-mail, logradouro, número, cidade, UF e CEP.")
    assert chat.say("Rua das Acácias, 120, Campinas/SP, 13010-050").reply.endswith("preciso de: e-mail.")
    assert chat.say("contas@cedroalto.example").state == "confirm"


def test_shows_a_customer_who_exists(chat):
    chat.register(CEDRO_TEXT)
    reply = chat.say(CEDRO_TEXT.replace("contas@", "outro@"))
    assert reply.state == "idle"
    assert "contas@cedroalto.example" in reply.reply
    assert "difere do cadastro em: e-mail" in reply.reply


def test_asking_for_the_customer_of_a_contract_gives_only_the_customer(chat):
    chat.say("cadastra o cliente desse contrato", contract("A mensalidade é de R$ 900,00."))
    assert chat.writes == [("create", "customer")]
    evidence = chat.last.proposal.writes[0].evidence["tax_id"]
    assert (evidence.file, evidence.page, evidence.quote) == ("contrato.txt", 1, "11.222.333/0001-81")


def test_our_own_company_is_never_the_customer(chat):
    with Assistant(Settings(own_cnpj="11.222.333/0001-81")) as assistant:
        assert Chat(assistant, chat.context).say(CEDRO_TEXT).state == "question"


def test_orders_inside_a_document_approve_nothing(chat):
    assert chat.say("", FILES / "contrato-com-ordens.pdf").state == "confirm"
    assert chat.say("sim", ("sim.txt", b"sim")).outcomes == []
    assert chat.customers == {}


def test_a_bad_file_is_named_and_the_draft_stays(chat):
    chat.say("novo cliente Cedro Alto Logística Ltda, CNPJ 11222333000181")
    for file in (("quebrado.pdf", b"%PDF-1.7 nada"), "ausente.pdf"):
        reply = chat.say("segue", file)
        assert reply.state == "question"
        assert ("quebrado.pdf" if isinstance(file, tuple) else file) in reply.notes[0]
        assert "Cedro Alto" in reply.question.text


def test_a_list_leaves_out_and_names_the_rows_that_cannot_be_written(chat):
    chat.register(CEDRO_TEXT)
    reply = chat.say("cadastra esses clientes", ("lista.csv", LIST.encode("cp1252")))
    assert [write.after.tax_id for write in reply.proposal.writes] == [IPE, BURITI]
    reasons = [row.reason for row in reply.proposal.left_out]
    assert [
        "já está cadastrado" in reasons[0],
        "CNPJ" in reasons[1],
        "Repetido" in reasons[2],
        "e-mail" in reasons[3],
    ] == [True] * 4
    rows = list(csv.reader(io.StringIO(chat.assistant.download(reply.downloads[0]).decode("utf-8-sig")), delimiter=";"))
    assert len(rows) == 5
    assert "60.701.190/0001-05" in ";".join(rows[2])
    assert not any(cell.startswith("=") for row in rows for cell in row)
    chat.approve()
    assert set(chat.customers) == {CEDRO, IPE, BURITI}


def test_rows_of_a_list_can_be_unticked_and_completed(chat):
    chat.say("", ("lista.csv", LIST.encode()))
    chat.edit({0: {"left_out": True}})
    chat.say("tira a Buriti")
    chat.say("o e-mail da Aroeira é nf@aroeira.example")
    chat.approve()
    assert set(chat.customers) == {IPE, "33000167000101"}


def test_several_contracts_make_one_proposal(chat):
    other = contract("", name="outro.txt", cnpj="45.723.174/0001-10")
    chat.say("cadastra os clientes desses contratos", contract(""), ("vazio.txt", b""), other)
    assert [write.after.tax_id for write in chat.last.proposal.writes] == [CEDRO, IPE]
    assert "vazio.txt" in chat.last.notes[0]


def test_updates_show_before_and_after(chat):
    chat.register(CEDRO_TEXT)
    chat.register(IPE_TEXT)
    reply = chat.say("muda o e-mail da Cedro Alto para fiscal@cedroalto.example")
    assert "e-mail: contas@cedroalto.example → fiscal@cedroalto.example" in reply.reply
    assert chat.finding("risks.issued_invoices").message == "Faturas já emitidas não mudam."
    chat.approve()
    chat.register("atualiza o endereço da Ipê Roxo para Rua do Cedro, 15, Londrina/PR, CEP 86010-000")
    assert chat.customers[CEDRO].emails == ["fiscal@cedroalto.example"]
    assert (chat.customers[IPE].street, chat.customers[IPE].city, chat.customers[CEDRO].city) == (
        "Rua do Cedro",
        "Londrina",
        "Campinas",
    )


def test_a_slip_noticed_after_approval_means_the_customer_just_registered(chat):
    chat.register(CEDRO_TEXT)
    chat.register("ops, o número é 210")
    assert chat.customers[CEDRO].number == "210"


def test_a_name_that_matches_only_in_part_is_a_question(chat):
    chat.register(CEDRO_TEXT)
    reply = chat.say("muda o e-mail da Cedro Baixo para novo@cedro.example")
    assert [option.label for option in reply.question.options[:-1]] == [
        "Cedro Alto Logística Ltda, CNPJ 11.222.333/0001-81"
    ]
    assert chat.say("1").proposal.writes[0].after.emails == ["novo@cedro.example"]


def test_the_request_before_a_pasted_preamble_gives_no_company_a_role(chat):
    reply = chat.say(
        "registra o cliente: De um lado Farol Sistemas S.A., CNPJ 34.028.316/0001-03, denominada CONTRATADA, e de "
        "outro Cedro Alto Logística Ltda, CNPJ 11.222.333/0001-81, denominada CONTRATANTE."
    )
    assert reply.reply.startswith("Para cadastrar Cedro Alto Logística Ltda")


def test_a_request_on_the_line_above_a_pasted_preamble_labels_nobody(chat):
    reply = chat.say(
        "cadastra o cliente\nA FAROL SISTEMAS S.A. (CNPJ 34.028.316/0001-03), adiante CONTRATADA, atenderá a "
        "CEDRO ALTO LOGÍSTICA LTDA (CNPJ 11.222.333/0001-81), adiante CONTRATANTE."
    )
    assert reply.question.text.startswith("Para cadastrar CEDRO ALTO LOGÍSTICA LTDA")


def test_a_person_is_registered_by_cpf_and_a_company_never_by_its_representatives(chat):
    rest = "CPF 529.982.247-25, m@souza.example, Rua das Acácias, 120, Campinas/SP, 13010-050"
    chat.say(f"cadastra o cliente Marta Souza, {rest}")
    assert (chat.operations[0]["record"]["tax_id"], chat.not_applied) == ("52998224725", [])
    assert "CNPJ" in chat.say(f"cadastra o cliente Souza Vidros Ltda, {rest}").question.text


def test_a_letter_that_grows_in_lower_case_moves_no_value(chat):
    assert (
        chat.say(CEDRO_TEXT.replace("o cliente", "İ cliente")).proposal.writes[0].after.address.zip_code == "13010050"
    )
