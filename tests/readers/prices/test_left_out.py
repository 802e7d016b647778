"""No option leads to a price that the source does not state, and what is left out stays listed."""

import pytest

from aira_chat.documents.document import Document
from aira_chat.pricing.build import as_built, build_plan
from aira_chat.readers.intake.review import phase_questions, plan_questions
from aira_chat.readers.prices import read_plan_changes, read_prices
from aira_chat.schemas.drafts import PlanDraft
from tests.readers.prices.shorthand import cases, line


def drafted(text):
    return read_prices(Document.typed(text), {})[0]


def answered(draft, text):
    asked = next(iter(draft.questions), None)
    return draft.changed(read_plan_changes(Document.typed(text), draft, asked))


def picked(draft, question, option):
    return draft.model_copy(update={"questions": [q for q in draft.questions if q != question]}).edited(option.edits)


def endings(draft):
    """Every whole draft that options alone lead to."""
    if not (questions := plan_questions(draft) or phase_questions(draft)):
        return [draft]
    return [end for option in questions[0].options for end in endings(picked(draft, questions[0], option))]


def dismissed(draft):
    return [finding.evidence.quote for finding in draft.findings if finding.code == "review.dismissed"]


@pytest.mark.parametrize(
    ("text", "why", "plan"),
    [
        ("3% sobre o valor de cada venda, limitado a R$ 7,00 por venda", "limit_on_each", "valo *:0.03"),
        ("R$ 0,50 por minuto, mínimo de R$ 2 por chamada", "limit_on_each", "minu *:0.5"),
        ("2.9% of sales, capped at $25 per transaction", "limit_on_each", "USD; sale *:0.029"),
        ("Tarifa de 0,9% sobre o valor de cada boleto, com teto de R$ 4,00", "limit_unclear", "valo *:0.009"),
        ("R$ 4.800 por ano, mais R$ 0,30 por nota cobrada mensalmente", "two_periods", "nota *:0.3"),
        ("Anuidade de R$ 900 e mensalidade de R$ 200", "two_periods", "fee 200"),
        ("R$ 2 por laudo, cobrado mensalmente, com mínimo anual de R$ 50.000", "two_periods", "laud *:2"),
        ("R$ 300 por mês e R$ 2 por laudo, mínimo de 9.000 laudos por ano", "two_periods", "fee 300; laud *:2"),
        ("R$ 500 por mês e US$ 0,10 por chamada", "two_currencies", "fee 500"),
        ("R$ 80 por mês; pacote extra de 200 SMS por R$ 12, apenas quando pedirem", "conditional", "fee 80"),
        ("R$ 80 por mês; pacote extra de 200 SMS por R$ 12, mediante solicitação", "conditional", "fee 80"),
        ("R$ 99 por mês, e suporte opcional por R$ 50 por mês", "conditional", "fee 99"),
        ("R$ 500 por mês, 10% de desconto se pagar em dia", "conditional", "fee 500"),
        ("R$ 2 por laudo, com compromisso de R$ 50.000 em 12 meses", "unplaced", "laud *:2"),
        ("R$ 80 por mês; dá para comprar pacotes extras de 200 SMS por R$ 12", "conditional", "fee 80"),
        ("R$ 500 por mês mais impostos", "leftover", "fee 500"),
        ("R$ 500 por mês com 10 usuários, R$ 30 por usuário", "unplaced", "fee 500; usua *:30"),
    ],
)
def test_what_cannot_be_billed_is_said_left_out_and_listed(text, why, plan):
    draft = drafted(text)
    assert draft.questions[0].code == f"prices.{why}"
    assert [(line(end), dismissed(end)) for end in endings(draft)] == [(plan, [text])]


