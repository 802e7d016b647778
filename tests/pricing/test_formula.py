"""The formula language: Excel's precedence and coercions, and forms that agree with plain calculation."""

import random
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.curves import Metric
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.syntax import BadSyntax, TooDeep, parse
from aira_chat.pricing.formula.values import Address, Error
from aira_chat.schemas.workbook import Cell, Sheet, Workbook

TOTAL, A1, A2 = Address(0, 9, 9), Address(0, 1, 1), Address(0, 2, 1)
TABLE = {(1, 2): 0, (2, 2): 10, (3, 2): 50, (1, 3): 5, (2, 3): 4, (3, 3): 3}


def evaluator_for(formula):
    cells = {at: Cell(Fraction(value)) for at, value in TABLE.items()}
    cells |= {(1, 4): Cell("Básico"), (2, 4): Cell("Pro"), (3, 4): Cell("7"), TOTAL[1:]: Cell(formula=formula)}
    return Evaluator(Book(Workbook([Sheet("S", cells)])))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("=-2^2", 4),
        ("=2^3^2", 64),
        ("=1+2*3%", "1.06"),
        ("=10-2-3", 5),
        ("=0.1+0.2=0.3", True),
        ('=1&2="12"', True),
        ('="a">99', True),
        ('="PRO"=D2', True),
        ('=A1=""', True),
        ("=A1=0", True),
        ("=TRUE=1", False),
        ("=TRUE+TRUE", 2),
        ('="1,5"*2', 3),
        ('="Pro"*2', Error("#VALUE!")),
        ('=SUMIF(D1:D3,"7",C1:C3)', 3),
        ("=PRODUCT(F1:F3)", 0),
        ('=SEARCH("o?",D2&D2,2)', 3),
        ('=XLOOKUP("P*",D1:D3,C1:C3,9)', 9),
        ('=DATEDIF(DATE(2027,1,31),EDATE(DATE(2027,1,31),14),"m")', 14),
        ("=D3*2", 14),
        ("=SUM(D1:D3,C:C)", 12),
        ("=SUMPRODUCT(B1:B3>5,C1:C3)", 0),
        ("=SUMPRODUCT(--(B1:B3>5),C1:C3)", 7),
        ("=SUM({1,2}*{10;20})", 90),
        ("=IF(FALSE,1)", False),
        ("=IF(TRUE,,1)", 0),
        ("=IF(TRUE,1,1/0)", 1),
        ("=1/0+1", Error("#DIV/0!")),
        ("=IFNA(1/0,2)", Error("#DIV/0!")),
        ("=ROUND(-2.5,0)", -3),
        ("=ROUND(1250,-2)", 1300),
        ("=ROUNDUP(-2.1,0)", -3),
        ("=ROUNDDOWN(2.999,2)", "2.99"),
        ("=INT(-2.1)", -3),
        ("=CEILING(-2.5,2)", -2),
        ("=_xlfn.CEILING.MATH(-2.5,2,1)", -4),
        ("=MOD(-3,5)", 2),
        ("=QUOTIENT(-7,2)", -3),
        ("=EVEN(2.1)+ODD(3.1)", 9),
        ("=MEDIAN(1,9,4,6)", 5),
        ("=LARGE(C1:C3,2)+SMALL(B1:B3,3)", 54),
        ("=AVERAGE(C1:D3)", 4),
        ("=VLOOKUP(49,B1:C3,2)", 4),
        ("=VLOOKUP(49,B1:C3,2,)", Error("#N/A")),
        ("=VLOOKUP(-1,B1:C3,2)", Error("#N/A")),
        ("=VLOOKUP(10,B1:C3,3)", Error("#REF!")),
        ('=MATCH("p*",D1:D3,0)', 2),
        ("=MATCH(3.5,C1:C3,-1)", 2),
        ("=MATCH(5,{5,5,5},1)", 3),
        ("=XMATCH(5,{5,5,5},0,-1)", 3),
        ("=XLOOKUP(11,B1:B3,C1:C3,,1)", 3),
        ("=SUM(INDEX(B1:C3,0,2))", 12),
        ("=SUM(OFFSET(B1,1,1,2))", 7),
        ('=SUM(INDIRECT("C1:C"&2))', 9),
        ('=COUNTIFS(B1:B3,">=10",D1:D3,"<>Pro")', 1),
        ('=SUMIF(D1:D3,"b*",C1)', 5),
        ("=SUM(MMULT({1,2},{3;4}))", 11),
        ("=XOR(TRUE,TRUE,TRUE)", True),
        ("=9^9^9^9", Error("#NUM!")),
    ],
)
def test_calculates_as_excel_does(formula, expected):
    expected = expected if isinstance(expected, bool | Error) else Fraction(expected)
    result = evaluator_for(formula).result(TOTAL)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    "attempt",
    [
        '"1.500"*2',
        '"01/03/2027"+1',
        "FLOOR(7,F1)",
        'COUNTIF(B1:B3,">1/3/2027")',
        "SUMIF(D1:D3,7,C1:C3)",
        "IFS(1)",
        'TEXT(1,"dd")*1',
    ],
)
def test_what_is_not_modelled_is_refused_and_no_iferror_swallows_it(attempt):
    with pytest.raises(Refusal) as refusal:
        evaluator_for(f"=IFERROR({attempt},0)").result(TOTAL)
    assert refusal.value.cell == TOTAL


