"""A contract's terms: when it starts and ends, whether it renews, when invoices fall due, and its adjustment index."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from aira_chat.documents.document import Document
from aira_chat.language.dates import months_after
from aira_chat.messages import day, listed, say
from aira_chat.readers.prices.notes import option, quoted
from aira_chat.readers.term_clauses import Clause, Value, clauses_in, found_in, signature_dates
from aira_chat.schemas.drafts import ContractDraft, field_label
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Evidence

_AMENDMENT = re.compile(r"aditivo|aditamento|apostila|amendment|addendum")
_FROM_SIGNATURE = re.compile(
    r"(?:a partir|a contar|contad[oa]s?|vigor|inicio"
    r"|inicia\w*(?:-se)?)[ ,]{1,3}(?:a partir )?[dn]?[aeo] (?:data d[ae] )?(?:sua |ultima )?assinatura"
    r"|vigor (?:nesta|na presente) data|(?:effective|starts?|commences?) (?:on|upon|from"
    r"|as of) (?:the date of )?(?:its |last )?(?:signature|signing|execution)"
)


@dataclass(frozen=True)
class _Reading:
    value: Value
    evidence: Evidence
    doubtful: bool = False


def read_terms(document: Document, today: date | None = None) -> ContractDraft:
    """Only the fields that were found have evidence. An amendment's start is the day from which it holds."""
    clauses = list(clauses_in(document))
    is_amendment = any(_AMENDMENT.search(clause.text[:120]) for clause in clauses[:3])
    firm: defaultdict[str, list[_Reading]] = defaultdict(list)
    weak: defaultdict[str, list[_Reading]] = defaultdict(list)
    for clause in clauses:
        for found in found_in(clause, today or date.today(), is_amendment):
            reading = _Reading(found.value, clause.evidence(found.start, found.end), found.doubtful)
            (weak if found.weak else firm)[found.field].append(reading)
    draft = ContractDraft()
    readings = weak | firm
    if "start_date" not in firm and (
        signed := _from_signature(clauses, draft, today or date.today(), "start_date" in weak)
    ):
        readings["start_date"] = signed
    for field, values in readings.items():
        _settle(draft, field, values)
    draft.questions += _inconsistencies(draft)
    return draft


def _from_signature(clauses: list[Clause], draft: ContractDraft, today: date, has_other: bool) -> list[_Reading]:
    """The day of signing, but only for a contract that says it runs from then."""
    said = next(
        (
            (clause, found)
            for clause in clauses
            if (found := _FROM_SIGNATURE.search(clause.text)) and clause.is_about_the_term
        ),
        None,
    )
    if said is None:
        return []
    signed = [
        _Reading(at.value, clause.evidence(at.start, at.end), has_other)
        for clause in clauses
        for at in signature_dates(clause, today)
    ]
    if not signed:
        evidence = said[0].evidence(*said[1].span())
        draft.questions.append(
            Question.of("terms.signature", path="start_date", evidence=evidence, quote=quoted(evidence))
        )
    return signed


def _settle(draft: ContractDraft, field: str, readings: list[_Reading]) -> None:
    values = list(dict.fromkeys(reading.value for reading in readings))
    evidence = readings[-1].evidence
    if len(values) == 1 and not all(reading.doubtful for reading in readings):
        setattr(draft, field, values[0])
        draft.evidence[field] = readings[0].evidence
        return
    choices = [
        option(_shown(value), {field: value.isoformat() if isinstance(value, date) else value}) for value in values[:6]
    ]
    key = "terms.conflict" if len(values) > 1 else "terms.business_day" if field.startswith("due") else "terms.confirm"
    if field.startswith("due") and len(values) == 1:
        choices.append(option(say("terms.leave_blank"), {field: None}))
    shown = listed(map(_shown, values[:6]), "or")
    draft.questions.append(
        Question.of(
            key,
            path=field,
            options=choices,
            evidence=evidence,
            what=field_label(field),
            values=shown,
            quote=quoted(evidence),
        )
    )


def _shown(value: Value) -> str:
    if isinstance(value, bool):
        return say("prices.yes" if value else "prices.no")
    return day(value) if isinstance(value, date) else str(value)


def _inconsistencies(draft: ContractDraft) -> Iterator[Question]:
    start, end = draft.start_date, draft.end_date
    if start and end and end < start:
        yield Question.of(
            "terms.ends_first", path="end_date", evidence=draft.evidence["end_date"], start=day(start), end=day(end)
        )
    elif start and end and draft.term_months:
        last = months_after(start, draft.term_months) - timedelta(days=1)
        # Contracts often end on the anniversary itself, a day late.
        if not 0 <= (end - last).days <= 1:
            choices = [
                option(day(value), {"end_date": value.isoformat(), "term_months": None}) for value in (end, last)
            ]
            values = {"months": draft.term_months, "last": day(last), "end": day(end)}
            yield Question.of(
                "terms.other_end", path="end_date", options=choices, evidence=draft.evidence["end_date"], **values
            )
    if draft.due_day is not None and draft.due_days is not None:
        choices = [
            option(say("terms.on_day", day=draft.due_day), {"due_days": None}),
            option(say("terms.after_days", days=draft.due_days), {"due_day": None}),
        ]
        yield Question.of("terms.two_dues", path="due_day", options=choices, evidence=draft.evidence["due_days"])
