"""Generated formulas of every function give what LibreOffice gives, or are refused."""

import os
import random
import re
import shutil
import subprocess
from datetime import date
from fractions import Fraction

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from aira_chat.documents.workbook import load_workbook
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.functions import FUNCTIONS
from aira_chat.pricing.formula.values import Address, Error

SOFFICE = shutil.which("soffice")
SEED, EACH = int(os.environ.get("FORMULA_SEED", 1)), int(os.environ.get("FORMULAS_EACH", 25))

# Column A rises, B is mixed, C holds codes, D dates and E names; F is empty. Row 3 is hidden.
DATA = [
    [0, 2.5, "001", date(2027, 1, 31), "Básico"],
    [10, None, "002", date(2027, 3, 1), "Max*"],
    [25, -4, "a~b", date(2027, 3, 15), "Maxi"],
    [50, "texto", "10-20", date(2028, 2, 29), "Plus"],
    [100, 7, "001", date(2030, 12, 31), "Pro"],
    ["=SUBTOTAL(9,A1:A5)", "=1/0"],
]
# What each capital stands for in a shape, between < and >.
PARTS = {
    "N": "0 1 2 3 7 10 25 0.5 2.5 12.345 99.99 -1 -2.5 -7 A2 A4 B1 B3 B5 F1 (A3/4) (B1*3)",
    "P": "1 2 3 5 0.25 2.5 10 A2 B1",
    "K": "0 1 2 3 -1 6 F1",
    "I": "1 2 3 5 6",
    "T": '"Pro" "pro" "Max*" "Max~*" "M?xi" "a~~b" "001" "o" "x" "básico" "10-20" E1 E2 E5 C1 C3 B4',
    "S": '"Plano_Pro" "a-b-a" "" E1 E2 C1 F1 A2 "Max*x"',
    "R": "A1:A5 B1:B5 A1:B5 F1:F5 C1:C5 A2:A3 {1,5,2} A1:A6 B1:B6",
    "L": "A1:A5 B1:B5 C1:C5 D1:D5 E1:E5 F1:F5",
    "V": "A1:A5 B1:B5",
    "B": "A2>5 A2<5 B1=2.5 E1=E2 E1<E5 F1=0 A1 B1 F1 TRUE FALSE",
    "D": "D1 D2 D3 D4 D5 46400",
    "C": '10 0 ">10" "<=25" "<>10" "=2.5" "001" "<>002" "10-20" "a~~b" "Max~*" "Max*" "<>P*" "pro" "<>" "=" ">M" '
    'D2 ">="&D2 ">=2027-03-01" "<01/03/2027" ">"&A2 C1 E2',
    "X": "<N> <N> <T> F1 B4 B6 NA()",
    "?": "< <= = <> >= >",
}
# Where a shape adds 0, it is because Excel takes a blank there for zero, as we do, and LibreOffice gives an error.
SHAPES = {
    "+": "<X>+<N>", "-": "<N>-<X> -<N>", "*": "<N>*<X>", "/": "<N>/<N>", "^": "<P>^<N>", "%": "<N>%",
    "&": "<S>&<K>", ":": "SUM(A1:INDEX(A1:A5,<I>))",
    **dict.fromkeys(PARTS["?"].split(), "<N><?><N> <T><?><T> <N><?><T>"),
    **dict.fromkeys("SUM PRODUCT MAX MIN MEDIAN AVERAGE COUNTA".split(), "@(<R>) @(<R>,<N>) @(<N>,<N>,<N>)"),
    "COUNT": "@(<R>) @(<R>,<N>)", "COUNTBLANK": "@(<L>)", "SUMPRODUCT": "@(<V>,<V>) @((A1:A5<?><N>)*A1:A5)",
    "MMULT": "SUM(@({1,2},{3;4}*<N>)) SUM(@({1,2},A1:A<I>))", "FREQUENCY": "INDEX(@(<V>,{5;30}),<I>)",
    **dict.fromkeys(("SMALL", "LARGE"), "@(<V>,<K>)"),
    "SUBTOTAL": "@(9,A1:A6) @(109,<V>) @(104,<V>) @(101,A1:A6) @(2,<V>) @(103,<L>) @(106,<V>) @(5,<V>)",
    "AGGREGATE": "@(9,<I>,A1:A6) @(9,<I>,B1:B6) @(4,7,<V>,B1:B6) @(14,<I>,<V>,<I>) @(15,4,<V>,<I>) @(9,0,A1:A6)",
    **dict.fromkeys(("SUMIF", "AVERAGEIF"), "@(<L>,<C>,A1:A5) @(<V>,<C>)"),
    **dict.fromkeys("SUMIFS AVERAGEIFS MAXIFS MINIFS".split(), "@(<V>,<L>,<C>) @(A1:A5,<L>,<C>,<L>,<C>)"),
    "COUNTIFS": "@(<L>,<C>,<L>,<C>) COUNTIF(<L>,<C>) COUNTIF(<L>,<C>)",
    **dict.fromkeys("SQRT EXP LN LOG10 ABS SIGN INT EVEN ODD".split(), "@(<N>)"),
    **dict.fromkeys(("ISODD", "ISEVEN"), "@(<N>+0)"),
    **dict.fromkeys("GESTEP CEILING.MATH FLOOR.MATH CEILING FLOOR QUOTIENT MOD".split(), "@(<N>,<N>) @(<N>,<P>)"),
    **dict.fromkeys("ROUND ROUNDUP ROUNDDOWN TRUNC".split(), "@(<N>,<K>)"),
    "POWER": "@(<P>,<N>) @(<N>,<I>)", "LOG": "@(<N>) @(<P>,<P>)", "MROUND": "@(<P>,<P>) @(<P>,F1)",
    "PMT": "@(<P>/100,<I>,<N>) @(0,<I>,<N>,<N>) @(0.02,12,<N>,<N>,1)",
    **dict.fromkeys(("YEAR", "MONTH", "DAY"), "@(<D>)"), **dict.fromkeys(("EDATE", "EOMONTH"), "@(<D>,<N>)"),
    "DATE": "@(2027,<K>,<K>) @(2028,14,31)", "DAYS": "@(<D>,<D>)", "TIME": "@(<I>*6,<I>*20,<K>)",
    "DATEDIF": '@(<D>,<D>,"d") @(<D>,<D>,"M") @(<D>,<D>,"y") @(<D>,<D>,"ym")',
    "IF": "@(<B>,<X>,<X>) @(<B>,<N>) @(LEN(<S>),1,2)", "IFS": "@(<B>,<N>,<B>,<N>)", "CHOOSE": "@(<K>,<N>,<T>,<N>)",
    "SWITCH": "@(<K>,1,<N>,2,<T>,<N>) @(<T>,<T>,1,2)", "LET": "@(_xlpm.x,<N>,_xlpm.x*<N>)",
    **dict.fromkeys(("IFERROR", "IFNA"), "@(<X>,<N>) @(FLOOR(<P>,F1),9) @(<N>/<N>,<T>)"),
    **dict.fromkeys(("AND", "OR", "XOR"), "@(<B>,<B>) @(<L>) @(<B>,<V>)"), "NOT": "@(<B>)",
    **dict.fromkeys("N ISNUMBER ISTEXT ISNONTEXT ISLOGICAL ISBLANK ISERROR ISERR ISNA".split(), "@(<X>)"),
    **dict.fromkeys(("TRUE", "FALSE", "NA"), "@()"),
    "MATCH": "@(<N>+0,A1:A5) @(<N>,<L>,0) @(<T>,<L>,0) @(<T>,E1:E5,1) @(<P>,{9,5,1},-1) @(10,A1:B5,0)",
    "XMATCH": "@(<N>,A1:A5,-1) @(<N>,<V>,1) @(<T>,<L>) @(<T>,<L>,2) @(<T>,C1:C5,0,-1)",
    "XLOOKUP": "@(<N>,A1:A5,<L>,<N>) @(<N>,A1:A5,<L>,,-1) @(<T>,<L>,A1:A5,-1)",
    "VLOOKUP": "@(<N>+0,A1:E5,<K>) @(<T>,C1:E5,<I>,FALSE) @(<N>,A1:E5,<I>,0)", "HLOOKUP": "@(<P>,{1,3,5;7,8,9},<K>)",
    "LOOKUP": "@(<N>+0,A1:A5,<L>) @(<N>+0,A1:B5)", "INDEX": "@(<L>,<I>) @(A1:E5,<I>,<I>) SUM(@(A1:B5,0,<I>))",
    "OFFSET": "@(A2,<N>,<I>-1) SUM(@(A1,<K>,0,<I>,1))", "INDIRECT": 'SUM(@("A1:B"&<I>))',
    **dict.fromkeys(("ROWS", "COLUMNS"), "@(<R>)"), "ROW": "@(A<I>) SUM(@(<L>))", "COLUMN": "SUM(@(<L>))",
    "TRANSPOSE": "INDEX(@(A1:B5),1,<I>)", "FILTER": "SUM(@(<V>,A1:A5<?><N>,-1))",
    **dict.fromkeys(("VSTACK", "HSTACK"), "SUM(@(<V>,<V>))"), **dict.fromkeys(("TAKE", "DROP"), "SUM(@(A1:A5,<I>))"),
    "CONCATENATE": "@(<S>,<K>,<S>)", "CONCAT": "@(<S>,E1:F2)", "TEXTJOIN": '@("-",<B>,E1:F2,<S>)',
    "VALUE": '@(<N>) @("12") @(E1) @(C1)', "TEXT": '@(<P>,"000") @(<N>,"0.00")*2 @(<N>,"0;\\0")+0',
    **dict.fromkeys("LEN UPPER LOWER TRIM".split(), "@(<S>) @(<T>)"), "EXACT": "@(<T>,<T>)",
    **dict.fromkeys(("FIND", "SEARCH"), '@(<T>,<S>) @("a",<S>,<K>) @("p*o",<S>) @("?-",<S>,<I>)'),
    "SUBSTITUTE": '@(<S>,"a",<S>) @(<S>,"a","x",<K>)', "MID": "@(<S>,<K>,<K>)",
    **dict.fromkeys(("LEFT", "RIGHT"), "@(<S>) @(<S>,<K>)"),
}  # fmt: skip
# Excel writes the first two by itself, and the last is the evaluator's own.
NO_ONE_TYPES = {"ANCHORARRAY", "SINGLE", "LEN>0"}
NEWER = r"\b(IFS|SWITCH|LET|IFNA|XOR|XMATCH|XLOOKUP|M..IFS|\w+\.MATH|DAYS|CONCAT|TEXTJOIN|.STACK|TAKE|DROP|FILTER)\("


