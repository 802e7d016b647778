"""Finds formulas in running text."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from aira_chat import limits
from aira_chat.language.words import fold
from aira_chat.messages import number
from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.functions import FUNCTIONS
from aira_chat.pricing.formula.syntax import (
    BadSyntax,
    Call,
    Chain,
    External,
    Name,
    Node,
    Reference,
    TooDeep,
    children,
    parse_start,
    walk,
)
from aira_chat.readers.sheets.drafting import Doubt
from aira_chat.schemas.edits import Question
from aira_chat.schemas.workbook import reference_of

_LONGEST, _MOST_STARTS = 8192, 60  # Excel's own limit on a formula's length
_CELL = r"\$?[A-Za-z]{1,2}\$?[1-9][0-9]{0,5}"
_START = re.compile(
    rf"(?:\b(?P<cell>{_CELL})(?: ?:? ?))?(?<![<>=!])=(?!=)|(?<![\w.])(?=(?P<call>[A-ZÀ-Ý][A-ZÀ-Ý.]{{1,25}})\()"
)
_TYPOGRAPHY = str.maketrans("“”–−×÷\xa0", '""--*/ ')
# Prose that follows a formula can look like more of it: " - válido até", or a bullet on the next line.
_PROSE = re.compile(r"\s[-+]\s+(?![A-Za-z]{1,2}\$?\d)[^\W\d]++(?![(.\d])|\n\s*+[-*•]\s|\n\s*\n|//|\s[-=]+>")
_OWN_ROW = re.compile(r"(?<!\w)\w{0,40}\[@\[?([^\W\d][\w ]{0,60})\]\]?")
_THOUSANDS = re.compile(r"(?<![\w.,$])[1-9]\d{0,2}(?:\.\d{3})++(?!\d)")


@dataclass(frozen=True)
class Pasted:
    """`cell` is where the text says that the formula stands, as in "C2: =A2*B2"."""

    text: str
    start: int
    end: int
    cell: str | None
    tree: Node = field(compare=False)

    @property
    def variables(self) -> list[str]:
        """The cells and names that the formula reads."""
        nodes = list(walk(self.tree))
        own = {
            n.text.casefold()
            for c in nodes
            if isinstance(c, Call) and c.name == "LET"
            for n in c.arguments[:-1:2]
            if isinstance(n, Name)
        }
        names = [node.text.casefold() for node in nodes if isinstance(node, Name) and node.text.casefold() not in own]
        return list(
            dict.fromkeys([reference_of(node.area[:2]) for node in nodes if isinstance(node, Reference)] + names)
        )

    @property
    def added(self) -> list[str]:
        """The cells that are simply added to the result, as a fee is."""
        is_sum = isinstance(self.tree, Chain) and "+" in self.tree.operators
        return [reference_of(part.area[:2]) for part in children(self.tree) if is_sum and isinstance(part, Reference)]

    @property
    def ranges(self) -> list[str]:
        """The tables and other sheets that it reads, which a message cannot hold."""
        found = []
        for node in walk(self.tree):
            if isinstance(node, Reference) and (node.sheet or node.area[:2] != node.area[2:]):
                corners = ":".join(dict.fromkeys(map(reference_of, (node.area[:2], node.area[2:]))))
                found.append(f"{node.sheet}!{corners}" if node.sheet else corners)
            elif isinstance(node, Name) and node.brackets is not None:
                found.append(f"{node.text}[{node.brackets}]")
            elif isinstance(node, Call) and node.name in FUNCTIONS:
                tables = [part for i, part in enumerate(node.arguments) if i in FUNCTIONS[node.name].tables]
                found += [
                    part.text for part in tables if isinstance(part, Name) and part.text.casefold() in self.variables
                ]
        return found


def formulas_in(text: str) -> list[Pasted]:
    text = _OWN_ROW.sub(_as_name, text.translate(_TYPOGRAPHY))
    found, position = list[Pasted](), 0
    for _ in range(_MOST_STARTS):
        if not (match := _START.search(text, position)):
            break
        position = match.end() + bool(match["call"])
        if match["call"] and fold(match["call"]).upper() not in FUNCTIONS:
            continue
        rest = text[match.end() : match.end() + 2 * _LONGEST]
        if parsed := _parsed(rest):
            tree, length = parsed
            if length > _LONGEST:
                raise Refusal("formula.too_long", limit=number(_LONGEST))
            start, position = match.end() - (not match["call"]), match.end() + length
            cell = match["cell"] and match["cell"].replace("$", "").upper()
            formula = Pasted(text[start:position], start, position, cell, tree)
            found.append(replace(formula, cell=None) if cell in formula.variables else formula)  # "uso em B2: =B2*3"
    return found


def _as_name(column: re.Match[str]) -> str:
    """A table's "[@Consultas]" as a plain name, in as many characters."""
    return f"({column[1].replace(' ', '_')})".ljust(len(column[0]))


