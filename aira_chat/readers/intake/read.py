"""One document to a verdict: ready, a question, unsupported or unreadable."""

from collections.abc import Callable
from typing import Literal

from aira_chat.documents.document import Document
from aira_chat.errors import Unsupported
from aira_chat.messages import say
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.reader import Reader
from aira_chat.readers.intake.review import (
    assumptions,
    counting_warnings,
    customer_questions,
    phase_questions,
    plan_questions,
)
from aira_chat.schemas.drafts import Check
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.records import Plan

Abilities = Callable[[Plan], list[Finding]]


class Reading(Schema):
    """One line of `read --json`. A customer that is not complete has null in each hole."""

    source: str = ""
    status: Literal["ready", "question", "unsupported", "unreadable"]
    message: str
    customers: list[dict[str, object]] = []
    plans: list[Plan] = []
    findings: list[Finding] = []
    checks: list[Check] = []


def customers_in(document: Document, reader: Reader) -> Reading:
    drafts = reader.customers(document)
    left_out = document.findings
    sound = [draft for draft in drafts if not draft.refusals]
    doubts = [refusal.message for draft in drafts for refusal in draft.refusals]
    doubts += [asking(question) for draft in sound for question in customer_questions(draft)]
    return Reading(
        status="question" if doubts else "ready",
        message="\n".join(doubts) or say("read.customers_ready", count=len(sound)),
        customers=[draft.as_json() for draft in sound if draft.evidence],
        findings=left_out + [finding for draft in drafts for finding in draft.findings if finding not in left_out],
        checks=drafts[0].checks,
    )


def plans_in(document: Document, reader: Reader, abilities: Abilities) -> Reading:
    try:
        drafts = reader.plans(document, {})
    except Unsupported as refusal:
        return Reading(status="unsupported", message=str(refusal), findings=document.findings)
    findings = list(document.findings)
    questions = [] if drafts else [Question.of("review.no_price")]
    plans = []
    for draft in drafts:
        findings += draft.findings
        if doubts := plan_questions(draft) or phase_questions(draft):
            questions += doubts
        else:
            plans.append(build_plan(draft))
            findings += assumptions(draft) + counting_warnings(draft) + abilities(plans[-1])
    if refusals := [finding.message for finding in findings if finding.severity == "error"]:
        return Reading(status="unsupported", message="\n".join(refusals), findings=findings)
    if questions:
        return Reading(status="question", message="\n".join(map(asking, questions)), plans=plans, findings=findings)
    message = say("read.plans_ready", count=len(plans))
    return Reading(status="ready", message=message, plans=plans, findings=findings, checks=drafts[0].checks)


def asking(question: Question) -> str:
    """The question with its options, numbered so that they can be picked by typing."""
    options = [
        f"  {index}) {option.label}" + (f" ({option.detail})" if option.detail else "")
        for index, option in enumerate(question.options, 1)
    ]
    return "\n".join([question.text, *options])
