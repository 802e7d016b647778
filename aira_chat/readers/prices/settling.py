"""Whether a typed answer settles a question about words that were not understood, which has no field to fill."""

from decimal import Decimal

from aira_chat.documents.document import Document
from aira_chat.language.stems import stems
from aira_chat.readers.prices.editor import Editor
from aira_chat.readers.prices.scopes import metrics_of
from aira_chat.readers.prices.sentences import sources_of
from aira_chat.readers.prices.tokens import Token
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Question

_NOUNS = ("word", "unit")


def quote_asked_about(asked: Question | None) -> str:
    return asked.evidence.quote if asked and asked.evidence and not asked.path and asked.options else ""


def closing_edits(editor: Editor, before: PlanDraft, answer: Document, asked: Question | None) -> list[Edit]:
    """Drops the question when the answer places its amounts, or prices the metric that it names."""
    texts = [question.text for question in before.questions]
    if not (asked and editor.quote and editor.edits) or asked.path or asked.text not in texts or editor.notes.questions:
        return []
    quoted = sources_of(Document.typed(editor.quote))[0].tokens
    placed = {*Editor(before, "", is_typed=True).prices().values(), *(charge.included for charge in before.charges)}
    unplaced = _amounts(quoted) - placed
    awaited = unplaced or _amounts(quoted)
    is_restated = awaited and awaited <= _amounts(sources_of(answer)[0].tokens)
    added = set(metrics_of(editor.draft)) - set(metrics_of(before))
    is_priced = not unplaced and not _lists_things(quoted) and any(is_named_in(editor.quote, name) for name in added)
    return [Edit(path=f"questions.{texts.index(asked.text)}", value=None)] if is_restated or is_priced else []


def is_named_in(quote: str, metric: str) -> bool:
    return bool(set(stems(metric)[:1]) & set(stems(quote)))


def _amounts(tokens: list[Token]) -> set[Decimal]:
    return {token.value for token in tokens if token.value is not None}


def _lists_things(tokens: list[Token]) -> bool:
    """A price for one of "SMS e WhatsApp" leaves the other open."""
    return any(
        one.tag in _NOUNS and link.tag in ("and", "or", "comma") and other.tag in _NOUNS
        for one, link, other in zip(tokens, tokens[1:], tokens[2:], strict=False)
    )
