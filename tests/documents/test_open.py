import datetime
from email.message import EmailMessage
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from aira_chat import limits
from aira_chat.documents.csv_export import to_csv
from aira_chat.documents.document import Document
from aira_chat.documents.formats.sheets import shown
from aira_chat.documents.open import open_document
from aira_chat.errors import Unreadable
from tests.documents.builders import docx, pdf, png, saved, zipped

FIXTURES = Path(__file__).parents[2] / "fixtures" / "documents"
PRICES = [["Faixa", "Preço"], ["1 a 50", "R$ 39,90"], ["acima de 50", "R$ 32,00"]]


def page_of(name, data):
    return open_document(name, data.encode() if isinstance(data, str) else data).pages[0]


def only_table(page):
    (table,) = page.tables
    assert page.text[table.start : table.end] == "\n".join("\t".join(row) for row in table.rows)
    return table.rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp850", "mac-roman"])
def test_text_in_any_usual_encoding(encoding):
    text = "Razão social: Açougue São João\r\nEndereço: Praça da Sé, nº 1"
    assert page_of("a.txt", text.encode(encoding)).text == text.replace("\r", "")


def test_a_struck_html_cell_keeps_its_column_and_a_hidden_one_does_not():
    cells = '<td>Pro</td><td hidden>7</td><td style="text-decoration: line-through">R$ 100</td><td>R$ 80</td>'
    page = page_of("a.html", f"<table><tr><th>Plano</th><th>Mensal</th><th>Setup</th></tr><tr>{cells}</tr></table>")
    assert only_table(page) == [["Plano", "Mensal", "Setup"], ["Pro", "", "R$ 80"]]


def odt(body):
    return zipped({"content.xml": f"<document-content><body><text>{body}</text></body></document-content>"})


def test_an_odt_table_keeps_the_heading_that_repeats_on_each_page():
    cells = ("".join(f"<table-cell><p>{text}</p></table-cell>" for text in row) for row in PRICES)
    heading, *rows = (f"<table-row>{row}</table-row>" for row in cells)
    table = f"<table><table-header-rows>{heading}</table-header-rows>{''.join(rows)}</table>"
    assert only_table(page_of("a.odt", odt(table))) == PRICES


def test_an_odt_with_tracked_changes_is_read_as_accepted_with_a_warning():
    deletion = "<changed-region><deletion><p>R$ 100</p></deletion></changed-region>"
    changed, settled = (
        open_document("a.odt", odt(f"<tracked-changes>{changes}</tracked-changes><p>R$ 80</p>"))
        for changes in (deletion, "")
    )
    assert changed.pages[0].text.strip() == "R$ 80"
    assert ([finding.code for finding in changed.findings], settled.findings) == (["documents.tracked_changes"], [])


def test_text_that_was_encoded_twice_is_mended():
    assert page_of("a.txt", "São Paulo, Açaí".encode().decode("cp1252")).text == "São Paulo, Açaí"


@pytest.mark.parametrize(
    "text",
    [
        "Preços:\n\n| Faixa | Preço |\n|:--|--:|\n| 1 a 50 | **R$ 39,90** |\n| acima de 50 | ~~R$ 35~~ R$ 32,00 |\n",
        "Preços:\nFaixa\tPreço\n1 a 50\tR$ 39,90\nacima de 50\tR$ 32,00\nFim.",
        "Faixa          Preço\n1 a 50         R$ 39,90\nacima de 50    R$ 32,00\nOs valores são mensais e fixos.",
        "Faixa;Preço\n1 a 50;R$ 39,90\nacima de 50;R$ 32,00\n",
        'Faixa,Preço\n1 a 50,"R$ 39,90"\nacima de 50,"R$ 32,00"\n',
        "<html><style>p{}</style><table><tr><th>Faixa<th>Preço<tr><td>1 a 50<td>R$&nbsp;39,90"
        "<tr><td>acima de 50</td><td><s>R$ 35</s> R$ <b>32</b>,00</td></tr></table>",
    ],
)
def test_a_table_is_found_however_it_is_drawn(text):
    assert only_table(page_of("precos.txt", text)) == PRICES


