import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from PIL import Image, ImageChops
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, Table

from aira_chat.documents import ocr
from aira_chat.documents.open import open_document
from aira_chat.documents.render import render_page
from aira_chat.errors import Unreadable
from aira_chat.readers.parties import read_customer
from aira_chat.readers.prices import read_prices
from aira_chat.readers.terms import read_terms
from tests.documents.builders import ADDRESS, CUSTOMER, pdf, photo, png, scanned

PRICES = [["Faixa", "Franquia", "Preço"], ["1 a 50", "", "R$ 39,90"], ["acima de 50", "1.000", "R$ 1.032,00"]]


def pages_of(*pages, **options):
    return open_document("a.pdf", pdf(*pages, **options)).pages


def table(rows, top=700, **options):
    def draw(canvas):
        drawn = Table(rows, **options)
        drawn.drawOn(canvas, 60, top - drawn.wrapOn(canvas, 480, 700)[1])

    return draw


@pytest.mark.parametrize("align", ["LEFT", "CENTER", "RIGHT"])
def test_a_table_keeps_its_empty_cells(align):
    (page,) = pages_of(table(PRICES, style=[("ALIGN", (0, 0), (-1, -1), align)]))
    assert [found.rows for found in page.tables] == [PRICES]


@pytest.mark.parametrize("place", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_wrapped_cell_stays_in_its_row(place):
    wrapped = Paragraph("Consultas de crédito completas", getSampleStyleSheet()["Normal"])
    rows = [["Serviço", "Preço"], [wrapped, "R$ 2,00"], ["SMS", "R$ 0,10"]]
    (page,) = pages_of(table(rows, colWidths=[110, 80], style=[("VALIGN", (0, 0), (-1, -1), place)]))
    assert page.text == "Serviço\tPreço\nConsultas de crédito completas\tR$ 2,00\nSMS\tR$ 0,10"


@pytest.mark.parametrize("line_by_line", [False, True])
def test_columns_of_prose_are_read_in_turn(line_by_line):
    lines = [(x, 700 - 14 * row, f"linha {row} da coluna {x} segue") for x in (60, 320) for row in range(9)]

    def draw(canvas):
        for x, y, text in sorted(lines, key=lambda line: -line[1]) if line_by_line else lines:
            canvas.drawString(x, y, text)

    assert pages_of(draw)[0].text.split("\n") == [text for _, _, text in lines]


def test_running_lines_do_not_cut_a_table_across_pages():
    def page(number, rows):
        def draw(canvas):
            canvas.drawString(60, 815, "Fornecedora Exemplo Ltda - Proposta")
            canvas.drawString(280, 25, f"Página {number} de 2")
            table(rows)(canvas)

        return draw

    first, second = pages_of(page(1, PRICES[:2]), page(2, PRICES[2:]))
    assert first.text == "Fornecedora Exemplo Ltda - Proposta\n\nFaixa\tFranquia\tPreço\n1 a 50\t\tR$ 39,90"
    assert second.text == "acima de 50\t1.000\tR$ 1.032,00"


def test_form_fields_stand_beside_their_labels():
    def draw(canvas):
        canvas.drawString(60, 700, "CNPJ:")
        canvas.acroForm.textfield(name="Texto1", value="25.714.752/0001-45", x=100, y=695, width=200, height=18)
        canvas.acroForm.textfield(name="razao_social", value="Padaria Sol", x=60, y=500, width=200, height=18)

    assert pages_of(draw)[0].text == "CNPJ: 25.714.752/0001-45\n\nrazao social: Padaria Sol"


def test_a_space_that_takes_no_room_is_dropped():
    def draw(canvas):
        text = canvas.beginText(60, 700)
        text.setWordSpace(-canvas.stringWidth(" "))
        text.textOut("1.2 50,00")
        canvas.drawText(text)

    assert pages_of(draw)[0].text == "1.250,00"


def test_an_empty_password_opens():
    assert pages_of(["aberto"], encrypt=StandardEncryption("", "dono", canCopy=0))[0].text == "aberto"


def test_many_threads_at_once():
    files = [pdf([f"arquivo {number}"]) for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda data: open_document("a.pdf", data).pages[0].text, files))
    assert texts == [f"arquivo {number}" for number in range(40)]


