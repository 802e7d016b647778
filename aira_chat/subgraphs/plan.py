"""The plan subgraph: read a price rule, format it as a plan, compare it with its source, and check the platform."""

from decimal import Decimal
from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import ValidationError

from aira_chat.documents.document import Document
from aira_chat.drafting.items import Item, under
from aira_chat.drafting.reviews import Reading, Review
from aira_chat.drafting.task import Task
from aira_chat.language.names import short_name
from aira_chat.language.words import slug
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.operations.plans import bills_alike, free_name
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.compare import compare
from aira_chat.pricing.metric_words import stems
from aira_chat.progress import report
from aira_chat.readers.intake.review import (
    assumptions,
    counting_questions,
    counting_warnings,
    phase_questions,
    plan_questions,
)
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.records import Meter, Plan
from aira_chat.subgraphs.formatter import repaired
from aira_chat.subgraphs.plan_sources import plans_in, take_plan


class PlanState(TypedDict, total=False):
    """The task and this turn's sources, never the conversation. `reviews` are by an item's id."""

    book: Book
    task: Task
    readings: list[Reading]
    reviews: dict[str, Review]


def build_plan_graph() -> CompiledStateGraph[PlanState, None, PlanState, PlanState]:
    graph = StateGraph(PlanState).add_sequence([read, format_record, compare_with_source, check_platform])
    graph.add_conditional_edges(START, _first_node).add_edge("check_platform", END)
    return graph.compile(name="plan")


def _first_node(state: PlanState) -> Literal["read", "format_record"]:
    hinted = any(draft.hints != item.read_with for item, draft in _new_plans(state["task"]))
    return "read" if state["readings"] or hinted else "format_record"


def _new_plans(task: Task) -> list[tuple[Item, PlanDraft]]:
    return [(item, item.plan) for item in task.of_kind("create_plan") if item.plan and not item.left_out]


def read(state: PlanState) -> PlanState:
    """With a model, the reader makes two independent readings and compares them."""
    task, context = state["task"], state["book"].context
    report(say("chat.working_on_plan"))
    for reading in state["readings"]:
        found = plans_in(reading.document, context.reader, reading.hints)
        if wanted := [each for each in found if each.name and slug(each.name) == slug(reading.hints.get("plan", ""))]:
            found = wanted
        row = reading.rows[0] if reading.rows else None
        waiting = [
            item for item, draft in _new_plans(task) if row == item.row or (row is None and not draft.has_prices)
        ]
        if reading.subject == "plan" and len(found) > 1:
            task.remove(*waiting)
            for draft in found:
                task.add("create_plan", plan=draft, source=reading.file, read_with=draft.hints)
        elif found or reading.subject == "plan":
            item = waiting[0] if waiting else task.add("create_plan", row, plan=PlanDraft())
            take_plan(item, [_without_what_was_staged(draft, task, row) for draft in found])
            item.source = reading.file or item.source
            _name(item, reading.hints.get("plan"))
    for item, draft in _new_plans(task):
        if draft.hints != item.read_with:
            document = context.open_file(item.source) if item.source else Document.typed("\n".join(task.texts))
            typed = draft.name if "name" in draft.evidence and not draft.evidence["name"].file else None
            item.plan = None
            take_plan(item, plans_in(document, context.reader, draft.hints) or [PlanDraft(hints=draft.hints)])
            _name(item, typed)
    return {"task": task}


def _name(item: Item, name: str | None) -> None:
    if name and item.plan and slug(item.plan.name or "") != slug(name):
        item.plan = item.plan.edited([Edit(path="name", value=name)])


def _without_what_was_staged(draft: PlanDraft, task: Task, row: int | None) -> PlanDraft:
    """A ramp or a charge that is already an operation of the deal is no phase, fee or doubt of its plan."""
    others = [item for item in task.items if item.row == row and item.op not in ("register_customer", "start_deal")]
    if not (marks := [mark for item in others for mark in item.evidence.values() if mark.file]):
        return draft
    questions = [each for each in draft.questions if not any(_overlap(each.evidence, mark) for mark in marks)]
    has_steps = any(item.op in ("give_discount", "change_prices", "pause") for item in others)
    draft = draft.model_copy(update={"questions": questions, "phases": [] if has_steps else draft.phases})
    charged = [mark for item in others if item.op == "add_charge" for mark in item.evidence.values()]
    if any(_overlap(draft.evidence.get("setup_fee"), mark) for mark in charged):
        draft.setup_fee = Decimal(0)  # it is billed in instalments instead
    return draft


def _overlap(one: Evidence | None, other: Evidence) -> bool:
    if not one or (one.file_id, one.page) != (other.file_id, other.page):
        return False
    return (one.start or 0) < (other.end or 0) and (other.start or 0) < (one.end or 0)


