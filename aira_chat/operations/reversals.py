"""Taking back: one operation from a day on, or a whole proposal."""

from itertools import groupby, takewhile

from pydantic import JsonValue

from aira_chat.deals.account import Account
from aira_chat.deals.steps import live, not_undone
from aira_chat.messages import listed
from aira_chat.operations.batch import Batch, prepare
from aira_chat.operations.customers import set_values
from aira_chat.operations.problems import Invalid, choice
from aira_chat.operations.sentences import summary
from aira_chat.schemas.history import Step
from aira_chat.schemas.operations import (
    AddCharge,
    AdjustPrices,
    Cancel,
    CreatePlan,
    EndDeal,
    GrantCredit,
    RegisterCustomer,
    Spanning,
    StartDeal,
    Undo,
)

CANCELLABLE = (Spanning, AdjustPrices, AddCharge, GrantCredit)


@prepare.register
def _cancel(operation: Cancel, batch: Batch) -> None:
    account = batch.account_of(operation)
    steps = not_undone(account.steps)
    target = next((step for step in steps if step.operation and step.operation.id == operation.operation), None)
    if not target or not isinstance(target.operation, CANCELLABLE):
        others = [each.operation for each in live(steps) if isinstance(each.operation, CANCELLABLE)]
        options = [choice(summary(each), "operation", each.id) for each in others[-8:]]
        key = "operations.cannot_cancel" if target else "operations.no_operation"
        raise Invalid("operation", key, options, name=batch.name_of(account.tax_id), id=operation.operation)
    _check_reversible(target, account, batch, "operation")
    operation.deal = target.deal
    if not batch.repeats(operation):
        batch.note("info", "operations.cancels", what=summary(target.operation))
        batch.accept(operation, target.deal, currency=target.currency)


@prepare.register
def _undo(operation: Undo, batch: Batch) -> None:
    context = batch.book.context
    saved = [each.step for each in context.store.history.of_proposal(context.platform.address, operation.proposal)]
    if not saved:
        raise Invalid("proposal", "operations.no_proposal", id=operation.proposal)
    made = [step.operation for step in saved if step.operation]
    staying = [summary(each) for each in made if isinstance(each, RegisterCustomer | CreatePlan)]
    if len(staying) == len(made):
        raise Invalid("proposal", "operations.nothing_to_undo")
    operation.customer, undone = None, 0
    for tax_id, _ in groupby(sorted(step.tax_id for step in saved if step.tax_id)):
        undone += _undo_for(batch.account(tax_id), operation, batch)
    if not undone:
        return batch.unchanged.append(operation)
    if staying:
        batch.note("warning", "operations.records_stay", count=len(staying), what=listed(staying[:5]))
    return batch.include(operation, len(batch.operations))


def _undo_for(account: Account, operation: Undo, batch: Batch) -> bool:
    """Tells whether the customer had anything of that proposal left to take back."""
    steps = [step for step in not_undone(account.steps) if step.operation]
    own = [step for step in steps if step.proposal == operation.proposal]
    if not (own := [step for step in own if not isinstance(step.operation, RegisterCustomer)]):
        return False
    later = steps[next(index for index, step in enumerate(steps) if step is own[-1]) + 1 :]
    name = batch.name_of(account.tax_id)
    for step in own:
        assert step.operation
        _check_reversible(step, account, batch, "proposal")
        if isinstance(step.operation, Undo):
            back = (each.operation for each in account.steps if each.proposal == step.operation.proposal)
            batch.note("warning", "operations.redoes", name=name, what=listed(summary(each) for each in back if each))
        else:
            batch.note("info", "operations.undoes", name=name, what=summary(step.operation))
        if isinstance(step.operation, StartDeal) and any(other.deal == step.deal for other in later):
            batch.note("warning", "operations.later_changes_go", name=name)
    # A value that a later update replaced stays as that update left it.
    old = {path: _value_before(step, path, account) for step in reversed(own) for path in step.before}
    old = {path: value for path, value in old.items() if not any(path in step.before for step in later)}
    before = set_values(batch, batch.customer(account.tax_id), old) if old else {}
    batch.accounts[account.tax_id] = account.then(Step(tax_id=account.tax_id, operation=operation, before=before))
    running = [each for each in batch.accounts[account.tax_id].timelines.values() if each.stretches]
    reopened = {step.deal for step in own if isinstance(step.operation, EndDeal)}
    for deal in (each for each in running if each.deal in reopened):
        if any(other is not deal and other.between(deal.start, deal.end) for other in running):
            batch.note("warning", "operations.two_deals", name=name)
    return True


def _value_before(step: Step, path: str, account: Account) -> JsonValue:
    """Passes over the updates just before it that were undone while this one hid them."""
    value, counting = step.before[path], not_undone(account.steps)
    earlier = takewhile(lambda each: each is not step, account.steps)
    for each in reversed([each for each in earlier if path in each.before]):
        if (
            isinstance(each.operation, Undo)
            or isinstance(step.operation, Undo)
            or any(each is other for other in counting)
        ):
            break
        value = each.before[path]
    return value


def _check_reversible(step: Step, account: Account, batch: Batch, field: str) -> None:
    """Once a deal was taken afresh from the platform, what came before is part of its starting point."""
    after = account.steps[next(index for index, each in enumerate(account.steps) if each is step) :]
    if not step.currency and any(each.starting_point and each.deal == step.deal for each in after):
        raise Invalid(field, "operations.changed_outside", name=batch.name_of(account.tax_id))