def test_a_typed_message_has_its_tables():
    assert only_table(Document.typed("olha:\nFaixa\tPreço\n1 a 50\tR$ 39,90\nacima de 50\tR$ 32,00").pages[0]) == PRICES


@pytest.mark.parametrize("text", ["=SE(A2>100;1;2)\n=SE(A3>100;1;2)", "Oi, tudo bem\nSim, tudo", "a) um;\nb) dois;"])
def test_prose_and_formulas_are_not_taken_for_csv(text):
    assert open_document("a.txt", text.encode()).format == "text"


def test_csv_rows_keep_their_numbers():
    table = page_of("a.csv", 'sep=;\nTítulo\n\n\na;b\n="01";"x\ny"').tables[0]
    assert table.rows == [["Título", ""], ["", ""], ["a", "b"], ["01", "x  y"]]
    assert table.numbers == [1, 2, 4, 5]


def test_html_cells_that_span_rows_repeat():
    html = "<table><tr><td rowspan=2>SMS<td>até 10<tr><td>acima</table>"
    assert only_table(page_of("a.html", html)) == [["SMS", "até 10"], ["SMS", "acima"]]


def test_word_is_read_with_changes_accepted_and_controls_open():
    body = (
        "<w:p><w:r><w:t>Valor: R$ </w:t></w:r><w:del><w:r><w:delText>900</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>800</w:t></w:r></w:ins><w:r><w:rPr><w:strike/></w:rPr><w:t>700</w:t></w:r></w:p>"
        "<w:sdt><w:sdtContent><w:p><w:r><w:t>Alfa Ltda</w:t></w:r></w:p></w:sdtContent></w:sdt>"
    )
    document = open_document("contrato.pdf", docx(body))
    assert (document.format, document.pages[0].text) == ("docx", "Valor: R$ 800\nAlfa Ltda")
    assert [finding.code for finding in document.findings] == ["documents.struck", "documents.tracked_changes"]


def test_word_tables_with_merged_cells():
    import docx as word

    document = word.Document()
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "SMS"
    table.cell(0, 1).text, table.cell(1, 1).text = "até 10", "acima"
    assert only_table(page_of("a.docx", saved(document))) == [["SMS", "até 10"], ["SMS", "acima"]]


def test_slides_are_pages_and_a_hidden_one_is_named():
    import pptx

    deck = pptx.Presentation()
    slide, hidden = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    slide.shapes.title.text, hidden.shapes.title.text = "Proposta", "Preço antigo"
    hidden.element.set("show", "0")
    table = slide.shapes.add_table(3, 2, 0, 2_000_000, 4_000_000, 1_000_000).table
    for r, row in enumerate(PRICES):
        for c, text in enumerate(row):
            table.cell(r, c).text = text
    document = open_document("a.pptx", saved(deck))
    assert document.pages[0].text.startswith("Proposta\n")
    assert only_table(document.pages[0]) == PRICES
    assert (document.pages[1].text, document.findings[0].code) == ("", "documents.hidden_slide")


SHEET = [["Item", "Preço", "Taxa", "Início"], ["SMS", "R$ 1500,50", "2,5%", "01/03/2027"], ["SMS", "1234,5", "", ""]]


def test_a_workbook_shows_values_as_a_person_sees_them():
    book = openpyxl.Workbook()
    for row in (SHEET[0], ["SMS", 1500.5, 0.025, datetime.date(2027, 3, 1)], [None, 1234.5]):
        book.active.append(row)
    book.active["B2"].number_format, book.active["C2"].number_format = '"R$" #,##0.00', "0.0%"
    book.active.merge_cells("A2:A3")
    document = open_document("a.xlsx", saved(book))
    assert only_table(document.pages[0]) == SHEET
    assert document.workbook.sheets[0].cells[2, 2].value == Fraction(3001, 2)


