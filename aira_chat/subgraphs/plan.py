"""The plan subgraph: read a price rule, then check it against its source and the platform."""

from collections.abc import Collection
from functools import partial
from itertools import count

from aira_chat.describe import describe
from aira_chat.documents.document import Document
from aira_chat.language.words import slug
from aira_chat.messages import say
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.compare import compare
from aira_chat.pricing.metric_words import stems
from aira_chat.readers.intake.interview import Interview
from aira_chat.readers.intake.review import assumptions, phase_questions, plan_questions
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Meter, Plan
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.plan_sources import (
    apply_message,
    hints_in,
    name_plan,
    named_in,
    plan_rows,
    reread_with_new_hints,
    take_plan,
)
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Row, Task, about
from aira_chat.subgraphs.verdict import Subgraph, Verdict, Work, judge_rows, proposing, read_then_check


def build_plan_graph(services: Services) -> Subgraph:
    def read(work: Work) -> Work:
        task, sources = work["task"], work["sources"]
        files = [document for document in sources if document.name]
        found = [row for file in files for row in plan_rows(file, services, hints_in(sources))]
        for message in (document for document in sources if not document.name):
            if len(found) > 1:
                found = named_in(message, found) or found
            elif found:
                apply_message(found[0], message, services)
            else:
                # Until a price is given, earlier words ("um plano por consulta") are part of the rule.
                whole = Document.typed("\n".join(task.texts)) if len(task.texts) > 1 else message
                found = plan_rows(whole, services) or [Row(plan=PlanDraft())]
                if len(found) == 1 and found[0].plan and not found[0].plan.name:
                    name_plan(found[0], message)
        if len(task.rows) == 1 and len(found) == 1:
            take_plan(task.rows[0], found)
        else:
            task.rows = [row for row in task.rows if row.plan and row.plan.charges] + found if found else task.rows
        task.rows = task.rows or [Row(plan=PlanDraft())]
        reread_with_new_hints(task, services)
        return {"task": task}

    def check(work: Work) -> Work:
        task = work["task"]
        return {"verdict": interviewing(task) or judge_rows(task, partial(_judge, services=services))}

    return read_then_check("plan", read, check)


def interviewing(task: Task) -> Verdict | None:
    """The interview's next question. Once it has none left, its draft is the plan."""
    if task.interview is None:
        return None
    interview = Interview.model_validate(task.interview)
    if interview.question:
        return Verdict(questions=[interview.question])
    row = task.rows[task.asked_row]
    row.plan, row.plan_name, row.read_with, row.findings, task.interview = interview.draft, None, {}, [], None
    return None


def _judge(row: Row, earlier: list[Write], services: Services) -> Verdict:
    draft = row.plan or PlanDraft()
    if row.refusals or draft.refusals:
        return Verdict(findings=row.refusals + draft.refusals)
    if questions := plan_questions(draft) or phase_questions(draft):
        return Verdict(questions=about("plan", questions))
    plan, known = on_known_meters(draft, services), known_plans(earlier, services)
    twin = twin_of(plan, known)
    if twin and (not draft.name or slug(twin.name) == slug(plan.name)):
        return Verdict(closing="\n".join([say("plan.exists"), describe(twin)]))
    free = free_name(plan.name, known)
    verdict = creating(plan.model_copy(update={"name": free}), draft, known, services)
    if draft.name and free != plan.name and not verdict.refusals:
        rename = Option(label=free, edits=[Edit(path="name", value=free)])
        return Verdict(
            questions=about("plan", [Question.of("plan.name_taken", path="name", options=[rename], name=plan.name)])
        )
    return verdict + Verdict(findings=[Finding.of("warning", "plan.twin", name=twin.name)] if twin else [])


def known_plans(earlier: list[Write], services: Services) -> list[Plan]:
    proposed = [write.after for write in earlier if isinstance(write.after, Plan)]
    return [stored.record for stored in services.platform.plans().items] + proposed


def on_known_meters(draft: PlanDraft, services: Services) -> Plan:
    """The plan, counting each metric on the platform's meter of that name where there is one."""
    meters, plan = services.platform.meters(), build_plan(draft)
    for charge in plan.charges:
        if meter := _meter_for(charge.meter, meters):
            charge.meter, charge.aggregation = meter.code, meter.aggregation
    return plan


def _meter_for(code: str, meters: list[Meter]) -> Meter | None:
    alike = (meter for meter in meters if stems(code) in (stems(meter.code), stems(meter.name)))
    return next((meter for meter in meters if meter.code == code), None) or next(alike, None)


def bills_alike(one: Plan, other: Plan) -> bool:
    def meters(plan: Plan) -> set[str]:
        return {charge.meter for charge in plan.charges}

    return meters(one) == meters(other) and compare(one, other).verdict == "equal"


def twin_of(plan: Plan, known: list[Plan]) -> Plan | None:
    """A plan proved to bill the same, by preference the one with the same name."""
    ordered = sorted(known, key=lambda other: slug(other.name) != slug(plan.name))
    return next((other for other in ordered if bills_alike(plan, other)), None)


def free_name(name: str, known: Collection[Plan]) -> str:
    taken = {slug(plan.name) for plan in known}
    return next(free for number in count(1) if slug(free := f"{name} {number}" if number > 1 else name) not in taken)


def creating(plan: Plan, draft: PlanDraft, known: list[Plan], services: Services) -> Verdict:
    write = Write(
        action="create",
        kind="plan",
        after=plan,
        evidence=draft.evidence,
        checks=draft.checks,
        source_points=draft.source_points,
    )
    findings = [*draft.findings, *assumptions(draft), *risks.read_by_ocr(draft), *_proof_again(write, plan, draft)]
    findings += [*risks.meters_used(plan, services.platform.meters()), *risks.unusual_prices(plan, known)]
    return proposing(write, services.platform) + Verdict(findings=findings)


def _proof_again(write: Write, plan: Plan, draft: PlanDraft) -> list[Finding]:
    """An edited plan keeps its proof only while it still bills what the formula does."""
    if not draft.formula_plan:
        return []
    unstated = plan.model_dump(include={"currency", "interval", "setup_fee"})
    comparison = compare(draft.formula_plan.model_copy(update=unstated), plan)
    write.checks = ["proved"] if comparison.verdict == "equal" else []
    return [] if write.checks else [Finding.of("warning", "plan.left_formula", explanation=comparison.explanation)]


def reusing_or_creating(plan: Plan, draft: PlanDraft, earlier: list[Write], services: Services) -> tuple[Plan, Verdict]:
    """The plan that a contract should name: one proved equal if there is one, or else a new one."""
    known = known_plans(earlier, services)
    if twin := twin_of(plan, known):
        reused = Finding.of("info", "plan.reused", name=twin.name)
        return twin, Verdict(findings=[reused, *draft.findings, *assumptions(draft), *risks.read_by_ocr(draft)])
    plan = plan.model_copy(update={"name": free_name(plan.name, known)})
    return plan, creating(plan, draft, known, services)
