"""Changes to the task that come already typed: operations, edits by path, a picked option, an interview's answer."""

from collections.abc import Mapping
from difflib import get_close_matches

from pydantic import JsonValue

from aira_chat import limits
from aira_chat.book.mending import LIST_PATHS, edit_lists
from aira_chat.drafting.items import TERMS, Item
from aira_chat.drafting.repricing import PRICED, base_plan, open_prices
from aira_chat.drafting.resolving import typed_task
from aira_chat.drafting.task import customer_of
from aira_chat.drafting.unfinished import Unfinished
from aira_chat.errors import AiraError, InvalidEdit
from aira_chat.language.words import words
from aira_chat.messages import number, say
from aira_chat.operations.problems import located
from aira_chat.pricing.build import as_built
from aira_chat.readers.intake.interview import Interview, start
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, overlaps
from aira_chat.schemas.operations import DATES_OF_A_DEAL
from aira_chat.store.measures import measure
from aira_chat.supervisor.work import Work

_MOST_FAULTS = 20


def take_operations(work: Work) -> None:
    operations = work.turn.operations or []
    if not 0 < len(operations) <= limits.OPERATIONS:
        key = "operations.too_many" if operations else "operations.none"
        raise AiraError(say(key, count=number(len(operations)), limit=number(limits.OPERATIONS)))
    task, faults = typed_task(operations)
    if faults:
        given = {at: each.get("op") if isinstance(each := operations[at - 1], dict) else each for at, _ in faults}
        lines = [located(problem, at, given[at]) for at, problem in faults[:_MOST_FAULTS]]
        raise AiraError("\n".join([*lines, say("operations.nothing_proposed")]))
    if work.turn.adding and (in_hand := work.conversation.task) and not in_hand.refused:
        rows: dict[int, int] = {}
        for item in task.items:
            rows[item.row] = in_hand.add(item.op, rows.get(item.row), fields=item.fields).row
    else:
        work.start_task(task)
    work.changed = True


def complete(work: Work) -> None:
    if not (unfinished := Unfinished.of(work.conversation.task)):
        raise AiraError(say("chat.nothing_in_hand"))
    task, item = unfinished.task, unfinished.item
    if task.asked:
        item.close(task.asked)
    task.interview, work.changed = None, True
    for path, value in (work.turn.values or {}).items():
        has_a_head = path.partition(".")[0] in ("fields", "terms") or getattr(item, path.partition(".")[0], None)
        is_a_part = has_a_head and (path != "plan" or isinstance(value, dict)) and path != "customer"
        item.apply([Edit(path=path if is_a_part else f"fields.{path}", value=value)])
    item.read_with = item.plan.hints if item.plan else {}


def answer(work: Work, option: int | None) -> bool:
    """Whether the message was an option, or a step of the interview. An option with no item stands for its words."""
    task, turn = work.task, work.turn
    asked = task.asked
    assert asked
    if option == len(asked.options):
        work.tell("chat.say_it_then")
        return True
    if task.interview is not None and (option is not None or _goes_on(turn.text)):
        said = turn.text if option is None else asked.options[option].label
        task.interview = Interview.model_validate(task.interview).answered(said).model_dump(mode="json")
        work.changed = True
    elif option is not None:
        pick(work, option)
    return work.changed


def _goes_on(text: str) -> bool:
    return "?" not in text and words(text)[:1] not in (["cancela"], ["cancelar"], ["cancel"])


def pick(work: Work, index: int) -> None:
    task = work.task
    assert task.asked
    option, item = task.asked.options[index], task.item_asked_about
    if not item:
        work.turn.text = option.label
        return
    # The plan picked for one customer of a list is the plan for all who have none.
    others = [
        each for each in task.of_kind("start_deal") if task.asked.code == "chat.which_plan" and not each.text("plan")
    ]
    for each in {each.id: each for each in (item, *others)}.values():
        each.close(task.asked)
        named = each.text("customer")
        each.apply(option.edits)
        if each.text("customer") != named:
            leave_the_rest_of_a_name(work, named, option.label)
    work.changed = True


def leave_the_rest_of_a_name(work: Work, named: str | None, chosen: str) -> None:
    """What stood in a name's place may have held a second customer, a denial or a condition."""
    said, kept = words(named or ""), words(chosen)
    if len(others := [word for word in said if not get_close_matches(word, kept, 1, 0.75)]) < len(said) and others:
        work.task.leave(named or "", say("chat.taken_as", name=chosen))


def start_interview(work: Work) -> None:
    """On the plan in hand, or for the deal in hand, or else for a new plan."""
    task = work.conversation.task
    if not (task and task.of_kind("create_plan", "start_deal")):
        task = work.start_task()
    asked = task.item_asked_about
    row = asked.row if asked else task.items[0].row if task.items else None
    item = next(iter(task.of_kind("create_plan", row=row)), None) or task.add("create_plan", row)
    for deal in task.of_kind("start_deal", row=item.row):
        deal.fields = {name: value for name, value in deal.fields.items() if name not in ("plan", "prices")}
    named = PlanDraft(name=item.plan.name if item.plan else None)
    task.interview = start(named if not item.plan or item.plan.refusals else item.plan).model_dump(mode="json")
    task.asked_item, task.refused, work.changed = item.id, False, True


