import json
from decimal import Decimal
from fractions import Fraction

import pytest

from aira_chat import limits
from aira_chat.errors import Unreadable, Unsupported
from aira_chat.language.words import fold
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.rating import rate
from aira_chat.readers.workbook import read_hints, read_workbook
from aira_chat.schemas.records import Limit
from aira_chat.schemas.workbook import Cell, position_of
from tests.pricing.workbooks import FIXTURES, document_of, idioms

IDIOMS = idioms()
TOTALS = json.loads((FIXTURES / "idioms.json").read_text())
CALCULATOR = """
    Proposta comercial - plano Corporativo
    Recurso|Quantidade|Preço|Subtotal
    Consultas|4200|0.35|=B3*C3
    Biometrias|310|1.9|=B4*C4
    SMS|12000|0.08|=B5*C5
    Mínimo|||2500
    Mensalidade|||490
    Total mensal|||=D7+MAX(D6,D3+D4)+D5
    @ format D8 [$R$-416] #,##0.00
"""


def read(text, **hints):
    (draft,) = read_workbook(document_of(IDIOMS[text][1] if text in IDIOMS else text), hints)
    return draft


def answered(text, index):
    draft = read(text)
    return read(text, **draft.edited(draft.questions[0].options[index].edits).hints)


def total(draft, *usage):
    plan = build_plan(draft)
    return rate(plan, dict(zip(plan.metrics, usage, strict=True))).total


def findings(draft, code):
    return [finding for finding in draft.findings if finding.code == code]


@pytest.mark.parametrize("name", TOTALS)
def test_the_plan_bills_what_libreoffice_calculates(name):
    (cell, *usage), draft = IDIOMS[name][0], read(name)
    named = dict(entry.rstrip("/").split("=") for entry in usage)
    plan = build_plan(draft)
    assert (draft.questions, draft.checks, draft.evidence["total"].cell) == ([], ["proved"], f"Preço!{cell}")
    assert plan.setup_fee == Decimal(named.pop("setup", 0))
    assert len(plan.metrics) == len(named)
    metrics = [next(m for m in plan.metrics if word in fold(m) or word.startswith("-")) for word in named.values()]
    for *quantities, expected in (map(Fraction, line.split()) for line in TOTALS[name]):
        assert abs(rate(plan, dict(zip(metrics, quantities, strict=True))).exact - expected) <= Fraction(1, 100)


@pytest.mark.parametrize("name", [name for name, (outcome, _) in IDIOMS.items() if outcome == ["question"]])
def test_doubt_is_a_question_whose_options_are_hints(name):
    (question,) = read(name).questions
    assert {edit.path for option in question.options for edit in option.edits} == {question.path}
    assert answered(name, 0).checks == ["proved"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("hours-times-people", "B4: um uso multiplica outro"),
        ("discount-from-another-usage", "B3: o preço, a faixa ou a franquia de um uso depende de outro"),
        ("power-curve", "B2: o valor segue uma curva"),
        ("square-root", "B2: o valor segue uma curva"),
        ("falling-unit-price", "B2: o valor segue uma curva"),
        ("macro-function", "B2: não conheço a função PRECOFAIXA"),
        ("other-file", "B2: depende de outro arquivo"),
        ("every-tenth-free", "B2: o valor segue um padrão de restos"),
        ("Horas|3\nTaxa|=B3*8%\nTotal|=B1*140+B2", "referência circular .B. → B. → B."),
        ("Garrafas|53\nTotal|=INT(B1/12)*96+MOD(B1,12)*9.5", "com 11 dá R. 104,50, e com 12 dá R. 96,00"),
        ("Peso (kg)|1800|0.9|=B1*C1\nVolumes|130|14|=B2*C2\nFrete|||=MAX(D1:D2)", "D3: "),
        ("Horas|3\nSubtotal|=B1*9\nTotal|=_xlfn.LAMBDA(x,x*2)(B2)", "B3: "),
        ("Horas|3\nTotal|=B1*10-50", "valor negativo"),
        ("Horas|3\nTotal|=B1*Tarifa", "“Tarifa” não está definido"),
    ],
)
def test_a_refusal_names_the_cell_and_the_reason(source, message):
    with pytest.raises(Unsupported, match=message):
        read(source)


