"""Which documents a question is about. Code decides this from the operator's own words, with or without a model."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from aira_chat.knowledge.archive import Archive
from aira_chat.knowledge.aspects import Subject, aspects_of
from aira_chat.knowledge.entries import Entry
from aira_chat.knowledge.lexicon import TOPIC, Word, language_of, phrases, pointer, word_list
from aira_chat.knowledge.names import SOMEONE, Mentions, cnpjs_in
from aira_chat.language.tax_ids import find_cnpjs
from aira_chat.language.words import fold

LONGEST_QUESTION = 1_000
_REMEMBERED = 20
_NEED_A_SUBJECT = {TOPIC + name for name in ("price", "percent", "duration", "when", "quantity", "frequency", "cap")}


@dataclass(frozen=True)
class Scope:
    """`question` is the text less the names that chose the documents. `stated` is false for a scope carried over."""

    within: list[Entry] | Literal["general", "all"]
    question: str
    stated: bool = True

    @property
    def subject(self) -> Subject:
        return "open" if isinstance(self.within, str) else "stated" if self.stated else "carried"


def find_scope(archive: Archive, question: str, thread: str, history: Sequence[str]) -> Scope:
    attached = archive.attachments(thread, question)
    turns = [question, *reversed(history[-_REMEMBERED:])]
    text = question[:LONGEST_QUESTION]
    named = _named(archive, text, thread)
    if named is None and attached and pointer("attachment").search(fold(text)):
        latest = [entry for entry in attached if entry.first_question == attached[-1].first_question]
        named = Scope(latest + [e for e in attached if e not in latest and any(map(e.same_customer, latest))], text)
    scope = named or _carried(archive, turns, thread, attached)
    if not isinstance(scope.within, str) and pointer("original").search(fold(text)):
        return replace(scope, within=[entry for entry in scope.within if not entry.amendment])
    if not isinstance(scope.within, str) and pointer("amendment").search(fold(text)):
        return replace(scope, within=[entry for entry in scope.within if entry.amendment] or scope.within)
    return scope


def _carried(archive: Archive, turns: list[str], thread: str, attached: list[Entry]) -> Scope:
    """The subject of the latest question that had one."""
    text = turns[0][:LONGEST_QUESTION]
    for age, turn in enumerate(turns):
        earlier, is_this = turn[:LONGEST_QUESTION], age == 0
        if not is_this and (named := _named(archive, earlier, thread)):
            return Scope(named.within, text, stated=False)
        if came := [entry for entry in attached if entry.first_question == turn]:
            return Scope([e for e in attached if any(map(e.same_customer, came))], text, stated=False)
        if attached and pointer("attachment").search(fold(earlier)):
            break
        if pointer("policy").search(fold(earlier)):
            return Scope("general", text, stated=is_this)
        if pointer("everyone").search(fold(earlier)):
            return Scope("all", text, stated=is_this)
        if not is_this and _names_a_stranger(earlier):
            return Scope([], text, stated=False)
    return Scope(attached or "all", text, stated=False)


def _names_a_stranger(question: str) -> bool:
    """After a question on an unknown customer, a follow-up must not slip back to the customer before it."""
    names = [aspect.written for aspect in aspects_of(question, "stated") if aspect.kind == "name"]
    return any(
        re.search(rf"\b(?:da|pra|for) (?:[A-ZÀ-Ú]\w+ )?{name}|{name}['’]s", question)
        for name in names
        if name.istitle()
    )


def _named(archive: Archive, question: str, thread: str) -> Scope | None:
    if cnpjs := cnpjs_in(question):
        for start, end, _ in reversed(find_cnpjs(question, expected=True)):
            question = question[:start] + SOMEONE + question[end:]
        return Scope(archive.called(cnpjs, thread), re.sub(r"(?i)cnpj", "", question))
    mentions = Mentions(question, list(phrases(question, language_of(question))))
    common = word_list("pt", "filler")
    words = {word.text for word in mentions.words if word.text not in common or mentions.is_capitalised(word)}
    by_run: dict[tuple[Word, ...], list[Entry]] = defaultdict(list)
    customers = set()
    for entry in archive.called(words, thread):
        for name in entry.names:
            if run := mentions.of(name):
                by_run[run].append(entry)
                customers |= {run} if name == entry.legal_name else set()
    runs = [run for run in by_run if not any(set(run) < set(other) for other in by_run)]
    if not runs:
        return None
    # A known customer outranks a supplier that is named beside it.
    chosen = [{entry.number: entry for entry in by_run[run]} for run in [r for r in runs if r in customers] or runs]
    either = {number: entry for group in chosen for number, entry in group.items()}
    found = [entry for number, entry in either.items() if all(number in group for group in chosen)] or [
        *either.values()
    ]
    for word in (word for run in runs for word in run):
        question = question[: word.start] + SOMEONE * (word.end - word.start) + question[word.end :]
    tax_ids = {entry.tax_id for entry in found if entry.tax_id}
    return Scope(found + [e for e in archive.called(tax_ids, thread) if e.tax_id and e not in found], question)


def standing_alone(archive: Archive, scope: Scope, thread: str, history: Sequence[str]) -> str:
    """The question, with the subject of an earlier one when it has none: "e da Alfa?", "e quando?"."""
    question = scope.question
    for earlier in reversed(history[-_REMEMBERED:]):
        aspects = [aspect for aspect in aspects_of(question, "stated") if aspect.kind != "name"]
        leans = pointer("follow_up").match(fold(question)) and all(a.terms & _NEED_A_SUBJECT for a in aspects)
        if aspects and not leans:
            break
        text = earlier[:LONGEST_QUESTION]
        named = _named(archive, text, thread)
        subject = [a for a in aspects_of(named.question if named else text, "stated") if a.kind != "name"]
        carried = [aspect.written.lower() for aspect in subject if aspect.is_specific or not aspects]
        question = ", ".join([question.rstrip("? "), *carried])
    return question
