from decimal import Decimal

import pytest

from aira_chat.documents.document import Document
from aira_chat.errors import Unreadable, Unsupported
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.falls import falling_totals
from aira_chat.pricing.rating import rate
from aira_chat.readers.formula import read_formula


def read(text, **hints):
    return read_formula(Document.typed(text), hints)


@pytest.mark.parametrize(
    ("text", "usage", "total"),
    [
        ("=SE(A2<=100;1000;1000+(A2-100)*1,1), A2 são as consultas", {"Consultas": 101}, "1001.10"),
        ("=IF(B2<=10,B2*2,20+(B2-10)*1.5) where B2 is the number of API calls", {"API calls": 12}, "23"),
        ("novo plano de SMS: =ARREDONDAR.PARA.CIMA(A2/1000;0)*65", {"SMS": 1001}, "130"),
        ("=A2*0,35+B2*1,9, A2 são as consultas e B2 as biometrias", {"Consultas": 10, "Biometrias": 1}, "5.40"),
        ("boletos em A2 e saques em B2: =MÁXIMO(5;A2+B2*2)", {"Boletos": 1, "Saques": 3}, "7"),
        ("=MÁXIMO(0;A2-B1)*C1+200, onde B1 = 100 e C1 = R$ 0,35. A2 é o consumo", {"Consumo": 110}, "203.50"),
        ("=A2*B1, o preço em B1 é 0,35", {"Unidades": 10}, "3.50"),
        ("=A2*2 - válido até 31/12/2026", {"Unidades": 10}, "20"),
        ("=SE(A2<=1.000;A2*0,5;500+(A2-1.000)*0,4)", {"Unidades": 1010}, "504"),
        (r"=PROCV(A2;{0\2;100\1,5};2)*A2", {"Unidades": 100}, "150"),
        ("=SOMARPRODUTO(--(A2>{0;100});A2-{0;100};{0,5;-0,1})", {"Unidades": 110}, "54"),
        ("SE(A2>100,A2*2.5,A2)", {"Unidades": 102}, "255"),
        ("B2: =TETO(A2;10)\nC2: =B2*3+10", {"Unidades": 11}, "70"),
        ("=SE(consultas>100;\n  50+(consultas-100)*0,4;\n  50)\n\nobrigado", {"Consultas": 110}, "54"),
        ("A2 é o faturamento: =SE(A2<100;A2*3%;A2*4%)", {"Faturamento": Decimal("99.99")}, "3"),
        ("as vistorias em $B$1: =MED(350;$B$1*17,5;4200)", {"Vistorias": 22}, "385"),
        ("=A2*2+B2*3, A2 = 100 boletos, B2 = 20 saques", {"Boletos": 1, "Saques": 1}, "5"),
        ("=A2*B2 onde A2 são as consultas (hoje 300) e B2 vale 0,35", {"Consultas": 10}, "3.50"),
        ("=[@[Notas emitidas]]*0,35+100", {"Notas emitidas": 10}, "103.50"),
        ("=A2*2 -> pode criar?", {"Unidades": 10}, "20"),
        ("=MÁXIMO(A2*2;5) // A2: pedidos", {"Pedidos": 10}, "20"),
        ("com mínimo de R$ 400: =MÁXIMO(400;A2*0,65), sem setup", {"Unidades": 10}, "400"),
    ],
)
def test_reads_a_formula_among_words(text, usage, total):
    draft = read(text)
    plan = build_plan(draft)
    assert (draft.questions, draft.checks, plan.metrics) == ([], ["proved"], list(usage))
    assert rate(plan, usage).total == Decimal(total)


def test_the_papers_formula_gives_a_plan_that_falls():
    draft = read("crie o plano X com a fórmula =SE(A2>100; A2*1,1; 1000), A2 são as consultas")
    assert "R$ 111,10" in falling_totals(build_plan(draft))[0].message
    assert (draft.name, draft.evidence["total"].quote) == (None, "=SE(A2>100; A2*1,1; 1000)")


@pytest.mark.parametrize(("text", "currency"), [("=A2*2 em euros", "EUR"), ("uso em $A$2: =$A$2*2", None)])
def test_the_currency_is_in_the_words_and_not_in_a_reference(text, currency):
    assert read(text).currency == currency


def test_terms_beside_the_formula_are_used():
    draft = read("plano anual: =A2*120. Taxa de implantação de US$ 1.500,00")
    assert (draft.interval, draft.currency, draft.setup_fee, draft.questions) == ("year", "USD", 1500, [])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("=A2*0,5 com mínimo de R$ 300", "remarks"),
        ("com mínimo de R$ 300: =A2*0,5", "remarks"),
        ("=A2*0,5 + R$ 50 de taxa", "remarks"),
        ("=A2*0,5 mais a mensalidade", "remarks"),
        ("=A2*0,5 com desconto", "remarks"),
        ("valores em centavos: =A2*35", "remarks"),
        ("cobrança semanal: =A2*35", "remarks"),
        ("a alíquota é =SE(A2>1000;5%;3%)", "scale"),
        ("o preço unitário é =SE(A2>1000;6;5)", "scale"),
        ("=A2*0,35+B2, A2 são consultas e B2 é o suporte", "cell_values"),
        ("=A2*B1, B1 é o preço", "cell_values"),
        ("=B1+A2*0,35", "cell_values"),
        ("=SE(A2<=10;A2*1.125;20)", "ambiguous_number"),
        ("=SE(A2>100;A2*2", "broken_formula"),
        ("=SE(A2>100;A2*2;5))+3", "broken_formula"),
        ("=A2*2 ou =A2*3", "which_formula"),
        ("=SE(A2<=100;A2*2)", "gap"),
    ],
)
def test_asks_about_what_it_cannot_settle(text, code):
    assert [question.code for question in read(text).questions] == [f"sheets.{code}"]


def test_hints_answer_the_questions():
    assert read("=A2*B1, B1 é o preço", value_B1="0,35").charges[0].tiers[0].unit_price == Decimal("0.35")
    assert read("=A2*2 ou =A2*3", formula="2").charges[0].tiers[0].unit_price == 3
    assert read("=A2*0,5 com desconto", remarks="ignored").questions == []
    assert len(read("=A2*2+B2*3", usage="A2,B2").charges) == 2


@pytest.mark.parametrize(
    "text", ["R = P0 * I1 / I0", "total = 500 + 0,5 x consultas", "B1 = 0,35", "a => b", "x == A1"]
)
def test_an_equation_in_prose_is_no_formula(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("=A2^2", "curva"),
        ("=A2*B2, A2 são horas e B2 pessoas", "multiplica"),
        ("=PROCV(A2;D2:E5;2)*A2", "D2:E5"),
        ("=SOMA(Uso[Notas])*2", "Notas"),
    ],
)
def test_refusals_say_why(text, reason):
    with pytest.raises(Unsupported, match=reason):
        read(text)


def test_a_formula_past_a_limit_is_refused_and_not_cut_short():
    with pytest.raises(Unreadable, match=r"8\.192 caracteres"):
        read("=" + "A2+" * 6000 + "1")
    with pytest.raises(Unreadable, match="100 níveis"):
        read("=" + "ABS(" * 200 + "A2" + ")" * 200)
