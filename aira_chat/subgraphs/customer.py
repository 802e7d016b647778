"""The customer subgraph: read who the customer is, then ask the platform about them."""

import re
from functools import partial
from itertools import islice

from aira_chat.describe import customer_title, describe
from aira_chat.documents.document import Document
from aira_chat.language.words import blanked, words
from aira_chat.messages import listed, say
from aira_chat.readers.intake.review import customer_questions
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Write
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.mentions import find_mentioned, name_words
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Row, Task, about
from aira_chat.subgraphs.verdict import Subgraph, Verdict, Work, judge_rows, proposing, read_then_check

# Past this, a search of the platform for each row's name would take minutes.
_MOST_ROWS_COMPARED = 200


def build_customer_graph(services: Services) -> Subgraph:
    def read(work: Work) -> Work:
        task = work["task"]
        if task.goal == "update":
            _read_update(work, services)
            return {"task": task}
        for document in work["sources"]:
            read_customers(task, document, services)
        task.rows = task.rows or [Row()]
        return {"task": task}

    def check(work: Work) -> Work:
        task = work["task"]
        judge = _judge_update if task.goal == "update" else _judge_new
        verdict = judge_rows(task, partial(judge, work=work, services=services))
        if len(task.rows) > _MOST_ROWS_COMPARED:
            verdict.findings.append(Finding.of("info", "risks.not_compared", most=_MOST_ROWS_COMPARED))
        return {"verdict": verdict}

    return read_then_check("customer", read, check)


def read_customers(task: Task, document: Document, services: Services) -> list[Row]:
    """Adds what the document says to the task, and returns the rows that it speaks of."""
    if document.name is None and any(row.customer.evidence or row.customer.questions for row in task.rows):
        if len(task.rows) == 1:
            draft = task.rows[0].customer
            task.rows[0].customer = draft.changed(services.reader.customer_changes(document, draft, None))
        return task.rows
    drafts = services.reader.customers(document)
    if document.name is None and drafts[0].questions and not drafts[0].tax_id:
        drafts = _from_pasted_part(document, services) or drafts
    if len(drafts) > 1:
        for draft in drafts:  # every field of a list's row has the same place, and thousands of copies add up
            draft.evidence = dict(islice(draft.evidence.items(), 1))
        rows = [Row(customer=draft) for draft in drafts]
        task.rows = [row for row in task.rows if row.names_customer] + rows
        return rows
    row = next((row for row in task.rows if _same_company(row.customer, drafts[0], len(task.rows))), None)
    if row is None:
        task.rows.append(row := Row())
    row.customer = services.complete_customer(row.customer.filled_from(drafts[0]))
    return [row]


def _from_pasted_part(message: Document, services: Services) -> list[CustomerDraft]:
    """In "cadastra o cliente: de um lado Fulana, CONTRATADA...", the request is no label for the first company."""
    text = message.pages[0].text
    if not (request := re.match(r"[^\d:\n]*[:\n]", text)):
        return []
    drafts = services.reader.customers(Document.typed(blanked(text, *request.span())))
    return drafts if drafts[0].tax_id else []


def _same_company(one: CustomerDraft, other: CustomerDraft, rows: int) -> bool:
    if one.tax_id and other.tax_id:
        return one.tax_id == other.tax_id
    if one.legal_name and other.legal_name:
        return name_words(one.legal_name) == name_words(other.legal_name)
    # A second contract whose parties are unclear is not a page of the first.
    return rows == 1 and not (one.tax_id and other.questions and not other.tax_id)


def _judge_new(row: Row, _earlier: list[Write], work: Work, services: Services) -> Verdict:
    draft = row.customer
    if (
        not draft.refusals
        and draft.tax_id
        and (stored := services.platform.find_customer(draft.tax_id, draft.legal_name))
    ):
        shown = [say("customer.exists"), describe(stored.record)]
        return Verdict(closing="\n".join(shown + [finding.message for finding in differences(draft, stored.record)]))
    return new_customer(row, work, services)


def new_customer(row: Row, work: Work, services: Services) -> Verdict:
    """The write that registers a customer whom the platform does not have, or what stands in its way."""
    draft = row.customer
    if draft.refusals:
        return Verdict(findings=draft.refusals)
    if draft.tax_id in services.own_cnpj:
        return Verdict(questions=about("customer", [Question.of("customer.own_company", path="tax_id")]))
    if questions := customer_questions(draft):
        return Verdict(questions=about("customer", questions))
    customer = draft.record()
    write = Write(action="create", kind="customer", after=customer, evidence=draft.evidence, checks=draft.checks)
    findings = [*draft.findings, *risks.read_by_ocr(draft)]
    if len(work["task"].rows) <= _MOST_ROWS_COMPARED:
        if (who := customer_title(customer)) not in row.lookalikes:  # several searches, which most edits leave valid
            row.lookalikes = {who: [*risks.lookalikes(customer, services.platform)]}
        findings += row.lookalikes[who]
        findings += risks.pending_elsewhere(customer.tax_id, work["thread"], services)
    return proposing(write, services.platform) + Verdict(findings=findings)


def differences(read: CustomerDraft, registered: CustomerDraft) -> list[Finding]:
    """What the source says otherwise than the platform, which is never overwritten unasked."""
    names = [
        name
        for name in ("legal_name", "emails", "zip_code", "street", "number", "city", "state")
        if getattr(read, name) and words(str(getattr(read, name))) != words(str(getattr(registered, name)))
    ]
    fields = listed(sorted(map(field_label, names)))
    return [Finding.of("warning", "customer.differs", fields=fields)] if names else []


def _read_update(work: Work, services: Services) -> None:
    """Once the customer is known, the draft is their record with everything said so far applied to it."""
    task = work["task"]
    task.rows = task.rows or [Row()]
    row, sources = task.rows[0], work["sources"]
    if not row.customer_id:
        if not row.customer.tax_id:
            row.customer = find_mentioned(work["mention"], services.platform)
        if not (
            stored := row.customer.tax_id
            and services.platform.find_customer(row.customer.tax_id, row.customer.legal_name)
        ):
            return
        row.customer, row.customer_id, sources = stored.record, stored.id, services.all_sources(task)
    for document in sources:
        row.customer = row.customer.changed(services.reader.customer_changes(document, row.customer, None))


def _judge_update(row: Row, _earlier: list[Write], work: Work, services: Services) -> Verdict:
    draft = row.customer
    if draft.questions:
        return Verdict(questions=about("customer", draft.questions))
    stored = services.platform.find_customer(draft.tax_id or "", draft.legal_name)
    if not stored or stored.id != row.customer_id:
        return Verdict(closing=say("customer.cnpj_is_fixed"))
    if stored.record.missing:
        fields = listed(map(field_label, stored.record.missing))
        return Verdict(closing=say("customer.incomplete", name=customer_title(stored.record), fields=fields))
    if draft.missing:
        return Verdict(questions=about("customer", customer_questions(draft)))
    before, after = stored.record.record(), draft.record()
    if before == after:
        return Verdict(questions=[Question.of("customer.what_changes", path="customer", shown=describe(before))])
    write = Write(
        action="update", kind="customer", before=before, after=after, record_id=stored.id, evidence=draft.evidence
    )
    findings = [*draft.findings, Finding.of("warning", "risks.issued_invoices")]
    findings += risks.pending_elsewhere(after.tax_id, work["thread"], services)
    return proposing(write, services.platform) + Verdict(findings=findings)
