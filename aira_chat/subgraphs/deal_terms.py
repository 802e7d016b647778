"""A contract or an amendment as operations, with the readers that need no model for it."""

import re

from aira_chat.deals.steps import DAY
from aira_chat.documents.document import Document
from aira_chat.drafting.items import TERMS, Item
from aira_chat.drafting.reviews import Reading
from aira_chat.drafting.task import Task
from aira_chat.language.amounts import find_amounts
from aira_chat.language.dates import months_after
from aira_chat.language.words import fold, words
from aira_chat.messages import day, number, say
from aira_chat.operations.batch import Batch
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Problem, choice
from aira_chat.readers.prices import significant_spans
from aira_chat.readers.terms import read_terms
from aira_chat.schemas.drafts import ContractDraft, field_label
from aira_chat.schemas.edits import Changes, Edit, Option, Question
from aira_chat.schemas.evidence import Evidence

_AMENDMENT_TITLE = re.compile(r"aditivo|aditamento|alteracao contratual|amendment|addendum")


def is_an_amendment(document: Document) -> bool:
    title = document.pages[0].text[:200].strip().partition("\n")[0] if document.pages and document.name else ""
    return bool(_AMENDMENT_TITLE.search(fold(title)))


def add_contract(task: Task, reading: Reading, book: Book) -> None:
    """Where two files disagree on a term, neither is later: the operator picks."""
    row, read = reading.rows[0], read_terms(reading.document)
    item = next(iter(task.of_kind("start_deal", row=row)), None) or task.add("start_deal", row, terms=ContractDraft())
    known, stated = (item.terms or ContractDraft()).model_dump(mode="json"), read.model_dump(mode="json")
    edits = [Edit(path=name, value=stated[name], evidence=read.evidence[name]) for name in TERMS & read.evidence.keys()]
    changes = Changes(edits=edits, questions=list(read.questions), findings=read.findings)
    for rival in (edit for edit in edits if edit.value and known[edit.path] not in (None, False, edit.value)):
        both = (Edit(path=rival.path, value=known[rival.path], evidence=item.all_evidence[rival.path]), rival)
        options = [Option(label=f"{edit.evidence.quote} ({edit.evidence.place})", edits=[edit]) for edit in both]
        field = field_label(rival.path)
        changes.questions.append(Question.of("contract.files_differ", path=rival.path, options=options, field=field))
    item.change("terms", changes)
    reading.has_own_prices = True
    _ask_about_a_catalogue_plan(task, item, reading.document, book)


def _ask_about_a_catalogue_plan(task: Task, item: Item, document: Document, book: Book) -> None:
    """These readers take a document's prices as a whole plan, and would lose what a plan that it names adds to them."""
    said = f" {' '.join(word for page in document.pages[:5] for word in words(page.text))} "
    names = (plan.name for plan in book.catalogue)
    if named := [
        name for name in names if any(f" {word} {' '.join(words(name))} " in said for word in ("plano", "plan"))
    ]:
        name = max(named, key=len)
        options = [
            choice(say("contract.at_list_prices", name=name), "fields.plan", name),
            Option(label=say("contract.own_prices")),
        ]
        item.questions.append(Question.of("contract.names_a_plan", path="fields.plan", options=options, name=name))


def add_amendment(task: Task, reading: Reading, book: Book) -> None:
    """Its prices are read later, against those of the deal."""
    row, document = reading.rows[0], reading.document
    terms = read_terms(document)
    since = {"from": str(terms.start_date)} if terms.start_date else {}
    marks = {"from": terms.evidence["start_date"]} if terms.start_date else {}
    if values := _changed_terms(terms):
        dated = since if values.keys() - {"end_date", "renews_on"} else {}
        task.add(
            "change_terms",
            row,
            fields={"set": values} | dated,
            evidence=marks | terms.evidence,
            findings=terms.findings,
        )
    elif terms.term_months:
        question = _extension_question(task, row, terms.term_months, book)
        task.add("change_terms", row, questions=[question])
    item = _adjustment(task, row, document) or task.add("change_prices", row, source=reading.file)
    item.unread = [] if reading.file or item.op != "change_prices" else [document.pages[0].text]
    item.fields, item.evidence = item.fields | since, item.evidence | marks
    item.terms = ContractDraft(questions=terms.questions) if terms.questions else None


def _changed_terms(terms: ContractDraft) -> dict[str, object]:
    values = terms.model_dump(mode="json", include={"due_day", "due_days", "adjustment_index"} & terms.evidence.keys())
    last = terms.end_date
    if not last and terms.term_months and terms.start_date:
        last = months_after(terms.start_date, terms.term_months) - DAY
    if terms.auto_renews:
        return values | {"end_date": None, "renews_on": last and str(last + DAY)}
    return values | ({"end_date": str(last)} if last else {})


def _extension_question(task: Task, row: int, months: int, book: Book) -> Question:
    """Asked, not computed: counted from the present end, the same amendment twice would extend twice."""
    customer = next((item.customer.tax_id for item in task.items if item.row == row and item.customer), None)
    try:
        end = Batch(book).deal_named(customer).end if customer else None
    except Problem:
        end = None
    last = end and months_after(end + DAY, months) - DAY
    options = [choice(day(last), "fields.set.end_date", str(last))] if last else []
    return Question.of("contract.extend_to", path="fields.set.end_date", options=options, months=months)


def _adjustment(task: Task, row: int, document: Document) -> Item | None:
    """An amendment whose only amount is one percentage, beside the word for an adjustment. Its sense is asked."""
    text = "\n".join(page.text for page in document.pages)
    percents = {amount.value: amount for amount in find_amounts(text) if amount.percent}
    has_money = any(span.kind == "money" for span in significant_spans(text))
    if len(percents) != 1 or has_money or not any(word in fold(text) for word in ("reajust", "adjust")):
        return None
    ((value, written),) = percents.items()
    start, end = text.rfind("\n", 0, written.start) + 1, (text + "\n").find("\n", written.end)
    mark = Evidence(file=document.name, file_id=document.id, quote=text[start:end])
    options = [
        Option(
            label=say(key, percent=number(value)), edits=[Edit(path="fields.percent", value=str(signed), evidence=mark)]
        )
        for key, signed in (("contract.all_rise", value), ("contract.all_fall", -value))
    ]
    question = Question.of("contract.only_an_adjustment", path="fields.percent", options=options, quote=mark.quote)
    return task.add("adjust_prices", row, questions=[question])
