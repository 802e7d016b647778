"""Formula text to a tree, with Excel's precedence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from aira_chat import limits
from aira_chat.language.words import fold
from aira_chat.pricing.formula.values import TRUTHS, Array, Error, Scalar, number_of
from aira_chat.schemas.workbook import LAST_COLUMN, LAST_ROW, Area, column_number


class BadSyntax(Exception):
    def __init__(self, near: str) -> None:
        self.near = near[:30]


class TooDeep(Exception):
    """Nested past `limits.FORMULA_DEPTH`."""


@dataclass(frozen=True, slots=True)
class Constant:
    value: Scalar | Array


@dataclass(frozen=True, slots=True)
class Reference:
    sheet: str | None
    area: Area


@dataclass(frozen=True, slots=True)
class Name:
    """A defined name, a LET variable or, with `brackets`, part of a table."""

    sheet: str | None
    text: str
    brackets: str | None = None


@dataclass(frozen=True, slots=True)
class External:
    text: str


@dataclass(frozen=True, slots=True)
class Call:
    """`name` is in capitals without accents. An omitted argument is `Constant(None)`."""

    name: str
    arguments: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Chain:
    """Operators of one precedence, left to right. Flat, so that a long sum is not a deep tree."""

    operators: tuple[str, ...]
    operands: tuple["Node", ...]


Node = Constant | Reference | Name | External | Call | Chain

NEGATE, PERCENT = "-", "%"  # called like functions
_LEVELS = {"=": 1, "<>": 1, "<": 1, ">": 1, "<=": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
_CELL = r"\$?[A-Za-z]{1,3}\$?[0-9]{1,7}"
_TOKEN = r"""\s*+(?:
      (?P<text> "(?:[^"]|"")*+" )
    | (?P<error> \#(?:N/[AD]|[A-ZÚ/0]++[!?]) )
    | (?: (?P<sheet> '(?:[^']|'')++' | (?:\[[^\[\]]*+\])?[\w.]*+ ) ! )?
      (?: (?P<area> CELL(?::CELL)? | \$?[A-Za-z]{1,3}:\$?[A-Za-z]{1,3} | \$?[0-9]{1,7}:\$?[0-9]{1,7} ) (?![\w.(\[])
        | (?P<call> [^\W\d][\w.]*+ ) \s*+\(
        | (?P<table> (?:[^\W\d][\w.]*+)? \[ (?: '. | [^\[\]'] | \[ (?:'.|[^\[\]'])*+ \] )*+ \] )
        | (?P<name> [^\W\d][\w.]*+ )
        | (?P<broken> \#REF! ) )
    | (?P<number> (?: DIGITS ) (?:[eE][-+]?[0-9]{1,3})? )
    | (?P<sign> <= | >= | <> | [-+*/^&%=<>(){},;:@\\#] ) )""".replace("CELL", _CELL)
_TOKENS = {
    False: re.compile(_TOKEN.replace("DIGITS", r"[0-9]++\.?[0-9]*+ | \.[0-9]++"), re.VERBOSE),
    True: re.compile(_TOKEN.replace("DIGITS", r"[0-9]++(?:[.,][0-9]++)? | ,[0-9]++"), re.VERBOSE),
}


def parse(formula: str, *, brazilian: bool = False) -> Node:
    """In the Brazilian form `;` separates arguments, `,` is the decimal mark and `\\` separates an array's columns."""
    text = formula.strip().removeprefix("=")
    tree, length = parse_start(text, brazilian=brazilian)
    if length < len(text):
        raise BadSyntax(text[length:].strip())
    return tree


def parse_start(text: str, *, brazilian: bool) -> tuple[Node, int]:
    """The formula that the text starts with, and its length."""
    parser = _Parser(text, brazilian)
    return parser.expression(), parser.start


def children(node: Node) -> tuple[Node, ...]:
    return node.arguments if isinstance(node, Call) else node.operands if isinstance(node, Chain) else ()


def walk(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(children(node))


class _Parser:
    def __init__(self, text: str, brazilian: bool) -> None:
        self.text, self.pattern = text, _TOKENS[brazilian]
        self.separator, self.column_separator = (";", "\\") if brazilian else (",", ",")
        self.depth = self.start = self.end = 0
        self.token: re.Match[str] | None = None
        self.sign = ""
        self.advance()

    def advance(self) -> None:
        self.start, self.token = self.end, self.pattern.match(self.text, self.end)
        self.end, self.sign = (self.token.end(), self.token["sign"] or "") if self.token else (self.end, "")

    def stuck(self) -> BadSyntax:
        return BadSyntax(self.text[self.start :].strip() or self.text[-15:])

    def accept(self, sign: str) -> bool:
        if found := self.sign == sign:
            self.advance()
        return found

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.stuck()

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > limits.FORMULA_DEPTH:
            raise TooDeep

    def expression(self, above: int = 0) -> Node:
        node = self.operand()
        while (level := _LEVELS.get(self.sign, 0)) > above:
            operators, operands = [], [node]
            while _LEVELS.get(self.sign) == level:
                operators.append(self.sign)
                self.advance()
                operands.append(self.expression(level))
            node = Chain(tuple(operators), tuple(operands))
        return node

    def operand(self) -> Node:
        """A sign binds tighter than `^`, so -2^2 is 4."""
        outer, minuses = self.depth, 0
        self.deeper()
        while self.sign in ("-", "+", "@"):
            minuses += self.sign == "-"
            self.advance()
        node = self.atom()
        if self.accept("#"):
            node = Call("ANCHORARRAY", (node,))
        while self.accept(":"):
            self.deeper()
            node = Chain((":",), (node, self.atom()))
        for _ in range(minuses and 2 - minuses % 2):  # two are kept: they turn TRUE into 1
            node = Call(NEGATE, (node,))
        while self.accept("%"):
            self.deeper()
            node = Call(PERCENT, (node,))
        self.depth = outer
        return node

    def atom(self) -> Node:
        if self.accept("("):
            node = self.expression()
            self.expect(")")
            return node
        if self.accept("{"):
            return self.array()
        if (token := self.token) is None or self.sign:
            raise self.stuck()
        self.advance()
        if token["sheet"] and "]" in token["sheet"]:
            return External(token[0].strip())
        return self.call(token["call"]) if token["call"] else _simple(token)

    def call(self, name: str) -> Call:
        arguments: list[Node] = []
        while not self.accept(")"):
            if arguments:
                self.expect(self.separator)
            arguments.append(Constant(None) if self.sign in (self.separator, ")") else self.expression())
        return Call(re.sub(r"^(_XL(FN|WS|UDF)\.)+", "", fold(name).upper()), tuple(arguments))

    def array(self) -> Constant:
        rows = [[self.element()]]
        while not self.accept("}"):
            if self.accept(";"):
                rows.append([])
            else:
                self.expect(self.column_separator)
            rows[-1].append(self.element())
        if len(set(map(len, rows))) > 1:
            raise self.stuck()
        return Constant(Array(rows))

    def element(self) -> Scalar:
        factor = Fraction(-1 if self.accept("-") else 1)
        self.accept("+")
        if self.sign or not self.token or self.token["call"] or not isinstance(node := self.atom(), Constant):
            raise self.stuck()
        factor /= 100 if self.accept("%") else 1
        return node.value * factor if isinstance(node.value, Fraction) else node.value


def _simple(token: re.Match[str]) -> Node:
    if token["number"]:
        return Constant(number_of(token["number"].replace(",", ".")))
    if token["text"]:
        return Constant(token["text"][1:-1].replace('""', '"'))
    if code := token["error"] or token["broken"]:
        return Constant(Error(code.replace("N/D", "N/A")))
    sheet = token["sheet"] and re.sub("^'|'$", "", token["sheet"]).replace("''", "'")
    if token["table"]:
        table, _, brackets = token["table"].partition("[")
        return Name(sheet, table, brackets[:-1])
    if token["area"] and (area := _area(token["area"])):
        return Reference(sheet, area)
    name = token["name"] or token["area"]
    return Constant(TRUTHS[name.upper()]) if name.upper() in TRUTHS else Name(sheet, name.removeprefix("_xlpm."))


def _area(text: str) -> Area | None:
    """None for a name that only looks like a cell, such as ZZZ1."""
    rows = [int(digits) for digits in re.findall("[0-9]+", text)] or [1, LAST_ROW]
    columns = [column_number(letters) for letters in re.findall("[A-Za-z]+", text)] or [1, LAST_COLUMN]
    fits = min(rows) >= 1 and max(rows) <= LAST_ROW and max(columns) <= LAST_COLUMN
    return (min(rows), min(columns), max(rows), max(columns)) if fits else None
