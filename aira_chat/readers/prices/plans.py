"""A document's prices, in prose and in tables, to one draft for each plan that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from aira_chat.documents.document import Document
from aira_chat.readers.prices.drafting import PRICED, draft_plan
from aira_chat.readers.prices.names import spelled_out_name
from aira_chat.readers.prices.notes import no_effect
from aira_chat.readers.prices.passages import pricing_sentences, statements_of
from aira_chat.readers.prices.sentences import Sentence, parts_of
from aira_chat.readers.prices.statements import Statement
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Question
from aira_chat.text import fold


def read_prices(document: Document, hints: Mapping[str, str]) -> list[PlanDraft]:
    """No draft when the document states no price. Raises `Unsupported` for a rule that no plan can state.

    `hints` point at a workbook's cells, and mean nothing here.
    """
    sentences = pricing_sentences(document)
    statements = statements_of(sentences)
    if not any(statement.tags & {"money", "percent"} or statement.kind == "allowance" for statement in statements):
        return []
    plans = _by_plan(statements, sentences)
    drafts = [draft_plan(own, name) for name, own in plans.items()]
    if document.name is None and len(drafts) == 1 and (named := spelled_out_name(document.pages[0].text)):
        drafts[0].name = named["name"].strip()
    for draft in drafts:
        if unread := _unread_pages(document):
            draft.questions, draft.checks = draft.questions + unread, []
    return drafts


def _unread_pages(document: Document) -> list[Question]:
    """A page that could not be read may hold a price."""
    problems = dict.fromkeys(page.problem for part in parts_of(document) for page in part.pages if page.problem)
    return [Question.of("prices.unread_page", options=[no_effect()], problem=problem) for problem in list(problems)[:3]]


def _by_plan(statements: Sequence[Statement], sentences: Sequence[Sentence]) -> dict[str | None, list[Statement]]:
    """What stands under no plan's name holds for them all."""
    owners = _owners(statements, sentences)
    priced = {
        fold(name): name
        for name, statement in zip(owners, statements, strict=True)
        if name and statement.kind in PRICED
    }
    if len(priced) < 2:
        names = {
            fold(token.text): token.text for sentence in sentences for token in sentence.tokens if token.tag == "name"
        }
        return {next(iter((priced or (names if len(names) == 1 else {})).values()), None): list(statements)}
    plans: dict[str, list[Statement]] = {key: [] for key in priced}
    for name, statement in zip(owners, statements, strict=True):
        for own in [plans[fold(name)]] if name and fold(name) in plans else plans.values():
            own.append(statement)
    *earlier, last = plans.values()
    kinds = {statement.kind for own in earlier for statement in own}
    # A closing line such as "Setup de R$ 500" may speak of the last plan, or of them all.
    closing = [
        s
        for s in last
        if s.kind in (*PRICED, "cue", "phase")
        and s.kind not in kinds
        and not (s.sentence.plan or "name" in s.sentence.tags)
    ]
    for own in earlier:
        own += [
            replace(statement, kind="leftover", tokens=[statement.token("money", "percent") or statement.tokens[0]])
            for statement in closing
        ]
    return {priced[key]: own for key, own in plans.items()}


def _owners(statements: Sequence[Statement], sentences: Sequence[Sentence]) -> list[str | None]:
    """For each statement, its table column's plan, or the last one named, as far as the first blank line after a price."""
    by_sentence: dict[Sentence, list[Statement]] = {sentence: [] for sentence in sentences}
    for statement in statements:
        by_sentence[statement.sentence].append(statement)
    owners: list[str | None] = []
    current, priced_block = None, None
    for sentence, own in by_sentence.items():
        names = [token for token in sentence.tokens if token.tag == "name"]
        if priced_block is not None and sentence.block != priced_block:
            current = None
        for statement in own:
            anchor = statement.token("money", "percent") or statement.tokens[0]
            before = [name.text for name in names if name.start <= anchor.start or len(names) == 1]
            owners.append(sentence.plan or (before[-1] if before else current))
        if names:
            current, priced_block = names[-1].text, None
        if any(statement.kind in PRICED for statement in own):
            priced_block = sentence.block
    return owners
