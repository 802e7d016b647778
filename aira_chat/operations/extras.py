"""What is billed beside a deal's recurring prices: one-off charges, credit and commitments."""

from aira_chat.deals.steps import first_day
from aira_chat.operations.batch import Batch, prepare
from aira_chat.operations.problems import Invalid, Unclear, choice
from aira_chat.pricing.rating import to_cents
from aira_chat.schemas.operations import AddCharge, CommitSpend, GrantCredit


@prepare.register
def _charge_or_credit(operation: AddCharge | GrantCredit, batch: Batch) -> None:
    """These are the customer's, who need not have a deal. The deal only gives the currency."""
    account, on = batch.account_of(operation), first_day(operation)
    assert on
    if operation.amount != to_cents(operation.amount):
        raise Invalid("amount", "operations.whole_cents")
    if operation.deal:
        deals = [batch.deal_of(operation, on)]
    else:
        deals = account.open_on(on) or [each for each in account.timelines.values() if each.stretches]
    currencies = sorted({each.nearest(on).listed.currency for each in deals})
    if not operation.currency and len(currencies) > 1:
        raise Unclear("currency", "operations.which_currency", [choice(each, "currency", each) for each in currencies])
    currency = operation.currency or next(iter(currencies), "BRL")
    if [currency] == (currencies or ["BRL"]):
        operation.currency = None  # so that it is the same operation whether or not the default is spelled out
    if not batch.repeats(operation):
        batch.accept(operation, deals[0].deal if len(deals) == 1 else None, currency=currency)


@prepare.register
def _commit(operation: CommitSpend, batch: Batch) -> None:
    timeline = batch.open_deal_of(operation, operation.start)
    if not batch.repeats(operation):
        batch.accept(operation, timeline.deal, currency=timeline.nearest(operation.start).listed.currency)
