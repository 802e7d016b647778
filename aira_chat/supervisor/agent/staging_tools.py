"""The tools that change the draft. Every value is checked against the operator's own words."""

from difflib import get_close_matches
from typing import Any, Literal

from aira_chat.documents.document import Document
from aira_chat.drafting.grounding import Ungrounded
from aira_chat.drafting.items import Item
from aira_chat.drafting.operations import CORRECT_PLAN
from aira_chat.drafting.task import Task, customer_of
from aira_chat.errors import InvalidEdit
from aira_chat.language.brazil import bare_cnpj
from aira_chat.language.names import name_words
from aira_chat.language.words import words as words_of
from aira_chat.messages import say
from aira_chat.operations.names import customers_called, every_word, find_customer
from aira_chat.operations.problems import Problem
from aira_chat.readers.lists import find_lists, is_a_list
from aira_chat.readers.workbook import read_hints
from aira_chat.schemas.drafts import ContractDraft, CustomerDraft, PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.schemas.proposal import NotApplied
from aira_chat.subgraphs.deal_reading import check_form
from aira_chat.supervisor import editing, writing
from aira_chat.supervisor.agent.coverage import prices_left_behind
from aira_chat.supervisor.agent.session import Session
from aira_chat.supervisor.agent.toolbox import tool
from aira_chat.supervisor.work import Work

_STAGEABLE = (OPERATIONS.keys() - {"create_plan"}) | {CORRECT_PLAN}
_MOST_AT_ONCE = 40
_OF_A_DISCOUNT = {"percent", "amount", "on", "until"}


def task_to_add_to(work: Work, session: Session) -> Task:
    """A refused task is kept only to be corrected, so anything new takes its place."""
    session.has_staged = work.changed = True
    return work.start_task() if work.task.refused and not work.is_new_task else work.task


@tool
def stage(work: Work, session: Session, operations: list[dict[str, Any]]) -> str:
    """Adds operations from the operator's words to the draft."""
    lines, failed = [], []
    for position, raw in enumerate(operations[:_MOST_AT_ONCE], 1):
        try:
            lines.append(f"Staged {raw.get('op')} as id {_staged(work, session, raw).id}.")
        except (Ungrounded, InvalidEdit) as fault:
            advice = " If the operator's own value is bad, stage the rest and say so." * isinstance(fault, InvalidEdit)
            lines.append(f"Error: operation {position} ({raw.get('op')}) was not staged: {fault}{advice}")
            said = raw.get("words")
            quote = said if isinstance(said, str) and said and said in work.turn.text else work.turn.text[:2_000]
            failed.append(NotApplied(quote=quote, reason=say("chat.not_grounded")))
    session.unstaged = session.unstaged[len(lines) :] + failed  # each operation here is another try at one of those
    return "\n".join(
        [*lines, *["Error: the rest were not staged; use a selection."] * (len(operations) > _MOST_AT_ONCE)]
    )


def _staged(work: Work, session: Session, raw: dict[str, Any]) -> Item:
    item = grounded_item(work, session, raw)
    task = task_to_add_to(work, session)
    row = _row_for(task, item)
    return task.add(item.op, row, **{name: value for name, value in item if name not in ("id", "row", "op")})


def grounded_item(work: Work, session: Session, raw: dict[str, Any]) -> Item:
    if not isinstance(op := raw.get("op"), str) or op not in _STAGEABLE:
        raise Ungrounded("there is no such operation" + "; a new plan goes through `read`" * (op == "create_plan"))
    item = Item(id="0", row=0, op=op)
    item.customer, item.terms = (
        CustomerDraft() if op == "register_customer" else None,
        ContractDraft() if op == "start_deal" else None,
    )
    values = {name: value for name, value in raw.items() if name not in ("op", "words", "id")}
    item.apply(grounded_edits(work, session, values, raw.get("words")))
    item.evidence["words"] = session.grounds.quote(raw.get("words")).evidence()
    _check(item)
    return item


def grounded_edits(work: Work, session: Session, values: dict[str, Any], words: object) -> list[Edit]:
    edits = session.grounds.edits(values, words)
    for edit in edits:
        if edit.path.rpartition(".")[2] in ("customer", "billed_to") and isinstance(edit.value, str):
            edit.value = _as_the_operator_named(work, session, edit.value)
    return sorted(edits, key=lambda edit: not edit.path.endswith("country"))  # the other fields are checked by it


