"""The tools for many deals at once. One call stands for any number of rows, which code finds and adds up."""

from collections import Counter
from decimal import Decimal
from typing import Any, Literal

from aira_chat.book.bulk import BULK_OPERATIONS, add_group, group_for
from aira_chat.book.deal_rows import AMOUNTS
from aira_chat.book.importing import add_list
from aira_chat.book.mending import read_as
from aira_chat.book.outline import around
from aira_chat.documents.document import Document
from aira_chat.drafting.grounding import Grounds, Ungrounded
from aira_chat.drafting.operations import DEAL_START
from aira_chat.language.words import words as words_of
from aira_chat.readers.lists import find_lists
from aira_chat.readers.model.source import Source
from aira_chat.schemas.book import HowToRead, Query, Selection
from aira_chat.schemas.fields import plain
from aira_chat.supervisor import lookups
from aira_chat.supervisor.agent.lookup_tools import known
from aira_chat.supervisor.agent.session import Session
from aira_chat.supervisor.agent.staging_tools import file_named, grounded_edits, grounded_item, task_to_add_to
from aira_chat.supervisor.agent.toolbox import tool
from aira_chat.supervisor.work import Work


@tool
def deals(
    work: Work,
    session: Session,
    what: Literal["deals", "mrr", "discounts", "no_deal"],
    show: Literal["all", "names", "nothing"],
    where: dict[str, Any] | None = None,
) -> str:
    """Answers about the book, with totals; mrr is also by plan. `show` is what code shows the operator of it. `where`
    may have: on (a day), plans [], status [future, active, paused, ended] (default: in force), index (a name, any,
    none), discount and negotiated (booleans), names [], except [], and the periods anniversary (with index any: due an
    adjustment), starts, ends, renews, each like "2030-03" or "2030-01-01..2030-06-30"."""
    selection = Selection.model_validate(where or {})
    found = lookups.ask_the_book(work, Query(topic=what, where=selection))
    if show == "nothing":
        return known(session, found.text())
    work.turn.said.append(found.text(only_names=show == "names"))
    return known(session, f"{found.text()}\nThe operator has been shown this; do not list it again.")


@tool
def stage_many(work: Work, session: Session, operation: dict[str, Any], where: dict[str, Any]) -> str:
    """Stages an operation, with no customer, for each deal that meets `where` (see deals) on the operation's first
    day. With no percent, adjust_prices looks up each deal's own index; with no `from`, it starts on each anniversary.
    cancel's `operation` is a kind, like give_discount."""
    if operation.get("op") not in BULK_OPERATIONS or {"customer", "deal"} & operation.keys():
        raise Ungrounded(f"give one of {', '.join(BULK_OPERATIONS)}, with no customer or deal")
    selection = Selection.model_validate(where)
    pattern = grounded_item(work, session, operation)
    for names in (selection.names, selection.exceptions):
        checked = (grounded_edits(work, session, {"customer": name}, operation.get("words")) for name in names)
        names[:] = [str(edit.value) for (edit,) in checked]
    group = group_for(work.book, pattern, selection)
    id = add_group(task_to_add_to(work, session), group)
    ticked = sum(not item.left_out for item in group.items)
    others = Counter(item.why_out for item in group.items if item.left_out)
    lines = [f"Staged as id {id}, for {ticked} rows: {selection.model_dump_json(exclude_defaults=True)}"]
    lines += [f"{count} unticked: {why}" for why, count in others.most_common(5)]
    return known(session, "\n".join([*lines, *["To choose otherwise, drop it and stage again."] * bool(others)]))


@tool
def import_list(
    work: Work, session: Session, file: str, words: str, columns: dict[str, str | None] | None = None,
    every_row: dict[str, str] | None = None, legend: dict[str, str] | None = None,
    only: dict[str, list[str]] | None = None, customers_only: bool | None = None,
) -> str:  # fmt: skip
    """Stages a file's list of customers with their deals; call it again to correct. Give only what its outline reads
    otherwise: `columns` {heading: field or null}, `every_row` {field: value where a row has none}, `legend` {cell:
    what it stands for}, `only` {heading: [values of the rows to keep]}."""
    document = file_named(work, file)
    if not (tables := find_lists(document, any_table=True)):
        raise Ungrounded("it has no table")
    notes = Grounds([Source(Document.typed(around(document, tables) or "-"))], work.context.today())
    values = {name: _for_every_row(name, value, words, session, notes) for name, value in (every_row or {}).items()}
    for meaning in (legend or {}).values():
        is_said = any(each.find(meaning) for each in (*session.grounds.sources, *notes.sources))
        if meaning and not (is_said or work.book.plan(meaning)):
            raise Ungrounded(f"legend: {meaning!r} is no plan, and neither the file nor the operator says it")
    session.grounds.asked_for += [session.grounds.quote(words)] if words_of(work.turn.text) else []
    given = {"columns": columns, "every_row": values, "legend": legend, "only": only, "customers_only": customers_only}
    changes = {name: value for name, value in given.items() if value is not None}
    task = task_to_add_to(work, session)
    if source := next((each for each in task.imports if each.file and each.file.id == document.id), None):
        read_as(task, source, work.book, **changes)
    else:
        add_list(task, document, work.book, HowToRead.model_validate(changes))
    return "Staged."


def _for_every_row(field: str, value: str, words: str, session: Session, notes: Grounds) -> str:
    """The value as a cell would hold it. It must stand in the operator's words, or in the text around the list."""
    name = field.partition(":")[0]
    if name == "discount":
        raise Ungrounded("every_row takes discount_percent or discount_amount")
    if not value or name in ("discount_on", "date_order"):
        return value
    if (name, value) == ("discount_from", DEAL_START):
        return ""
    value = value.removesuffix("%") if name in AMOUNTS else value
    checked = {name.removeprefix("discount_").removeprefix("changes_"): value}
    try:
        session.grounds.edits(checked, words)
    except Ungrounded as fault:
        try:
            notes.edits(checked, notes.sources[0].text[:200])
        except Ungrounded:
            raise fault from None
    return plain(Decimal(value)).replace(".", ",") + "%" * (name == "discount_percent") if name in AMOUNTS else value
