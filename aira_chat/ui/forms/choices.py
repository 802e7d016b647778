"""What a form offers: the platform's customers, plans and deals, as the draft in hand will leave them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from aira_chat.deals.steps import live, not_undone
from aira_chat.deals.timeline import Stretch, Timeline
from aira_chat.describe import customer_title
from aira_chat.messages import day, say
from aira_chat.operations.batch import Batch
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Problem
from aira_chat.operations.reversals import CANCELLABLE
from aira_chat.operations.sentences import summary
from aira_chat.schemas.operations import AnyOperation
from aira_chat.schemas.records import Plan
from aira_chat.ui.text import shortened


class Choices:
    """Each list is of labels by value. `before` are the operations that come before the form's own."""

    def __init__(self, book: Book, before: Sequence[AnyOperation] = ()) -> None:
        self.batch = Batch(book)
        for operation in before:
            with suppress(Problem):  # the platform has moved on, which the next proposal will say
                self.batch.add(operation)

    def customers(self) -> dict[str, str]:
        everyone = [*self.batch.book.customers, *self.batch.customers.values()]
        titles = {each.tax_id: customer_title(each) for each in everyone if each.tax_id}
        return dict(sorted(titles.items(), key=lambda pair: pair[1].casefold()))

    def plans(self) -> dict[str, Plan]:
        return {plan.name: plan for plan in [*self.batch.plans.values(), *self.batch.book.catalogue]}

    def value_of(self, field: str, named: str) -> str | None:
        """A draft has a customer or a plan as the operator called it. None when that fits none, or several."""
        with suppress(Problem):
            if field in ("customer", "billed_to"):
                return self.batch.customer(named).tax_id
            return self.batch.plan(named).name if field == "plan" else named
        return None

    def timelines(self, tax_id: str) -> dict[str, Timeline]:
        return {deal: each for deal, each in self.batch.account(tax_id).timelines.items() if each.stretches}

    def deals(self, tax_id: str) -> dict[str, str]:
        return {deal: deal_title(timeline) for deal, timeline in self.timelines(tax_id).items()}

    def stretch(self, tax_id: str | None, deal: str | None, on: date | None) -> Stretch | None:
        timeline = self.timelines(tax_id).get(deal or "") if tax_id else None
        return timeline.nearest(on or self.batch.book.context.today()) if timeline else None

    def cancellable(self, tax_id: str) -> dict[str, str]:
        operations = (each.operation for each in live(not_undone(self.batch.account(tax_id).steps)))
        return {each.id: summary(each) for each in operations if each.id and isinstance(each, CANCELLABLE)}

    def undoable(self, tax_id: str) -> dict[str, str]:
        """Newest first."""
        summaries: dict[str, list[str]] = {}
        for step in not_undone(self.batch.book.account(tax_id).steps):
            if step.operation and step.proposal:
                summaries.setdefault(step.proposal, []).append(summary(step.operation))
        return {id: f"{shortened(' + '.join(own), 160)} ({id[:6]})" for id, own in reversed(summaries.items())}


def deal_title(timeline: Timeline) -> str:
    return f"{timeline.stretches[-1].listed.catalogue_name}, {span(timeline.start, timeline.end)}"


def span(start: date, end: date | None) -> str:
    return say("describe.from_to", start=day(start), end=day(end)) if end else say("describe.from", start=day(start))
