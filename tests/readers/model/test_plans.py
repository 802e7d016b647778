from decimal import Decimal

import pytest

from aira_chat.documents.document import Document
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.rating import rate
from aira_chat.readers.intake.review import counting_questions, plan_questions
from aira_chat.readers.model.grounding import Grounding
from aira_chat.readers.model.passages import about_prices
from aira_chat.readers.model.plans import BY_CHARGE, BY_FACT
from aira_chat.readers.model.source import Source
from tests.quoted import at, by_charge, by_fact, charge, fact, labels

GRADUATED = {"quote": "cada faixa com seu preço", "value": "graduated"}
VOLUME = {"quote": "vale para todos", "value": "volume"}


def ground(text, answer, task=BY_CHARGE):
    grounding = Grounding(about_prices(Source(Document.typed(text)))[0])
    return task.ground(task.form.model_validate(answer), grounding), grounding.problems


def sound(text, answer, task=BY_CHARGE):
    prices, problems = ground(text, answer, task)
    assert problems == []
    return prices.drafts[0]


def totals(draft, *quantities):
    assert plan_questions(draft) == []
    plan = build_plan(draft)
    return [str(rate(plan, dict.fromkeys(plan.metrics, Decimal(quantity))).total) for quantity in quantities]


def test_sizes_count_on_from_the_allowance_and_half_price_is_computed():
    text = "100 envios inclusos; os 50 seguintes a R$ 2; depois, metade do preço; cada faixa com seu preço."
    first = {"size": at("50 seguintes", "50"), "unit_price": at("R$ 2", "2")}
    rest = {"unit_price": at("R$ 2", "2", ("times", "metade do preço", "0.5"))}
    draft = sound(
        text, by_charge(charge("envios", first, rest, included=at("100 envios inclusos", "100"), mode=GRADUATED))
    )
    assert totals(draft, 100, 101, 150, 151) == ["0.00", "2.00", "100.00", "101.00"]
    assert draft.evidence["charges.0.tiers.0.up_to"].quote == "50 seguintes"


@pytest.mark.parametrize(
    ("words", "low", "high", "at_the_bound"),
    [
        ("a partir de 20", {}, {"from": at("20", "20")}, "160.00"),
        ("acima de 20", {}, {"above": at("20", "20")}, "200.00"),
        ("se não for menos de 20", {"below": at("20", "20")}, {}, "160.00"),
    ],
)
def test_a_bound_falls_where_the_words_put_it(words, low, high, at_the_bound):
    tiers = low | {"unit_price": at("R$ 10", "10")}, high | {"unit_price": at("R$ 8", "8")}
    draft = sound(
        f"R$ 10 por crachá; {words}, R$ 8 e vale para todos.", by_charge(charge("crachá", *tiers, mode=VOLUME))
    )
    assert totals(draft, 19, 20, 21) == ["190.00", at_the_bound, "168.00"]


def test_a_fee_past_the_allowance_is_not_billed_inside_it():
    text = "30 visitas inclusas. Acima de 30, taxa de R$ 70 mais R$ 5 por visita."
    tier = {"above": at("Acima de 30", "30"), "flat_fee": at("R$ 70", "70"), "unit_price": at("R$ 5", "5")}
    draft = sound(text, by_charge(charge("visitas", tier, included=at("30 visitas", "30"))))
    assert totals(draft, 0, 30, 31) == ["0.00", "0.00", "75.00"]
    assert draft.evidence["charges.0.tiers.1.flat_fee"].quote == "R$ 70"


@pytest.mark.parametrize(("field", "total"), [("per", "9.00"), ("package_size", "12.00")])
def test_a_price_per_thousand_is_pro_rata_or_by_package(field, total):
    tier = {"unit_price": at("R$ 6", "6"), field: at("por milheiro", "1000")}
    assert totals(sound("Etiquetas a R$ 6 por milheiro.", by_charge(charge("Etiquetas", tier))), 1500) == [total]


