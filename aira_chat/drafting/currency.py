"""An amount that was said in one currency must never be billed in another."""

from aira_chat.deals.steps import first_day
from aira_chat.drafting.items import Item
from aira_chat.language.amounts import find_amounts
from aira_chat.operations.batch import Batch
from aira_chat.operations.problems import Unclear

_MONEY = {"amount", "price", "fixed_fee", "setup_fee", "unit_price"}


def check_currency(item: Item, batch: Batch) -> None:
    """Of the item's operation, which is the last in the batch. Raises `Unclear`."""
    quotes = {path: mark.quote for path, mark in item.evidence.items() if path.rpartition(".")[2] in _MONEY}
    if not (quotes and (operation := batch.operations[-1]).customer):
        return
    account = batch.account(operation.customer)
    step, billed = account.steps[-1], account.steps[-1].currency
    if not billed and (timeline := account.timelines.get(step.deal or "")) and timeline.stretches:
        billed = timeline.nearest(first_day(operation) or timeline.start).listed.currency
    for path, quote in quotes.items():
        said = {each.currency for each in find_amounts(quote) if each.currency}
        if billed and said and billed not in said:
            raise Unclear(path, "operations.said_in_another_currency", quote=quote, currency=billed)
