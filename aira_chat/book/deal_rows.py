"""One row's cells as a new deal and its discount. A cell that cannot be read is a question at its field."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from aira_chat.book import cells as read
from aira_chat.book.cells import BadCell, Habits
from aira_chat.deals.prices import metric_of
from aira_chat.drafting.items import Item
from aira_chat.language.words import fold
from aira_chat.messages import listed, money, say
from aira_chat.operations.risks import FAR
from aira_chat.schemas.drafts import ContractDraft, field_label
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import plain
from aira_chat.schemas.records import Plan

DISCOUNTS = ("discount", "discount_percent", "discount_amount")
AMOUNTS = ("fixed_fee", "setup_fee", "unit_price", "included", *DISCOUNTS)
DATES = ("start_date", "end_date", "renews_on", "lock_in_until", "discount_from", "discount_until")
_LAST_DAYS = ("end_date", "lock_in_until", "discount_until")


def label_of(field: str) -> str:
    name, _, part = field.partition(":")
    return field_label(name) + (f" ({say(f'operations.on_{part}') if name in DISCOUNTS else part})" if part else "")


@dataclass
class DealRow:
    """`cells` are by field, and `headings` too. A value that the operator gave for every row has no heading."""

    cells: dict[str, str]
    headings: dict[str, str]
    habits: Habits
    plan: Plan | None
    fault: Callable[[str], str]
    questions: list[Question] = field(default_factory=list)

    @property
    def currency(self) -> str | None:
        return self.plan.currency if self.plan else None

    def items(self) -> list[Item]:
        terms = ContractDraft(**self._terms(), questions=self._taken())
        fields = self._fields()
        deal = Item(id="", row=0, op="start_deal", terms=terms, fields=fields, questions=self._taken())
        deal.findings += self._far_fee(fields.get("prices", {}).get("fixed_fee"))
        return [deal, *self._discounts()]

    def _far_fee(self, written: str | None) -> list[Finding]:
        """A misplaced comma, or a zero that an export wrote for a blank."""
        usual, fee = self.plan.fixed_fee if self.plan else Decimal(0), Decimal(written or 0)
        if not (self.plan and usual and written) or usual / FAR < fee < usual * FAR:
            return []
        amounts = {"price": money(fee, self.plan.currency), "usual": money(usual, self.plan.currency)}
        message = self.fault(say("importing.far_fee", plan=self.plan.name, **amounts))
        return [Finding(severity="warning", code="importing.far_fee", message=message, cost=abs(fee - usual))]

    def _taken(self) -> list[Question]:
        taken, self.questions = self.questions, []
        return taken

    def _habits(self, name: str) -> Habits:
        return self.habits if name in self.headings else Habits()

    def _said(self, name: str) -> str | None:
        return None if (text := self.cells.get(name)) is None or read.says_none(text) else text

    @contextmanager
    def _reading(self, name: str, path: str) -> Iterator[None]:
        try:
            yield
        except BadCell as cause:
            text = say("parties.bad_cell", field=label_of(name), value=self.cells[name], cause=cause)
            self.questions.append(Question(code="importing.bad_cell", text=self.fault(text), path=path))

    def _terms(self) -> dict[str, Any]:
        terms: dict[str, Any] = {}
        for name in ("start_date", "end_date", "term_months", "due_day", "due_days", "adjustment_index"):
            if not (text := self._said(name)):
                continue
            with self._reading(name, name):
                if name in DATES:
                    terms[name] = read.day_in(text, self._habits(name), last=name in _LAST_DAYS)
                elif name in ("due_day", "due_days"):
                    terms.update([read.due_in(text, name)])
                else:
                    terms[name] = read.months_in(text) if name == "term_months" else read.index_in(text)
        return terms

    def _fields(self) -> dict[str, Any]:
        fields = {name: text for name in ("plan", "billed_to", "purchase_order") if (text := self._said(name))}
        for name in ("renews_on", "lock_in_until"):
            if text := self._said(name):
                with self._reading(name, f"fields.{name}"):
                    fields[name] = str(read.day_in(text, self._habits(name), last=name in _LAST_DAYS))
        if self.plan and (text := self._said("currency")):
            with self._reading("currency", "fields.plan"):
                read.amount_in(f"1 {text}" if text.isalpha() else f"{text} 1", Habits(), "", self.plan.currency)
        prices = self._prices()
        return fields | ({"plan": self.plan.name} if self.plan else {}) | ({"prices": prices} if prices else {})

    def _prices(self) -> dict[str, Any]:
        """A price that is the plan's own is not a negotiated one."""
        prices: dict[str, Any] = {}
        for whole in self.cells:
            name, _, metric = whole.partition(":")
            if name not in AMOUNTS or name in DISCOUNTS:
                continue
            with self._reading(whole, f"fields.prices.metrics.{metric}.{name}" if metric else f"fields.prices.{name}"):
                value = read.amount_in(self.cells[whole], self._habits(whole), name, self.currency)
                if value is None or (not metric and value == getattr(self.plan, name, None)):
                    continue
                self._check_heading(whole)
                if metric and self.plan and not (metric := metric_of(self.plan, metric) or ""):
                    raise BadCell("operations.no_metric", plan=self.plan.name, metrics=listed(self.plan.metrics) or "—")
                holder = prices.setdefault("metrics", {}).setdefault(metric, {}) if metric else prices
                holder[name] = plain(value)
        return prices

    def _check_heading(self, name: str) -> None:
        """A column of monthly fees, or of dollars, does not price a yearly plan, or one in reais."""
        heading, plan = fold(self.headings.get(name, "")), self.plan
        if plan and name == "fixed_fee" and plan.interval != "month" and ("mensal" in heading or "month" in heading):
            raise BadCell("importing.not_monthly", plan=plan.name)
        signs = {"BRL": ("r$", "brl", "reais"), "USD": ("us$", "usd"), "EUR": ("€", "eur")}
        named = [code for code, own in signs.items() if any(sign in heading.replace("(", " ") for sign in own)]
        if plan and named and plan.currency not in named:
            raise BadCell("importing.other_currency", currency=plan.currency)

    def _discounts(self) -> Iterator[Item]:
        for whole, text in self.cells.items():
            name, _, scope = whole.partition(":")
            if name not in DISCOUNTS:
                continue
            fields: dict[str, Any] = {}
            with self._reading(whole, "fields.percent"):
                if not (size := read.discount_in(text, self._habits(whole), name, self.currency)):
                    continue
                fields[size[0]] = plain(size[1])
            fields |= self._span() | ({"on": scope} if scope else {})
            if not scope and (said := self._said("discount_on")):
                with self._reading("discount_on", "fields.on"):
                    fields["on"] = read.scope_in(said)
            yield Item(id="", row=0, op="give_discount", fields=fields, questions=self._taken())

    def _span(self) -> dict[str, Any]:
        span: dict[str, Any] = {}
        for path in ("from", "until", "months"):
            if (text := self._said(name := f"discount_{path}")) and not (path == "months" and "until" in span):
                with self._reading(name, f"fields.{path}"):
                    habits, is_last = self._habits(name), path == "until"
                    span[path] = str(
                        read.months_in(text) if path == "months" else read.day_in(text, habits, last=is_last)
                    )
        return span
