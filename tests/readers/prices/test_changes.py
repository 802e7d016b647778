import pytest

from aira_chat.documents.document import Document
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import read_plan_changes, read_prices
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Changes
from tests.readers.prices.shorthand import as_file, cases, line

CHANGES = [
    (table["from"], text, expected)
    for table in cases("changes").values()
    for text, expected in table.items()
    if text != "from"
]
ALLOWANCE = cases("changes")["allowance"]["from"]


def draft_of(text):
    return read_prices(Document.typed(text), {})[0]


def changed(draft, text, asked=None):
    return draft.changed(read_plan_changes(Document.typed(text), draft, asked))


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(("rule", "text", "expected"), CHANGES)
def test_changes_only_what_the_text_changes(rule, text, expected, stored):
    draft = PlanDraft.of(build_plan(draft_of(rule))) if stored else draft_of(rule)
    changes = read_plan_changes(Document.typed(text), draft, None)
    after = draft.changed(changes)
    assert ("" if changes == Changes() else "?" if plan_questions(after) else line(after)) == expected
    for question in changes.questions:
        for option in question.options:
            after.edited(option.edits)


@pytest.mark.parametrize(
    ("rule", "answer", "expected"),
    [
        ("R$ 400 por mês com 300 pedidos inclusos", "1,50", "fee 400; pedi 300 free, *:1.5"),
        ("R$ 400 por mês com 300 pedidos inclusos", "R$ 2 por pedido", "fee 400; pedi 300 free, *:2"),
        ("R$ 400 por mês com 300 pedidos inclusos", "80 centavos cada", "fee 400; pedi 300 free, *:0.8"),
        ("R$ 400 por mês e R$ 2 por pedido excedente", "250 pedidos", "fee 400; pedi 250 free, *:2"),
        ("os primeiros 100 SMS a R$ 0,30 cada, os próximos 400 a R$ 0,20", "0,10", "sms 100:0.3 500:0.2 *:0.1"),
        ("até 100 SMS R$ 0,30 cada, acima de 100 R$ 0,20", "progressivo", "sms 100:0.3 *:0.2"),
        ("até 100 SMS R$ 0,30 cada, acima de 100 R$ 0,20", "é por volume", "sms volume 100:0.3 *:0.2"),
        ("mensalidade de R$ 1.800,00 (mil e seiscentos reais)", "é R$ 1.700", "fee 1700"),
        ("R$ 2 por pedido. Tem um mínimo.", "mínimo de R$ 300 por mês", "pedi *:2; min 300 all"),
        ("R$ 400 por mês com 300 pedidos inclusos e o excedente cobrado à parte", "2", "fee 400; pedi 300 free, *:2"),
        ("R$ 900 por mês mais comissão", "2% das vendas", "fee 900; vend *:0.02"),
        ("R$ 900 por mês. O SMS é cobrado à parte.", "R$ 0,10 por SMS", "fee 900; sms *:0.1"),
        ("Treinamento R$ 800 e mensalidade R$ 300", "implantação de R$ 800", "fee 300; setup 800"),
        ("R$ 4 por pedido na capital", "é R$ 4 por pedido", "pedi *:4"),
        ("R$ 2 por pedido. Tem implantação.", "R$ 900", "setup 900; pedi *:2"),
    ],
)
def test_an_answer_fills_the_hole_that_was_asked_about(rule, answer, expected):
    draft = draft_of(rule)
    (asked,) = plan_questions(draft)
    after = changed(draft, answer, asked)
    assert plan_questions(after) == []
    assert line(after) == expected


@pytest.mark.parametrize(
    ("rule", "answer"),
    [
        ("R$ 4 por pedido na capital", "chama de Ouro"),
        ("R$ 4 por pedido na capital", "setup de R$ 900"),
        ("R$ 900 por mês. SMS e ligações são cobrados à parte.", "R$ 0,10 por SMS"),
    ],
)
def test_a_question_stays_open_after_an_answer_that_does_not_settle_it(rule, answer):
    draft = draft_of(rule)
    after = changed(draft, answer, draft.questions[0])
    assert after != draft
    assert after.questions == draft.questions


