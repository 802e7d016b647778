"""Finding a value in a table."""

from collections.abc import Sequence
from fractions import Fraction

from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.algebra import branch, choose, in_pairs, varies
from aira_chat.pricing.forms.curves import Curve
from aira_chat.pricing.forms.terms import ONE, ZERO
from aira_chat.pricing.formula.functions.references import grid_of, index
from aira_chat.pricing.formula.functions.table import Context, function, refusal
from aira_chat.pricing.formula.functions.text import wildcards
from aira_chat.pricing.formula.values import (
    BAD_VALUE,
    NOT_FOUND,
    Error,
    Scalar,
    Value,
    cases,
    compared,
    fixed,
    kind_of,
    to_number,
    to_test,
    to_text,
    together,
)

LIKE = "like"
Entries = Sequence[tuple[Fraction, Scalar]]  # each entry of a row or a column, after its position from 1


def matches(relation: str, entry: Scalar, key: Scalar) -> Scalar:
    """One where the entry is of the key's kind and so related to it. With the relation LIKE, text has wildcards."""

    def test(item: Scalar) -> Scalar:
        if kind_of(item) != kind_of(key):
            return ZERO
        if relation == LIKE and isinstance(key, str) and not {"*", "?", "~"}.isdisjoint(key):
            return Fraction(bool(wildcards(key).fullmatch(to_text(item))))
        return to_number(compared(relation.replace(LIKE, "="), item, key))

    return cases(entry, test)


def _first(entries: Entries, relation: str, key: Scalar) -> Scalar:
    hits = (choose(matches(relation, entry, key), lambda at=at: at, lambda: NOT_FOUND) for at, entry in entries)  # type: ignore[misc]
    return in_pairs(hits, lambda one, other: branch(one, lambda at: other if at == NOT_FOUND else at), NOT_FOUND)


def _bisect(entries: Entries, relation: str, key: Scalar, best: Scalar = NOT_FOUND) -> Scalar:
    """Excel's own search, so that a table out of order goes wrong here just as it does there."""
    if not entries:
        return best
    middle = (len(entries) - 1) // 2
    return choose(
        to_number(compared(relation, entries[middle][1], key)),
        lambda: _bisect(entries[middle + 1 :], relation, key, entries[middle][0]),
        lambda: _bisect(entries[:middle], relation, key, best),
    )


def _position(context: Context, key: Scalar, line: Value, relation: str, order: int | None = None) -> Scalar:
    """With `order` (1, or -1 to search from the end), the line need not be sorted."""
    if min(context.array(line).shape) > 1:
        return NOT_FOUND
    entries = [(Fraction(at), entry) for at, entry in enumerate(context.array(line), 1) if entry is not None]
    entries = entries[:: order or 1]

    def nearest(sought: Scalar, items: Sequence[Scalar]) -> Scalar:
        alike = [(at, item) for (at, _), item in zip(entries, items, strict=True) if kind_of(item) == kind_of(sought)]
        if order:
            alike = sorted(alike, key=lambda entry: entry[1], reverse=relation == "<=")[::-1]
        found = _bisect(alike, relation, sought)
        if isinstance(sought, Curve) and isinstance(found, Curve) and len(sought.leaves) == 1:
            hit = set(found.leaves)
            context.notes.dead_rows += [(context.at, bound) for at, bound in alike if at not in hit and bound > 0]
        return found

    def search(sought: Scalar) -> Scalar:
        if isinstance(sought, Error):
            return sought
        # Excel and LibreOffice differ on a wildcard in a sorted search, and on finding a blank.
        is_a_pattern = isinstance(sought, str) and relation in ("<=", ">=") and not {"*", "?"}.isdisjoint(sought)
        if is_a_pattern or (sought is None and (order or (relation == LIKE and ZERO in dict(entries).values()))):
            raise refusal(context, "MATCH/LOOKUP")
        sought = ZERO if sought is None else algebra.as_curve(sought) if varies(sought) else sought
        items = [entry for _, entry in entries]
        if relation in ("=", LIKE):
            spend(len(entries))
            return _first(entries, relation, sought)
        if order is None and any(map(varies, items)):
            return _first(entries[::-1], relation, sought)  # the last that fits, as in LOOKUP(2, 1/tests)
        return together(items, lambda constants: nearest(sought, constants))

    return cases(key, search)


@function("MATCH CORRESP", whole=[1], tables=[1])
def _match(context: Context, key: Scalar, line: Value, kind: Scalar = ONE) -> Scalar:
    return fixed([to_number(kind)], lambda k: _position(context, key, line, "<=" if k > 0 else ">=" if k < 0 else LIKE))


@function("XMATCH CORRESPX", whole=[1], tables=[1])
def _xmatch(context: Context, key: Scalar, line: Value, mode: Scalar = ZERO, search: Scalar = ONE) -> Scalar:
    def position(near: Fraction, direction: Fraction) -> Scalar:
        if near not in (-1, 0, 1, 2) or direction not in (-2, -1, 1, 2):
            raise refusal(context, "XMATCH/XLOOKUP")
        relation = ("=", ">=", LIKE, "<=")[int(near)]
        return _position(context, key, line, relation, -1 if direction == -1 else 1)

    return fixed([to_number(mode), to_number(ONE if search is None else search)], position)


@function("XLOOKUP PROCX", whole=[1, 2], tables=[1, 2])
def _xlookup(
    context: Context,
    key: Scalar,
    line: Value,
    results: Value,
    missing: Scalar = None,
    mode: Scalar = ZERO,
    search: Scalar = ONE,
) -> Value:
    def result(at: Scalar) -> Value:
        if at == NOT_FOUND and missing is not None:
            return missing
        return index(context, results, *((ZERO, at) if grid_of(context, line).shape[1] > 1 else (at, ZERO)))

    return branch(_xmatch(context, key, line, mode, search), result)


def _lookup_in(names: str, *, across: bool) -> None:
    @function(names, whole=[1], tables=[1])
    def work(context: Context, key: Scalar, table: Value, which: Scalar, approximate: Scalar = True) -> Value:
        line = index(context, table, *((ONE, ZERO) if across else (ZERO, ONE)))
        at = fixed([to_test(approximate)], lambda near: _position(context, key, line, "<=" if near else LIKE))
        which = choose(to_number(compared("<", to_number(which), ONE)), lambda: BAD_VALUE, lambda: which)
        return context.read(index(context, table, *((which, at) if across else (at, which))))


_lookup_in("VLOOKUP PROCV", across=False)
_lookup_in("HLOOKUP PROCH", across=True)


@function("LOOKUP PROC", whole=[1, 2], tables=[1, 2])
def _lookup(context: Context, key: Scalar, table: Value, results: Value = None) -> Value:
    height, width = grid_of(context, table).shape
    first, last = ((ONE, ZERO), (Fraction(height), ZERO)) if width > height else ((ZERO, ONE), (ZERO, Fraction(width)))
    at = _position(context, key, index(context, table, *first), "<=")
    return context.read(index(context, index(context, table, *last) if results is None else results, at))
