import openpyxl
import pytest

from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.readers.customer_list import read_customer_list
from tests.documents.builders import saved

HEADING = "Razão Social;CNPJ;E-mail;Logradouro;Nº;Cidade;UF;CEP"
FIRST = "Ótica Visão Ltda;15.041.361/0001-53;nf@visao.example;Rua Chile;12;Salvador;BA;40020-000"
SECOND = "Açougue Jorge ME;00.471.825/0001-94;j@acougue.example;Rua Augusta;1500;São Paulo;SP;01305-000"
CLEAN = f"{HEADING}\n{FIRST}\n{SECOND}"
VALUES = [
    ("15041361000153", "Ótica Visão Ltda", "nf@visao.example", "Rua Chile", "12", "Salvador", "BA", "40020000"),
    ("00471825000194", "Açougue Jorge ME", "j@acougue.example", "Rua Augusta", "1500", "São Paulo", "SP", "01305000"),
]


def read(text, encoding="utf-8"):
    return read_customer_list(open_document("c.csv", text.encode(encoding)))


def values(drafts):
    assert [draft.findings for draft in drafts] == [[]] * len(drafts)
    return [(d.tax_id, d.legal_name, *d.emails, d.street, d.number, d.city, d.state, d.zip_code) for d in drafts]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(";", ","),
        f"Carteira de janeiro\n\n{HEADING.upper()}\n{FIRST}\n;;;\n{HEADING.upper()}\n{SECOND}\nTotal: 2 clientes",
        CLEAN.replace("00.471.825/0001-94", "471825000194")
        .replace("01305-000", "1305000.0")
        .replace(";BA;", ";bahia;"),
        CLEAN.replace(HEADING, "name;tax_id;billing_email;street;number;city;state;zip").replace("1500", "1 500"),
        CLEAN.replace("Logradouro;Nº;Cidade;UF", "Endereço;Cidade/UF")
        .replace(";12;", ", 12;")
        .replace(";1500;", " 1500;")
        .replace(";BA", "/BA")
        .replace(";SP", " - SP"),
        f"{FIRST}\n{SECOND}",
    ],
)
def test_a_list_as_people_save_it(text):
    assert values(read(text, "cp1252")) == VALUES


@pytest.mark.parametrize("text", [CLEAN, CLEAN.replace(";", "\t"), f"{FIRST}\n{SECOND}".replace(";", ", ")])
def test_a_list_pasted_into_a_message(text):
    assert values(read_customer_list(Document.typed(f"cadastra esses:\n{text}"))) == VALUES


def test_every_sheet_is_read_and_number_cells_get_their_zeros_back():
    book = openpyxl.Workbook()
    second = SECOND.split(";")
    second[1], second[4], second[7] = 471825000194, 1500, 1305000
    for sheet, row in ((book.active, FIRST.split(";")), (book.create_sheet("Sul"), second)):
        sheet.append(HEADING.split(";"))
        sheet.append(row)
    drafts = read_customer_list(open_document("c.xlsx", saved(book)))
    assert values(drafts) == VALUES
    assert drafts[1].evidence["tax_id"].cell == "Sul, linha 2"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0001-94", "0001-95", "os dígitos verificadores do CNPJ não conferem"),
        ("00.471.825/0001-94", "4,71825E+11", "notação científica"),
        ("00.471.825/0001-94", "111.444.777-36", "os dígitos verificadores do CPF não conferem"),
        ("j@acougue.example", "não tem", "não é um endereço de e-mail"),
        ("1500", "#REF!", "falta número"),
        (";SP;", ";XX;", "não é um estado"),
    ],
)
def test_a_bad_row_is_named_with_its_cause_and_its_cells(old, new, cause):
    row = SECOND.replace(old, new)
    good, bad = read(f"{HEADING}\n{FIRST}\n\n{row}")
    (finding,) = bad.findings
    assert (good.findings, finding.severity, finding.evidence.quote) == ([], "error", row.replace(";", "\t"))
    assert finding.message.startswith("c.csv, linha 4 (Açougue Jorge ME)")
    assert cause in finding.message


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADING}\n{FIRST}",
        "Faixa;Preço\n1;2\n3;4",
        f"Parte;{HEADING}\nContratante;{FIRST}\nContratada;{SECOND}",
    ],
)
def test_other_tables_are_no_list(text):
    assert read(text) is None


def test_the_branches_listed_in_a_contract_are_no_list():
    contract = "O serviço será prestado nas unidades abaixo. " * 20 + "\n" + CLEAN.replace(";", "\t")
    assert read_customer_list(open_document("c.txt", contract.encode())) is None


@pytest.mark.parametrize("extra", ["E-mail do vendedor", "Email Gerente da Conta", "Consultor;E-mail"])
def test_a_sellers_column_gets_no_invoices_and_is_named(extra):
    filled = "Rui;" * extra.count(";") + "rui@nos.example"
    drafts = read(f"{HEADING};{extra};Vazia\n{FIRST};{filled};\n{SECOND};{filled};")
    assert [draft.emails for draft in drafts] == [["nf@visao.example"], ["j@acougue.example"]]
    named = f"{extra} (10)" if extra.endswith(";E-mail") else extra  # a repeated heading is told by its column
    (finding,) = (finding for draft in drafts for finding in draft.findings)
    assert (finding.code, finding.evidence.quote) == ("parties.unused_columns", named.replace(";", "\t"))


def test_a_garbled_name_among_sound_ones_is_mended_or_pointed_out():
    mended, lost = read(CLEAN.replace("Visão", "VisÃ£o").replace("Açougue", "A\ufffdougue"))
    assert (mended.legal_name, mended.findings) == ("Ótica Visão Ltda", [])
    assert [finding.code for finding in lost.findings] == ["parties.garbled"]


@pytest.mark.parametrize("written", ["012.345.678-90", "1234567890"])
def test_a_person_is_a_customer_too(written):
    assert read(CLEAN.replace("00.471.825/0001-94", written))[1].tax_id == "01234567890"
