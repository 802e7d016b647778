"""A contract's dates, from the term that the source states."""

from datetime import date, timedelta

from aira_chat.documents.document import Document
from aira_chat.schemas.dates import months_after
from aira_chat.schemas.drafts import ContractDraft, Draft
from aira_chat.schemas.edits import Changes, Edit
from aira_chat.subgraphs.services import Services

DAY = timedelta(days=1)
_RIVALS = {"end_date": "term_months", "term_months": "end_date", "due_day": "due_days", "due_days": "due_day"}


def term_changes(document: Document, services: Services) -> Changes:
    """What the document says of the terms, as edits: a later word replaces an earlier one."""
    read = services.reader.terms(document)
    stated = read.model_dump(mode="json", include=read.evidence.keys() - Draft.model_fields.keys())
    edits = [Edit(path=name, value=value, evidence=read.evidence[name]) for name, value in stated.items()]
    outdated = [rival for name, rival in _RIVALS.items() if stated.get(name) is not None and rival not in stated]
    cleared = [Edit(path=name, value=None, evidence=read.evidence[_RIVALS[name]]) for name in outdated]
    return Changes(edits=cleared + edits, questions=read.questions, findings=read.findings)


def states_an_end(terms: ContractDraft) -> bool:
    """Also true of "no end date", which has evidence and no value."""
    return bool(terms.evidence.keys() & {"end_date", "term_months", "auto_renews"})


def end_and_renewal(terms: ContractDraft, start: date) -> dict[str, date | None]:
    """A contract that renews by itself has no end; it keeps the day on which it renews."""
    last = terms.end_date or (months_after(start, terms.term_months) - DAY if terms.term_months else None)
    if terms.auto_renews:
        return {"end_date": None, "renews_on": last and last + DAY}
    return {"end_date": last, "renews_on": None}
