"""One operation for every deal of a selection, staged as a group with a row for each deal."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from pydantic import JsonValue

from aira_chat.api_client.indices import index_key
from aira_chat.book.selection import Deal, select
from aira_chat.drafting.items import Item
from aira_chat.drafting.operations import DEAL_START
from aira_chat.drafting.task import Task
from aira_chat.errors import AiraError
from aira_chat.messages import day, say
from aira_chat.operations.book import Book
from aira_chat.schemas.book import Selection
from aira_chat.schemas.operations import OPERATIONS, OnCustomer

BULK_OPERATIONS = [name for name, model in OPERATIONS.items() if issubclass(model, OnCustomer)]
_ONCE_A_CUSTOMER = ("update_customer", "start_deal", "add_charge", "grant_credit")


@dataclass(frozen=True)
class Group:
    """`text` is the selection in words. The items are not in a task yet."""

    text: str
    items: list[Item]
    missed: list[str]


def group_for(book: Book, pattern: Item, where: Selection) -> Group:
    """`pattern` is the operation with no customer. A deal that only just misses the selection gets an unticked row."""
    selected = select(book, where.model_copy(update={"on": where.on or _day_of(pattern)}))
    reasons = [(deal, _why_not(deal, pattern, where)) for deal in selected.deals]
    reasons += [(deal, say("book.excepted")) for deal in selected.excepted]
    reasons += [(deal, say("book.not_started", start=day(deal.line.start_date))) for deal in selected.not_started]
    items: dict[object, Item] = {}
    for deal, reason in reasons:
        for fields in _own_fields(deal, pattern, where):
            own = {"fields": pattern.fields | fields, "name": deal.name, "left_out": bool(reason), "why_out": reason}
            key = (deal.line.tax_id, fields.get("deal"), fields.get("operation"))
            items.setdefault(key, pattern.model_copy(update=own))
    if all(item.left_out for item in items.values()):
        others = [f"- {item.name}: {item.why_out}" for item in list(items.values())[:10]]
        raise AiraError("\n".join([say("book.nobody", selection=selected.text), *others, *book.caveats]))
    return Group(" ".join([f"{selected.text}.", *book.caveats]), list(items.values()), selected.missed)


def add_group(task: Task, group: Group) -> str:
    """Returns its id. Operations on one deal share a row, unless one of them is unticked."""
    id = f"g{task.last_id + 1}"
    rows = {_whose(item): item.row for item in task.items if item.group and not item.left_out}
    for item in group.items:
        values = {name: value for name, value in item if name not in ("id", "row", "op", "group")}
        task.add(item.op, None if item.left_out else rows.get(_whose(item)), group=id, **values)
    for name in group.missed:
        task.leave(name, say("book.no_such_deal"))
    task.selections[id], task.is_list = group.text, True
    return id


def _whose(item: Item) -> tuple[str | None, str | None]:
    return item.text("customer"), item.text("deal")


def _day_of(pattern: Item) -> date | None:
    """The day on which the operation takes effect, which is when a deal must meet the selection."""
    if pattern.terms and pattern.terms.start_date:
        return pattern.terms.start_date
    written = pattern.text("from") or pattern.text("last_day") or pattern.text("month")
    return date.fromisoformat(f"{written}-01"[:10]) if written and written != DEAL_START else None


def _why_not(deal: Deal, pattern: Item, where: Selection) -> str:
    """An adjustment reaches a deal with no index, or with another, only when it is a plain percentage for all."""
    own, index = deal.line.adjustment_index, pattern.text("index")
    has_a_rate = "percent" in pattern.fields
    if pattern.op != "adjust_prices":
        return ""
    if not own and ((where.anniversary and where.index != "none") or not (index or has_a_rate)):
        return say("book.no_index")
    is_another = own and index and not has_a_rate and index_key(own) != index_key(index)
    return say("book.other_index", index=own) if is_another else ""


def _own_fields(deal: Deal, pattern: Item, where: Selection) -> Iterator[dict[str, JsonValue]]:
    fields: dict[str, JsonValue] = {"customer": deal.line.tax_id}
    if pattern.op not in _ONCE_A_CUSTOMER:
        fields["deal"] = deal.line.deal
    if pattern.op == "adjust_prices":
        if where.anniversary and "from" not in pattern.fields:
            fields["from"] = str(deal.date_of("anniversary", where.anniversary))
        if not {"percent", "index"} & pattern.fields.keys() and deal.line.adjustment_index:
            fields["index"] = deal.line.adjustment_index
    if pattern.op != "cancel":
        yield fields
        return
    for each in deal.timeline.operations:  # in bulk, `operation` is a kind, such as give_discount
        if each.operation.op == pattern.text("operation") and deal.on <= (each.until or date.max):
            yield fields | {"operation": each.operation.id}
