"""Functions that pick, move or reshape ranges."""

from collections.abc import Callable
from fractions import Fraction

from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.terms import ONE, ZERO
from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.functions.table import EVERY, Context, function, refusal
from aira_chat.pricing.formula.syntax import Name, Reference
from aira_chat.pricing.formula.values import (
    BAD_REFERENCE,
    BAD_VALUE,
    NOT_FOUND,
    Array,
    Error,
    Range,
    Scalar,
    Value,
    fixed,
    to_number,
    to_test,
    to_text,
)
from aira_chat.schemas.workbook import LAST_COLUMN, LAST_ROW


def position_in(index: Scalar, count: int, pick: Callable[[int], Value]) -> Value:
    """Picks by a whole number. Every index past either end is alike, so one that grows with usage has few cases."""
    position = algebra.floor(algebra.clamped(to_number(index), -ONE, Fraction(count + 1)))
    return algebra.branch(position, lambda at: at if isinstance(at, Error) else pick(int(at)))


def grid_of(context: Context, value: Value) -> Range | Array:
    return value if isinstance(value, Range) else context.array(value)


@function(":", whole=EVERY)
def _span(_: Context, one: Value, other: Value) -> Value:
    if not (isinstance(one, Range) and isinstance(other, Range) and one.sheet == other.sheet):
        return one if isinstance(one, Error) else other if isinstance(other, Error) else BAD_VALUE
    tops, lefts, bottoms, rights = zip(one.area, other.area, strict=True)
    return Range(one.sheet, (min(tops), min(lefts), max(bottoms), max(rights)))


@function("INDEX INDICE", whole=[0], tables=[0])
def index(context: Context, source: Value, row: Scalar, column: Scalar = None) -> Value:
    """Zero stands for a whole row or column."""
    table = grid_of(context, source)
    height, width = table.shape
    if column is None and height == 1:
        row, column = ONE, row

    def part(down: int, across: int) -> Value:
        if not (0 <= down <= height and 0 <= across <= width):
            return BAD_REFERENCE
        found = table.part(max(down - 1, 0), max(across - 1, 0), 1 if down else height, 1 if across else width)
        return context.read(found) if isinstance(found, Array) else found

    return position_in(row, height, lambda down: position_in(column, width, lambda across: part(down, across)))


@function("OFFSET DESLOC", whole=[0], tables=[0])
def _offset(
    context: Context, start: Value, down: Scalar, across: Scalar, height: Scalar = None, width: Scalar = None
) -> Value:
    if not isinstance(start, Range):
        raise refusal(context, "OFFSET")

    def moved(*numbers: Fraction) -> Value:
        rows, columns, tall, wide = map(int, numbers)
        found = start.part(rows + min(tall + 1, 0), columns + min(wide + 1, 0), abs(tall), abs(wide))
        top, left, bottom, right = found.area
        return found if 1 <= top <= bottom <= LAST_ROW and 1 <= left <= right <= LAST_COLUMN else BAD_REFERENCE

    size = [Fraction(own) if given is None else given for given, own in zip((height, width), start.shape, strict=True)]
    return fixed([context.call("TRUNC", [number]) for number in (down, across, *size)], moved)


@function("INDIRECT INDIRETO")
def _indirect(context: Context, text: Scalar) -> Value:
    """Only for picking a table: a single cell reached this way could be a usage that nothing else reveals."""

    def table(name: Scalar) -> Value:
        tree = context.book.tree(to_text(name), context.at)
        found = context.evaluate(tree) if isinstance(tree, Name | Reference) else None
        if found is None or (isinstance(found, Range) and found.shape == (1, 1)):
            raise Refusal("formula.unknown_function", context.at, name="INDIRECT")
        return found

    return fixed([text], table)


@function("ANCHORARRAY", whole=EVERY)
def _spilled(context: Context, start: Value) -> Value:
    if not (isinstance(start, Range) and (formula := context.book.cell(start.corner).formula)):
        return BAD_REFERENCE
    cells = context.book.sheets[start.sheet].cells
    spend(len(cells) // 10)
    row, column = start.corner[1:]
    own = [c.element for at, c in cells.items() if c.formula == formula and c.element == (at[0] - row, at[1] - column)]
    height, width = max(filter(None, own), default=(0, 0))
    return start.part(0, 0, height + 1, width + 1)


@function("SINGLE")
def _single(_: Context, value: Scalar) -> Scalar:
    return value


@function("ROWS LINS", whole=EVERY, tables=EVERY)
def _rows(context: Context, source: Value) -> Scalar:
    return Fraction(grid_of(context, source).shape[0])


@function("COLUMNS COLS", whole=EVERY, tables=EVERY)
def _columns(context: Context, source: Value) -> Scalar:
    return Fraction(grid_of(context, source).shape[1])


@function("ROW LIN", whole=EVERY, tables=EVERY)
def _row(context: Context, source: Value = None) -> Value:
    if not isinstance(source, Range):
        return Fraction(context.at.row) if source is None else BAD_VALUE
    return Array([[Fraction(row[0].row)] for row in context.book.rows(source)])


@function("COLUMN COL", whole=EVERY, tables=EVERY)
def _column(context: Context, source: Value = None) -> Value:
    if not isinstance(source, Range):
        return Fraction(context.at.column) if source is None else BAD_VALUE
    return Array([[Fraction(at.column) for at in context.book.rows(source)[0]]])


@function("TRANSPOSE TRANSPOR", whole=EVERY)
def transposed(context: Context, source: Value) -> Array:
    return Array(list(zip(*context.array(source).rows, strict=True)))


@function("VSTACK EMPILHARV", whole=EVERY)
def _stacked(context: Context, first: Value, *others: Value) -> Value:
    rows = [row for source in (first, *others) for row in context.array(source).rows]
    spend(len(rows) * len(rows[0]))
    width = max(map(len, rows))
    return Array([[*row, *[NOT_FOUND] * (width - len(row))] for row in rows])


@function("HSTACK EMPILHARH", whole=EVERY)
def _side_by_side(context: Context, first: Value, *others: Value) -> Value:
    return transposed(context, _stacked(context, *(transposed(context, source) for source in (first, *others))))


def _cut(names: str, keep: Callable[[int], slice]) -> None:
    @function(names, whole=[0])
    def work(context: Context, source: Value, rows: Scalar, columns: Scalar = None) -> Value:
        def cut(*counts: Scalar) -> Value:
            down, across = (slice(None) if count is None else keep(int(count)) for count in counts)
            kept = [row[across] for row in context.array(source).rows[down]]
            return Array(kept) if kept and kept[0] else BAD_VALUE

        return fixed([None if count is None else to_number(count) for count in (rows, columns)], cut)


_cut("TAKE PEGAR", lambda count: slice(count) if count >= 0 else slice(count, None))
_cut("DROP DESCARTAR", lambda count: slice(count, None) if count >= 0 else slice(count))


@function("FILTER FILTRO", whole=[0, 1], tables=[0])
def _filter(context: Context, source: Value, keep: Value, if_empty: Scalar = BAD_VALUE) -> Value:
    across = context.array(keep).shape[1] > 1
    lines = (transposed(context, source) if across else context.array(source)).rows
    if len(lines) != len(list(context.array(keep))):
        return BAD_VALUE

    def kept(*tests: Fraction) -> Value:
        spend(len(tests) // 4)
        found = [line for line, test in zip(lines, tests, strict=False) if test != ZERO]
        return if_empty if not found else transposed(context, Array(found)) if across else Array(found)

    return fixed([to_test(item) for item in context.array(keep)], kept)
