import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from aira_chat.documents.document import Document
from aira_chat.errors import Unsupported
from aira_chat.language.amounts import parse_amount
from aira_chat.messages import money, number, speaking
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import read_plan_changes, read_prices, significant_spans, unsupported_clauses
from aira_chat.readers.prices.lexicon import spellings_in
from aira_chat.readers.terms import read_terms
from tests.readers.prices.shorthand import as_file, cases

QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)
TEXTS = [text for name in ("plain", "tables") for group in cases(name).values() for text in group]
PIECES = sorted({piece for text in TEXTS for piece in re.findall(r"R\$ \S+|\S+|[\t\n]", text)})
cents = st.integers(1, 10**9).map(lambda value: Decimal(value) / 100)


def test_no_phrase_has_two_meanings_in_one_language():
    for language in ("pt", "en"):
        meanings = defaultdict(set)
        for phrase, meaning in spellings_in(language):
            meanings[phrase].add(meaning)
        assert {phrase: found for phrase, found in meanings.items() if len(found) > 1} == {}


@QUICK
@given(cents, st.sampled_from(["pt", "en"]))
def test_an_amount_that_we_print_reads_back(amount, language):
    with speaking(language):
        assert parse_amount(money(amount), language) == amount


@QUICK
@given(cents, st.integers(1, 10**6), cents, st.permutations(range(3)), st.sampled_from([". ", "; ", "\n", ", "]))
def test_the_order_of_the_clauses_does_not_matter(fee, included, price, order, separator):
    clauses = [f"Mensalidade de {money(fee)}", f"Inclui {number(included)} notas", f"{money(price)} por nota extra"]
    (draft,) = read_prices(as_file(separator.join(clauses[at] for at in order)), {})
    assert plan_questions(draft) == []
    (charge,) = build_plan(draft).charges
    assert (draft.fixed_fee, charge.included, charge.tiers[0].unit_price) == (fee, included, price)


@QUICK
@given(st.sampled_from(TEXTS), st.integers(1000, 9999))
def test_a_further_amount_is_never_passed_over(text, amount):
    drafts = read_prices(as_file(f"{text}\n\nE também R$ {amount},17."), {})
    assert drafts
    assert all(f"{amount},17" in " ".join(question.text for question in draft.questions) for draft in drafts)


@QUICK
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join))
def test_any_jumble_gives_drafts_whose_questions_can_be_answered(text):
    document, base = Document.typed(text), read_prices(as_file(TEXTS[0]), {})[0]
    with suppress(Unsupported):
        for draft in [*read_prices(document, {}), base.changed(read_plan_changes(document, base, None))]:
            assert all(
                at.quote == text[at.start : at.end] for at in draft.evidence.values() if not at.file and at.quote
            )
            for option in (option for question in plan_questions(draft) for option in question.options):
                draft.edited(option.edits)
    assert all(0 <= span.start < span.end <= len(text) for span in significant_spans(text))
    assert all(finding.message for finding in unsupported_clauses(document) + read_terms(document).findings)
