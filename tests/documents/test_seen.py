"""What a person sees is what is read, in every format; the rest is remarked on."""

import io

import openpyxl
import pypdf
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject, TextStringObject
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph

from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.errors import Unreadable
from tests.documents.builders import pdf, saved, zipped

# Each builder takes pieces of a line: plain text, or a look and its text.


def pieces_as(pieces, looks):
    pairs = (("", piece) if isinstance(piece, str) else piece for piece in pieces)
    return "".join(looks.get(look, "{}").format(text) for look, text in pairs)


def typeset(markup):
    def draw(canvas):
        paragraph = Paragraph(markup, getSampleStyleSheet()["Normal"])
        paragraph.drawOn(canvas, 60, 700 - paragraph.wrapOn(canvas, 480, 700)[1])

    return draw


def as_pdf(*pieces):
    looks = {"raised": "<super>{}</super>", "struck": "<strike>{}</strike>", "hidden": '<font color="white">{}</font>'}
    return pdf(typeset(pieces_as(pieces, looks)))


def as_html(*pieces):
    looks = {"raised": "<sup>{}</sup>", "struck": "<del>{}</del>", "hidden": "<span hidden>{}</span>"}
    return f"<p>{pieces_as(pieces, looks)}</p>".encode()


def as_html_with_classes(*pieces):
    style = ".raised{vertical-align: super} p .struck{text-decoration:line-through} .a,span.hidden{display: none}"
    looks = {look: f'<span class="x {look}">{{}}</span>' for look in ("raised", "struck", "hidden")}
    return f"<html><style>{style}</style><p>{pieces_as(pieces, looks)}</p>".encode()


WORD = {"": "", "raised": '<vertAlign val="superscript"/>', "struck": "<dstrike/>", "hidden": "<vanish/>"}


def as_docx(*pieces):
    looks = {look: f"<r><rPr>{marks}</rPr><t>{{}}</t></r>" for look, marks in WORD.items()}
    return zipped({"word/document.xml": f"<document><p>{pieces_as(pieces, looks)}</p></document>"})


def as_docx_with_styles(*pieces):
    styles = "".join(
        f'<style styleId="{look}0"><rPr>{marks}</rPr></style><style styleId="{look}1"><basedOn val="{look}0"/></style>'
        for look, marks in WORD.items()
    )
    looks = {look: f'<r><rPr><rStyle val="{look}1"/></rPr><t>{{}}</t></r>' for look in WORD}
    body = f"<document><p>{pieces_as(pieces, looks)}</p></document>"
    return zipped({"word/document.xml": body, "word/styles.xml": f"<styles>{styles}</styles>"})


def as_odt(*pieces):
    said = {
        "raised": 'text-position="super 58%"',
        "struck": 'text-line-through-style="solid"',
        "hidden": 'display="none"',
    }
    styles = "".join(f'<style name="{look}"><text-properties {text}/></style>' for look, text in said.items())
    looks = {look: f'<span style-name="{look}">{{}}</span>' for look in said}
    return zipped({"content.xml": f"<content>{styles}<body><p>{pieces_as(pieces, looks)}</p></body></content>"})


def as_pptx(*pieces):
    import pptx

    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for look, text in (("", piece) if isinstance(piece, str) else piece for piece in pieces):
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(
            {"raised": {"baseline": "30000"}, "struck": {"strike": "sngStrike"}}.get(look, {})
        )
    return saved(deck)


def as_xlsx(*pieces):
    fonts = {"raised": InlineFont(vertAlign="superscript"), "struck": InlineFont(strike=True)}
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText([p if isinstance(p, str) else TextBlock(fonts[p[0]], p[1]) for p in pieces])
    return saved(book)


def as_markdown(*pieces):
    return pieces_as(pieces, {"raised": "<sup>{}</sup>", "struck": "~~{}~~"}).encode()


HIDING = [as_pdf, as_html, as_html_with_classes, as_docx, as_docx_with_styles, as_odt]
ALL = [*HIDING, as_pptx, as_xlsx, as_markdown]


def seen(data):
    document = open_document("a", data)
    text = "\n".join(page.text for page in document.pages).strip()
    return text, [(finding.code.removeprefix("documents."), finding.evidence.quote) for finding in document.findings]