def test_the_plan_is_written_as_a_person_would_with_its_cells():
    draft = read(CALCULATOR)
    assert (draft.name, draft.currency, draft.interval, draft.fixed_fee) == ("Corporativo", "BRL", "month", 490)
    assert draft.limits == [Limit(covers=["Consultas", "Biometrias"], minimum=2500)]
    paths = "total", "fixed_fee", "limits.0.minimum", "charges.1.metric", "charges.2.tiers.0.unit_price"
    assert [draft.evidence[path].cell[6:] for path in paths] == ["D8", "D7", "D6", "B4", "C5"]
    assert draft.evidence["total"].quote == "=D7+MAX(D6,D3+D4)+D5"
    assert draft.formula_plan == build_plan(draft)
    assert {point.total for point in draft.source_points if not any(point.usage.values())} == {2990}


def test_an_empty_cell_in_a_table_does_not_hide_the_name_of_its_row():
    draft = read("""
        Item|Preço|Franquia|Uso no mês|Valor
        Boletos|2|10|50|=MAX(0,D2-C2)*B2
        Carnês|3||8|=D3*B3
        Armazenamento (GB)|1||40|=D4*B4
        Total||||=SUM(E2:E4)
    """)
    steps = {charge.metric: str(charge.step) for charge in build_plan(draft).charges}
    assert steps == {"Boletos": "1", "Carnês": "1", "Armazenamento (GB)": "0.01"}


def test_working_days_beside_other_usage_are_asked_about_unless_said_to_be_constant():
    sheet = "Visitas|9\nDias úteis{}|21\nDiária (R$)|100\nTotal|=B2*B3+B1*40"
    assert [question.path for question in read(sheet.format("")).questions] == ["hints.usage"]
    assert total(read(sheet.format(" (não alterar)")), 2) == 2180


def test_what_the_sheet_does_not_state_is_left_open():
    draft = read("Itens|25\nTotal|=B1*2")
    assert (draft.name, draft.currency, draft.interval, draft.setup_fee) == (None, None, None, None)


def test_a_minimum_that_includes_the_fee_keeps_its_figure():
    draft = read("Análises|5\nBoletos|9\nTotal|=MAX(3000,750+B1*2.4+B2*0.3)")
    assert draft.limits == [Limit(covers=["Análises", "Boletos"], with_fixed_fee=True, minimum=3000)]


@pytest.mark.parametrize(
    "text",
    [
        "De|Até|Preço\n0|100|2\n=B2+1|500|=C2*0.9\n=B3+1||=C3*0.9",
        "Plano|Mensalidade|Anual\nBásico|99|=B2*12\nPro|299|=B3*12",
        "Cliente|Consultas\nAna|10\nRui|20\nTotal|=SUM(B2:B3)",
        "Consultas|0.35",
    ],
)
def test_formulas_that_price_nothing_give_no_draft(text):
    assert read_workbook(document_of(text), {}) == []