def _parsed(text: str) -> tuple[Node, int] | None:
    """The longest reading, in either dialect. Raises `Doubt` for what is surely a formula, but a broken one."""
    cuts = (match.start() for match in _PROSE.finditer(text))
    text = text[: next((cut for cut in cuts if text.count("(", 0, cut) <= text.count(")", 0, cut)), len(text))]
    readings, near = [], ""
    for brazilian in False, True:
        try:
            tree, length = _read(text, brazilian)
        except BadSyntax as error:
            near = error.near
            continue
        except TooDeep:
            raise Refusal("formula.too_deep", limit=limits.FORMULA_DEPTH) from None
        calls = [
            (node, FUNCTIONS[node.name]) for node in walk(tree) if isinstance(node, Call) and node.name in FUNCTIONS
        ]
        sound = all(function.takes(len(call.arguments)) for call, function in calls)
        translated = any(call.name != function.name for call, function in calls)
        readings.append(((length, sound, translated == brazilian), tree))
    opening = re.match(r"[-+(]*([^\W\d][\w.]*)\(", text.lstrip())
    if not readings:
        if (opening and fold(opening[1]).upper() in FUNCTIONS) or re.match(rf"\(*{_CELL} ?[-+*/]", text):
            raise Doubt(Question.of("sheets.broken_formula", near=near))
        return None
    (length, _, _), tree = max(readings, key=lambda reading: reading[0])
    if not _is_formula(tree, spaced=text[:1].isspace()):
        return None
    if re.match(r" ?[);]\S|\)|[\w(]", text[length:]):
        raise Doubt(Question.of("sheets.broken_formula", near=text[length : length + 30].strip()))
    return tree, length


def _read(text: str, brazilian: bool) -> tuple[Node, int]:
    tree, length = parse_start(text, brazilian=brazilian)
    formula = text[:length]
    if not (brazilian and (grouped := _THOUSANDS.findall(formula))):
        return tree, length
    # People type 1.500 for fifteen hundred, though no spreadsheet would take it.
    if not re.search(r"\d,\d", formula) and not all(digits.endswith("00") for digits in grouped):
        with suppress(BadSyntax):
            if parse_start(text, brazilian=False)[1] >= length or re.search(r"\d\.\d", _THOUSANDS.sub("", formula)):
                return tree, length
        raise Doubt(Question.of("sheets.ambiguous_number", number=grouped[0]))
    return parse_start(_THOUSANDS.sub(lambda match: match[0].replace(".", ""), formula), brazilian=True)[0], length


def _is_formula(tree: Node, *, spaced: bool) -> bool:
    """An equation in prose, such as "R = P0 * I1 / I0", is not one."""
    nodes = list(walk(tree))
    reads_cells = any(isinstance(node, Reference | External) for node in nodes)
    has_names = any(isinstance(node, Name) for node in nodes)
    if any(isinstance(node, Call) and node.name in FUNCTIONS and node.name[0].isalpha() for node in nodes):
        return reads_cells or has_names
    return isinstance(tree, Chain | Call) and (
        (reads_cells and not (spaced and has_names))
        or (has_names and not spaced and isinstance(tree, Chain) and "*" in str(tree))
    )