def generated(rng):
    def filled(text):
        return re.sub(r"<([A-Z?])>", lambda part: filled(rng.choice(PARTS[part[1]].split())), text)

    made = ((name, rng.choice(shapes.split())) for name, shapes in SHAPES.items() for _ in range(EACH))
    return {"=" + filled(shape.replace("@", name)): name for name, shape in made}


def recalculated(formulas, folder):
    book = openpyxl.Workbook()
    for row in DATA:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    for row, formula in enumerate(formulas, 300):
        written = re.sub(NEWER, r"_xlfn.\1(", formula).replace("_xlfn.FILTER", "_xlfn._xlws.FILTER")
        is_an_array = re.search(r"MMULT|FREQ|TRANSPOSE|FILTER|STACK|TAKE|DROP|SUM\((ROW|COLUMN)", formula)
        book.active[f"Z{row}"] = ArrayFormula(f"Z{row}", written) if is_an_array else written
        book.active[f"Z{row}"].number_format = "0.00"
    book.save(folder / "ours.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [SOFFICE, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out", folder / "ours.xlsx"]
    subprocess.run(command, check=True, capture_output=True, timeout=300, env=os.environ | {"LC_ALL": "C.UTF-8"})
    return (Book(load_workbook("a", (at / "ours.xlsx").read_bytes())) for at in (folder, folder / "out"))


