"""The top of the review: what was not applied, then what the proposal does to the invoices."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

import streamlit as st

from aira_chat.book.answers import totals_text
from aira_chat.describe import usage_text
from aira_chat.language.dates import months_after
from aira_chat.messages import money, month, number, say
from aira_chat.schemas.proposal import InvoiceChange, Proposal
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import Html, capital, shortened, show, show_table, tag
from aira_chat.ui.translation import restated

_MOST_QUOTED = 8


def show_not_applied(review: Review) -> None:
    if not (left := review.proposal.not_applied):
        return
    with st.container(gap="xxsmall", key="not-applied"):
        st.subheader(say("ui.not_applied"), anchor=False)
        for index, each in enumerate(left[:_MOST_QUOTED]):
            with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
                show(f"“{shortened(each.quote, 400)}”\n{capital(restated(each.reason))}", "note warning")
                if each.evidence and each.evidence.file_id and review.proposal.files:
                    key = review.key(f"not applied {index}")
                    st.button(say("ui.look"), key, on_click=review.look_at, args=(each.evidence,), size="small")
        if rest := left[_MOST_QUOTED:]:
            with st.expander(say("lookup.more", count=number(len(rest)))):
                show_table((each.quote, restated(each.reason)) for each in rest)


def show_totals(proposal: Proposal) -> None:
    """Of many deals: how they were chosen, and their MRR."""
    for selection in proposal.selections:
        show(say("book.selection", selection=selection), "note info")
    if len(deals := proposal.deals) > 1:
        before = totals_text((deal.mrr_before, deal.currency) for deal in deals)
        after = totals_text((deal.mrr_after, deal.currency) for deal in deals)
        show(say("book.mrr_change", count=number(len(deals)), before=before, after=after).rstrip(":"), "note success")


def show_invoices(proposal: Proposal, row: int | None) -> None:
    """Of a list, only those of the `row` that is open."""
    own = [each for each in proposal.operations if proposal.rows.get(each.id or "") == row]
    whose = {each.customer for each in own}
    whose |= {getattr(write.after, "billed_to", None) for write in proposal.writes if write.row == row}
    payers: dict[tuple[str, str], list[InvoiceChange]] = {}
    for change in proposal.invoices:
        if row is None or change.tax_id in whose:
            payers.setdefault((change.tax_id, change.currency), []).append(change)
    if not payers:
        return
    with st.container(gap="xxsmall", key="invoices"):
        st.subheader(say("ui.invoices_change"), anchor=False)
        for (tax_id, _), changes in payers.items():
            _show_payer(proposal.names.get(tax_id, tax_id), changes)


def _show_payer(name: str, changes: list[InvoiceChange]) -> None:
    usage, currency = changes[0].usage, changes[0].currency
    with_usage = any((each.before, each.after) != (each.before_at_usage, each.after_at_usage) for each in changes)
    head = [name, say("ui.no_usage"), say("ui.at_usage", usage=usage_text(usage))]
    rows = [
        [
            month(first.month) if first is last else say("ui.months", first=month(first.month), last=month(last.month)),
            _change(first.before, first.after, currency),
            _change(first.before_at_usage, first.after_at_usage, currency),
        ][: 2 + with_usage]
        for first, last in runs(changes)
    ]
    show_table(rows, head if with_usage else [name, say("ui.each_month")], "changes")


def runs(changes: Sequence[InvoiceChange]) -> Iterator[tuple[InvoiceChange, InvoiceChange]]:
    """The first and the last of each stretch of consecutive months that change alike."""
    first = changes[0]
    for last, following in zip(changes, [*changes[1:], None], strict=True):
        next_month = f"{months_after(date.fromisoformat(f'{last.month}-01'), 1):%Y-%m}"
        if following != last.model_copy(update={"month": next_month}):
            yield first, last
            first = following or first


def _change(before: Decimal, after: Decimal, currency: str) -> Html:
    if before == after:
        return tag("span", money(after, currency))
    return tag("span", tag("del", money(before, currency)), " ", tag("ins", money(after, currency)))
