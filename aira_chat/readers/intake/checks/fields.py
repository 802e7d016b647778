"""Merges readings of one customer, a field at a time."""

from collections.abc import Collection, Sequence
from typing import Any

from aira_chat.language.words import words
from aira_chat.messages import say
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence


def alike(one: Any, other: Any) -> bool:
    if isinstance(one, list):
        return set(one) == set(other)
    if isinstance(one, str) and isinstance(other, str):
        return "".join(words(one)) == "".join(words(other))
    return bool(one == other)


def all_alike(one: CustomerDraft, other: CustomerDraft, names: Collection[str]) -> bool:
    return all(alike(getattr(one, name), getattr(other, name)) for name in names)


def merged(
    builtin: CustomerDraft | None, read: Sequence[CustomerDraft], names: Sequence[str], optional: Collection[str] = ()
) -> CustomerDraft:
    """A value stands when two readings give it, or when the built-in one does and no other contradicts it.

    Otherwise it is asked about, unless it is optional. So a model fills the built-in reading's holes and can put
    its values in doubt, but never replaces one unasked.
    """
    readings = [builtin, *read] if builtin else list(read)
    result = CustomerDraft(findings=builtin.findings if builtin else [])
    result.questions = [question for question in builtin.questions if question.path not in names] if builtin else []
    for name in names:
        givers = [draft for draft in readings if getattr(draft, name)]
        if chosen := _chosen(name, givers, builtin, name in optional):
            setattr(result, name, getattr(chosen, name))
        elif raised := [question for draft in readings for question in draft.questions if question.path == name]:
            result.questions.append(raised[0])
        elif givers:
            result.questions.append(_which(name, givers))
        if chosen and name in chosen.evidence:
            result.evidence[name] = chosen.evidence[name]
    return result


def _chosen(
    name: str, givers: list[CustomerDraft], builtin: CustomerDraft | None, optional: bool
) -> CustomerDraft | None:
    backed = _backed(name, givers)
    if not givers or optional:
        return backed or next(iter(givers), None)
    if givers[0] is not builtin or backed is builtin:
        return backed
    if len(givers) == 1:
        return builtin
    return backed if backed and _backed(name, [givers[0], backed]) else None


def _backed(name: str, givers: list[CustomerDraft]) -> CustomerDraft | None:
    """Failing an exact match, "Rua Sete" backs "Sete", and a list of e-mails backs a shorter one."""
    for backs in (alike, _within):
        for draft in givers:
            if any(backs(getattr(other, name), getattr(draft, name)) for other in givers if other is not draft):
                return draft
    return None


def _within(part: Any, whole: Any) -> bool:
    if isinstance(part, list):
        return set(whole) <= set(part)  # of two lists the shorter is kept: an invoice must not go to a stranger
    return isinstance(part, str) and f" {' '.join(words(part))} " in f" {' '.join(words(whole))} "


def _which(name: str, givers: list[CustomerDraft]) -> Question:
    options = []
    for label, draft in {_shown(getattr(draft, name)): draft for draft in givers}.items():
        at = draft.evidence.get(name, Evidence(origin="inferred"))
        edit = Edit(path=name, value=draft.model_dump(mode="json")[name], evidence=at)
        options.append(Option(label=label, detail=at.place, edits=[edit]))
    key = "model.which_value" if len(givers) > 1 else "model.confirm_value"
    if len(givers) == 1:
        empty = CustomerDraft().model_dump(mode="json")[name]
        options.append(Option(label=say("model.not_that"), words=["nao", "no"], edits=[Edit(path=name, value=empty)]))
    return Question.of(key, path=name, options=options, field=field_label(name))


def _shown(value: Any) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value)