def alike(ours, theirs):
    """LibreOffice has error codes of its own, and saves a truth value in a number's format as a number."""
    if isinstance(ours, bool | Fraction) and isinstance(theirs, bool | Fraction):
        return abs(ours - theirs) <= abs(ours) / 10**11 + Fraction(1, 10**12)
    return (isinstance(ours, Error) and isinstance(theirs, Error)) or ours == (theirs or "")


def test_every_function_has_a_shape():
    assert {function.name for function in FUNCTIONS.values()} - NO_ONE_TYPES == set(SHAPES)


@pytest.mark.skipif(not SOFFICE, reason="LibreOffice is not installed")
def test_generated_formulas_agree_with_libreoffice(tmp_path):
    formulas = generated(random.Random(SEED))
    ours, theirs = recalculated(formulas, tmp_path)
    differences, agreed, refused = [], set(), 0
    for row, (formula, name) in enumerate(formulas.items(), 300):
        at = Address(0, row, 26)
        try:
            result = Evaluator(ours).result(at)
        except Refusal:
            refused += 1
            continue
        if alike(result, theirs.stored(at)):
            agreed.add(name)
        elif theirs.stored(at) != Error("#NAME?"):  # an older LibreOffice lacks the newer functions
            differences.append(f"{formula}: ours {result}, LibreOffice {theirs.stored(at)}")
    print(f"{len(formulas)} formulas, {refused} refused; never compared: {set(SHAPES) - agreed}")
    assert not differences, "\n".join(differences)
    assert refused < len(formulas) / 10 and len(agreed) > len(SHAPES) - 10
