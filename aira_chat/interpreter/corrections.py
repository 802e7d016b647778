"""A message in mid-task, as typed edits to the drafts."""

import re
from decimal import Decimal

from aira_chat.documents.document import Document
from aira_chat.interpreter.cues import Cues
from aira_chat.interpreter.intent import Intent
from aira_chat.language.amounts import Written, find_amounts
from aira_chat.language.dates import find_dates
from aira_chat.language.words import fold, words
from aira_chat.readers.formula import read_formula
from aira_chat.readers.prices import read_plan_name
from aira_chat.readers.swaps import swaps_in
from aira_chat.readers.workbook import read_hints
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Changes, Edit, Question
from aira_chat.schemas.plan_values import values_of
from aira_chat.subgraphs.contract.repricing import adjustment_in
from aira_chat.subgraphs.contract.term import dates_of_change, term_changes
from aira_chat.subgraphs.mentions import name_words, plan_named, possible_names
from aira_chat.subgraphs.plan_sources import for_one_customer
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import CONTRACT_CHANGES, Part, Row, RowChange, Task, as_seen_by

_SWAPPABLE = ("_fee", "unit_price", "included", "up_to", "minimum", "maximum")
_BESIDE_A_NUMBER = {"o", "os", "a", "as", "de", "dia", "the"}
_SLIP = re.compile(
    r"(?<![\d.,/-])\d[\d.,-]{0,12}[.,… ]{1,5}(?:n[aã]o,? )?"
    r"(?:op[sa]|pera(?:[ií]|a[ií])?|quer dizer|ali[aá]s|digo|minto)[,.!]? (?=\d)",
    re.IGNORECASE,
)
_ROW_NUMBER = re.compile(r"\b(?:item|registro|record)\s(\d{1,6})\b")


def awaits_source(task: Task) -> bool:
    """Whether the open question is about something that has no draft yet, so that the answer is read whole."""
    if not task.rows or not task.asked:
        return False
    row, path = task.rows[task.asked_row], task.asked.path or ""
    if path.startswith("customer"):
        return not (row.customer.evidence or row.customer.tax_id) and (
            task.goal != "customer" or not row.customer.questions
        )
    return path.startswith("plan") and not (row.plan and (row.plan.has_prices or row.plan.questions))


def changes_in(message: Document, task: Task, intent: Intent, services: Services) -> list[RowChange]:
    # "Franquia 70, ops, 65" says 65. Spaces keep the offsets of the rest.
    text = _SLIP.sub(lambda slip: " " * len(slip[0]), message.pages[0].text)
    message = Document.typed(text)
    rows = _rows_named(text, task) if len(task.rows) > 1 else []
    if rows and (ticks := _ticks(text, rows, task)):
        return ticks
    if len(task.rows) > 1 and len(rows) != 1 and not task.asked:
        return []
    index = rows[0] if len(rows) == 1 else task.asked_row
    found = _by_part(message, task, task.rows[index], intent, services)
    # Each reader sees the whole message, so one reader's doubt is often another's value.
    understood = {part: changes for part, changes in found.items() if changes.edits}
    understood = understood or _swapped_number(message, task.rows[index])
    doubted = {part: changes for part, changes in found.items() if changes.questions}
    if task.asked and task.asked.options and not any(character.isdigit() for character in text):
        doubted = {}  # a missed option is asked again, not turned into a doubt about the plan
    return [RowChange(row=index, part=part, changes=changes) for part, changes in (understood or doubted).items()]


def _swapped_number(message: Document, row: Row) -> dict[Part | None, Changes]:
    """ "Não é 260, é 620" changes the one number of the plan or the terms that is 260."""
    page = message.pages[0]
    held = {f"plan.{path}": value for path, value in (values_of(row.plan) if row.plan else {}).items()}
    held = {path: value for path, value in held.items() if path.endswith(_SWAPPABLE)}
    held["terms.due_day"] = row.terms.due_day
    for spans in swaps_in(page.text):
        old, new = (_bare_amount(page.text[slice(*span)]) for span in spans)
        paths = [path for path, value in held.items() if old and value and Decimal(value) == old.value]
        if old and new and old.percent == new.percent and len(paths) == 1:
            edit = Edit(path=paths[0], value=str(new.value), evidence=message.evidence(page, *spans[1]))
            return {None: Changes(edits=[edit])}
    return {}


def _bare_amount(text: str) -> Written | None:
    """One amount with no word beside it that could say what it is of."""
    found = find_amounts(text)
    if len(found) != 1 or found[0].ambiguous:
        return None
    return found[0] if set(words(text[: found[0].start] + text[found[0].end :])) <= _BESIDE_A_NUMBER else None


