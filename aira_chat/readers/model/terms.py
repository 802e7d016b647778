"""A model's two readings of a contract's term and payment conditions, as grounded drafts."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from aira_chat.errors import InvalidEdit
from aira_chat.language.dates import find_dates
from aira_chat.language.words import slug
from aira_chat.readers.model.agent import Task
from aira_chat.readers.model.grounding import Grounding
from aira_chat.readers.model.numbers import readings
from aira_chat.readers.model.source import Source, Span
from aira_chat.readers.model.term_forms import Term, TermsList, TermsRecord
from aira_chat.schemas.drafts import ContractDraft
from aira_chat.schemas.edits import Edit

FIELDS = tuple(TermsRecord.model_fields)
_RENEWS = re.compile(r"renov|prorrog|renew|extend|evergreen")
_YEARS = re.compile(r"\b(?:anos?|years?)\b")


def _record(answer: TermsRecord, grounding: Grounding) -> ContractDraft:
    return _draft(((name, term) for name in FIELDS if (term := getattr(answer, name))), grounding)


def _list(answer: TermsList, grounding: Grounding) -> ContractDraft:
    return _draft(((term.kind, term) for term in answer.terms if term.kind in FIELDS), grounding)


RECORD = Task("plan", ("terms", "terms_record"), TermsRecord, _record)
LIST = Task("plan", ("terms", "terms_list"), TermsList, _list)


def _draft(terms: Iterable[tuple[str, Term]], grounding: Grounding) -> ContractDraft:
    draft, source = ContractDraft(), grounding.excerpt.source
    for name, term in terms:
        if name in draft.evidence or term.value == "false":
            continue
        places = grounding.places(term.quote)
        if place := next((span for span in places if _states(name, term.value, source, span)), None):
            with suppress(InvalidEdit):
                draft = draft.edited([Edit(path=name, value=term.value, evidence=source.evidence(place))])
        if places and name not in draft.evidence:
            grounding.fail(f'"{term.quote}" does not state the {name} {term.value}; quote what does, or leave it out')
    return draft


def _states(name: str, value: str, source: Source, span: Span) -> bool:
    if name == "auto_renews":
        return bool(_RENEWS.search(source.folded, *span.widened(100)))
    if name == "adjustment_index":
        return bool(slug(value)) and slug(value).replace("_", "") in slug(source[span]).replace("_", "")
    if name.endswith("_date"):
        return any(
            found.value.isoformat() == value and found.has_year and not found.ambiguous
            for found in find_dates(source[span], language=source.language)
        )
    scale = 12 if name == "term_months" and _YEARS.search(source.folded, *span) else 1
    stated = {each.value * factor for each in readings(source, span) for factor in (1, scale)}
    return value.isdecimal() and Decimal(value) in stated
