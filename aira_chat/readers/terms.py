"""A contract's terms: when it starts and ends, whether it renews, when invoices fall due, and its adjustment index."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from aira_chat.documents.document import Document
from aira_chat.language.dates import months_after
from aira_chat.messages import day, listed, say
from aira_chat.readers.prices.notes import option, quoted
from aira_chat.readers.term_clauses import Clause, Found, Value, clauses_in, found_in, months_in, signature_dates
from aira_chat.readers.term_doubts import checked, unread_subjects
from aira_chat.schemas.drafts import ContractDraft, field_label
from aira_chat.schemas.edits import Option, Question

_AMENDMENT = re.compile(r"aditivo|aditamento|apostila|amendment|addendum")
_FROM_SIGNATURE = re.compile(
    r"(?:a partir|a contar|contad[oa]s?|vigor|inicio"
    r"|inicia\w*(?:-se)?)[ ,]{1,3}(?:a partir )?[dn]?[aeo] (?:data d[ae] )?(?:sua |ultima )?assinatura"
    r"|vigor (?:nesta|na presente) data|(?:effective|starts?|commences?) (?:on|upon|from"
    r"|as of) (?:the date of )?(?:its |last )?(?:signature|signing|execution)"
)
_SOMETHING_ELSE = re.compile(
    r" d[aeo] (?!se?u |presente|contrato|instrumento|termo aditivo|aditivo|acordo|amb[ao]s|tod[ao]s)"
)
# A value in one of these fields answers for the others.
_ALIKE = {"term_months": ("end_date", "term_months"), "due_day": ("due_day", "due_days")}

Reading = tuple[Clause, Found]


def read_terms(document: Document, today: date | None = None) -> ContractDraft:
    """Only the fields that were found have evidence. An amendment's start is the day from which it holds."""
    clauses, today = list(clauses_in(document)), today or date.today()
    is_amendment = any(_AMENDMENT.search(clause.text[:120]) for clause in clauses[:3])
    firm: defaultdict[str, list[Reading]] = defaultdict(list)
    weak: defaultdict[str, list[Reading]] = defaultdict(list)
    for clause in clauses:
        for found in found_in(clause, today, is_amendment):
            (weak if found.weak else firm)[found.field].append((clause, checked(clause, found)))
    draft, readings = ContractDraft(), weak | firm
    if "start_date" not in firm and (signed := _from_signature(clauses, draft, today, "start_date" in weak)):
        readings["start_date"] = signed
    for field, values in readings.items():
        _choose(draft, field, values)
    draft.questions += _inconsistencies(draft)
    has_no_end = any(re.search("indeterminad|indefinite", clause.text) for clause in clauses if clause.renews)
    known = {*readings, *(["end_date"] if has_no_end else [])}
    for clause in () if is_amendment else clauses:
        for field in unread_subjects(clause):
            if known.isdisjoint(_ALIKE.get(field, [field])):
                known.add(field)
                draft.questions.append(_unread(field, clause, months_in(clause) if field == "term_months" else []))
    return draft


def _from_signature(clauses: list[Clause], draft: ContractDraft, today: date, has_other: bool) -> list[Reading]:
    """The day of signing, but only for a contract that says it runs from then."""
    saying = ((clause, _FROM_SIGNATURE.search(clause.text)) for clause in clauses if clause.is_about_the_term)
    for clause, said in saying:
        if not said:
            continue
        whole = checked(clause, Found("start_date", True, *said.span()))
        if whole.partial or _SOMETHING_ELSE.match(clause.text, said.end()):
            draft.questions.append(_unread("start_date", clause, []))
        elif signed := [(each, at) for each in clauses for at in signature_dates(each, today)]:
            return [(each, Found("start_date", at.value, at.start, at.end, doubtful=has_other)) for each, at in signed]
        else:
            evidence = clause.evidence(*said.span())
            draft.questions.append(
                Question.of("terms.signature", path="start_date", evidence=evidence, quote=quoted(evidence))
            )
        break
    return []


def _choose(draft: ContractDraft, field: str, readings: list[Reading]) -> None:
    values = list(dict.fromkeys(found.value for _, found in readings))
    places = [clause.evidence(found.start, found.end) for clause, found in readings]
    if partial := next((clause for clause, found in readings if found.partial), None):
        draft.questions.append(_unread(field, partial, [True, False] if field == "auto_renews" else values))
    elif len(values) == 1 and not all(found.doubtful for _, found in readings):
        setattr(draft, field, values[0])
        draft.evidence[field] = places[0]
    else:
        key = "conflict" if len(values) > 1 else "business_day" if field.startswith("due") else "confirm"
        choices = _choices(field, values, or_blank=key == "business_day")
        said = {
            "what": field_label(field),
            "values": listed(map(_shown, values[:6]), "or"),
            "quote": quoted(places[-1]),
        }
        draft.questions.append(Question.of(f"terms.{key}", path=field, options=choices, evidence=places[-1], **said))


def _unread(field: str, clause: Clause, values: Sequence[Value]) -> Question:
    evidence = clause.evidence(0, len(clause.text))
    choices = _choices(field, values, or_blank=field not in ("start_date", "auto_renews"))
    choices = choices or _choices(field, [True, False] * (field == "auto_renews"), or_blank=False)
    said = {"what": field_label(field), "quote": quoted(evidence)}
    return Question.of("terms.unread", path=field, options=choices, evidence=evidence, **said)


def _choices(field: str, values: Sequence[Value], *, or_blank: bool) -> list[Option]:
    given = (option(_shown(each), {field: each.isoformat() if isinstance(each, date) else each}) for each in values[:6])
    return [*given, *[option(say("terms.leave_blank"), {field: None})] * or_blank]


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
