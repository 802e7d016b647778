from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aira_chat.documents.document import Document, Page
from aira_chat.readers.model.forms import Stated
from aira_chat.readers.model.grounding import Grounding
from aira_chat.readers.model.passages import Excerpt
from aira_chat.readers.model.source import Source, Span
from tests.quoted import at


def grounding_in(text):
    return Grounding(Excerpt(Source(Document.typed(text)), (Span(0, len(text)),)))


def amount(text, stated, sort="any"):
    found = grounding_in(text).amount(Stated(**stated), sort)
    return found and found.value


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("A Mensalidade é\n  de R$ 90", "mensalidade e de r$90", "Mensalidade é\n  de R$ 90"),
        ("uma perma-\nnência longa", "permanência", "perma-\nnência"),
        ("CNPJ 11.222.\n333/0001-81.", "11222333000181", "11.222.\n333/0001-81"),
        ("Ouro\tpor loja\tR$ 70", "Ouro R$ 70", "Ouro\tpor loja\tR$ 70"),
        ("são 1250 itens", "250 itens", None),
        ("em Paranaguá", "Paraná", None),
        ("qualquer texto", "...", None),
    ],
)
def test_a_quote_is_found_whatever_its_spacing_case_and_accents(text, quote, found):
    source = Source(Document.typed(text))
    assert [source[span] for span in source.find(quote)] == ([found] if found else [])


def test_a_name_may_skip_a_column_but_not_its_own_words():
    source = Source(Document.typed("Alfa Obras e\tBeta Tecidos\nReformas Ltda\tFinos Ltda"))
    assert source.find("Beta Tecidos Finos Ltda", skipping_words=False)
    assert not source.find("Alfa Tecidos", skipping_words=False)


def test_evidence_names_the_attachment_and_its_page():
    attached = Document("anexo.pdf", "b", "pdf", [Page(1, "capa"), Page(2, "Custa R$ 45 ao mês.")])
    source = Source(Document("carta.eml", "a", "email", [Page(1, "segue")], attachments=[attached]))
    evidence = source.evidence(source.find("R$ 45")[0])
    assert (evidence.file, evidence.page, evidence.start, evidence.end) == ("anexo.pdf", 2, 6, 11)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("R$ 1.730,50 por mês", "1730.5"),
        ("são sete mil por mês", "7000"),
        ("fica doze e cinquenta mensais", "12.5"),
        ("sai um e oitenta mensais", "1.8"),
        ("são 6 centavos", "0.06"),
        ("we take 30 bps", "0.3"),
        ("de 40 a 60 mil envios", "40000"),
        ("entre dez e vinte", "20"),
        ("o valor de US$ 1,250 por mês", "1250"),
        ("a primeira loja", "1"),
        ("do vigésimo primeiro em diante", "21"),
        ("meia dúzia de caixas", "6"),
        ("por milheiro", "1000"),
        ("é cortesia", "0"),
    ],
)
def test_code_reads_the_amount_that_the_model_points_at(text, value):
    assert amount(text, at(text, value)) == Decimal(value)


@pytest.mark.parametrize(
    ("text", "quote", "value"),
    [
        ("custa R$ 1.500,00 por mês", "R$ 1.500,00", "1.5"),
        ("custa R$ 1.500,00 por mês", "500,00 por mês", "500"),
        ("custa R$ 2,35 por mês", "R$ 2,35", "235"),
        ("custa R$ 2,35 por mês", "R$ 23,5", "23.5"),
        ("são sete mil por mês", "são sete", "7"),
        ("são sete mil por mês", "mil por mês", "1000"),
        ("R$ 40 por loja e R$ 9 por nota", "R$ 40 por loja", "9"),
        ("do vigésimo primeiro em diante", "primeiro", "1"),
        ("cobramos o excedente", "cobramos o excedente", "0"),
        ("custa R$ 40", "custa R$ 50", "50"),
    ],
)
def test_any_other_value_is_refused(text, quote, value):
    grounding = grounding_in(text)
    assert grounding.amount(Stated(**at(quote, value))) is None
    assert [problem.check for problem in grounding.problems] == ["grounding"]


def test_a_percentage_is_no_fee_and_money_is_no_percentage():
    assert amount("multa de 2%", at("2%", "2"), "plain") is None
    assert amount("desconto de R$ 20", at("R$ 20", "20"), "percent") is None


@pytest.mark.parametrize(
    ("step", "result"),
    [
        (("times", "a metade", "0.5"), "40"),
        (("percent_off", "a metade", "50"), "40"),
        (("times", "o dobro", "2"), "160"),
        (("percent_more", "15%", "15"), "92"),
        (("minus", "R$ 5", "5"), "75"),
        (("divided_by", "3 vezes", "3"), "26.666666666667"),
        (("times", "o dobro", "3"), None),
        (("minus", "R$ 100", "100"), None),
        (("divided_by", "zero", "0"), None),
    ],
)
def test_the_model_names_the_operation_and_code_computes(step, result):
    text = "Base de R$ 80; a metade; o dobro; 15%; R$ 5; 3 vezes; R$ 100; zero."
    assert amount(text, at("R$ 80", "80", step)) == (result and Decimal(result))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 10**8), st.integers(1, 10**8))
def test_only_the_written_price_is_ever_grounded(written, claimed):
    text = f"São R$ {written // 100},{written % 100:02} por loja."
    assert amount(text, at(text, f"{Decimal(written) / 100:f}")) == Decimal(written) / 100
    assert (amount(text, at(text, f"{Decimal(claimed) / 100:f}")) is None) == (claimed != written)
