"""Merges readings of one flat record, a field at a time."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any, TypeVar

from aira_chat.language.words import words
from aira_chat.messages import day, say
from aira_chat.schemas.drafts import Draft, field_label
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence

Flat = TypeVar("Flat", bound=Draft)


def alike(one: Any, other: Any) -> bool:
    if isinstance(one, list):
        return set(one) == set(other)
    if isinstance(one, str) and isinstance(other, str):
        return "".join(words(one)) == "".join(words(other))
    return bool(one == other)


def all_alike(one: Draft, other: Draft, names: Collection[str]) -> bool:
    return all(alike(getattr(one, name), getattr(other, name)) for name in names)


def merged(builtin: Flat | None, read: Sequence[Flat], names: Sequence[str], optional: Collection[str] = ()) -> Flat:
    """A value stands when two readings give it, or when the built-in one does and no other contradicts it.

    Otherwise it is asked about, unless it is optional. So a model fills the built-in reading's holes and can put
    its values in doubt, but never replaces one unasked.
    """
    readings = [builtin, *read] if builtin else list(read)
    result = type(readings[0])(findings=builtin.findings if builtin else [])
    result.questions = [question for question in builtin.questions if question.path not in names] if builtin else []
    for name in names:
        givers = [draft for draft in readings if _given(getattr(draft, name))]
        if chosen := _chosen(name, givers, builtin, name in optional):
            setattr(result, name, getattr(chosen, name))
        elif raised := [question for draft in readings for question in draft.questions if question.path == name]:
            result.questions.append(raised[0])
        elif givers:
            result.questions.append(_which(name, givers))
        # The built-in reader also has evidence for what is stated to be absent, such as "prazo indeterminado".
        if (shown := chosen or (None if givers else builtin)) and name in shown.evidence:
            result.evidence[name] = shown.evidence[name]
    return result


def _chosen(name: str, givers: list[Flat], builtin: Flat | None, optional: bool) -> Flat | None:
    backed = _backed(name, givers)
    if not givers or optional:
        return backed or next(iter(givers), None)
    if givers[0] is not builtin or backed is builtin:
        return backed
    if len(givers) == 1:
        return builtin
    return backed if backed and _backed(name, [givers[0], backed]) else None


def _given(value: Any) -> bool:
    return value not in (None, []) and value is not False


def _backed(name: str, givers: list[Flat]) -> Flat | None:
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


def _which(name: str, givers: list[Flat]) -> Question:
    options = []
    for label, draft in {_shown(getattr(draft, name)): draft for draft in givers}.items():
        at = draft.evidence.get(name, Evidence(origin="inferred"))
        edit = Edit(path=name, value=draft.model_dump(mode="json")[name], evidence=at)
        options.append(Option(label=label, detail=at.place, edits=[edit]))
    key = "model.which_value" if len(givers) > 1 else "model.confirm_value"
    if len(givers) == 1:
        empty = type(givers[0])().model_dump(mode="json")[name]
        options.append(Option(label=say("model.not_that"), words=["nao", "no"], edits=[Edit(path=name, value=empty)]))
    return Question.of(key, path=name, options=options, field=field_label(name))


def _shown(value: Any) -> str:
    if isinstance(value, date):
        return day(value)
    return say("model.yes") if value is True else ", ".join(value) if isinstance(value, list) else str(value)
