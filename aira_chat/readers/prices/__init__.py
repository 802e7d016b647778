"""Prices in prose and in tables: tokens, a lexicon, a small grammar, and the rule that nothing is left unread."""

from aira_chat.readers.prices.changes import read_plan_changes
from aira_chat.readers.prices.clauses import unsupported_clauses
from aira_chat.readers.prices.names import read_plan_name
from aira_chat.readers.prices.passages import Passage, Span, pricing_passages, significant_spans
from aira_chat.readers.prices.plans import read_prices, unread_pages

__all__ = [
    "Passage",
    "Span",
    "pricing_passages",
    "read_plan_changes",
    "read_plan_name",
    "read_prices",
    "significant_spans",
    "unread_pages",
    "unsupported_clauses",
]
