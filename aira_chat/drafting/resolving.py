"""Turns a task into changes to propose, a question, or a last word."""

from dataclasses import dataclass, field

from aira_chat.describe import customer_title, describe
from aira_chat.drafting.currency import check_currency
from aira_chat.drafting.items import Item, under
from aira_chat.drafting.operations import fields_of, operations_of
from aira_chat.drafting.reviews import Review
from aira_chat.drafting.task import Task, customer_of
from aira_chat.messages import listed, number, say
from aira_chat.operations import risks
from aira_chat.operations.batch import Batch, Origin
from aira_chat.operations.book import Book
from aira_chat.operations.customers import differences
from aira_chat.operations.names import MOST_OPTIONS
from aira_chat.operations.problems import Missing, Problem, choice, parse_operation
from aira_chat.operations.proposing import Changes, changes_of, unchanged
from aira_chat.operations.sentences import title
from aira_chat.progress import report
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import LeftOut, NotApplied

GO_ON = "chat.go_on_without"  # asked about words that were not understood, which may bear on any row
_RECORDS = ("register_customer", "create_plan")
# No answer to these would mend the operation.
_FINAL = {
    f"operations.{name}"
    for name in ("no_deal", "has_this_deal", "registered", "no_proposal", "nothing_to_undo", "changed_outside")
} | {"customer.incomplete", "customer.cnpj_is_fixed"}
_ASKED_IN_WORDS = {
    "customer": "chat.which_customer",
    "plan": "chat.which_plan",
    "start_date": "contract.when_starts",
    "from": "contract.from_when",
    "last_day": "contract.when_ends",
    "prices": "contract.what_changes",
    "set": "contract.what_changes",
}


@dataclass
class Obstacle:
    """Why a row cannot be proposed: questions about an item, a refusal, or a `closing` word that ends it.

    `shared_with` are the other items of its group that have the same question.
    """

    item: Item
    questions: list[Question] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    closing: str | None = None
    problem: Problem | None = None
    shared_with: list[str] = field(default_factory=list)

    @property
    def is_about_a_known_deal(self) -> bool:
        """Whether a list's row differs from its deal in a way that no mending of the file would settle."""
        return bool(self.problem and self.problem.code.startswith("importing."))

    @property
    def holds_the_list(self) -> bool:
        """Whether its question is about a whole request, so that leaving one row out would be no answer to it."""
        if not self.questions:
            return False
        code = self.questions[0].code
        is_about_a_rate = code.startswith("indices.") or code == "operations.price_or_rate"
        return bool(self.item.group) and (is_about_a_rate or isinstance(self.problem, Missing))

    @property
    def reasons(self) -> list[str]:
        return self.refusals or [question.text for question in self.questions] or [self.closing or ""]


@dataclass
class Resolution:
    """It has `changes` to propose, an `obstacle`, or a `question` that is about no one item.

    `made` has the ids of each item's operations.
    """

    changes: Changes | None = None
    obstacle: Obstacle | None = None
    question: Question | None = None
    left_out: list[LeftOut] = field(default_factory=list)
    not_applied: list[NotApplied] = field(default_factory=list)
    made: dict[str, list[str]] = field(default_factory=dict)


def resolve(task: Task, reviews: dict[str, Review], book: Book) -> Resolution:
    if question := next((each.question for each in task.imports if each.question), None):
        return Resolution(question=question, not_applied=task.not_applied)
    if doubted := next((item for item in task.items if any(each.code == GO_ON for each in item.questions)), None):
        asked = [each for each in doubted.questions if each.code == GO_ON]
        group = [item.id for item in task.in_group(doubted.group) if item is not doubted]
        return Resolution(obstacle=Obstacle(doubted, asked, shared_with=group), not_applied=task.not_applied)
    rows = task.rows()
    blocked = {at: found for at, row in rows.items() if (found := _before_the_batch(row, reviews))}
    unused = [each for source in task.imports for each in source.not_applied]
    resolution = Resolution(not_applied=[*task.not_applied, *unused, *_dismissed(task)])
    changes = None
    while len(blocked) < len(rows) and not _stops_everything(task, blocked):
        count = len(blocked)
        changes = _try_batch(rows, blocked, reviews, Batch(book, task.lookalikes), resolution)
        if len(blocked) == count:
            break
        changes = None  # the other rows may have counted on the ones just left out
    if len(rows) > 1:
        omitted = {at: each for at, each in sorted(blocked.items()) if task.is_list or each.closing}
        resolution.left_out = [_left_out(rows[at], each) for at, each in omitted.items()]
    imported = (row for at, row in rows.items() if at not in blocked and row[0].place)
    same = sum(not any(resolution.made.get(item.id) for item in row) for row in imported)
    if changes and changes.batch.operations:
        noted = (each for at, row in rows.items() if at not in blocked for each in _findings(row, reviews))
        changes.findings += {each.message: each for each in noted}.values()
        changes.findings += [Finding.of("info", "importing.unchanged", count=number(same))] if same else []
        resolution.changes = changes
    elif changes and (doubt := next((each for each in blocked.values() if each.is_about_a_known_deal), None)):
        resolution.obstacle, resolution.left_out = doubt, []
    elif changes:
        closing = say("importing.nothing_changes", count=number(same)) if same else _nothing_changes(changes.batch)
        resolution.obstacle = Obstacle(task.items[0], closing=closing)
    else:
        resolution.obstacle = first = _first(task, blocked, resolution)
        alike = (each for each in blocked.values() if each is not first and each.reasons == first.reasons)
        first.shared_with = [each.item.id for each in alike if first.item.group and each.item.group == first.item.group]
    return resolution