@pytest.mark.parametrize("build", ALL)
@pytest.mark.parametrize(
    ("pieces", "text", "remarks"),
    [
        (["Por R$ 1.289", ("raised", "05"), " ao mês"], "Por R$ 1.289,05 ao mês", [("raised_cents", "R$ 1.289,05")]),
        (["Por R$ 64,", ("raised", "90"), "."], "Por R$ 64,90.", [("raised_cents", "R$ 64,90")]),
        (["Por R$ 410", ("raised", "3"), " ao mês"], "Por R$ 410 ao mês", []),
        (["Por R$ 0,45", ("raised", "12"), " até 900", ("raised", "(1)")], "Por R$ 0,45 até 900", []),
        (["Por m", ("raised", "2"), " e por laudo", ("raised", "4"), "."], "Por m² e por laudo.", []),
        (["Por ", ("struck", "R$ 90,00"), " R$ 70,00."], "Por R$ 70,00.", [("struck", "R$ 90,00")]),
        (["Por R$ ", ("struck", "90"), "70 ao mês"], "Por R$ 70 ao mês", [("struck", "90")]),
    ],
)
def test_raised_and_struck_text(build, pieces, text, remarks):
    assert seen(build(*pieces)) == (text, remarks)


@pytest.mark.parametrize("build", HIDING)
def test_hidden_text_is_left_out_and_quoted(build):
    assert seen(build("Sem taxa. ", ("hidden", "Setup de R$ 800."))) == ("Sem taxa.", [("hidden", "Setup de R$ 800.")])


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("R$ 45⁹⁰ e R$ 310¹", "R$ 45,90 e R$ 310"),
        ("R$ 310¹¹\n¹¹ sem impostos", "R$ 310\n sem impostos"),
        ("R$ 2 por 10³ tokens", "R$ 2 por 10^3 tokens"),
        ("GrÃ£os IpÃª; IRMÃ DULCE; “MAÇÃ”; São João", "Grãos Ipê; IRMÃ DULCE; “MAÇÃ”; São João"),
    ],
)
def test_typed_text(typed, text):
    assert Document.typed(typed).pages[0].text == text


def test_a_file_with_nothing_but_struck_text_says_so():
    with pytest.raises(Unreadable, match=r"Não sobrou nada .* riscado .*R\$ 5"):
        open_document("a", as_html(("struck", "R$ 5")))


def test_the_price_of_a_struck_item_goes_with_it():
    rows = "<tr><td>Laudo<td>4,00<tr><td><s>Fax</s><td>0,90<tr style='display:none'><td>Telex<td>7<tr><td>Selo<td>1,10"
    remarks = [("struck", "Fax 0,90"), ("hidden", "Telex 7")]
    assert seen(f"<table>{rows}</table>".encode()) == ("Laudo\t4,00\nSelo\t1,10", remarks)


def test_cents_in_small_print():
    runs = '<r><t>R$ 58</t></r><r><rPr><sz val="12"/></rPr><t>40</t></r>'
    assert seen(zipped({"word/document.xml": f"<document><p>{runs}</p></document>"}))[0] == "R$ 58,40"
    assert seen(b"<p>R$ 58<small>40</small> por <small>10</small> dias")[0] == "R$ 58,40 por 10 dias"
    assert seen(pdf(typeset('R$ 58<font size="6">40</font> por mês')))[0] == "R$ 58,40 por mês"


def test_word_comments_are_shown_and_not_read():
    import docx

    document = docx.Document()
    document.add_comment(document.add_paragraph().add_run("Por R$ 70,00"), "dá para fazer por R$ 50,00")
    assert seen(saved(document)) == ("Por R$ 70,00", [("comment", "dá para fazer por R$ 50,00")])


