import json
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.language.words import slug
from aira_chat.readers.parties import read_customer, read_customer_changes
from aira_chat.readers.parties.addresses import parse_address
from aira_chat.schemas.drafts import CustomerDraft

FIXTURES = Path(__file__).parents[3] / "fixtures" / "parties"
# Model-written documents about invented companies.
CASES = [json.loads(line) for file in sorted(FIXTURES.glob("*.jsonl")) for line in file.read_text("utf-8").splitlines()]
ALFA, BETA = "25.714.752/0001-45", "36.189.559/0001-59"
NO_ROLES = (
    f"Alfa Móveis Ltda, CNPJ {ALFA}, Rua Um, 10, Santos/SP, e Beta Móveis S.A., CNPJ {BETA}, ajustam o que segue."
)


def read(text, own=()):
    return read_customer(open_document("a.txt", text.encode()), own)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_documents_of_many_styles(case):
    draft = read(case["text"])
    if case.get("may_ask") and not draft.tax_id:
        return
    assert draft.tax_id == case["tax_id"]
    for field in ("legal_name", "city", "state", "zip_code", "number", "emails"):
        if case["tax_id"] and field in case:
            given, expected = (
                slug(str(value or "")).replace("_", "") for value in (getattr(draft, field), case[field])
            )
            assert given == expected, field


def test_evidence_points_into_the_page_across_a_broken_line():
    text = "CONTRATANTE: Alfa Ltda, CNPJ 25.714.752/\n0001-45, Rua Um, 10, Patos de\nMinas/MG"
    evidence = read(text).evidence
    assert text[evidence["tax_id"].start : evidence["tax_id"].end] == "25.714.752/\n0001-45"
    assert (evidence["city"].quote, evidence["city"].origin, evidence["city"].page) == ("Patos de\nMinas", "read", 1)


def test_unclear_roles_list_the_companies():
    draft = read(NO_ROLES)
    (question,) = draft.questions
    assert (draft.tax_id, draft.legal_name, question.path) == (None, None, "tax_id")
    assert [option.words for option in question.options] == [
        ["25714752000145", ALFA, "alfa"],
        ["36189559000159", BETA, "beta"],
    ]
    picked = draft.edited(question.options[0].edits)
    assert (picked.tax_id, picked.city, picked.questions) == ("25714752000145", "Santos", [])
    assert picked.evidence["city"].quote == "Santos"


def test_our_own_company_is_ruled_out_with_its_branches():
    assert read(NO_ROLES, [ALFA]).tax_id == "36189559000159"
    assert read(NO_ROLES, ["36189559000230"]).tax_id == "25714752000145"
    assert read(f"CONTRATANTE: Alfa Ltda, CNPJ {ALFA}", [ALFA]).tax_id is None


@pytest.mark.parametrize(
    ("written", "code"), [("25.714.752/0001-46", "parties.bad_cnpj"), ("__________", "parties.blank_cnpj")]
)
def test_a_bad_or_blank_cnpj_is_asked_and_the_rest_kept(written, code):
    draft = read(f"CONTRATANTE: Alfa Ltda, CNPJ {written}, Rua Um, 10. CONTRATADA: Beta S.A., CNPJ {BETA}.")
    assert (draft.tax_id, draft.legal_name, draft.number) == (None, "Alfa Ltda", "10")
    assert [(question.code, question.path) for question in draft.questions] == [(code, "tax_id")]


@pytest.mark.parametrize(
    ("clause", "emails"),
    [
        ("A CONTRATANTE abrirá chamados por ajuda@x.example.", []),
        ("Avisos à CONTRATADA: ana@gmail.com.", []),
        ("Dúvidas sobre faturas: fin@beta.example.", []),
        ("Avisos à CONTRATANTE: ana@gmail.com.", ["ana@gmail.com"]),
        ("Os boletos seguem para ana@gmail.com.", ["ana@gmail.com"]),
    ],
)
def test_whose_email_a_later_clause_gives(clause, emails):
    parties = f"CONTRATANTE: Alfa Ltda, CNPJ {ALFA}.\nCONTRATADA: Beta S.A., CNPJ {BETA}."
    assert read(f"{parties}\n\nCLÁUSULA 9. {clause}").emails == emails


def test_the_home_of_the_representative_is_not_the_company_s():
    draft = read(f"CLIENTE: Alfa Ltda, CNPJ {ALFA}, representada por Ana Dias, Rua Um, 10, Santos/SP, CEP 11010-000.")
    assert (draft.tax_id, draft.street, draft.city) == ("25714752000145", None, None)


def test_a_cep_of_another_state_is_flagged():
    draft = read(f"Alfa Ltda, CNPJ {ALFA}, Rua Um, 10, Santos/SP, CEP 30160-011")
    assert [finding.message for finding in draft.findings] == ["O CEP 30160-011 não é de SP. Confira o CEP e a UF."]