@pytest.mark.parametrize(
    "text",
    [
        "pacote adicional de 20 GB por R$ 15, só se o cliente pedir",
        "R$ 10 por dia",
        "R$ 5 por usuário por loja",
        "R$ 4.800 por ano, pago mensalmente",
        "Usuário: R$ 30 por mês",
        "R$ 500 por mês, R$ 2 por boleto excedente",
        "R$ 500 por mês com 100 boletos inclusos, e o excedente cobrado à parte",
    ],
)
def test_no_option_makes_a_plan_of_a_price_that_was_not_understood(text):
    assert endings(drafted(text)) == []


def test_a_condition_in_the_next_sentence_holds_back_the_price():
    (end,) = endings(drafted("R$ 80 por mês. Setup de R$ 300. Só se o cliente quiser."))
    assert (line(end), dismissed(end)) == ("fee 80", ["Setup de R$ 300.", "Só se o cliente quiser."])


def test_picking_one_of_two_prices_lists_the_other():
    ends = endings(drafted("Mensalidade de R$ 300.\n\nMensalidade de R$ 350."))
    assert [(line(end), dismissed(end)) for end in ends] == [
        ("fee 300", ["Mensalidade de R$ 350."]),
        ("fee 350", ["Mensalidade de R$ 300."]),
        ("fee 650", []),
    ]


def test_a_bare_amount_never_overwrites_a_stated_fee():
    assert {end.fixed_fee for end in endings(drafted("Mensalidade de R$ 300. Treinamento: R$ 90."))} == {300}


def test_a_full_price_lists_the_opening_discount():
    (end,) = endings(drafted("R$ 500 por mês, 50% de desconto nos 3 primeiros meses"))
    assert (line(end), dismissed(end)) == ("fee 500", ["50% de desconto nos 3 primeiros meses"])


def test_every_option_on_a_trap_that_changes_no_value_lists_a_passage():
    traps = [text for name, group in cases("traps").items() if name != "unsupported" for text in group]
    questions = [q for text in traps for draft in read_prices(Document.typed(text), {}) for q in plan_questions(draft)]
    assert {question.code for question in questions for option in question.options if not option.edits} == {
        "prices.unit_or_flat"  # "per unit" is how the draft already has it
    }


def test_restating_a_limit_for_the_month_applies_it():
    draft = answered(drafted("3% sobre as vendas, teto de R$ 5.000"), "teto de R$ 5.000 por mês")
    assert (line(draft), draft.questions, dismissed(draft)) == ("vend *:0.03; max 5000 all", [], [])


def test_a_passage_dismissed_by_typing_stays_listed():
    draft = answered(drafted("R$ 500 por mês. Tem implantação."), "sem implantação")
    assert (draft.questions, dismissed(draft)) == ([], ["Tem implantação."])


@pytest.mark.parametrize(
    "text", ["a mensalidade vai para US$ 90", "R$ 4.800 por ano", "teto de R$ 7 por nota", "setup de R$ 90, se pedirem"]
)
def test_a_correction_that_cannot_be_billed_changes_nothing(text):
    draft = answered(drafted("R$ 300 por mês mais R$ 4 por nota"), text)
    assert [(line(end), dismissed(end)) for end in endings(draft)] == [("fee 300; nota *:4", [text])]


@pytest.mark.parametrize("prepare", [lambda draft: draft, as_built], ids=["as read", "as built"])
@pytest.mark.parametrize(
    ("texts", "meter"),
    [
        (["a métrica é envios"], "envios"),
        (["a métrica é cartas", "a métrica é envios"], "envios"),
        (["o medidor é posts_sent", "a métrica é envios"], "posts_sent"),
        (["o medidor é unidades", "a métrica é envios"], "unidades"),
    ],
)
def test_a_new_name_changes_the_meter_unless_that_was_set(prepare, texts, meter):
    draft = PlanDraft(charges=[{"metric": "unidades", "tiers": [{"unit_price": "2"}]}])
    for text in texts:
        draft = answered(prepare(draft), text)
    (charge,) = build_plan(draft).charges
    assert (charge.metric, charge.meter) == ("envios", meter)