def _check(item: Item) -> None:
    if item.op not in ("register_customer", "create_plan", CORRECT_PLAN):
        check_form(item)


def _row_for(task: Task, item: Item) -> int | None:
    """That of the same customer, or of the plan just read for this deal."""
    named = customer_of([item])
    for number, row in task.rows().items():
        new = next((each.customer for each in row if each.customer), None)
        is_the_new_one = (
            new and named and (bare_cnpj(named) == new.tax_id or set() < set(name_words(named)) <= every_word(new))
        )
        if named and item.op != "register_customer" and (named == customer_of(row) or is_the_new_one):
            item.fields = {name: value for name, value in item.fields.items() if name != "customer" or not new}
            return number
    return None


def _as_the_operator_named(work: Work, session: Session, named: str) -> str:
    """The model may not choose between customers whom the operator's words fit equally, nor bring in one unnamed."""
    try:
        customer = find_customer(work.book, named)
    except Problem:
        return named  # it is asked about, or is a customer of this draft
    typed = [word for source in session.grounds.sources for word in words_of(source.text)]
    in_hand = {work.conversation.recent, *(work.proposal.seen if work.waiting() and work.proposal else ())}
    if (customer.tax_id or "").lower() in "".join(typed):
        return named
    said = [
        word for word in name_words(" ".join(sorted(every_word(customer)))) if get_close_matches(word, typed, 1, 0.85)
    ]
    if not said and customer.tax_id not in in_hand:
        raise Ungrounded(f"the operator did not name {customer.legal_name}")
    others = [each for each in customers_called(work.book, " ".join(said))[0] if each.tax_id != customer.tax_id]
    by_its_city = set(words_of(customer.city or "-")) <= set(typed) and all(
        each.city != customer.city for each in others
    )
    is_whole = " ".join(words_of(customer.legal_name or "-")) in " ".join(typed) and all(
        each.legal_name != customer.legal_name for each in others
    )
    return " ".join(said) if others and not (by_its_city or is_whole) else named


@tool
def change(work: Work, session: Session, id: str, set: dict[str, Any], words: str) -> str:
    """Changes only the given fields of a staged operation, nested ones too; null removes one. A new plan's are the
    paths that the draft lists, like {"fixed_fee": "90"}. `words` are the operator's."""
    item, *others = _items_meant(work.task, id, set)
    if item.op in ("create_plan", "register_customer"):
        set = {name if name.partition(".")[0] == "record" else f"record.{name}": value for name, value in set.items()}
    trial = item.copied()
    edits = grounded_edits(work, session, set, words)
    trial.apply(edits)
    _check(trial)
    if work.task.asked and item is work.task.item_asked_about and not work.task.asked.path:
        item.close(work.task.asked)
    editing.apply_edits(work, item, edits)
    for other in others:
        other.apply(edits)
    session.has_staged = True
    return "Changed."


def _items_meant(task: Task, id: str, values: dict[str, Any]) -> list[Item]:
    """An item, a whole group, or the rows of one customer. An answer goes only to those of a group that asked it."""
    asked = task.item_asked_about
    if asked and task.asked and asked.group == id and task.asked.path in [f"fields.{name}" for name in values]:
        return [asked]
    named = [] if id.isdigit() else [item for item in task.items if item.name and _is_called(item, id)]
    if len({item.row for item in named}) == 1:  # a list's row, whose item is told by what is set
        heads = {name.partition(".")[0] for name in values}
        op = "register_customer" if "record" in heads else "give_discount" if heads & _OF_A_DISCOUNT else "start_deal"
        named = [item for item in named if item.op == op] or named
    return task.in_group(id) or (named if len(named) == 1 else [task.item(id)])


def _is_called(item: Item, name: str) -> bool:
    return set() < {*name_words(name)} <= (every_word(item.customer) if item.customer else {*words_of(item.name)})


