"""A name resolves to exactly one record, or it is a question. No word of it is dropped."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

from aira_chat.describe import customer_title
from aira_chat.language.brazil import bare_cnpj
from aira_chat.language.names import name_words
from aira_chat.language.words import slug, words
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Invalid, Unclear, choice
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.records import Plan

MOST_OPTIONS = 8
_SEARCH_PAGE = 20  # a full page of results may hide another customer of that name


def find_customer(
    book: Book, named: str, new: Mapping[str, CustomerDraft] | None = None, field: str = "customer"
) -> CustomerDraft:
    """By tax id or by name, among the registered customers and the `new` ones that are about to be."""
    new = new or {}
    if (bare := bare_cnpj(named)) in new:
        return new[bare]
    if re.search(r"\d", named) and (stored := book.customer(bare)):
        return stored.record
    fitting, alike, is_whole = customers_called(book, named, new)
    exact = [each for each in fitting if words(each.legal_name or "") == words(named)]
    if len(exact) == 1 or (len(fitting) == 1 and is_whole):
        return (exact or fitting)[0]
    options = [
        choice(customer_title(each), field, each.tax_id, "/".join(filter(None, (each.city, each.state))))
        for each in (fitting or alike)[:MOST_OPTIONS]
    ]
    key = "operations.several_customers" if fitting else "operations.no_customer"
    raise Unclear(field, key, options, name=named[:200])


def customers_called(
    book: Book, named: str, new: Mapping[str, CustomerDraft] | None = None
) -> tuple[list[CustomerDraft], list[CustomerDraft], bool]:
    """Those whose names hold every word, those that share a word, and whether the search saw them all."""
    said = name_words(named)
    if not said:
        return [], [], True
    found = book.platform.search_customers(" ".join(said))
    is_whole = len(found) < _SEARCH_PAGE
    if not any(set(said) <= every_word(stored.record) for stored in found):
        found = found + [
            each for term in dict.fromkeys([named, *said[:4]]) for each in book.platform.search_customers(term)
        ]
    candidates = {stored.record.tax_id: stored.record for stored in found if stored.record.tax_id} | dict(new or {})
    fitting = [each for each in candidates.values() if set(said) <= every_word(each)]
    return fitting, [each for each in candidates.values() if set(said) & every_word(each)], is_whole


def every_word(customer: CustomerDraft) -> set[str]:
    return set(words(f"{customer.legal_name or ''} {customer.trade_name or ''}"))


def find_plan(book: Book, named: str, new: Mapping[str, Plan] | None = None) -> Plan:
    """By its whole name: "Ouro Plus" is not "Ouro", nor the other way round."""
    new = new or {}
    if plan := new.get(plan_key(named)) or book.plan(named):
        return plan
    known = [*new.values(), *book.catalogue]
    if len(same := [plan for plan in known if _bare_name(plan.name) == _bare_name(named)]) == 1:
        return same[0]
    names = [plan.name for plan in known]
    offered = dict.fromkeys([*get_close_matches(named, names, MOST_OPTIONS, 0.5), *names[-MOST_OPTIONS:]])
    options = [choice(name, "plan", name) for name in list(offered)[:MOST_OPTIONS]]
    raise Invalid("plan", "operations.no_plan", options, name=named[:200])


def _bare_name(name: str) -> str:
    return re.sub(r"^plano?_|_plan$", "", slug(name))
