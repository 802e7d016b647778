"""The deal that the documents describe: the contract, then each amendment in the order of its date."""

from dataclasses import dataclass, field
from datetime import date

from aira_chat.deals.account import Account, Holdings
from aira_chat.deals.steps import first_day, not_undone
from aira_chat.deals.timeline import Timeline
from aira_chat.drafting.items import Item
from aira_chat.drafting.operations import operations_of
from aira_chat.drafting.repricing import close_prices, open_prices
from aira_chat.errors import AiraError, PlatformError
from aira_chat.messages import day, number, say
from aira_chat.operations.batch import Batch
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Missing
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import read_plan_changes
from aira_chat.reconciliation.own_prices import take_own_prices
from aira_chat.reconciliation.signed import Doubt, Signed
from aira_chat.schemas.drafts import PlanDraft, field_label
from aira_chat.schemas.history import Step
from aira_chat.schemas.operations import AdjustPrices, Cancel


@dataclass
class Expected:
    """`documents` are those that were applied, in order. `held` is the platform's deal, which they speak of from
    the day `since` to the day `until`, when a later contract takes over.
    """

    held: Timeline
    batch: Batch
    since: date
    until: date | None = None
    documents: list[Signed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def account(self) -> Account:
        return self.batch.account(self.held.tax_id)

    @property
    def timeline(self) -> Timeline:
        return next(iter(self.account.timelines.values()))


def months_apart(one: date, other: date) -> int:
    return (other.year - one.year) * 12 + other.month - one.month


def takes_effect(signed: Signed, held: Timeline) -> date:
    """A contract with no day starts when the deal does. An amendment that only moves the end is ordered by that."""
    sets = [each for item in signed.items if isinstance(each := item.fields.get("set"), dict)]
    ends = [date.fromisoformat(str(end)) for each in sets if (end := each.get("end_date") or each.get("renews_on"))]
    return signed.start or (min(ends) if ends and not signed.contract else held.start)


def as_signed(documents: list[Signed], held: Timeline, book: Book, until: date | None) -> Expected:
    """A document that cannot be applied gets its `doubt`. If that is the contract, its amendments stand alone."""
    documents = sorted(documents, key=lambda each: (not each.contract, takes_effect(each, held)))
    expected = Expected(held, Batch(book), takes_effect(documents[0], held), until)
    waiting = _adjustments(held, documents)
    for signed in (each for each in documents if not each.doubt):
        on = takes_effect(signed, held)
        if not expected.documents:
            expected.since = on
            steps = [] if signed.contract else _before(on, held, book)
            expected.batch.accounts[held.tax_id] = Account(Holdings(held.tax_id), steps, len(steps))
        while expected.documents and waiting and waiting[0].start <= on:
            _adjust(expected, waiting.pop(0))
        _try_to_apply(signed, expected, on)
    for adjustment in waiting if expected.documents else []:
        _adjust(expected, adjustment)
    return expected


def _before(on: date, held: Timeline, book: Book) -> list[Step]:
    """With no contract at hand, an amendment changes the deal as the platform had it on the eve."""
    kept = []
    for step in not_undone(book.account(held.tax_id).steps):
        if step.deal != held.deal or step.currency:
            continue
        if (point := step.starting_point) and point.phases:
            *earlier, last = [each for each in point.phases if each.contract.start_date < on] or point.phases[:1]
            lasting = last.contract.model_copy(update={"end_date": point.phases[-1].contract.end_date})
            phases = [*earlier, last.model_copy(update={"contract": lasting})]
            kept.append(step.model_copy(update={"starting_point": point.model_copy(update={"phases": phases})}))
        elif step.operation and (isinstance(step.operation, Cancel) or (first_day(step.operation) or date.min) < on):
            kept.append(step)
    return kept


def _adjustments(held: Timeline, documents: list[Signed]) -> list[AdjustPrices]:
    """The platform's, in order, less those of a year whose adjustment one of the documents states."""
    stated = [each.start for each in documents if each.start and any(it.op == "adjust_prices" for it in each.items)]
    made = [each.operation for each in held.operations if isinstance(each.operation, AdjustPrices) and not each.stop]
    own = (each for each in made if all(abs(months_apart(on, each.start)) >= 12 for on in stated))
    return sorted(own, key=lambda each: each.start)


def _adjust(expected: Expected, adjustment: AdjustPrices) -> None:
    """A yearly adjustment is part of what was signed, when the deal has an index. Its rate is taken as it is."""
    timeline = expected.timeline
    if not timeline.stretches or not expected.since <= adjustment.start <= (expected.until or date.max):
        return
    index = timeline.nearest(adjustment.start).terms["adjustment_index"]
    if index and adjustment.percent is not None and months_apart(timeline.anniversary, adjustment.start) >= 12:
        step = Step(tax_id=timeline.tax_id, deal=timeline.deal, operation=adjustment)
        expected.batch.accounts[timeline.tax_id] = expected.account.then(step)
        values = {"percent": number(adjustment.percent), "on": day(adjustment.start), "index": index}
        expected.notes.append(say("reconcile.adjusted", **values))


def _try_to_apply(signed: Signed, expected: Expected, on: date) -> None:
    before = expected.account
    try:
        _apply(signed, expected, on)
        expected.documents.append(signed)
    except PlatformError:
        raise
    except AiraError as error:
        lacks = isinstance(error, Missing) and say("reconcile.lacks", field=field_label(error.field))
        signed.doubt, expected.batch.accounts[before.tax_id] = lacks or str(error), before


def _apply(signed: Signed, expected: Expected, on: date) -> None:
    batch = expected.batch
    if contract := signed.contract:
        if not signed.start:
            contract.set("start_date", str(on))
            signed.notes.append(say("reconcile.no_start", on=day(on)))
        take_own_prices(signed, contract, expected.held.nearest(on).listed, batch)
    for item in [each for each in signed.items if each.op == "change_prices" and each.source]:
        _read_prices(signed, item, expected, on)
    accepted, repeated = len(batch.operations), len(batch.unchanged)
    for item in sorted(signed.items, key=lambda each: (each.op != "create_plan", each.op != "start_deal")):
        item.fields |= {"customer": signed.tax_id} if item.op != "create_plan" else {}
        for operation in operations_of(item, signed.items, signed.reviews, batch):
            batch.add(operation)
    signed.operations = batch.operations[accepted:] + batch.unchanged[repeated:]
    if not signed.operations:
        raise Doubt(say("reconcile.nothing_read"))


def _read_prices(signed: Signed, item: Item, expected: Expected, on: date) -> None:
    """The readers that need no model take an amendment's prices as changes to those that the deal has by then."""
    assert signed.document
    open_prices(item, base := expected.timeline.nearest(on).listed)
    item.change("plan", read_plan_changes(signed.document, PlanDraft.of(base), None))
    draft, item.source = item.plan, None
    assert draft
    if questions := plan_questions(draft):
        raise Doubt(questions[0].text)
    if not (draft.evidence or draft.phases):
        return signed.items.remove(item)
    close_prices(item)
    if item.refusals:
        raise Doubt(item.refusals[0].message)
    item.plan = draft  # for its phases, and for the places of its prices
    return None