def mail(body, *contracts):
    message = EmailMessage()
    message["From"] = "vendas@beta.example"
    message.set_content(body)
    for number, contract in enumerate(contracts):
        message.add_attachment(contract, filename=f"{number}.txt")
    return read_customer(open_document("m.eml", bytes(message)))


def test_an_email_completes_its_attachment():
    draft = mail("Segue. As notas vão para ana@gmail.com.", f"CONTRATANTE: Alfa Ltda, CNPJ {ALFA}")
    assert (draft.emails, draft.evidence["tax_id"].file) == (["ana@gmail.com"], "m.eml › 0.txt")


def test_attachments_of_two_customers_are_a_question():
    draft = mail("Seguem.", f"CONTRATANTE: Alfa Ltda, CNPJ {ALFA}", f"CONTRATANTE: Beta S.A., CNPJ {BETA}")
    assert (draft.tax_id, len(draft.questions[0].options)) == (None, 2)


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("novo cliente Metalúrgica Aço Forte S.A., cnpj 25714752000145", "Metalúrgica Aço Forte S.A."),
        (f"Por favor cadastre Locadora Rodas Ltda, CNPJ {ALFA}", "Locadora Rodas Ltda"),
        (f"Register customer Troca Certa Ltda {ALFA}", "Troca Certa Ltda"),
        (f"cadastra a Padaria Sol, CNPJ {ALFA}", "Padaria Sol"),
        (f"cadastra o cliente {ALFA}", None),
        (f"preciso cadastrar a oficina dois irmãos cnpj {ALFA}", "oficina dois irmãos"),
        (f"fechei com a tudo para festas ltda, cnpj {ALFA}", "tudo para festas ltda"),
        (f"cnpj {ALFA} razão social auto posto trevo ltda", "auto posto trevo ltda"),
        (f"cadastra a empresa que te falei ontem, cnpj {ALFA}", None),
        (f"cadastra o cliente de ontem, cnpj {ALFA}", None),
    ],
)
def test_command_words_are_no_part_of_a_typed_name(message, name):
    draft = read_customer(Document.typed(message))
    assert (draft.tax_id, draft.legal_name, draft.evidence["tax_id"].origin) == ("25714752000145", name, "typed")


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("Rua 7 de Setembro, nº 1.200 - Centro - Ponte Nova - MG", "Rua 7 de Setembro|1200||Centro|Ponte Nova|MG|"),
        (
            "av paulista 1000 apto 12 bela vista são paulo sp 01310100",
            "av paulista|1000|apto 12|bela vista|são paulo|SP|01310100",
        ),
        ("Rod. BR 101, km 20, s/n, Zona Rural, Linhares (ES)", "Rod. BR 101|s/n|km 20|Zona Rural|Linhares|ES|"),
        (
            "Rua Bahia, 5, 3º andar, Savassi, Belo Horizonte, Minas Gerais",
            "Rua Bahia|5|3º andar|Savassi|Belo Horizonte|MG|",
        ),
        ("Rua A, 5, Bela Vista, CEP 01310-100", "Rua A|5||Bela Vista|||01310100"),
        ("Rua A, 5, bairro Cerqueira César, São Paulo/SP", "Rua A|5||Cerqueira César|São Paulo|SP|"),
        ("Rua A, 5, bairro Cerqueira César, São Paulo", "Rua A|5||Cerqueira César|São Paulo|SP|"),
        ("Rua A, 5, Cerqueira César, São Paulo, 01304-001", "Rua A|5||Cerqueira César|São Paulo|SP|01304001"),
        ("Rua A, 5, Cerqueira César, CEP 01304-001", "Rua A|5||Cerqueira César|||01304001"),
        ("Rua A, 5, Centro, Cerqueira César, São Paulo, 18760-000", "Rua A|5||Centro|Cerqueira César|SP|18760000"),
        ("av t-63 qd 12 lt 4 setor bueno goiania go", "av t-63||qd 12 lt 4|setor bueno|goiania|GO|"),
        ("Av. Brasil Qd. 3 Lt. 7 s/n, Anápolis GO", "Av. Brasil|s/n|Qd. 3 Lt. 7||Anápolis|GO|"),
        ("QI 11 Lote 20, Taguatinga, Brasília - DF", "QI 11||Lote 20|Taguatinga|Brasília|DF|"),
        ("Rua A, 5, Campinas, CEP 13010-000", "Rua A|5|||Campinas|SP|13010000"),
    ],
)
def test_addresses(written, parts):
    fields = ("street", "number", "complement", "neighborhood", "city", "state", "zip_code")
    assert "|".join(parse_address(written).get(field, "") for field in fields) == parts


