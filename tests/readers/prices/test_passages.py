import pytest

from aira_chat.documents.document import Document, Page
from aira_chat.readers.prices import pricing_passages, significant_spans, unsupported_clauses
from tests.readers.prices.shorthand import FIXTURES, as_file, reading

CONTRACT = (FIXTURES / "contrato.txt").read_text("utf-8")
PLAN = "fee 2400; setup 3500; docu 4000 free, *:0.38"


def test_an_ordinary_contract_needs_no_question():
    assert reading(as_file(CONTRACT)) == PLAN


@pytest.mark.parametrize("padding", [0, 400])
@pytest.mark.parametrize(
    "clause",
    [
        "Os documentos rejeitados não serão cobrados.",
        "A franquia não utilizada poderá ser aproveitada depois.",
        "Em dezembro, a mensalidade será cobrada em dobro.",
        "A CONTRATANTE terá desconto nas três primeiras faturas.",
        "A mensalidade é devida por estabelecimento.",
        "O faturamento será trimestral.",
        "Seguro: 0,2% (dois décimos por cento) sobre o valor declarado.",
        "Visitas técnicas serão cobradas à parte.",
        "Cada treinamento custará R$ 900,00.",
        "Aos preços serão acrescidos os tributos incidentes.",
    ],
)
def test_a_clause_on_price_far_from_the_prices_is_never_missed(clause, padding):
    boilerplate = "As partes agirão de boa-fé e manterão seus cadastros em ordem durante a execução.\n" * padding
    assert reading(as_file(f"{CONTRACT}{boilerplate}CLÁUSULA 12ª – OUTRAS DISPOSIÇÕES\n{clause}")) != PLAN


def test_the_passages_of_a_contract_are_its_pricing_clauses():
    quotes = " ".join(CONTRACT[passage.start : passage.end] for passage in pricing_passages(as_file(CONTRACT)))
    assert all(words in quotes for words in ("R$ 2.400,00", "4.000 (quatro mil)", "R$ 0,38", "R$ 3.500,00"))
    assert not any(words in quotes for words in ("CNPJ", "juros", "foro", "sigilo"))


def test_a_table_is_one_passage_with_its_headings():
    table = "Notas\tPreço por nota\naté 100\tR$ 2,00\nacima de 100\tR$ 1,50"
    text = f"CLÁUSULA 1ª. A CONTRATADA emitirá relatórios.\n{table}\nFica eleito o foro de Natal."
    assert [text[passage.start : passage.end] for passage in pricing_passages(as_file(text))] == [table]


def test_significant_spans_leave_out_the_plain_ones():
    text = (
        "2.1. Em 10/03/2027, ramal 218, CNPJ 11.222.333/0001-81: R$ 500 por mês, sem setup, e 3% das vendas, com "
        "mínimo de 20 lojas. Contrato de 12 meses, multa de 2%."
    )
    spans = [(text[span.start : span.end], span.kind) for span in significant_spans(text)]
    assert spans == [("R$ 500", "money"), ("3%", "percent"), ("mínimo", "minimum"), ("20", "number")]


def test_reports_the_clauses_that_no_field_holds():
    findings = unsupported_clauses(as_file(CONTRACT))
    assert [(finding.severity, finding.evidence.quote[:26]) for finding in findings] == [
        ("info", "O objeto é a licença de us"),
        ("info", "O atraso no pagamento suje"),
        ("warning", "Se a disponibilidade mensa"),
        ("info", "A rescisão antecipada suje"),
    ]
    assert "Anexo I," in findings[0].message


@pytest.mark.parametrize(
    ("more", "attachment", "missing"),
    [
        ("", None, True),
        ("\nAnexo I – Objeto\nAnexo II – Preços", None, True),
        ("\nANEXO II – PREÇOS\nR$ 5 por nota", None, False),
        ("", "anexo_2.pdf", False),
    ],
)
def test_warns_of_a_price_annex_that_did_not_come(more, attachment, missing):
    attachments = [Document(attachment, "1", "pdf", [Page(1, "")])] if attachment else []
    document = Document(
        "c.txt", "0", "text", [Page(1, f"Os preços constam do Anexo II.{more}")], attachments=attachments
    )
    assert ("prices.missing_price_annex" in [finding.code for finding in unsupported_clauses(document)]) == missing
