"""The tools for many deals at once. One call stands for any number of rows, which code finds and adds up."""

from collections import Counter
from typing import Any, Literal

from aira_chat.book.bulk import BULK_OPERATIONS, add_group, group_for
from aira_chat.drafting.grounding import Ungrounded
from aira_chat.schemas.book import Query, Selection
from aira_chat.supervisor import lookups
from aira_chat.supervisor.agent.lookup_tools import known
from aira_chat.supervisor.agent.session import Session
from aira_chat.supervisor.agent.staging_tools import grounded_edits, grounded_item, task_to_add_to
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
    """Stages an operation, with no customer, for each deal that meets `where` (see deals) on its first day. With no
    percent, adjust_prices looks up each deal's own index; with no `from`, it starts on each anniversary. cancel's
    `operation` is a kind, like give_discount."""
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
    return known(session, "\n".join([*lines, *(f"{count} unticked: {why}" for why, count in others.most_common(5))]))