def _stops_everything(task: Task, blocked: dict[int, Obstacle]) -> bool:
    return any(each.holds_the_list if task.is_list else not each.closing for each in blocked.values())


def _first(task: Task, blocked: dict[int, Obstacle], resolution: Resolution) -> Obstacle:
    """A list with nothing ready has only its questions left. When its rows share one, it is asked once."""
    obstacles = [each for _, each in sorted(blocked.items())]
    asking = next((each for each in obstacles if each.questions and not each.refusals), None)
    if len(obstacles) == 1 and not task.is_list and not resolution.left_out:
        return obstacles[0]
    if not task.is_list:
        fallback = Obstacle(obstacles[0].item, closing=say("chat.no_rows"))
        return next((each for each in obstacles if each.refusals), asking or fallback)
    if holding := next((each for each in obstacles if each.holds_the_list), None):
        resolution.left_out = []
        return holding
    if asking and len({row.reason for row in resolution.left_out}) == 1:
        resolution.left_out = []
    return asking or (obstacles[0] if len(obstacles) == 1 else Obstacle(obstacles[0].item, closing=say("chat.no_rows")))


def _before_the_batch(row: list[Item], reviews: dict[str, Review]) -> Obstacle | None:
    """What the readers and the subgraphs found. Other items' holes are asked about in the same message."""
    if any(item.left_out for item in row):
        return Obstacle(row[0], closing=row[0].why_out or say("chat.unticked"))
    for item in row:
        review = reviews.get(item.id, Review())
        if refusals := [each.message for each in item.refusals] + review.refusals:
            return Obstacle(item, refusals=refusals)
        if review.existing and len(row) == 1:
            return Obstacle(item, closing=_exists(item, review))
    asking = [(item, found) for item in row if (found := _doubts(item, reviews))]
    if not asking:
        return None
    holes = [question for item in row if item.op == "start_deal" for question in _start_missing(item, row, reviews)]
    return Obstacle(asking[0][0], [question for _, found in asking for question in found] + holes)


def _doubts(item: Item, reviews: dict[str, Review]) -> list[Question]:
    if item.id in reviews:
        return item.questions + reviews[item.id].questions
    of_prices = under("plan", plan_questions(item.plan)) if item.plan and item.base else []
    return item.questions + under("terms", item.terms.questions if item.terms else []) + of_prices


def _start_missing(item: Item, row: list[Item], reviews: dict[str, Review]) -> list[Question]:
    is_asked = item.terms and item.terms.questions
    known = is_asked or "start_date" in fields_of(item, row, reviews)
    return [] if known else [Question.of("contract.when_starts", path="fields.start_date")]


def _exists(item: Item, review: Review) -> str:
    assert review.existing
    key = "customer.exists" if item.op == "register_customer" else "plan.exists"
    return "\n".join([say(key), describe(review.existing), *(each.message for each in _differences(item, review))])


def _differences(item: Item, review: Review) -> list[Finding]:
    """What the source says otherwise than the platform, which is never overwritten unasked."""
    known = review.existing
    fields = differences(item.customer, known) if item.customer and isinstance(known, CustomerDraft) else []
    return [Finding.of("warning", "customer.differs", fields=listed(fields))] if fields else []


def _try_batch(
    rows: dict[int, list[Item]], blocked: dict[int, Obstacle], reviews: dict[str, Review], batch: Batch, out: Resolution
) -> Changes | None:
    """Adds to `blocked` each row that an operation or the platform stops. New records go first, for the rest to use."""
    book, count = batch.book, len(blocked)
    items = sorted((item for row in rows.values() for item in row), key=lambda it: (it.op not in _RECORDS, int(it.id)))
    for index, item in enumerate(items):
        if index % 500 == 499:
            report(say("chat.checking_rows", done=index + 1, count=len(items)))
        if item.row not in blocked:
            first, review = len(batch.operations), reviews.get(item.id, Review())
            points = item.plan.source_points if item.plan else []
            try:
                for operation in operations_of(item, rows[item.row], reviews, batch):
                    batch.add(operation, Origin(item.row, item.all_evidence, review.checks, points))
                    if len(batch.operations) == first + 1:
                        check_currency(item, batch)
            except Problem as problem:
                blocked[item.row] = _from_problem(item, problem, book)
            out.made[item.id] = [each.id or "" for each in batch.operations[first:]]
    if len(blocked) > count:
        return None
    changes = changes_of(batch)
    for at, refusals in changes.refusals.items():
        blocked[at] = Obstacle(rows[at][0], refusals=list(dict.fromkeys(refusals)))
    return changes