def test_underlines_rules_and_white_on_dark_stay_in_a_pdf():
    def draw(canvas):
        typeset("<u>Total de R$ 70,00</u>")(canvas)
        canvas.line(40, 686, 500, 686)
        canvas.rect(50, 595, 200, 18, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(60, 600, "Preço")

    assert seen(pdf(draw)) == ("Total de R$ 70,00\n\nPreço", [])


def test_a_price_that_was_painted_over_in_a_pdf():
    def draw(canvas):
        canvas.drawString(60, 700, "Valor:")
        canvas.drawString(97, 700, "900,00")
        canvas.setFillGray(1)
        canvas.rect(95, 695, 60, 18, stroke=0, fill=1)

    assert seen(pdf(draw)) == ("Valor:", [("hidden", "900,00")])


def test_a_viewers_strike_out_comment_and_attachment():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf(["Por R$ 70,00.", "Setup de R$ 800,00."])))
    box = ArrayObject(map(FloatObject, (58, 722, 200, 736)))
    for kind, said in (("/StrikeOut", ""), ("/Text", "cobrar R$ 10")):
        note = {"/Subtype": NameObject(kind), "/Rect": box, "/Contents": TextStringObject(said)}
        writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in note.items()}))
    writer.add_attachment("anexo.txt", b"R$ 0,30 por laudo")
    writer.write(stream := io.BytesIO())
    remarks = [("struck", "Setup de R$ 800,00."), ("comment", "cobrar R$ 10")]
    assert seen(stream.getvalue()) == ("Por R$ 70,00.", remarks)
    (attached,) = open_document("a.pdf", stream.getvalue()).attachments
    assert (attached.name, attached.pages[0].text) == ("a.pdf › anexo.txt", "R$ 0,30 por laudo")


def price_book():
    book = openpyxl.Workbook()
    for row in (["Item", "Preço", "Custo"], ["Laudo", 4, 1], ["Fax", 0.9], ["Telex", 7], ["Selo", 1.1]):
        book.active.append(row)
    return book


def test_a_workbook_shows_no_struck_or_hidden_cell():
    book = price_book()
    sheet = book.active
    sheet["A3"].font, sheet["B2"].comment = Font(strike=True), Comment("era 5", "Ana")
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["C"].hidden = True
    old = book.create_sheet("Antiga")
    old["A1"], old.sheet_state = "R$ 3", "hidden"
    document = open_document("a.xlsx", saved(book))
    assert [page.text for page in document.pages] == ["Item\tPreço\nLaudo\t4\nSelo\t1,1", ""]
    assert document.pages[0].tables[0].numbers == [1, 2, 5]
    assert [(each.code[10:], each.evidence.cell, each.evidence.quote) for each in document.findings] == [
        ("hidden", "Sheet!C1", "Custo"),
        ("hidden", "Sheet!C2", "1"),
        ("struck", "Sheet!A3", "Fax 0,9"),
        ("hidden", "Sheet!A4", "Telex 7"),
        ("comment", "Sheet!B2", "era 5"),
        ("hidden", "Antiga", "R$ 3"),
    ]


def test_a_long_run_of_remarks_is_cut_short():
    book = openpyxl.Workbook()
    for row in range(1, 100):
        book.active.append([f"item {row}"])
        book.active.row_dimensions[row].hidden = row > 1
    codes = [finding.code for finding in open_document("a.xlsx", saved(book)).findings]
    assert codes == ["documents.hidden"] * 20 + ["documents.more_remarks"]


def test_a_formula_with_no_saved_result_is_worked_out_or_named():
    book = price_book()
    book.active["B2"] = "=C2*3.5"
    assert open_document("a.xlsx", saved(book)).pages[0].tables[0].rows[1] == ["Laudo", "3,5", "1"]
    book.active["B2"] = "=[1]Tabela!A1"
    assert "célula Sheet!B2 não tem um resultado" in open_document("a.xlsx", saved(book)).pages[0].problem


def white_in_word(ground):
    run = '<r><t>Sem taxa. </t></r><r><rPr><color val="FFFFFF"/></rPr><t>Setup</t></r>'
    return zipped(
        {"word/document.xml": f"<document><body><p>{ground * '<pPr><shd/></pPr>'}{run}</p></body></document>"}
    )


def white_in_html(ground):
    return f'<p style="{ground * "background: navy"}">Sem taxa. <span style="color: #FFF">Setup</span></p>'.encode()


def white_in_odt(ground):
    shade = ground * 'background-color="#000080"'
    style = f'<style name="w"><text-properties color="#ffffff" {shade}/></style>'
    body = '<body><p>Sem taxa. <span style-name="w">Setup</span></p></body>'
    return zipped({"content.xml": f"<content>{style}{body}</content>"})


@pytest.mark.parametrize("build", [white_in_word, white_in_html, white_in_odt])
def test_white_text_is_hidden_unless_something_may_lie_behind_it(build):
    assert seen(build(ground=False)) == ("Sem taxa.", [("hidden", "Setup")])
    assert seen(build(ground=True)) == ("Sem taxa. Setup", [])