def edit_rows(work: Work) -> None:
    edit_lists(work.task, work.book, work.turn.rows)
    rows = work.task.rows()
    for number_of_row, values in work.turn.rows.items():
        if number_of_row not in rows:
            raise InvalidEdit(say("chat.no_such_row", row=number_of_row + 1))
        _edit_row(work, rows[number_of_row], values)
    if work.task.items and all(item.left_out for item in work.task.items):
        raise InvalidEdit(say("chat.none_ticked"))
    work.changed = True


def _edit_row(work: Work, row: list[Item], values: Mapping[str, JsonValue]) -> None:
    edits: dict[str, list[Edit]] = {}
    for path, value in values.items():
        head, _, rest = path.partition(".")
        if path == "left_out":
            for item in row:
                item.left_out, item.why_out = bool(value), item.why_out * bool(value)
        elif head in LIST_PATHS and row[0].place:
            continue
        elif head == "operations":
            id, _, field = rest.partition(".")
            item = _maker_of(work, row, id)
            if field:
                edits.setdefault(item.id, []).append(Edit(path=f"fields.{field}", value=value))
            else:
                work.task.remove(item)
        else:
            item, path = _holder(work, row, head, rest, value)
            edits.setdefault(item.id, []).extend([Edit(path=path, value=value)] if path else [])
    for id, own in edits.items():
        apply_edits(work, work.task.item(id), own)


def _maker_of(work: Work, row: list[Item], id: str) -> Item:
    """An operation that code derived from another, such as a deal's opening discount, has no item to change."""
    item = work.task.item(next((each.id for each in row if id in work.task.made.get(each.id, [])), f"“{id}”"))
    proposal = work.waiting()
    if proposal and any(each.id == id and each.op != item.op for each in proposal.operations):
        raise InvalidEdit(say("chat.derived_operation"))
    return item


def _holder(work: Work, row: list[Item], head: str, rest: str, value: JsonValue) -> tuple[Item, str]:
    """The item that a released path is about, and the path as that item takes it. An empty one changes nothing."""
    wanted = {
        "customer": ("register_customer", "update_customer"),
        "plan": ("create_plan", *PRICED),
        "terms": ("start_deal", "end_deal"),
    }.get(head, ())
    item = next((each for op in wanted for each in row if each.op == op), None)
    if head == "terms" and not item and rest in TERMS:
        return _term_of_a_change(work, row, rest, value)
    if not item and head == "plan" and any(each.op == "change_plan" for each in row):
        row.append(item := work.task.add("change_prices", row[0].row))
    if not item:
        raise InvalidEdit(say("common.bad_edit", value="", field=f"{head}.{rest}", cause=say("common.no_such_field")))
    if head == "plan" and item.op != "create_plan" and (base := base_plan(item, row, work.book)):
        open_prices(item, base)
    elif head == "plan" and item.plan and not plan_questions(item.plan):
        item.plan = as_built(item.plan)  # so that an edit to a price shown is not discounted again
    return item, f"{head}.{rest}"


def _term_of_a_change(work: Work, row: list[Item], name: str, value: JsonValue) -> tuple[Item, str]:
    """The start of a change is its `from`, and the end of a temporary one its `until`. Any other changes the terms."""
    dated = next((item for item in row if "from" in item.fields), None)
    if name == "start_date" and dated and dated.text("from") != "start":
        return dated, "fields.from"
    if dated and dated.fields.keys() & {"until", "months"} and name in ("end_date", "term_months"):
        return dated, "fields.until" if name == "end_date" else "fields.months"
    if name in ("term_months", "auto_renews"):
        if value:
            raise InvalidEdit(
                say("common.bad_edit", value=value, field=f"terms.{name}", cause=say("chat.give_the_end"))
            )
        return row[0], ""
    if not (item := next((each for each in row if each.op == "change_terms"), None)):
        row.append(item := work.task.add("change_terms", row[0].row, fields={"customer": customer_of(row)}))
    if dated and name not in DATES_OF_A_DEAL:
        item.fields = {"from": dated.fields["from"]} | item.fields
    return item, f"fields.set.{name}"


def apply_edits(work: Work, item: Item, edits: list[Edit]) -> None:
    """Also notes which values had been read, since that is how readers are judged."""
    read = item.all_evidence
    item.apply(edits)
    paths = [edit.path for edit in edits if any(overlaps(edit.path.partition(".")[2], known) for known in read)]
    if paths:
        work.task.corrected += paths
        measure("correction", fields=[path.rpartition(".")[2] for path in paths])
    work.changed = True