def test_a_spoken_rate_with_no_percent_sign_is_a_percentage_on_money():
    text = "três por cento das vendas até dez mil e dois no que passar, cada faixa com seu preço"
    low = {"up_to": at("dez mil", "10000"), "unit_price": at("três por cento", "3")}
    draft = sound(text, by_charge(charge("vendas", low, {"unit_price": at("dois", "2")}, unit="money", mode=GRADUATED)))
    assert totals(draft, 20_000) == ["500.00"]


def test_facts_give_the_same_plan_with_discount_minimum_seats_and_cap():
    text = "Fixo de R$ 100 e R$ 20 por licença, mínimo de 5 licenças. Desconto de 10% nas licenças. Teto de R$ 400."
    answer = by_fact(
        fact("fixed_fee", "R$ 100", "100"),
        fact("unit_price", "R$ 20", "20"),
        fact("minimum_units", "5 licenças", "5"),
        fact("discount", "10%", "10", metrics=["Licença"]),
        fact("maximum", "R$ 400", "400", metrics=["licença"], with_fixed_fee=True),
        metrics=["licença"],
    )
    assert totals(sound(text, answer, BY_FACT), 0, 6, 100) == ["190.00", "208.00", "400.00"]


FEE = {"fixed_fees": [at("R$ 300", "300")]}


@pytest.mark.parametrize(
    ("text", "answer", "check", "detail"),
    [
        ("R$ 300 por mês e R$ 4 por nota.", by_charge(**FEE), "coverage", '"R$ 4"'),
        (
            "O mínimo é de R$ 300 por mês.",
            by_charge(fixed_fees=[at("O mínimo é de R$ 300", "300")]),
            "coverage",
            "mínimo",
        ),
        ("R$ 300 por mês. A sobra acumula.", by_charge(**FEE), "coverage", "acumula"),
        ("R$ 300 e R$ 4.", by_charge(fixed_fees=[at("R$ 300 e R$ 4", "300")]), "coverage", '"R$ 4"'),
        ("R$ 300 por mês.", by_charge(**FEE, currency="USD"), "grounding", "USD"),
        ("R$ 300 por mês.", by_charge(**FEE, interval={"quote": "por mês", "value": "year"}), "grounding", "year"),
        ("R$ 300 por ano.", by_charge(**FEE, interval={"quote": "por ano", "value": "month"}), "grounding", "month"),
        ("R$ 300 por ano.", by_charge(**FEE), "coverage", "ano"),
        ("R$ 4 por nota.", by_charge(charge("widgets", {"unit_price": at("R$ 4", "4")})), "grounding", "widgets"),
        ("4% por nota.", by_charge(charge("nota", {"unit_price": at("4%", "4")})), "grounding", "percentage"),
    ],
)
def test_what_a_check_turns_away(text, answer, check, detail):
    problem = ground(text, answer)[1][0]
    assert (problem.check, detail in problem.detail) == (check, True)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("4.1. Fixo de R$ 300.\n4.2. A parcela 4.1 é mensal.", by_charge(**FEE)),
        ("Em 2/6 fechamos R$ 300 por mês.", by_charge(**FEE)),
        ("R$ 300, com desconto de R$ 20.", by_charge(fixed_fees=[at("R$ 300", "300", ("minus", "R$ 20", "20"))])),
        ("R$ 300 por mês; adesão por conta nossa.", by_charge(**FEE, setup_fees=[at("por conta nossa", "0")])),
        ("C&V: R$ 4 cada.", by_charge(charge("C&V", {"unit_price": at("R$ 4", "4")}))),
    ],
)
def test_what_no_check_turns_away(text, answer):
    assert ground(text, answer)[1] == []