@pytest.mark.parametrize(
    ("rows", "usage", "expected"),
    [
        ("Exames|12.5|300|=B1*C1;Laudos|30.9|40|=B2*C2;Total|||=D1+D2", {"Exames": 2, "Laudos": 10}, 334),
        ("Camisas|R$ 9,00|30|=B1*C1;Ternos|R$ 35,00|4|=B2*C2;Total|||=D1+D2", {"Camisas": 2, "Ternos": 1}, 53),
        ("Salas|6|30|=B1*C1;Mesas|4|50|=B2*C2;Desconto||0.1;Total|||=(D1+D2)*(1-C3)", {"Salas": 1, "Mesas": 1}, 72),
        ("Preços;Visitas|40;;Março;Visitas|12;Total|=B5*B2", {"Visitas": 2}, 80),
        ("|Tabela de preços;SMS|300;Ligações|90;Total|=B2*0.1+B3*3", {"SMS": 10, "Ligações": 1}, 4),
        ("Seats|40;Monthly|=B1*12+50;Annual|=B2*12", {"Seats": 1}, 62),
        ("Atendimento|26;Honorários|300;Total|=B1*B2", {"Atendimento": 2}, 600),
        ("Envios|10;Valor|=100+B1", {"Envios": 5}, 105),
        (
            "Qtd|Descrição|Preço|Valor;9|Laudos|5|=A2*C2;4|Visitas|20|=A3*C3;|Total||=D2+D3",
            {"Laudos": 1, "Visitas": 2},
            45,
        ),
        ("Item|Used|Rate|Amount;Hours|2|60|=B2*C2;Not to exceed|500||=B3;Total|=MIN(D2:D3)", {"Hours": 10}, 500),
        ("Envios|10;Valor a cobrar|=100+B1*3;Custo total|=B1*2;Margem|=B2-B3", {"Envios": 5}, 115),
        ("Envios|10;Parte inicial|=MIN(B1,4)*3;Parte final|=MAX(0,B1-4)*2;Conta|=SUM(B2:B3)", {"Envios": 5}, 14),
        (
            "Apto||Anterior|Atual|Consumo|Valor;1||10|16|=D2-C2|=E2*6;2||8|9|=D3-C3|=E3*6;Total||||=E2+E3",
            {"Consumo": 2},
            12,
        ),
    ],
)
def test_tells_usage_from_prices_in_loose_layouts(rows, usage, expected):
    draft = read(rows.replace(";", "\n"))
    assert (draft.questions, build_plan(draft).metrics) == ([], list(usage))
    assert total(draft, *usage.values()) == expected


@pytest.mark.parametrize(
    "rows",
    [
        "Opção A|=B1*2;Opção B|=100+B1",
        "Total da opção A|=B1*2;Total da opção B|=100+B1",
        "Total no Pix|=B1*2;Total no cartão|=B1*3",
        "Nosso preço|=B1*3;Total no concorrente|=B1*4",
        "Custo total|=B1*6;Preço ao cliente|=B1*11",
        "Total excedente|=MAX(0,B1-5)*2;Mensalidade|=200+MAX(0,B1-5)*2",
        "Price|=B1*55;Deposit|=B2*0.3",
        "Mensalidade|=B1*45;Valor total do contrato|=B2*36",
        "Total|=B1*45;Total com multa por atraso|=B2*1.02",
    ],
)
def test_asks_which_of_two_amounts_is_the_bill(rows):
    (question,) = read("Envios|10\n" + rows.replace(";", "\n")).questions
    assert [option.edits[0].value for option in question.options] == ["Preço!B2", "Preço!B3"]


@pytest.mark.parametrize(
    ("rows", "choices"),
    [
        ("Banhos|12|45|=B1*C1;Tosas|5|70|=B2*C2;Total|||=D1+D2", ["B1,B2", "C1,C2"]),
        ("Usuários|30;Assinaturas por biometria|120;Total|=B1*25+B2*1.2", ["B1,B2", "B1"]),
        ("Km rodados|300;Diária|4;Total|=B1*0.8+B2*150", ["B1,B2", "B1"]),
        ("Usuários|10;Suporte premium|1;Total|=B1*90+IF(B2=1,200,0)", ["B1,B2", "B1"]),
        ("Efetivo|3;Salário|2200;Total|=B1*B2", ["B2", "B1"]),
        ("Chamado|26;Horas técnicas (R$)|300;Total|=B1*B2", ["B1", "B2"]),
    ],
)
def test_asks_which_cells_are_usage(rows, choices):
    (question,) = read(rows.replace(";", "\n")).questions
    assert [option.edits[0].value.replace("Preço!", "") for option in question.options] == choices


