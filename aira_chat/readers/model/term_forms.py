"""The forms in which a model reports a contract's terms."""

from typing import Literal

from aira_chat.readers.model.forms import Form


class Term(Form):
    quote: str
    value: str


class TermsRecord(Form):
    start_date: Term | None = None
    end_date: Term | None = None
    term_months: Term | None = None
    auto_renews: Term | None = None
    due_day: Term | None = None
    due_days: Term | None = None
    adjustment_index: Term | None = None


class ListedTerm(Term):
    kind: Literal[
        "start_date", "end_date", "term_months", "auto_renews", "due_day", "due_days", "adjustment_index",
        "signing_date", "notice", "other",
    ]  # fmt: skip


class TermsList(Form):
    terms: list[ListedTerm]