def test_the_highlight_covers_the_words_and_nothing_else():
    data = pdf(["primeira linha", "segunda linha"])
    start = open_document("a.pdf", data).pages[0].text.index("segunda")
    plain, marked = (Image.open(io.BytesIO(render_page("a.pdf", data, 1, at))) for at in ([], [(start, start + 7)]))
    left, top, right, bottom = (edge * 595 / plain.width for edge in ImageChops.difference(plain, marked).getbbox())
    assert (left, right) == pytest.approx((60, 106), abs=4)
    assert 102 < top < 842 - 725 < bottom < 124
    assert render_page("a.pdf", data, 2, []) is None
    assert render_page("a.txt", b"texto", 1, []) is None


@pytest.fixture(scope="module")
def picture():
    pytest.importorskip("rapidocr")
    return photo(CUSTOMER, ADDRESS)


def test_a_photo_on_its_side_is_read_and_marked(picture):
    draft = read_customer(open_document("foto.png", png(picture.rotate(90, expand=True))))
    assert (draft.tax_id, draft.number, draft.evidence["tax_id"].origin) == ("25714752000145", "1148", "ocr")


@pytest.fixture
def no_engine(monkeypatch):
    monkeypatch.setattr(ocr, "_engine", lambda: None)


def noise():
    return Image.effect_noise((60, 85), 80)


@pytest.mark.parametrize(
    "page", [scanned(noise()), scanned(noise(), "Assinado digitalmente"), ["Wkh#frq wudwr%gh vhuyl$frv qrwkr#d"] * 3]
)
def test_without_the_extra_a_page_that_needs_ocr_is_named(no_engine, page):
    assert pages_of(page)[0].problem.startswith("A página 1 de a.pdf é uma imagem, e o OCR não está instalado")


def test_a_scan_that_cannot_be_read_is_refused(no_engine):
    with pytest.raises(Unreadable, match="OCR não está instalado"):
        read_customer(open_document("a.pdf", pdf(scanned(noise()))))


def test_scans_are_left_alone_once_the_customer_is_known(no_engine):
    known = read_customer(open_document("a.pdf", pdf([CUSTOMER, ADDRESS], scanned(noise()))))
    unknown = read_customer(open_document("a.pdf", pdf(["Capa"], scanned(noise()))))
    assert (known.tax_id, known.findings) == ("25714752000145", [])
    assert "página 2 de a.pdf" in unknown.findings[0].message


@pytest.mark.parametrize("at", [3, 15, 29])
def test_a_billing_address_is_found_on_any_later_page(at):
    pages = [[CUSTOMER, ADDRESS], *[["Cláusula sem dados."]] * 29]
    pages[at] = ["As faturas serão enviadas para nf@grupo.example."]
    draft = read_customer(open_document("a.pdf", pdf(*pages)))
    assert (draft.emails, draft.evidence["emails"].page) == (["nf@grupo.example"], at + 1)


FILLER = ["As partes guardarão sigilo sobre tudo o que souberem uma da outra."] * 9


def long_pdf(**pages):
    return open_document("a.pdf", pdf(*(pages.get(f"p{number}", FILLER) for number in range(1, 31))))


def test_a_long_pdf_is_laid_out_only_around_its_prices_and_terms():
    document = long_pdf(
        p12=[*FILLER, "A mensalidade é de R$ 510,00, acrescida de R$ 0,42 por"],
        p13=["etiqueta impressa.", *FILLER],
        p20=[*FILLER, "O contrato vigora de 01/03/2040 a 28/02/2042."],
    )
    (plan,), terms = read_prices(document, {}), read_terms(document)
    assert (plan.fixed_fee, plan.charges[0].metric, terms.end_date) == (510, "etiqueta impressa", date(2042, 2, 28))
    assert [page.number for page in document.pages.looked_at()] == [1, 2, 11, 12, 13, 19, 20, 21]


def test_a_scan_deep_in_a_long_pdf_is_not_passed_over(no_engine):
    (plan,) = read_prices(long_pdf(p2=[*FILLER, "A mensalidade é de R$ 510,00."], p25=scanned(noise())), {})
    assert [(question.code, question.evidence.page) for question in plan.questions] == [("prices.unread_page", 25)]


def test_the_search_for_an_address_goes_on_until_one_is_given_for_the_invoices():
    document = long_pdf(
        p1=[CUSTOMER, ADDRESS],
        p12=["Contato da CONTRATANTE: sac@sol.example."],
        p15=["As faturas serão enviadas para nf@sol.example."],
        p18=["Ouvidoria: fale@sol.example."],
    )
    assert "nf@sol.example" in read_customer(document).emails
    assert {12, 15, 18} & {page.number for page in document.pages.looked_at()} == {12, 15}