def test_a_bare_list_of_ranges_shows_no_mode():
    text = "Notas: até 100, R$ 4 cada; acima de 100, R$ 3 cada."
    tiers = {"up_to": at("100", "100"), "unit_price": at("R$ 4", "4")}, {"unit_price": at("R$ 3", "3")}
    (problem,) = ground(text, by_charge(charge("nota", *tiers, mode={"quote": text, "value": "volume"})))[1]
    assert "does not show the mode" in problem.detail


def test_two_facts_for_one_value_are_not_settled_by_their_order():
    answer = by_fact(fact("unit_price", "R$ 4", "4"), fact("unit_price", "R$ 5", "5"), metrics=["nota"])
    assert "two values" in ground("R$ 4 por nota. Nota: R$ 5.", answer, BY_FACT)[1][0].detail


def test_labels_are_shown_and_a_price_set_aside_is_listed_with_its_whole_passage():
    text = "Era R$ 350, ficou R$ 300 por mês. Eles faturam R$ 2 milhões. São 40 lojas. Multa de 2%."
    remarks = labels(
        superseded="R$ 350", not_a_price="R$ 2 milhões", example="40 lojas", no_invoice_effect="Multa de 2%"
    )
    draft = sound(text, by_charge(**FEE, remarks=remarks))
    assert [finding.evidence.quote for finding in draft.findings if finding.code == "review.dismissed"] == [
        "Era R$ 350, ficou R$ 300 por mês",
        "Eles faturam R$ 2 milhões",
    ]
    assert "O modelo tratou como substituído: “R$ 350”." in [finding.message for finding in draft.findings]


EXTRA = "R$ 300 por mês. Treinamento por R$ 90, a pedido."
ON_REQUEST = {"doubts": [{"kind": "not_in_plan", "about": "setup_fee", "quotes": ["R$ 90, a pedido"]}]}


def test_going_on_without_a_doubted_passage_lists_it():
    draft = sound(EXTRA, by_charge(**FEE, remarks=ON_REQUEST))
    (finding,) = draft.edited(draft.questions[0].options[0].edits).findings
    assert (finding.code, finding.evidence.quote) == ("review.dismissed", "Treinamento por R$ 90, a pedido")


def test_a_doubted_price_that_the_plan_bills_cannot_be_waved_through():
    draft = sound(EXTRA, by_charge(**FEE, setup_fees=[at("R$ 90", "90")], remarks=ON_REQUEST))
    assert [question.options for question in draft.questions] == [[]]


@pytest.mark.parametrize(("quote", "asked"), [(None, 1), ("vale o pico", 0)])
def test_a_level_is_asked_about_unless_the_source_says_how_it_is_counted(quote, asked):
    boxes = charge("armário", {"unit_price": at("R$ 9", "9")}, aggregation="max", counting_quote=quote)
    assert len(counting_questions(sound("R$ 9 por armário; vale o pico", by_charge(boxes)))) == asked


@pytest.mark.parametrize(("total", "checks"), [("340", []), ("350", ["example"])])
def test_a_worked_example_must_come_out(total, checks):
    example = {"usage": [{"metric": "nota", "quantity": at("10 notas", "10")}], "total": at(f"R$ {total}", total)}
    answer = by_charge(charge("nota", {"unit_price": at("R$ 4", "4")}), **FEE, examples=[example])
    problems = ground(f"R$ 300 mais R$ 4 por nota. Com 10 notas dá R$ {total}.", answer)[1]
    assert [problem.check for problem in problems] == checks


def test_a_doubt_is_asked_in_our_words_with_the_sources_quotes():
    doubt = {"kind": "conflict", "about": "fixed_fee", "quotes": ["R$ 300", "R$ 330"]}
    (question,) = sound("São R$ 300 por mês. Resumo: R$ 330.", by_charge(remarks={"doubts": [doubt]})).questions
    assert question.text == "O texto dá valores diferentes para a mesma coisa: “R$ 300” e “R$ 330”. Qual vale?"
    assert question.path == "fixed_fee"
