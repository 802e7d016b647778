"""Text, as far as pricing uses it: criteria, plan names and switches."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from aira_chat.pricing.forms.algebra import larger, varies
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm
from aira_chat.pricing.formula.functions.table import EVERY, Context, function, refusal
from aira_chat.pricing.formula.syntax import Call, Node
from aira_chat.pricing.formula.values import (
    BAD_VALUE,
    Error,
    Joined,
    Scalar,
    Value,
    cases,
    each,
    fixed,
    is_number,
    to_number,
    to_test,
    to_text,
)

_LONGEST = 32_767  # what a cell can hold
_SOME_TEXT = "…"
_IS_FILLED = "LEN>0"  # a name that no formula can hold


@function("&")
def _join(_: Context, one: Scalar, other: Scalar) -> Scalar:
    def joined(left: Scalar, right: Scalar) -> Scalar:
        if isinstance(left, Error) or isinstance(right, Error):
            return left if isinstance(left, Error) else right
        if (varies(left) or type(left) is Joined) and right in ("", None):
            return Joined("", left) if varies(left) else left
        if type(right) is Joined and not right.prefix and not (varies(left) or type(left) is Joined):
            return Joined(to_text(left), right.number)
        if varies(left) or isinstance(left, Joined) or isinstance(right, Joined):
            return Joined(_SOME_TEXT, None)
        if varies(right):
            return Joined(to_text(left), right)
        return _held(to_text(left) + to_text(right))

    return cases(one, lambda left: cases(other, lambda right: joined(left, right)))


@function("CONCATENATE CONCATENAR")
def _concatenate(context: Context, *parts: Scalar) -> Scalar:
    return reduce(partial(_join, context), parts, "")


@function("CONCAT", whole=EVERY)
def _concat(context: Context, *parts: Value) -> Scalar:
    return _concatenate(context, *(item for part in parts for item in context.array(part)))


@function("TEXTJOIN UNIRTEXTO", whole=EVERY[2:])
def _text_join(context: Context, glue: Scalar, skips_empty: Scalar, first: Value, *others: Value) -> Scalar:
    def joined(between: Scalar, skips: Fraction, *items: Scalar) -> Scalar:
        return _held(to_text(between).join(text for item in items if (text := to_text(item)) or not skips))

    return fixed(
        [glue, to_test(skips_empty), *(item for part in (first, *others) for item in context.array(part))], joined
    )


def _held(text: str) -> Scalar:
    return text if len(text) <= _LONGEST else BAD_VALUE


@function("VALUE VALOR")
def _value(_: Context, text: Scalar) -> Scalar:
    return to_number(each(text, lambda leaf: BAD_VALUE if type(leaf) is bool else leaf))


@function("TEXT TEXTO")
def _text(context: Context, value: Scalar, style: Scalar) -> Scalar:
    """A plain number format keeps its number: TEXT(x, "0.00;\\0") is a common way to write MAX(x, 0) for an array."""
    if isinstance(style, str) and isinstance(value, Fraction) and value >= 0 and set(style) == {"0"}:
        return to_text(context.call("ROUND", [value])).zfill(len(style))
    match = re.fullmatch(r"[0#](?:[.,](0+))?(%?)(;[\\!]0)?", style) if isinstance(style, str) else None

    def written(item: Scalar) -> Scalar:
        if type(item) is Error or not match or not (is_number(item) or item is None):
            return item if type(item) is Error else Joined(_SOME_TEXT, None)
        rounded = context.call("ROUND", [item, Fraction(len(match[1] or "") + 2 * len(match[2]))])
        return Joined("", larger(rounded, ZERO) if match[3] else rounded)

    return cases(value, written)


def as_a_test(node: Node) -> Node:
    """Where a length is only told from zero, that of a number which depends on usage need not be known."""
    return Call(_IS_FILLED, node.arguments) if type(node) is Call and node.name in ("LEN", "NUM.CARACT") else node


@function(_IS_FILLED)
def _is_filled(_: Context, text: Scalar) -> Scalar:
    return cases(text, lambda x: x if type(x) is Error else Fraction(varies(x) or x not in (None, "")))


@function("TRIM ARRUMAR")
def _trim(_: Context, text: Scalar) -> Scalar:
    def trimmed(item: Scalar) -> Scalar:
        if varies(item) or isinstance(item, Joined | Error):
            return Joined("", item) if varies(item) else item
        return re.sub(" +", " ", to_text(item)).strip(" ")

    return cases(text, trimmed)


def _of_text(names: str, work: Callable[[str], Scalar]) -> None:
    function(names)(lambda _, text: fixed([text], lambda given: work(to_text(given))))


_of_text("LEN NUM.CARACT", lambda text: Fraction(len(text)))
_of_text("UPPER MAIUSCULA", str.upper)
_of_text("LOWER MINUSCULA", str.lower)


@function("EXACT EXATO")
def _exact(_: Context, one: Scalar, other: Scalar) -> Scalar:
    return fixed([one, other], lambda left, right: to_text(left) == to_text(right))


def wildcards(text: str) -> re.Pattern[str]:
    """* stands for any text and ? for a letter, unless a ~ comes before. Atomic groups keep many stars quick."""
    if re.search(
        r"~(?![~*?])", re.sub(r"~[~*?]", "", text)
    ):  # each function and each program takes a lone ~ its own way
        raise NoForm("criterion")
    pieces = [""]
    for part in re.findall(r"(?s)~[~*?]|.", text[:255]):
        if part == "*":
            pieces.append("")
        else:
            pieces[-1] += "." if part == "?" else re.escape(part[-1])
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    return re.compile(pieces[0] + middle + (f".*{pieces[-1]}" if pieces[1:] else ""), re.IGNORECASE | re.DOTALL)


def _finder(names: str, pattern_of: Callable[[str], re.Pattern[str]]) -> None:
    @function(names)
    def work(context: Context, part: Scalar, text: Scalar, start: Scalar = ONE) -> Scalar:
        def position(sought: Scalar, within: Scalar, first: Fraction) -> Scalar:
            if not to_text(sought):
                raise refusal(context, names.split()[0])
            found = pattern_of(to_text(sought)).search(to_text(within), min(int(first), _LONGEST + 1) - 1)
            return Fraction(found.start() + 1) if found and first >= 1 else BAD_VALUE

        return fixed([part, text, to_number(start)], position)


_finder("FIND PROCURAR", lambda part: re.compile(re.escape(part)))
_finder("SEARCH LOCALIZAR", wildcards)


@function("SUBSTITUTE SUBSTITUIR")
def _substitute(_: Context, text: Scalar, old: Scalar, new: Scalar, *which: Scalar) -> Scalar:
    def replaced(*given: Scalar) -> Scalar:
        (whole, sought, instead), nth = map(to_text, given[:3]), [int(number) for number in given[3:]]
        parts = whole.split(sought) if sought else [whole]
        if (nth and nth[0] < 1) or len(parts) * len(instead) > 2 * _LONGEST:
            return BAD_VALUE
        groups = filter(None, (parts[: nth[0]], parts[nth[0] :])) if nth else ([part] for part in parts)
        return _held(instead.join(map(sought.join, groups)))

    return fixed([text, old, new, *map(to_number, which)], replaced)


@function("MID EXT.TEXTO")
def _middle(_: Context, text: Scalar, start: Scalar, count: Scalar) -> Scalar:
    def cut(whole: Scalar, first: Fraction, length: Fraction) -> Scalar:
        return to_text(whole)[int(first) - 1 :][: int(length)] if first >= 1 and length >= 0 else BAD_VALUE

    return fixed([text, to_number(start), to_number(count)], cut)


@function("LEFT ESQUERDA")
def _left(context: Context, text: Scalar, count: Scalar = ONE) -> Scalar:
    return _middle(context, text, ONE, count)


@function("RIGHT DIREITA")
def _right(_: Context, text: Scalar, count: Scalar = ONE) -> Scalar:
    return fixed([text, to_number(count)], lambda t, n: to_text(t)[::-1][: int(n)][::-1] if n >= 0 else BAD_VALUE)