def test_a_price_past_a_single_closed_tier_leaves_the_mode_to_be_asked():
    draft = draft_of("R$ 2 por pedido até 1.000 pedidos")
    after = changed(draft, "1,50", plan_questions(draft)[0])
    assert [question.path for question in plan_questions(after)] == ["charges.0.mode"]


@pytest.mark.parametrize(
    ("text", "path", "value"),
    [
        ("chama de Ouro", "name", "Ouro"),
        ("o nome do plano é Ouro 500", "name", "Ouro 500"),
        ("muda o nome para Prata Anual", "name", "Prata Anual"),
        ("plano Diamante", "name", "Diamante"),
        ("o medidor é consultas_cpf", "charges.0.meter", "consultas_cpf"),
        ("the meter is api.calls", "charges.0.meter", "api.calls"),
        ("a métrica é Consultas de CPF", "charges.0.metric", "Consultas de CPF"),
        ("conta pelo pico do mês", "charges.0.aggregation", "max"),
    ],
)
def test_sets_names_and_meters(text, path, value):
    changes = read_plan_changes(Document.typed(text), draft_of(ALLOWANCE), None)
    assert [(edit.path, edit.value) for edit in changes.edits] == [(path, value)]
    assert changes.questions == []


def test_a_renamed_metric_keeps_its_minimum():
    draft = draft_of("R$ 2 por pedido, mínimo de R$ 300 por mês")
    assert line(changed(draft, "a métrica é entregas")) == "entr *:2; min 300 all"


AMENDMENT = """SEGUNDO TERMO ADITIVO AO CONTRATO Nº 2027/014
ALFA LTDA., CNPJ 11.222.333/0001-81, doravante CONTRATADA, e BETA S.A., doravante CONTRATANTE, ajustam o seguinte.
CLÁUSULA PRIMEIRA – DO OBJETO
O presente aditivo altera a Cláusula 2ª do contrato, que trata do preço.
CLÁUSULA SEGUNDA – DO PREÇO
{}
CLÁUSULA TERCEIRA
Permanecem inalteradas as demais cláusulas, inclusive a de multa de 2% por atraso.
Curitiba, 10 de julho de 2027."""


def test_reads_a_whole_amendment_with_the_place_of_each_change():
    text = AMENDMENT.format("A partir de 1º de agosto de 2027, cada consulta excedente passará a custar R$ 0,38.")
    changes = read_plan_changes(as_file(text), draft_of(ALLOWANCE), None)
    assert changes.questions == []
    (edit,) = changes.edits
    assert (edit.path, edit.value, edit.evidence.file) == ("charges.0.tiers.0.unit_price", "0.38", "precos.txt")
    assert "R$ 0,38" in text[edit.evidence.start : edit.evidence.end]


def test_the_same_amendment_twice_changes_nothing():
    document = as_file(AMENDMENT.format("A mensalidade passa de R$ 1.800,00 para R$ 2.400,00."))
    once = draft_of(ALLOWANCE).changed(read_plan_changes(document, draft_of(ALLOWANCE), None))
    twice = once.changed(read_plan_changes(document, once, None))
    assert twice.questions == []
    assert line(once) == line(twice) == "fee 2400; setup 500; cons 3000 free, *:0.45"


@pytest.mark.parametrize(
    "clause",
    [
        "Os preços ficam reajustados em 8% (oito por cento).",
        "A mensalidade sofrerá acréscimo de R$ 300,00.",
        "Fica concedido desconto de 15% sobre a mensalidade.",
        "A mensalidade passa a ser de R$ 2.400,00 até 31/12/2027.",
    ],
)
def test_an_amendment_that_cannot_be_placed_is_a_question(clause):
    assert read_plan_changes(as_file(AMENDMENT.format(clause)), draft_of(ALLOWANCE), None).questions
