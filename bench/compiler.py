"""How compiling and proving grows with the tiers.

python -m bench.compiler
"""

import sys
import time
from fractions import Fraction
from itertools import product
from unittest.mock import patch

from aira_chat.documents.document import Document
from aira_chat.pricing import compiler
from aira_chat.readers.workbook import read_workbook
from aira_chat.schemas.workbook import Cell, Sheet, Workbook

# Each takes the usage cell, and the ranges of lower bounds, prices and differences between prices.
IDIOMS = {
    "SUMPRODUCT": "=SUMPRODUCT(({0}>{1})*({0}-{1})*{3})",
    "LOOKUP": "={0}*LOOKUP({0},{1},{2})",
}
SIZES = [((20, 5), (20, 50)), ((1, 100), (1, 1000))]  # metrics and tiers: each pair differs tenfold
MOST_GROWTH = 12


def calculator(idiom: str, metrics: int, tiers: int) -> Document:
    rows: list[list[str | Fraction]] = [["Recurso", "Quantidade", "Valor"]]
    table: list[list[str | Fraction]] = [["Acima de", "Preço", "Diferença"]]
    for metric in range(metrics):
        ranges = [f"Faixas!{column}{len(table) + 1}:{column}{len(table) + tiers}" for column in "ABC"]
        rows.append([f"Serviço {metric + 1}", Fraction(250), IDIOMS[idiom].format(f"B{metric + 2}", *ranges)])
        prices = [Fraction(2000 + metric - tier, 1000) for tier in range(tiers)]
        table += [[Fraction(100 * n), price, price - prices[n - 1] * bool(n)] for n, price in enumerate(prices)]
    rows.append(["Total", "", f"=490+MAX(100,SUM(C2:C{metrics + 1}))"])
    return Document("bench.xlsx", "", "xlsx", [], Workbook([_sheet("Plano", rows), _sheet("Faixas", table)]))


def _sheet(name: str, rows: list[list[str | Fraction]]) -> Sheet:
    values = {(r, c): value for r, row in enumerate(rows, 1) for c, value in enumerate(row, 1) if value != ""}
    return Sheet(name, {at: Cell(formula=str(v)) if str(v).startswith("=") else Cell(v) for at, v in values.items()})


def seconds_to_prove(idiom: str, metrics: int, tiers: int) -> float:
    document, start = calculator(idiom, metrics, tiers), time.process_time()
    (draft,) = read_workbook(document, {})
    elapsed = time.process_time() - start
    if draft.checks != ["proved"] or sum(len(charge.tiers) for charge in draft.charges) < 0.75 * metrics * tiers:
        sys.exit(f"{idiom}, {metrics} x {tiers}: not the plan expected")
    return elapsed


def scaling() -> bool:
    """The numeric check has a fixed budget, which would hide how the proof grows: so it is timed without, too."""
    seconds_to_prove("LOOKUP", 1, 5)  # imports and caches
    growths = []
    for what, steps in ("compile and prove", 0), ("with the numeric check", compiler.CHECK_STEPS):
        for idiom, (small, large) in product(IDIOMS, SIZES):
            with patch.object(compiler, "CHECK_STEPS", steps):
                before, after = seconds_to_prove(idiom, *small), seconds_to_prove(idiom, *large)
            growths.append(after / before)
            print(f"{what}, {idiom}: {small} {before:.2f} s, {large} {after:.2f} s: {after / before:.1f} times")
    return max(growths) <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(not scaling())