def format_record(state: PlanState) -> PlanState:
    """Builds each plan. One that fails validation goes to the formatting agent, and failing that to the operator."""
    task, book, reviews = state["task"], state["book"], {}
    for item, draft in _new_plans(task):
        questions = [] if draft.refusals else plan_questions(draft)
        if book.context.models and any(each.code == "review.does_not_fit" for each in questions):
            item.plan = draft = _mended(draft, book)
            questions = plan_questions(draft)
        questions = questions or ([] if _is_for_a_deal(task, item) else phase_questions(draft))
        review = reviews[item.id] = Review(findings=draft.refusals, checks=draft.checks)
        if not (questions or draft.refusals):
            questions = _on_known_meters(
                review, draft, book.meters, may_ask=not (item.source and _is_for_a_deal(task, item))
            )
        review.questions = under("plan", questions)
    return {"reviews": reviews}


def _mended(draft: PlanDraft, book: Book) -> PlanDraft:
    try:
        build_plan(draft)
    except ValidationError as error:
        assert book.context.models
        return repaired(draft, error, book.context.models) or draft
    return draft


def _is_for_a_deal(task: Task, item: Item) -> bool:
    return any(not other.text("plan") for other in task.of_kind("start_deal", "change_plan", row=item.row))


def _on_known_meters(review: Review, draft: PlanDraft, meters: list[Meter], *, may_ask: bool) -> list[Question]:
    """A metric is counted as the platform's meter of that name counts it. A new one that is a level is asked about."""
    review.record = plan = build_plan(draft)
    review.findings += assumptions(draft)
    settled = set()
    for index, charge in enumerate(plan.charges):
        alike = (meter for meter in meters if stems(charge.meter) in (stems(meter.code), stems(meter.name)))
        if meter := next((each for each in meters if each.code == charge.meter), None) or next(alike, None):
            charge.meter, charge.aggregation = meter.code, meter.aggregation
            settled.add(f"charges.{index}.aggregation")
    questions = [question for question in counting_questions(draft) if question.path not in settled]
    review.findings += counting_warnings(draft) if questions and not may_ask else []
    return questions if may_ask else []


def compare_with_source(state: PlanState) -> PlanState:
    """An edited plan keeps its proof only while it still bills what the formula does."""
    for item, draft in _new_plans(state["task"]):
        review = state["reviews"][item.id]
        if draft.formula_plan and isinstance(plan := review.record, Plan):
            unstated = plan.model_dump(include={"currency", "interval", "setup_fee"})
            # A formula is given its usage, so unless the workbook counts it, any way of counting agrees with it.
            counted = {charge.metric: charge.aggregation for charge in plan.charges}
            formula = draft.formula_plan.model_copy(update=unstated, deep=True)
            for charge in (each for each in formula.charges if each.aggregation == "sum"):
                charge.aggregation = counted.get(charge.metric, "sum")
            comparison = compare(formula, plan)
            review.checks = ["proved"] if comparison.verdict == "equal" else []
            if not review.checks:
                review.findings.append(Finding.of("warning", "plan.left_formula", explanation=comparison.explanation))
    return {"reviews": state["reviews"]}


def check_platform(state: PlanState) -> PlanState:
    """A plan proved to bill the same as one in the catalogue is not made again, and a name is never used twice."""
    task, known = state["task"], list(state["book"].catalogue)
    for item, draft in _new_plans(task):
        review, for_a_deal = state["reviews"][item.id], _is_for_a_deal(task, item)
        if not isinstance(plan := review.record, Plan):
            continue
        if for_a_deal and not draft.name:
            customers = (each.customer for each in task.of_kind("register_customer", row=item.row) if each.customer)
            plan.name = short_name(next((each.legal_name for each in customers if each.legal_name), plan.name))
        namesakes_first = sorted(known, key=lambda other: slug(other.name) != slug(plan.name))
        twin = next((other for other in namesakes_first if bills_alike(plan, other)), None)
        if twin and (for_a_deal or not draft.name or slug(twin.name) == slug(plan.name)):
            review.record, review.existing, review.questions = None, twin, []
            review.findings.append(Finding.of("info", "plan.reused", name=twin.name))
            continue
        review.findings += [Finding.of("warning", "plan.twin", name=twin.name)] if twin else []
        if (free := free_name(plan.name, known)) != plan.name and draft.name and not for_a_deal:
            rename = Option(label=free, edits=[Edit(path="name", value=free)])
            review.questions += under(
                "plan", [Question.of("plan.name_taken", path="name", options=[rename], name=plan.name)]
            )
        plan.name = free
        known.append(plan)
    return {"reviews": state["reviews"]}