def test_the_brazilian_form_gives_the_same_tree():
    brazilian = parse(r"=MÁXIMO(A1*1,5;{1\2;3\4,5};VERDADEIRO)", brazilian=True)
    english = parse("=MAX(A1*1.5,{1,2;3,4.5},TRUE)")
    assert brazilian.arguments[0] == english.arguments[0]
    assert brazilian.arguments[1].value.rows == english.arguments[1].value.rows
    assert brazilian.arguments[2] == english.arguments[2]


def test_a_chain_of_thousands_of_cells_needs_no_deep_stack():
    cells = {(row, 1): Cell(formula=f"=A{row - 1}+1") for row in range(2, 3001)}
    assert Evaluator(Book(Workbook([Sheet("S", cells)]))).result(Address(0, 3000, 1)) == 2999


def test_a_long_cycle_is_found():
    cells = {(row, 1): Cell(formula=f"=A{row % 200 + 1}+1") for row in range(1, 201)}
    with pytest.raises(Refusal) as refusal:
        Evaluator(Book(Workbook([Sheet("S", cells)]))).result(A1)
    assert refusal.value.key == "formula.cycle"


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["A1", "A1", "A1", "A2", str(rng.randint(0, 60)), f"{rng.randint(1, 300) / 100}"])
    shapes = """(X+X) (X-X) X*N X/N MIN(X,X) MAX(X,N) MEDIAN(N,X,N) ABS(X) INT(X) MOD(X,N) CEILING(X,N) ROUNDUP(X/N,0)
        ROUND(X,1) QUOTIENT(X,N) IF(X?N,X,X) IF(X?X,X) IF(AND(X?N,X?N),X,N) IF(OR(X?N,A1=0),N,X) (X?N)*X SIGN(X)
        VLOOKUP(X,B1:C3,2)*X IFERROR(LOOKUP(X,{5,20},{1,2}),X) SUMPRODUCT((A1?B1:B3)*(X-B1:B3),C1:C3)
        SUMIF(B1:B3,"?"&X,C1:C3) INDEX(C1:C3,X/N+1) CHOOSE(MATCH(X,B1:B3),X,N,X) MAX(IF(X?B1:B3,C1:C3))
        XLOOKUP(X,C1:C3,B1:B3,N,1)"""
    parts = {
        "@": lambda: random_formula(rng, rng.randrange(depth)),
        "#": lambda: str(rng.randint(1, 40)),
        "?": lambda: rng.choice(["<", "<=", "=", "<>", ">=", ">"]),
    }
    shape = re.sub(r"\bN\b", "#", re.sub(r"\bX\b", "@", rng.choice(shapes.split())))
    return "".join(parts[sign]() if sign in parts else sign for sign in shape)


def test_random_formulas_agree_with_their_numeric_evaluation():
    compiled = 0
    for seed in range(250):
        rng = random.Random(seed)
        formula, step = "=" + random_formula(rng, 3), rng.choice([Fraction(1), Fraction(1, 4)])
        symbolic, numeric = evaluator_for(formula), evaluator_for(formula)
        symbolic.enter({A1: Metric("a", step).usage, A2: Metric("b", Fraction(1)).usage})
        try:
            form = symbolic.result(TOTAL)
        except Refusal:
            continue
        compiled += 1
        for _ in range(25):
            a, b = rng.randrange(rng.choice([8, 70, 3000])) * step, Fraction(rng.randrange(60))
            numeric.enter({A1: a, A2: b})
            assert algebra.value_at(form, {"a": a, "b": b}) == numeric.result(TOTAL), (formula, a, b)
    assert compiled > 150


PIECES = """( ) , ; { } " ' ! : $ % ^ & - + * / < > = [ ] # @ .
    A1 B:B 1 0.5 1E9 x SUM( IF( INDEX( LET( OFFSET( ROUND( TRUE"""


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=12), st.booleans())
def test_any_text_parses_or_is_refused(pieces, brazilian):
    try:
        tree = parse("".join(pieces), brazilian=brazilian)
    except (BadSyntax, TooDeep):
        return
    assert type(parse(f"({''.join(pieces).removeprefix('=')})", brazilian=brazilian)) is type(tree)
