"""A value beside its evidence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import streamlit as st

from aira_chat.describe import scope_of, shown_fields, tier_rows
from aira_chat.messages import money, number, say
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.edits import overlaps
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.records import Charge, Contract, Customer, Plan
from aira_chat.ui.review.edits import CUSTOMER_FIELDS
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import capital, plain, shortened, show_table, tag

Marks = Mapping[str, Evidence]

_MOST_WITH_BUTTONS = 60
_LONGEST_QUOTE, _QUOTE_IN_VIEW = 160, 24
_CELL_NUMBER = re.compile(r"\d{1,15}\.\d{1,12}")
_PRICE = re.compile(r"[A-Z]*\$ ?(?P<amount>[\d.,]+?)(?:[.,]00)?(?: |$)")
_NEEDS_A_LOOK = ("ocr", "inferred", "assumed")


@dataclass(frozen=True)
class Field:
    """`was` is the value before a change, when it differs."""

    label: str
    value: str
    evidence: Evidence | None = None
    was: str | None = None
    indented: bool = False


def record_fields(record: Customer | Contract, marks: Marks, before: Customer | Contract | None = None) -> list[Field]:
    new = shown_fields(record)
    old = shown_fields(before) if before else new
    term = marks.get("end_date") or marks.get("term_months")
    found = {**marks, "end_date": term, "renews_on": marks.get("auto_renews") or term}
    return [
        Field(
            capital(field_label(name)),
            new[name] or "—",
            found.get(name) or _nearest(marks, name),
            (old[name] or "—") if old[name] != new[name] else None,
        )
        for name in (CUSTOMER_FIELDS if isinstance(record, Customer) else new)
        if new[name] or old[name]
    ]


def plan_fields(plan: Plan, marks: Marks, before: Plan | None = None) -> list[Field]:
    """With `before`, each value that differs under the same label says what it was."""
    fields = list(_plan_fields(plan, marks))
    if not before:
        return fields
    old, new = _by_place(list(_plan_fields(before, {}))), _by_place(fields)
    changed = [
        replace(field, was=was if was != field.value else None)
        for place, field in new.items()
        for was in [old[place].value if place in old else "—"]
    ]
    gone = (field for place, field in old.items() if place not in new)
    return changed + [Field(field.label, "—", was=field.value, indented=field.indented) for field in gone]


def _by_place(fields: list[Field]) -> dict[tuple[str, str, int], Field]:
    placed: dict[tuple[str, str, int], Field] = {}
    heading = ""
    for field in fields:
        heading = heading if field.indented else field.label
        repeat = 0
        while (heading, field.label, repeat) in placed:
            repeat += 1
        placed[heading, field.label, repeat] = field
    return placed


def _plan_fields(plan: Plan, marks: Marks) -> Iterator[Field]:
    def field(path: str, value: str) -> Field:
        return Field(capital(field_label(path)), value, _nearest(marks, path))

    yield field("name", plan.name)
    yield field("interval", f"{say(f'ui.every_{plan.interval}')}, {plan.currency}")
    for name in ("fixed_fee", "setup_fee"):
        if amount := getattr(plan, name):
            yield field(name, money(amount, plan.currency))
    for index, charge in enumerate(plan.charges):
        yield from _charge_fields(charge, f"charges.{index}", plan.currency, marks)
    # A minimum quantity becomes a limit, which stands before those of the draft.
    floors = sorted(path for path in marks if path.endswith(".minimum_units"))
    for index, limit in enumerate(plan.limits):
        for bound in ("minimum", "maximum"):
            if (amount := getattr(limit, bound)) is not None:
                path = floors[index] if index < len(floors) else f"limits.{index - len(floors)}.{bound}"
                value = say("ui.limit", amount=money(amount, plan.currency), scope=scope_of(limit, plan))
                yield Field(capital(field_label(bound)), value, _nearest(marks, path))


def _charge_fields(charge: Charge, path: str, currency: str, marks: Marks) -> Iterator[Field]:
    counted = say("ui.counted", meter=charge.meter, how=say(f"ui.count_{charge.aggregation}"))
    yield Field(capital(charge.metric), counted, _nearest(marks, f"{path}.metric"))
    if len(charge.tiers) > 1:
        mode = _nearest(marks, f"{path}.mode")
        yield Field(capital(field_label("tiers")), say(f"ui.mode_{charge.mode}"), mode, indented=True)
    if charge.included:
        included = _nearest(marks, f"{path}.included")
        yield Field(capital(field_label("included")), number(charge.included), included, indented=True)
    # The draft's first tiers are dropped when they end inside the allowance.
    drafted = {int(known.split(".")[3]) for known in marks if known.startswith(f"{path}.tiers.")}
    dropped = max(0, max(drafted, default=0) + 1 - len(charge.tiers))
    for index, (span, price) in enumerate(tier_rows(charge, currency), dropped):
        tier = f"{path}.tiers.{index}"
        inside = [mark for known, mark in marks.items() if known.startswith(f"{tier}.")]
        typed = next((mark for mark in inside if mark.origin == "typed"), None)
        mark = typed or marks.get(tier) or marks.get(f"{tier}.unit_price") or _nearest(marks, tier)
        yield Field(capital(span), price, mark, indented=True)


def _nearest(marks: Marks, path: str) -> Evidence | None:
    """The evidence at the path, or else the closest inside or around it."""
    if path in marks:
        return marks[path]
    near = [known for known in marks if overlaps(known, path)]
    return marks[max(near, key=len)] if near else None


def show_fields(review: Review, fields: Sequence[Field], key: str) -> None:
    with st.container(gap=None, key=f"fields-{key}"):
        for index, field in enumerate(fields[:_MOST_WITH_BUTTONS]):
            with st.container(horizontal=True, wrap=False, gap=None, vertical_alignment="center"):
                was = [tag("del", field.was), " "] if field.was else []
                value = tag("span", *was, tag("ins", field.value) if was else field.value)
                kind = "aira-field indented" if field.indented else "aira-field"
                st.html(tag("div", tag("span", field.label), value, kind=kind))
                _show_evidence(review, field, review.key(f"evidence {key} {index}"))
    if rest := fields[_MOST_WITH_BUTTONS:]:
        show_table((field.label, f"{field.was} → {field.value}" if field.was else field.value) for field in rest)


def quote_beside(evidence: Evidence, value: str) -> str:
    """Only a quote's start is in view, so a long one starts at the value."""
    quote = evidence.quote
    if evidence.cell and evidence.page:  # a list's whole row
        return ""
    if evidence.cell and _CELL_NUMBER.fullmatch(quote):  # "1.125" would be read in Portuguese as over a thousand
        return number(Decimal(quote))
    start = quote.find(value) if len(quote) > _QUOTE_IN_VIEW else 0
    if start < 0 and (price := _PRICE.match(value)):  # the source may have no cents, or another language's separators
        digits = re.sub(r"[.,]", "[.,]?", price["amount"])
        found = re.search(rf"[A-Z]*\$\s?{digits}(?:[.,]00)?(?![.,]?\d)", quote)
        start = found.start() if found else 0
    return shortened(f"…{quote[start:]}" if start > 0 else quote, _LONGEST_QUOTE)


def _show_evidence(review: Review, field: Field, key: str) -> None:
    if not (evidence := field.evidence):
        return
    origin = say(f"ui.origin_{evidence.origin}")
    place = (evidence.cell or "").rpartition("!")[2] or (evidence.page and say("ui.page_short", page=evidence.page))
    badge = str(place) if place and evidence.origin == "read" else f"{origin}, {place}" if place else origin
    colour = "orange" if evidence.origin in _NEEDS_A_LOOK else "blue" if evidence.origin == "typed" else "gray"
    label = f":{colour}-badge[{plain(badge)}] {plain(quote_beside(evidence, field.value))}"
    with st.container(width=170, key=f"focused-{key}" if evidence == review.focus else None):
        if evidence.file_id and review.proposal.files:
            st.button(label, key, on_click=review.look_at, args=(evidence,), type="tertiary", size="small", wrap=False)
        else:
            st.markdown(label, wrap=False)