@pytest.mark.parametrize(
    "row", ["Comissão|=IF(B1>100,0.05,0.03)", "Weekly total|=B1*30", "Total (cents)|=B1*3", "Total (R$ mil)|=B1*3"]
)
def test_a_total_that_may_not_be_the_invoice_is_asked_about(row):
    assert [question.code for question in read(f"Pedidos|9\n{row}").questions] == ["sheets.scale"]
    assert answered(f"Pedidos|9\n{row}", 0).questions == []


def test_the_operator_can_name_the_cells():
    hints = {edit.path[6:]: edit.value for edit in read_hints("o total é D3 e o uso é B3")}
    assert total(read(CALCULATOR, **hints), 100) == 35
    assert read(CALCULATOR, total="Z9").questions[0].code == "sheets.no_such_total"
    assert read(CALCULATOR, usage="Z9").questions[0].code == "sheets.no_such_usage"


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        ("D10 é o total, e o uso está em B2 e B3", {"total": "D10", "usage": "B2,B3"}),
        ("total: 'Tabela 1'!F9", {"total": "'Tabela 1'!F9"}),
        ("the total is in cell D10", {"total": "D10"}),
        ("B1 = 0,35", {"value_B1": "0,35"}),
        ("use o plano Max", {"plan": "Max"}),
        ("A2 é o total de pedidos", {}),
        ("o total é R$ 10", {}),
    ],
)
def test_reads_hints(text, hints):
    assert {edit.path.removeprefix("hints."): edit.value for edit in read_hints(text)} == hints


def test_a_picked_plan_names_the_others_and_can_be_switched():
    draft = read("picked-plan")
    assert (draft.name, total(draft, 6000)) == ("Pro", 379)
    assert "também aceita Básico e Max" in findings(draft, "sheets.picked")[0].message
    for hints in {"plan": "max"}, {"value_B1": "Max"}:
        assert (read("picked-plan", **hints).name, total(read("picked-plan", **hints), 6000)) == ("Max", 799)


def test_a_gap_is_filled_as_the_operator_says():
    (gap,) = read("ask-us").findings
    assert (gap.evidence.cell, gap.cost) == ("Preço!B2", 5000)
    assert total(answered("ask-us", 0), 300) == 7500
    assert total(answered("table-starts-at-ten", 0), 4) == 20
    assert total(answered("table-starts-at-ten", 1), 4) == 0


def test_a_setup_fee_in_the_total_can_be_taken_out():
    once, always = answered("setup-inside", 0), answered("setup-inside", 1)
    assert (once.setup_fee, total(once, 1), once.questions) == (1500, 120, [])
    assert (always.setup_fee, total(always, 1), always.questions) == (None, 1620, [])


def test_a_setup_fee_in_words_is_asked_about():
    assert read("Lojas|8\nTotal|=B1*120\n\nImplantação: R$ 900 por loja").questions[0].path == "setup_fee"


def test_rows_that_bill_differently_are_asked_about():
    rows = "Cliente|Horas|Tarifa|Total\nAna|10|90|=B2*C2\nRui|20|80|=B3*C3"
    assert read(rows).questions[0].code == "sheets.rows_differ"
    assert total(answered(rows, 1), 2) == 160


@pytest.mark.parametrize(
    ("source", "code", "cell", "cost"),
    [
        ("customers-by-number", "sheets.odd_row", "C4", 5),
        ("Itens|5\nTotal|=IF(B1>100,B1*2,IF(B1>500,B1*1.5,B1*2))", "formula.dead_branch", "B2", Decimal("250.5")),
        ("Itens|5\nTotal|=B1*LOOKUP(B1,{0,100,100},{1,2,3})", "formula.dead_row", "B2", None),
        ("Itens|5\nTotal|=IF(B1>100,B1*2+1000,B1*2)", "formula.jumps", "B2", 1002),
        ("Itens|5\nMensalidade|300\nTotal|=B1*2", "sheets.unused_price", "B2", 300),
        ("Itens|5\nPreço\nTotal|=B1*B2+B1", "sheets.blank_price", "B2", None),
    ],
)
def test_finds_the_sheets_own_mistakes(source, code, cell, cost):
    (finding,) = findings(read(source), code)
    assert (finding.evidence.cell, finding.cost) == (f"Preço!{cell}", cost)