@tool
def drop(work: Work, session: Session, ids: list[str], words: str) -> str:
    """Removes staged operations, as the operator's `words` ask. For rows of a long list, give customers' names."""
    task, quote = work.task, session.grounds.quote(words)
    rows = task.rows()
    for id in ids:
        if group := task.in_group(id):
            task.remove(*group)
            continue
        named = [row for row in rows.values() if any(_is_called(each, id) for each in row)]
        item = named[0][0] if len(named) == 1 and not id.isdigit() else task.item(id)
        if (item.customer or item.name) and task.is_list:
            for each in rows[item.row]:
                each.left_out = True
        else:
            task.remove(item)
            if (mark := item.evidence.get("words")) and mark.file:
                task.leave(mark.quote, say("chat.you_left_it_out"), mark)
    session.grounds.asked_for.append(quote)
    session.has_staged = work.changed = True
    return "Dropped."


@tool
def read(
    work: Work,
    session: Session,
    source: str,
    what: Literal["customer", "plan", "deal"],
    words: str,
    name: str | None = None,
) -> str:
    """Has checked readers stage what a source says. `source` is a file's name, or "message" for the stretch `words`.
    `what`: customer (only their data, or a pasted list), plan (a new price rule, called `name`), or deal (all of a
    contract, order or amendment, or an e-mail or short table of changes). For a file, `words` are those that ask
    for it."""
    quote = session.grounds.quote(words) if words_of(work.turn.text) or source == "message" else None
    document = Document.typed(quote.text) if quote and source == "message" else file_named(work, source)
    if name and not any(each.find(name) for each in session.grounds.sources):
        raise Ungrounded(f"the operator did not give the name {name!r}")
    task_to_add_to(work, session)
    hints = PlanDraft().edited(read_hints(work.turn.text)).hints | ({"plan": name} if name else {})
    work.read(document, what, hints=hints, is_of_changes=what == "deal" and _is_a_table_of_changes(document))
    session.grounds.asked_for += [quote] if quote else []
    if quote and source == "message":
        session.grounds.used.append(quote)
        for clause in prices_left_behind(session.grounds, quote, name) if what == "plan" else []:
            work.task.leave(clause, say("chat.left_out_of_the_plan"))
    return "Read."


def _is_a_table_of_changes(document: Document) -> bool:
    tables = find_lists(document)
    if not is_a_list(tables) or any({"plan", "street", "zip_code"} & {*table.fields.values()} for table in tables):
        return False
    if sum(len(table.rows) for table in tables) > _MOST_AT_ONCE:
        raise Ungrounded(f"a table of changes may have {_MOST_AT_ONCE} rows; use import_list or stage_many")
    return True


def file_named(work: Work, name: str) -> Document:
    task = work.conversation.task
    files = [*work.turn.files, *work.conversation.last_files, *(task.files if task else [])]
    if not (file := next((each for each in files if each.name == name), None)):
        raise Ungrounded(f"there is no such file; there are: {', '.join(each.name for each in files) or 'none'}")
    return work.context.open_file(file)


@tool
def not_applied(work: Work, session: Session, words: str, reason: str) -> str:
    """Tells the operator of a part of their message that is not carried out, and why, in their language."""
    quote = session.grounds.quote(words)
    session.grounds.used.append(quote)
    session.grounds.asked_for.append(quote)
    session.left.append(NotApplied(quote=quote.text, reason=reason[:300]))
    return "Noted."


@tool
def ask(work: Work, session: Session, question: str, options: list[str] | None = None) -> str:
    """Ends the turn with a question, and holds any proposal back until it is answered."""
    if invented := session.invented_figures(" ".join([question, *(options or [])])):
        raise Ungrounded(f"nobody gave {', '.join(invented)}")
    labels = [Option(label=each[:200]) for each in (options or [])[:8]]
    session.question = Question(code="agent.question", text=question[:1000], options=labels)
    return "Asked."


@tool
def draft(
    work: Work,
    session: Session,
    action: Literal["pick", "set_aside", "discard", "resume", "interview"],
    option: int | None = None,
) -> str:
    """pick: the open question's `option`, when the operator chose it. set_aside: begin a new draft. discard: only when
    the operator gives up all of it. interview: build a plan step by step."""
    task = work.conversation.task
    if action == "pick":
        if not (task and task.item_asked_about and task.asked and option and 0 < option <= len(task.asked.options)):
            raise Ungrounded("there is no such option")
        editing.pick(work, option - 1)
        session.grounds.asked_for.append(session.grounds.quote(work.turn.text[:100]))
    elif action == "set_aside":
        work.start_task()
    elif action == "discard":
        session.discards = bool(task)
    else:
        (writing.resume if action == "resume" else editing.start_interview)(work)
    return "Done."
