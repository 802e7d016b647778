"""A contract's dates, from the term that the source states."""

import re
from datetime import date, timedelta

from aira_chat.documents.document import Document
from aira_chat.language.dates import find_dates, months_after
from aira_chat.language.words import fold
from aira_chat.messages import day
from aira_chat.schemas.drafts import ContractDraft, Draft, field_label
from aira_chat.schemas.edits import Changes, Edit, Option, Question
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Goal

DAY = timedelta(days=1)
FROM_THEN = re.compile(r"a partir|a contar|\b(?:from|starting|as of)\b")
_NAMES_THE_END = re.compile(r"\b(?:fim|final|termino|ate|end(?: of| date)|until|through)\b")
_OPEN_ENDED = re.compile(r"indetermin|indefinite|\bdat[ae]\b")
_RIVALS = {"end_date": "term_months", "term_months": "end_date", "due_day": "due_days", "due_days": "due_day"}


def term_changes(document: Document, services: Services) -> Changes:
    """What the document says of the terms, as edits: a later word replaces an earlier one."""
    read = services.reader.terms(document)
    stated = read.model_dump(mode="json", include=read.evidence.keys() - Draft.model_fields.keys())
    edits = [Edit(path=name, value=value, evidence=read.evidence[name]) for name, value in stated.items()]
    outdated = [rival for name, rival in _RIVALS.items() if stated.get(name) is not None and rival not in stated]
    cleared = [Edit(path=name, value=None, evidence=read.evidence[_RIVALS[name]]) for name in outdated]
    if document.name is None and read.auto_renews and _OPEN_ENDED.search(fold(read.evidence["auto_renews"].quote)):
        mark = read.evidence["auto_renews"]
        cleared += [Edit(path=name, value=None, evidence=mark) for name in ("end_date", "term_months")]
    return Changes(edits=cleared + edits, questions=read.questions, findings=read.findings)


def dates_of_change(goal: Goal, document: Document, services: Services) -> Changes:
    """A message that gives one bare date gives the date of the change."""
    changes = term_changes(document, services)
    text = document.pages[0].text if document.name is None else ""
    found = find_dates(text, services.today())
    dated = any(edit.path in ("start_date", "end_date") for edit in changes.edits)
    if len(found) != 1 or found[0].ambiguous or (dated and goal != "ending"):
        return changes
    when, evidence = found[0].value, document.evidence(document.pages[0], found[0].start, found[0].end)
    if goal != "ending":
        path = "end_date" if _NAMES_THE_END.search(fold(text)) else "start_date"
        return Changes(edits=[*changes.edits, Edit(path=path, value=str(when), evidence=evidence)])
    if FROM_THEN.search(fold(text)):
        when -= DAY
    elif not found[0].has_day:
        ends = (when - DAY, when := months_after(when, 1) - DAY)
        if not _NAMES_THE_END.search(fold(text)):
            options = [Option(label=day(end), edits=[Edit(path="end_date", value=str(end))]) for end in ends]
            return Changes(questions=[Question.of("contract.when_ends", path="end_date", options=options)])
    return Changes(edits=[Edit(path="end_date", value=str(when), evidence=evidence)])


def with_terms_of(terms: ContractDraft, document: Document, services: Services) -> ContractDraft:
    """The terms with a further file's. Where two files disagree, neither is later: the operator picks."""
    changes = term_changes(document, services)
    known = terms.model_dump(mode="json")
    rivals = [edit for edit in changes.edits if edit.value and known[edit.path] and known[edit.path] != edit.value]
    for rival in rivals:
        both = (Edit(path=rival.path, value=known[rival.path], evidence=terms.evidence[rival.path]), rival)
        options = [Option(label=f"{edit.evidence.quote} ({edit.evidence.place})", edits=[edit]) for edit in both]
        changes.questions.append(
            Question.of("contract.files_differ", path=rival.path, options=options, field=field_label(rival.path))
        )
    return terms.changed(changes)


def states_an_end(terms: ContractDraft) -> bool:
    """Also true of "no end date", which has evidence and no value."""
    return bool(terms.evidence.keys() & {"end_date", "term_months", "auto_renews"})


def end_and_renewal(terms: ContractDraft, start: date) -> dict[str, date | None]:
    """A contract that renews by itself has no end; it keeps the day on which it renews."""
    last = terms.end_date or (months_after(start, terms.term_months) - DAY if terms.term_months else None)
    if terms.auto_renews:
        return {"end_date": None, "renews_on": last and last + DAY}
    return {"end_date": last, "renews_on": None}
