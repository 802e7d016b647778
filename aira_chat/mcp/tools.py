"""What an outside agent may do. Each docstring is what it is told. No tool approves."""

import uuid
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, cast
from urllib.parse import urlencode

from pydantic import Field, SkipValidation

from aira_chat import reading
from aira_chat.assistant import Assistant, Reply
from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.operations.names import customers_called, find_customer
from aira_chat.schemas.book import Status
from aira_chat.schemas.operations import Operation

Json = dict[str, Any]
Offset = Annotated[int, Field(ge=0)]
_THREADS = "mcp-"  # so that an agent cannot set aside a draft that its person is writing
_PAGE = 100


@dataclass
class Tools:
    """Proposals belong to `actor`, who finds them in the web app at `url`."""

    assistant: Assistant
    actor: str
    url: str

    # The product checks the operations, since its message names the position, the field and the cause.
    def propose(self, operations: list[SkipValidation[Operation]], thread: str | None = None) -> Json:
        """Makes one proposal of the operations, in order, and returns the `link` at which a person approves it.

        `customer` is a tax id or a name, and `deal` is needed only when they have several. In the state `question`,
        the person can answer at the link, or you can propose again. Give an earlier result's `thread` to replace
        its proposal. The state `idle` means that there is nothing to approve, and `reply` says why.
        """
        own = self._own(thread) if thread else f"{_THREADS}{uuid.uuid4().hex[:12]}"
        reply = self.assistant.propose(own, cast("list[Json]", operations), actor=self.actor)
        if reply.state == "idle" and not thread:
            self.assistant.delete(own, actor=self.actor)
            return {"state": reply.state, "reply": reply.reply}
        return self._told(own, reply)

    def status(self, thread: str) -> Json:
        """What became of a thread's last proposal: `pending`, `approved`, `rejected` or `superseded`."""
        store, told = self.assistant.context.store, self._told(thread, self._current(thread))
        made = [entry["proposal"] for entry in store.threads.entries(thread) if entry.get("proposal")]
        saved = store.proposals.get(made[-1]) if made else None
        return told | {"status": saved.status if saved else None}

    def customers(self, name: str | None = None, offset: Offset = 0) -> Json:
        """The registered customers, or those whose names hold these words. At most 100, from `offset`."""
        book = Book(self.assistant.context)
        found = customers_called(book, name)[0] if name else book.customers
        return _page("customers", [each.as_json() for each in found], offset) | {"caveats": book.caveats}

    def plans(self, offset: Offset = 0) -> Json:
        """The catalogue's plans, with their prices and metrics. At most 100, from `offset`."""
        book = Book(self.assistant.context)
        found = [each.model_dump(mode="json") for each in book.catalogue]
        return _page("plans", found, offset) | {"caveats": book.caveats}

    def report(
        self, on: date | None = None, customer: str | None = None, status: Status | None = None, offset: Offset = 0
    ) -> Json:
        """Each deal on a day, or today: its plan, status, MRR, next adjustment, and operations with their ids.

        At most 100, from `offset`. `mrr` is the total of them all, by currency.
        """
        book = Book(self.assistant.context)
        tax_id = find_customer(book, customer).tax_id if customer else None
        every = book.report(on or book.context.today())
        deals = [each for each in every if tax_id in (None, each.tax_id) and status in (None, each.status)]
        totals: dict[str, Decimal] = defaultdict(Decimal)
        for deal in deals:
            totals[deal.currency] += deal.mrr
        summary = {"mrr": {currency: str(total) for currency, total in totals.items()}, "caveats": book.caveats}
        return _page("deals", [each.model_dump(mode="json") for each in deals], offset) | summary

    def invoices(
        self, customer: str, first: str | None = None, last: str | None = None, usage: dict[str, Decimal] | None = None
    ) -> Json:
        """What a customer is billed in the months `first` to `last` (like 2030-03), at a monthly `usage` by metric."""
        months = self.assistant.invoices(customer, first, last, usage)
        return {"invoices": [each.model_dump(mode="json") for each in months]}

    def read_customer(self, file: str | None = None, text: str | None = None) -> Json:
        """The customers that a document names, as records. Give the path of a `file`, or a `text`."""
        _one_of(file, text)
        return reading.read_customer(file, text=text, settings=self.assistant.context.settings).model_dump(mode="json")

    def read_plan(self, file: str | None = None, text: str | None = None) -> Json:
        """The plans that a contract, a workbook or a formula states. Give the path of a `file`, or a `text`."""
        _one_of(file, text)
        return reading.read_plan(file, text=text, settings=self.assistant.context.settings).model_dump(mode="json")

    def reconcile(self, files: list[str]) -> Json:
        """Signed contracts and amendments (paths of files or folders) against what the platform bills.

        Each result has its differences, and the `operations` that would mend them, which `propose` takes.
        """
        return {"results": [each.model_dump(mode="json") for each in self.assistant.reconcile(files)]}

    def _own(self, thread: str) -> str:
        if not (thread.startswith(_THREADS) and self.assistant.context.store.threads.get(thread)):
            raise AiraError(say("mcp.no_such_thread", thread=thread[:100]))
        return thread

    def _current(self, thread: str) -> Reply:
        return self.assistant.current(self._own(thread), actor=self.actor)

    def _told(self, thread: str, reply: Reply) -> Json:
        link = f"{self.url.rstrip('/')}/?{urlencode({'c': thread})}"
        text = reply.reply.replace(say("chat.confirm"), say("mcp.waits", link=link))
        told: Json = {"state": reply.state, "thread": thread, "link": link, "reply": text}
        if reply.proposal:
            told["proposal"] = reply.proposal.model_dump(
                mode="json", include={"id", "operations", "not_applied", "offers"}
            )
        return told


def _one_of(file: str | None, text: str | None) -> None:
    if (file is None) == (text is None):
        raise AiraError(say("operations.one_of", one="file", other="text"))


def _page(name: str, items: list[Json], offset: int) -> Json:
    return {name: items[offset : offset + _PAGE], "count": len(items)}