PIECES = [
    *"CONTRATANTE: CONTRATADA doravante Alfa Ltda S.A. CNPJ Rua 10 , . ( ) e de Santos/SP CEP 11010-000".split(),
    *["\n", "\t", "\n\n", "a@b.example", "o número é", "Razão social", "___", "Página 1 de 2", ALFA, BETA],
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25))
def test_any_text_gives_only_values_that_stand_in_it(pieces):
    document = Document.typed(" ".join(pieces))
    draft = read_customer(document)
    assert draft.tax_id is None or draft.evidence["tax_id"].quote in (ALFA, BETA)
    for evidence in draft.evidence.values():
        assert evidence.quote and document.pages[0].text[evidence.start : evidence.end] == evidence.quote
    CustomerDraft().edited(read_customer_changes(document, CustomerDraft()).edits)


@pytest.mark.parametrize(
    "rest",
    [
        f"Bia: tem o {BETA} no anexo\nAna: a Beta Sistemas Ltda atendia eles antes",
        f"Bia: tem o {BETA} no anexo\nAna: esse é da Beta",
        f"Bia: {BETA}\nAna: opa, isso aí é do contador",
        f"Bia: seria {BETA}?",
        f"Ana: o CNPJ eles mandam amanhã\nBia: achei {BETA} no boleto",
        f"Bia: no rodapé vem {BETA}\nAna: o deles ainda não veio",
        f"no anexo aparece {BETA}\nquem emitiu foi a Beta Sistemas Ltda",
        f"\nO boleto antigo traz o CNPJ {BETA}. Quem os atendia era a Beta Sistemas Ltda.",
        f"Bia: CNPJ {BETA}\nAna: esse é o do contador",
        f"CNPJ {BETA}\nopa, esse é o do contador",
    ],
)
def test_a_cnpj_apart_from_the_name_is_not_taken_when_it_may_be_anothers(rest):
    draft = read(f"Ana: fechamos com a Alfa Móveis Ltda, plano anual\n{rest}")
    assert (draft.tax_id, draft.legal_name) == (None, "Alfa Móveis Ltda")


def test_a_doubted_cnpj_is_quoted_and_not_offered_under_the_customers_name():
    (question,) = read(f"Ana: fechamos com a Alfa Móveis Ltda\nBia: seria {BETA}?").questions
    assert (question.code, question.evidence.quote, question.options) == ("parties.whose_cnpj", BETA, [])


def test_a_cnpj_beside_the_name_is_taken_though_another_company_is_named():
    text = f"Ana: fechamos com a Alfa Móveis Ltda, CNPJ {ALFA}\nBia: eles usavam o sistema da Beta Sistemas Ltda"
    assert read(text).tax_id == "25714752000145"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"Ana: cliente novo fechou, cnpj vem amanhã\nBia: no boleto antigo tem {BETA}", None),
        (f"Ana: fechei a padaria do Zé\nBia: achei {BETA} no boleto\nAna: esse é da Beta Sistemas Ltda", None),
        (f"A Alfa Móveis Ltda assinou. O contador deles passou o CNPJ do escritório: {BETA}.", "Alfa Móveis Ltda"),
        (f"Informamos que a antiga Alfa Ltda agora se chama Beta Ltda, CNPJ {BETA}. Seus boletos mudam.", None),
        (f"Somos a administradora do Condomínio Sol Nascente. Nosso CNPJ é {BETA}.", "Condomínio Sol Nascente"),
    ],
)
def test_the_only_cnpj_is_not_the_customers_for_want_of_another(text, name):
    draft = read(text)
    assert (draft.tax_id, draft.legal_name) == (None, name)


@pytest.mark.parametrize(
    "log",
    [
        "Relatório de assinaturas\nAlfa Móveis Ltda\nRui Paz\nrui@alfamoveis.example",
        "Alfa Móveis Ltda\nRui Paz\nrui@escritorio.example\nAssinou como testemunha",
        "Pela Alfa Móveis Ltda, Rui Paz assinou com o e-mail rui@gmail.example.",
    ],
)
def test_whoever_signed_does_not_get_the_invoices(log):
    parties = (
        f"CONTRATADA: Beta S.A., CNPJ {BETA}.\nCONTRATANTE: Alfa Móveis Ltda, CNPJ {ALFA}.\n\nO foro é Santos.\n\n"
    )
    draft = read(parties + log)
    assert (draft.legal_name, draft.emails) == ("Alfa Móveis Ltda", [])


@pytest.mark.parametrize("role", ["C L I E N T E,", "“C O N T R A T A N T E”,", "T O M A D O R A;"])
def test_a_role_in_spaced_letters(role):
    text = f"Alfa Ltda, CNPJ {ALFA}, como {role} e Beta Ltda, CNPJ {BETA}, como P R E S T A D O R A."
    assert read(text).legal_name == "Alfa Ltda"