@pytest.mark.parametrize(("saved", "costs"), [(12, [2]), (10, []), (0, [])])
def test_a_saved_result_that_disagrees_is_a_finding(saved, costs):
    document = document_of("Itens|5\nTotal|=B1*2")
    document.workbook.sheets[0].cells[2, 2] = Cell(Fraction(saved), "=B1*2")
    assert [finding.cost for finding in findings(read_workbook(document, {})[0], "formula.stale")] == costs


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("round-each-line", "formula.rounds"),
        ("third-of-a-price", "formula.endless_decimals"),
        ("sumifs-between", "formula.no_limit"),
        ("whole-kilowatts", "sheets.whole_units"),
    ],
)
def test_what_the_proof_allows_for_is_noted(name, code):
    assert len(findings(read(name), code)) == 1


def test_limits_on_depth_and_work_are_named(monkeypatch):
    with pytest.raises(Unreadable, match="100 níveis"):
        read("Itens|5\nTotal|=B1*B3\nPreço|=" + "(" * 150 + "2" + ")" * 150)
    monkeypatch.setattr(limits, "FORMULA_STEPS", 1000)
    with pytest.raises(Unreadable, match=r"1\.000 passos"):
        read("Itens|5\nTotal|=B1*SUM(ROW(D1:D900)*COLUMN(D1:Z1))")


def with_saved(text, **saved):
    document = document_of(text)
    cells = document.workbook.sheets[0].cells
    for name, value in saved.items():
        cells[position_of(name)] = Cell(value, cells[position_of(name)].formula)
    return document


@pytest.mark.parametrize(
    ("saved", "asks"), [(Fraction(12), True), ("#N/A", True), (Fraction(10), False), (None, False)]
)
def test_a_saved_total_that_disagrees_is_asked_about(saved, asks):
    document = with_saved("Itens|5\nTotal|=B1*2", B2=saved)
    (draft,) = read_workbook(document, {})
    assert [question.code for question in draft.questions] == ["sheets.saved_differs"] * asks
    assert read_workbook(document, {"saved": "ignore"})[0].questions == []


def test_an_unknown_function_takes_its_saved_result_only_where_usage_cannot_change_it():
    text = "Itens|5\nTaxa de adesão diluída|=GEOMEAN({0})\nTotal|=B1*2+B2"
    (draft,) = read_workbook(with_saved(text.format("4,9"), B2=Fraction(6)), {})
    assert (draft.fixed_fee, [each.evidence.cell for each in findings(draft, "formula.saved")]) == (6, ["Preço!B2"])
    with pytest.raises(Unsupported, match=r"B2: .*GEOMEAN"):
        read_workbook(with_saved(text.format("B1,9"), B2=Fraction(6)), {})


def test_the_length_of_the_usage_is_refused_unless_it_only_tests_for_a_blank():
    assert read("Itens|5\nTotal|=IF(LEN(TRIM(B1))=0,0,B1*2)").charges[0].tiers[0].unit_price == 2
    with pytest.raises(Unsupported, match="B2: "):
        read("Itens|5\nTotal|=IF(LEN(B1)>3,1,2)*B1")


@pytest.mark.parametrize(("code", "filtered", "fee"), [(109, [], 50), (9, [], 70), (9, [(2, 1, 5, 2)], 50)])
def test_a_subtotal_skips_the_rows_that_excel_skips(code, filtered, fee):
    document = document_of(f"Itens|5\nTaxas\n|10\n|20\n|40\nTotal|=B1*2+SUBTOTAL({code},B3:B5)")
    document.workbook.sheets[0].hidden_rows, document.workbook.sheets[0].filtered = {4}, filtered
    assert read_workbook(document, {})[0].fixed_fee == fee