def _ticks(text: str, rows: list[int], task: Task) -> list[RowChange]:
    """ "Tira a Fulana", "não tira a Fulana", "só a Fulana"."""
    cues = Cues(text[:200])
    if len(text.split()) > 8 or cues("customer_field", "contract_field") or not cues("leave_out", "keep_only"):
        return []
    if cues("leave_out"):
        left_out = dict.fromkeys(rows, not cues("denies"))
    else:
        left_out = {index: index not in rows for index in range(len(task.rows))}
    return [
        RowChange(row=index, changes=Changes(edits=[Edit(path="left_out", value=out)]))
        for index, out in left_out.items()
    ]


def _rows_named(text: str, task: Task) -> list[int]:
    if numbered := _ROW_NUMBER.search(fold(text)):
        return [int(numbered[1]) - 1] if 0 < int(numbered[1]) <= len(task.rows) else []
    names = [set(name_words(row.customer.legal_name or (row.plan and row.plan.name) or "")) for row in task.rows]
    matches = ([index for index, name in enumerate(names) if set(said) <= name] for said in possible_names(text))
    return [found[0] for found in matches if len(found) == 1]


def _by_part(message: Document, task: Task, row: Row, intent: Intent, services: Services) -> dict[Part | None, Changes]:
    found: dict[Part | None, Changes] = {}
    if task.goal in ("customer", "update", "contract") and "customer" in intent.parts:
        found["customer"] = services.reader.customer_changes(message, row.customer, as_seen_by("customer", task.asked))
    if task.goal in ("contract", *CONTRACT_CHANGES):
        if "terms" in intent.parts:
            found["terms"] = _terms(message, task, services)
        found[None] = _row_changes(message, task, row, intent, services)
    if "plan" not in intent.parts or found.get(None, Changes()).edits:
        return found
    if row.plan:
        found["plan"] = _plan(message, row.plan, as_seen_by("plan", task.asked), services)
    elif row.plan_name and task.goal == "contract":
        stored = services.platform.find_plan(row.plan_name)
        own = stored and for_one_customer(stored.record, message, services)
        if own and (own.evidence or not any(changes.edits for changes in found.values())):
            found[None] = Changes(
                edits=[Edit(path="plan", value=own.model_dump(mode="json")), Edit(path="plan_name", value=None)]
            )
    return found


def _terms(message: Document, task: Task, services: Services) -> Changes:
    asked, page = as_seen_by("terms", task.asked), message.pages[0]
    dates = find_dates(page.text, services.today())
    if task.goal != "ending" and asked and asked.path in ("start_date", "end_date") and len(dates) == 1:
        bare = len(page.text) - (dates[0].end - dates[0].start) < 8
        if bare and not dates[0].ambiguous and (dates[0].has_day or asked.path == "start_date"):
            evidence = message.evidence(page, dates[0].start, dates[0].end)
            return Changes(edits=[Edit(path=asked.path, value=str(dates[0].value), evidence=evidence)])
    return term_changes(message, services) if task.goal == "contract" else dates_of_change(task.goal, message, services)


def _row_changes(message: Document, task: Task, row: Row, intent: Intent, services: Services) -> Changes:
    is_adjusting = task.goal == "adjustment" or row.percent is not None
    if task.goal in ("adjustment", "amendment") and (adjustment := adjustment_in(message, row, is_adjusting)).edits:
        return adjustment
    if task.goal in ("contract", "amendment", "correction") and (other := plan_named(intent.plan, services.platform)):
        return Changes(edits=[Edit(path="plan_name", value=other.name)] if other.name != row.plan_name else [])
    return Changes()


def _plan(message: Document, draft: PlanDraft, asked: Question | None, services: Services) -> Changes:
    text = message.pages[0].text
    if formula := read_formula(message, {}):
        kept = {
            name: getattr(formula, name) or getattr(draft, name)
            for name in ("currency", "interval", "setup_fee", "phases")
        }
        renamed = formula.model_copy(update={"name": read_plan_name(text) or draft.name, "hints": draft.hints, **kept})
        return Changes(edits=[Edit(path="", value=renamed.model_dump(mode="json"))])
    if (draft.formula_plan or (asked and (asked.path or "").startswith("hints"))) and (hints := read_hints(text)):
        return Changes(edits=hints)
    changes = services.reader.plan_changes(message, draft, asked)
    could_be_a_name = len(text.split()) <= 4 and (text[:1].isupper() or len(text.split()) == 1) and possible_names(text)
    if asked and asked.path == "name" and not changes.edits and could_be_a_name:
        return Changes(edits=[Edit(path="name", value=read_plan_name(text) or text.strip(" .\"“”'"))])
    return changes