@pytest.mark.parametrize("name", ["precos.xls", "precos.ods"])
def test_other_spreadsheets_show_the_same(name):
    assert only_table(page_of(name, (FIXTURES / name).read_bytes())) == SHEET


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("0.0035", "[$R$-416] #,##0.00", "R$ 0,0035"),
        ("12", "[$-416]0", "12"),
        ("3", '0"%"', "3%"),
        ("0.30000000000000004", "General", "0,3"),
        ("471825000194", "General", "471825000194"),
    ],
)
def test_shown_numbers(value, number_format, text):
    assert shown(Fraction(value), number_format) == text


def test_mail_with_attachments_one_of_them_bad():
    message = EmailMessage()
    message["From"], message["Subject"] = "Zé <ze@a.example>", "Proposta de março"
    message.set_content("sem tabela")
    message.add_alternative("<p>Olá</p><table><tr><td>a<td>b<tr><td>c<td>d</table>", subtype="html")
    message.add_alternative("BEGIN:VCALENDAR", subtype="calendar")
    message.add_attachment(pdf(["Contrato"]), "application", "pdf", filename="contrato.pdf")
    message.add_attachment(b"%PDF-1.4 cortado", "application", "pdf", filename="ruim.pdf")
    document = open_document("m.eml", bytes(message))
    assert document.pages[0].text == "From: Zé <ze@a.example>\nSubject: Proposta de março\n\nOlá\n\na\tb\nc\td"
    assert [part.name for part in document.walk()] == ["m.eml", "m.eml › contrato.pdf"]
    assert document.attachments[0].pages[0].text == "Contrato"
    assert "ruim.pdf está corrompido" in document.findings[0].message


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b" \n", "está vazio"),
        ("a.docx", docx(""), "está vazio"),
        ("a.docx", docx("<w:p>")[:60], "corrompido"),
        ("a.docx", zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), "corrompido"),
        ("a.pdf", pdf(["a"], encrypt="senha"), "protegido por senha"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"), "protegido por senha"),
        ("a.doc", b"{\\rtf1 a}", "formato antigo"),
        ("a.rar", b"Rar!\x1a\x07\0" + bytes(20), "pasta compactada"),
        ("a.bin", bytes(range(256)), "Não reconheço"),
        ("a.csv", b'a;b;c\n"x;y;z\n1;2;3\n', "linha 2 abre aspas"),
        ("a.csv", b'Clientes\na;b;c\n"x;y;z\n1;2;3\n', "linha 3 abre aspas"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(name, data, cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        open_document(name, data)
    assert name in str(refusal.value)


@pytest.mark.parametrize(
    ("limit", "data", "unit"),
    [
        ("FILE_BYTES", b"texto", "MB"),
        ("TEXT_BYTES", b"texto", "MB de texto"),
        ("UNPACKED_BYTES", docx("<w:p/>"), "MB"),
        ("MARKUP_TAGS", docx("<w:p/>"), "elementos"),
        ("PAGES", pdf(["a"], ["b"], ["c"]), "2 páginas"),
        ("LINES", b"a\nb\nc\nd", "2 linhas"),
        ("CELLS", b"a;b\n1;2", "2 células"),
        ("PIXELS", png(Image.new("L", (2, 2))), "2 pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_named(monkeypatch, limit, data, unit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(Unreadable, match=f"limite de .*{unit}"):
        open_document("a", data)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from([b"", b"<html>", b"%PDF-1.4", b"PK\x03\x04", b"MIME-Version: 1\n", b"a;b\n"]), st.binary())
def test_any_bytes_are_read_or_refused(opening, rest):
    try:
        pages = list(open_document("a", opening + rest).pages)
    except Unreadable as refusal:
        assert " a" in str(refusal)
    else:
        assert "\r" not in "".join(page.text for page in pages)


def test_a_download_starts_no_formula_and_reads_back():
    data = to_csv([["nome", "saldo"], ["=1+1", "-5,5"], ["@a;b", "São"]])
    assert data == "\ufeffnome;saldo\r\n'=1+1;-5,5\r\n\"'@a;b\";São\r\n".encode()
    assert page_of("a.csv", data).tables[0].rows[1:] == [["=1+1", "-5,5"], ["@a;b", "São"]]