def _from_problem(item: Item, problem: Problem, book: Book) -> Obstacle:
    if problem.code in _FINAL:
        return Obstacle(item, refusals=[str(problem)], problem=problem)
    options, code, text = problem.options, problem.code, str(problem)
    values = {"operation": title(item.op), "field": field_label(problem.field)}
    if isinstance(problem, Missing):
        text = say(code := _ASKED_IN_WORDS.get(problem.field, "chat.missing_field"), **values)
        if problem.field == "plan":
            options = [choice(plan.name, "plan", plan.name) for plan in book.catalogue[-MOST_OPTIONS:]]
    elif not text[0].isupper():  # a cause alone, as validation gives it
        text = say("chat.bad_field", cause=text, **values)
    question = Question(code=code, text=text, path=problem.field, options=options)
    return Obstacle(item, under("fields", [question]), problem=problem)


def _findings(row: list[Item], reviews: dict[str, Review]) -> list[Finding]:
    found = []
    for item in row:
        review = reviews.get(item.id, Review())
        found += [each for draft in item.drafts for each in (*draft.findings, *risks.read_by_ocr(draft))]
        found += review.findings + _differences(item, review)
        if isinstance(review.existing, CustomerDraft):
            found.append(Finding.of("info", "contract.known_customer", name=review.existing.legal_name))
        if item.terms:
            stated = fields_of(item, row, reviews).keys() | item.terms.evidence.keys()
            found += [Finding.of("info", "contract.no_end")] * stated.isdisjoint({"end_date", "auto_renews"})
            found += [Finding.of("info", "contract.no_due")] * stated.isdisjoint({"due_day", "due_days"})
    return [each for each in found if each.code != "review.dismissed"]


def _dismissed(task: Task) -> list[NotApplied]:
    findings = (each for item in task.items for draft in item.drafts for each in draft.findings)
    passages = {
        (" ".join(each.evidence.quote.split()), each.message): each.evidence
        for each in findings
        if each.code == "review.dismissed" and each.evidence
    }
    listed_whole = say("chat.left_out_of_the_plan")
    return [
        NotApplied(
            quote=quote, reason=listed_whole if why == say("review.dismissed", quote=quote) else why, evidence=at
        )
        for (quote, why), at in passages.items()
    ]


def _nothing_changes(batch: Batch) -> str:
    return "\n".join(finding.message for finding in unchanged(batch)[:20]) or say("contract.nothing_changes")


def _left_out(row: list[Item], obstacle: Obstacle) -> LeftOut:
    customer = next((item.customer for item in row if item.customer), CustomerDraft())
    marks = [*(finding.evidence for finding in customer.refusals), *row[0].all_evidence.values()]
    place = row[0].place or next((mark.place for mark in marks if mark), "")
    reasons = (each.partition("\n")[0] for each in obstacle.reasons)
    reason = " ".join(
        each.partition("): ")[2] or each if place and each.startswith(place) else each for each in reasons
    )
    plan_name = next((item.plan.name for item in row if item.plan), None)
    line = next((mark.cell.capitalize() for mark in marks if mark and mark.cell and mark.page), None)
    name = customer_title(customer) or row[0].name or customer_of(row)
    return LeftOut(
        row=row[0].row,
        name=name or plan_name or line or say("chat.row", row=row[0].row + 1),
        place=place,
        reason=reason,
        unticked=any(item.left_out for item in row),
        customer=customer.model_copy(update={"evidence": {}, "questions": []}),
    )


def typed_task(operations: list[object]) -> tuple[Task, list[tuple[int, Problem]]]:
    """A program's batch as a task with a row for each customer, and the faults of form with their positions."""
    task, faults = Task(), []
    rows: dict[str | None, int] = {}
    for position, fields in enumerate(operations, 1):
        try:
            operation = parse_operation(fields)
        except Problem as problem:
            faults.append((position, problem))
            continue
        whose = getattr(getattr(operation, "record", None), "tax_id", operation.customer)
        given = operation.as_json()
        rows[whose] = task.add(given.pop("op"), rows.get(whose) if whose else None, fields=given).row
    return task, faults
