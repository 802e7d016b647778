"""Works out a model's small expression over quoted values, such as "3 * 650" or "add_days(2028-06-10, 30)"."""

import ast
import operator
import re
from collections.abc import Callable
from datetime import date, timedelta
from fractions import Fraction

from aira_chat.deals.recurring import month_end
from aira_chat.language.dates import months_after

Value = Fraction | date
_LITERAL = re.compile(r"""["']?(\d{4}-\d\d-\d\d|\d+(?:\.\d+)?)["']?""")
_ARITHMETIC: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_LONGEST = 200


def calculate(expression: str) -> tuple[Value, list[Value]]:
    """The result, and the values that it was made from. Raises `ValueError`."""
    used: list[Value] = []
    try:
        # As text, so that no number passes through a float.
        tree = ast.parse(_LITERAL.sub(r"'\1'", expression[:_LONGEST]).strip(), mode="eval")
        return _value(tree.body, used), used
    except (SyntaxError, ArithmeticError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _value(node: ast.expr, used: list[Value]) -> Value:
    match node:
        case ast.Constant(value=str(text)):
            used.append(date.fromisoformat(text) if "-" in text else Fraction(text))
            return used[-1]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_number(_value(operand, used))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](_number(_value(left, used)), _number(_value(right, used)))
        case ast.Call(func=ast.Name(id=name), args=args):
            match name, *(_value(each, used) for each in args):
                case "add_days", date() as day, Fraction(denominator=1) as count:
                    return day + timedelta(days=int(count))
                case "add_months", date() as day, Fraction(denominator=1) as count:
                    return months_after(day, int(count))
                case "end_of_month", date() as day:
                    return month_end(day)
    raise ValueError("use only numbers, ISO dates, + - * /, add_days(date, n), add_months(date, n), end_of_month(date)")


def _number(value: Value) -> Fraction:
    if isinstance(value, date):
        raise ValueError("move a date with add_days or add_months")
    return value
