"""A document's prices, in prose and in tables, to one draft for each plan that it names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.errors import Unreadable
from aira_chat.language.words import fold
from aira_chat.messages import listed, say
from aira_chat.readers.prices.drafting import draft_plan
from aira_chat.readers.prices.names import spelled_out_name
from aira_chat.readers.prices.passages import pricing_sentences, statements_of
from aira_chat.readers.prices.sentences import Sentence, pages_on_money
from aira_chat.readers.prices.statements import PRICED, Statement, of_kind
from aira_chat.readers.prices.tokens import Token
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Option, Question
from aira_chat.schemas.evidence import Evidence, Finding


def read_prices(document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
    """No draft when all was read and no price is stated. Raises `Unsupported` for a rule that no plan can state.

    `hints` point at a workbook's cells, and mean nothing here.
    """
    sentences = pricing_sentences(document)
    statements, unread = statements_of(sentences), unread_pages(document)
    if not any(statement.tags & {"money", "percent"} or statement.kind == "allowance" for statement in statements):
        return [PlanDraft(questions=unread)] if unread else []
    plans = _by_plan(sentences, statements)
    drafts = [draft_plan(own, name) for name, own in plans.items()]
    if document.name is None and len(drafts) == 1 and (named := spelled_out_name(document.pages[0].text)):
        drafts[0].name = named["name"].strip()
    for draft, own in zip(drafts, plans.values(), strict=True):
        if len(files := {each.evidence.file or "": None for each in of_kind(own, *PRICED)}) > 1:
            draft.findings.append(Finding.of("warning", "prices.several_files", files=listed(files)))
        draft.evidence |= _name_evidence(draft.name, sentences)
        draft.questions, draft.checks = draft.questions + unread, [] if unread else draft.checks
    return drafts


def _name_evidence(name: str | None, sentences: Sequence[Sentence]) -> dict[str, Evidence]:
    for source in dict.fromkeys(sentence.source for sentence in sentences) if name else ():
        if found := re.search(rf"(?<!\w){re.escape(name or '')}(?!\w)", source.page.text):
            return {"name": source.evidence(*found.span())}
    return {}


def unread_pages(document: Document) -> list[Question]:
    """A page that could not be read may hold a price."""
    pages = [part.unread(page) for part in document.walk() for page in pages_on_money(part) if page.problem][:3]
    places = [(each.evidence or Evidence()).model_copy(update={"quote": each.message}) for each in pages]
    return [
        Question.of("prices.unread_page", options=[Option.dismissing(at)], evidence=at, problem=at.quote)
        for at in places
    ]


def _by_plan(sentences: Sequence[Sentence], statements: Sequence[Statement]) -> dict[str | None, list[Statement]]:
    """What stands under no plan's name holds for them all."""
    owners = dict(_owners(sentences, statements))
    priced = {fold(name): name for statement, name in owners.items() if name and statement.kind in PRICED}
    if len(priced) < 2:
        named = {fold(name.text): name.text for sentence in sentences for name in _names_in(sentence)}
        only = priced or (named if len(named) == 1 else {})
        return {next(iter(only.values()), None): list(statements)}
    if len(priced) > limits.PLANS:
        raise Unreadable(say("prices.too_many_plans", place=sentences[0].evidence.place, limit=limits.PLANS))
    plans: dict[str, list[Statement]] = {key: [] for key in priced}
    for statement, name in owners.items():
        for own in [plans[fold(name)]] if name and fold(name) in plans else plans.values():
            own.append(statement)
    *earlier, last = plans.values()
    kinds = {statement.kind for own in earlier for statement in own}
    # A closing line such as "Setup de R$ 500" may speak of the last plan, or of them all.
    for statement in of_kind(last, *{*PRICED, "cue", "phase"} - kinds):
        if not (statement.sentence.plan or "name" in statement.sentence.tags):
            for own in earlier:
                own.append(replace(statement, kind="leftover", tokens=[statement.anchor]))
    return {priced[key]: own for key, own in plans.items()}


def _names_in(sentence: Sentence) -> list[Token]:
    return [token for token in sentence.tokens if token.tag == "name"]


def _owners(sentences: Sequence[Sentence], statements: Sequence[Statement]) -> Iterator[tuple[Statement, str | None]]:
    """A statement's plan is its table column's, or the last one named, until a blank line follows a price."""
    by_sentence: dict[Sentence, list[Statement]] = {sentence: [] for sentence in sentences}
    for statement in statements:
        by_sentence[statement.sentence].append(statement)
    current, priced_block = None, None
    for sentence, own in by_sentence.items():
        names = _names_in(sentence)
        if priced_block is not None and sentence.block != priced_block:
            current = None
        for statement in own:
            before = [name.text for name in names if name.start <= statement.anchor.start or len(names) == 1]
            yield statement, sentence.plan or (before[-1] if before else current)
        if names:
            current, priced_block = names[-1].text, None
        if of_kind(own, *PRICED):
            priced_block = sentence.block
