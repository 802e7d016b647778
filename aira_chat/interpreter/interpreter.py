"""A message to an intent and typed edits. Only its router and its reader differ when a model is set."""

from dataclasses import dataclass

from aira_chat.documents.document import Document
from aira_chat.errors import Unsupported
from aira_chat.interpreter.corrections import awaits_source, changes_in
from aira_chat.interpreter.cues import Cues, request_in
from aira_chat.interpreter.intent import Intent, Kind, Router, Situation
from aira_chat.interpreter.new_request import by_the_records, new_request
from aira_chat.interpreter.short_answers import explained_option, picked_option
from aira_chat.language.amounts import find_amounts
from aira_chat.pricing.metric_words import metric_named
from aira_chat.readers.intake.builtin import BuiltinReader
from aira_chat.schemas.plan_values import values_of
from aira_chat.subgraphs.mentions import possible_names
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import REGISTRABLE, Task

_TITLE_CHARACTERS = 200


@dataclass(frozen=True)
class Interpreter:
    router: Router
    services: Services

    def interpret(self, message: Document, files: list[Document], task: Task | None) -> Intent:
        text = message.pages[0].text
        asked = task.asked if task else None
        options = asked.options if asked else []
        if not files and (option := picked_option(text, asked)) is not None:
            if task and task.goal == "unclear":
                return Intent(kind=REGISTRABLE[option])
            return Intent(kind="continue", option=option)
        if task and task.interview is not None and not files and "?" not in text and not Cues(text[:200])("cancel"):
            return Intent(kind="continue")
        labels = tuple(option.label for option in options)
        situation = Situation(task.goal if task else None, asked.text if asked else None, labels, bool(files))
        intent = self.router.route(text, situation)
        if task and intent.kind == task.goal and not files and _adds_to(task, text):
            intent.kind = "continue"
        if task and intent.kind == "continue" and not files:
            intent = new_request(text, task, self.services.platform) or intent
        if task and intent.kind == "question" and not files and _gives_a_usage(text, task):
            intent.kind = "simulate"
        if intent.kind == "documents" and not files:
            intent.kind = by_the_records(text, self.services.platform) or "documents"
        if intent.kind == "documents":
            intent.kind = self._triage(message, files)
        if task and task.goal != "unclear" and intent.kind == "unclear" and not files:
            intent.kind = "continue"
        if task and task.goal == "unclear" and intent.kind == "continue":
            intent.kind = "unclear" if intent.option is None else REGISTRABLE[intent.option]
        if task and intent.kind == "continue" and intent.option is None:
            if files or awaits_source(task):
                intent.is_source = True
            else:
                intent.changes = changes_in(message, task, intent, self.services)
                if asked and _paths_altered(intent, task) <= {asked.path}:
                    intent.option = explained_option(text, asked)
        return intent

    def _triage(self, message: Document, files: list[Document]) -> Kind:
        """With no word on what to register, the documents' shape decides: parties, prices, or both."""
        reader, documents = BuiltinReader(self.services.own_cnpj), files or [message]
        if any(
            file.pages and Cues(file.pages[0].text[:_TITLE_CHARACTERS].strip().partition("\n")[0])("amendment")
            for file in files
        ):
            return "amendment"
        customers = [draft for document in documents for draft in reader.customers(document)]
        if len(customers) > len(documents):
            return "customer"
        has_customer = any(draft.tax_id or draft.questions for draft in customers)
        if any(_states_prices(document, reader) for document in documents):
            return "contract" if has_customer else "plan"
        if has_customer or any(draft.legal_name for draft in customers):
            return "customer"
        return "unclear" if files or Cues(request_in(message.pages[0].text))("create", "vaguely_creates") else "other"


def _paths_altered(intent: Intent, task: Task) -> set[str]:
    """An answer often repeats a price, which alters nothing."""
    plan = task.rows[task.asked_row].plan if task.rows else None
    held = values_of(plan) if plan else {}
    return {
        f"{change.part}.{edit.path}"
        for change in intent.changes
        for edit in change.changes.edits
        if change.part != "plan" or held.get(edit.path) != edit.value
    }


def _adds_to(task: Task, text: str) -> bool:
    """Asking again for the same thing, with no new matter or before any was given, is no new task."""
    return not task.has_content or not (possible_names(text) or any(character.isdigit() for character in text))


def _gives_a_usage(text: str, task: Task) -> bool:
    """A number followed by a metric of the plan in hand, however the question is put."""
    metrics = {charge.metric for row in task.rows[:1] if row.plan for charge in row.plan.charges}
    return any(metric_named(text[amount.end : amount.end + 25], metrics) for amount in find_amounts(text))


def _states_prices(document: Document, reader: BuiltinReader) -> bool:
    try:
        return any(draft.has_prices or (document.workbook and draft.questions) for draft in reader.plans(document, {}))
    except Unsupported:
        return True
