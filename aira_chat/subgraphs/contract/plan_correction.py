"""A plan approved by mistake: a right one is made, and every contract on the wrong one moves to it."""

from aira_chat.describe import describe
from aira_chat.messages import listed, say
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Write
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.contract.succession import with_terms
from aira_chat.subgraphs.plan import bills_alike, on_known_meters, reusing_or_creating
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import about
from aira_chat.subgraphs.verdict import Verdict, proposing


def correct_plan(draft: PlanDraft, name: str, services: Services) -> Verdict:
    if not (wrong := services.platform.find_plan(name)):
        return Verdict(closing=say("contract.plan_unknown", name=name))
    if questions := plan_questions(draft):
        return Verdict(questions=about("plan", questions))
    if bills_alike(plan := on_known_meters(draft, services), wrong.record):
        return Verdict(questions=[Question.of("contract.what_changes", path="plan", shown=describe(wrong.record))])
    plan, verdict = reusing_or_creating(plan, draft, [], services)
    contracts = services.platform.contracts().items
    for stored in contracts:
        if stored.record.plan == name:
            after = with_terms(stored.record, plan=plan.name)
            write = Write(action="update", kind="contract", before=stored.record, after=after, record_id=stored.id)
            verdict += proposing(write, services.platform)
    if not verdict.writes:
        return Verdict(closing="\n".join([say("plan.exists"), describe(plan)]))
    for write in verdict.writes:
        write.plans = [plan, wrong.record]
    verdict.findings += [
        Finding.of("warning", "risks.issued_invoices"),
        Finding.of("info", "contract.old_plan_stays", name=name),
    ]
    # Phases and adjustments are named after the plan that they were made from.
    if copies := {stored.record.plan for stored in contracts if stored.record.plan.startswith(f"{name} ")} - {
        plan.name
    }:
        cost = risks.typical_invoice(wrong.record)
        verdict.findings.append(Finding.of("warning", "contract.copies_stay", cost=cost, names=listed(sorted(copies))))
    return verdict
