"""Text, as far as pricing uses it: criteria, plan names and switches."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from aira_chat.pricing.forms.algebra import larger, varies
from aira_chat.pricing.forms.terms import ZERO
from aira_chat.pricing.formula.functions.table import Context, function
from aira_chat.pricing.formula.values import (
    BAD_VALUE,
    Error,
    Joined,
    Scalar,
    cases,
    fixed,
    is_number,
    to_number,
    to_text,
)

_LONGEST = 32_767  # what a cell can hold
_SOME_TEXT = "…"


@function("&")
def _join(_: Context, one: Scalar, other: Scalar) -> Scalar:
    def joined(left: Scalar, right: Scalar) -> Scalar:
        if isinstance(left, Error) or isinstance(right, Error):
            return left if isinstance(left, Error) else right
        if varies(left) and right in ("", None):
            return Joined("", left)
        if varies(left) or isinstance(left, Joined) or isinstance(right, Joined):
            return Joined(_SOME_TEXT, None)
        if varies(right):
            return Joined(to_text(left), right)
        return text if len(text := to_text(left) + to_text(right)) <= _LONGEST else BAD_VALUE

    return cases(one, lambda left: cases(other, lambda right: joined(left, right)))


@function("CONCATENATE CONCATENAR CONCAT")
def _concatenate(context: Context, *parts: Scalar) -> Scalar:
    return reduce(partial(_join, context), parts, "")


@function("VALUE VALOR")
def _value(_: Context, text: Scalar) -> Scalar:
    return to_number(text)


@function("TEXT TEXTO")
def _text(context: Context, value: Scalar, style: Scalar) -> Scalar:
    """A plain number format stays a number: TEXT(x, "0.00;\\0") is a common way to write MAX(x, 0) for an array."""
    match = re.fullmatch(r"[0#](?:[.,](0+))?(%?)(;[\\!]0)?", style) if isinstance(style, str) else None
    if not match:
        return Joined(_SOME_TEXT, None)
    rounded = context.call("ROUND", [value, Fraction(len(match[1] or "") + 2 * len(match[2]))])
    return larger(rounded, ZERO) if match[3] else rounded


@function("LEN NUM.CARACT")
def _length(_: Context, text: Scalar) -> Scalar:
    """A number that depends on usage counts as one character: formulas ask only whether the cell is empty."""
    return cases(text, lambda x: Fraction(1) if varies(x) else fixed([x], lambda y: Fraction(len(to_text(y)))))


@function("TRIM ARRUMAR")
def _trim(_: Context, text: Scalar) -> Scalar:
    return cases(text, lambda x: x if is_number(x) else fixed([x], lambda y: " ".join(to_text(y).split())))


def _of_texts(names: str, work: Callable[..., Scalar], count: int = 1) -> None:
    @function(names)
    def call(_: Context, *texts: Scalar) -> Scalar:
        return fixed(texts, lambda *given: work(*map(to_text, given))) if len(texts) == count else BAD_VALUE


def _find(part: str, text: str) -> Scalar:
    return Fraction(text.index(part) + 1) if part in text else BAD_VALUE


_of_texts("UPPER MAIUSCULA", str.upper)
_of_texts("LOWER MINUSCULA", str.lower)
_of_texts("EXACT EXATO", str.__eq__, 2)
_of_texts("FIND PROCURAR", _find, 2)
_of_texts("SEARCH LOCALIZAR", lambda part, text: _find(part.lower(), text.lower()), 2)


@function("MID EXT.TEXTO")
def _middle(_: Context, text: Scalar, start: Scalar, count: Scalar) -> Scalar:
    return fixed([text, to_number(start), to_number(count)], lambda t, s, n: to_text(t)[int(s) - 1 :][: int(n)])


@function("LEFT ESQUERDA")
def _left(context: Context, text: Scalar, count: Scalar = Fraction(1)) -> Scalar:
    return _middle(context, text, Fraction(1), count)


@function("RIGHT DIREITA")
def _right(_: Context, text: Scalar, count: Scalar = Fraction(1)) -> Scalar:
    return fixed([text, to_number(count)], lambda t, n: to_text(t)[::-1][: int(n)][::-1])
