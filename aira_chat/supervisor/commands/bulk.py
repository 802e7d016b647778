"""Any command for one customer works for many, with a selection where the customer's name would stand."""

import re
from typing import Any

from aira_chat.book.bulk import BULK_OPERATIONS, add_group, group_for
from aira_chat.operations.problems import Problem, parse_as, with_options
from aira_chat.schemas.book import Selection
from aira_chat.supervisor.commands import changes
from aira_chat.supervisor.commands.selecting import DEALS, conditions, exceptions, names_in
from aira_chat.supervisor.commands.staging import stage
from aira_chat.supervisor.commands.words import TAKEN, Words
from aira_chat.supervisor.work import Work

_EVERYONE = (
    f"(?P<all>tod[oa]s(?: [ao]s {DEALS})?|todo mundo|cada {DEALS}|everyone|all(?: the)? {DEALS}|every {DEALS})"
    f"|quem|(?P<joined>[da])?os {DEALS}|(?:the )?(?:customers|contracts|deals)"
)
_LISTED = f"(?P<only>(?P<joined>d)?es[st]es {DEALS}|these {DEALS})[^:]*: (?P<names>.+)"
_STAND_IN = "Fulana"


def stage_for_many(work: Work, words: Words) -> bool:
    if len(work.turn.text.split()) > len(words.text.split()):  # only the start of a long message was looked at
        return False
    words = words.copied()
    where: dict[str, Any]
    if not (found := words.take(_LISTED) or words.take(_EVERYONE)):
        return False
    if found.groupdict().get("names"):
        where, end = {"names": names_in(words.said(found, "names"))}, found.end("only")
        words.consume(found.start("names") - 2, found.end("names"))
    else:
        where, end = conditions(words, found.end(), work.book)
    if not (where or found.groupdict().get("all")):
        return False
    where["except"] = exceptions(words)
    link = {"d": "de ", "a": "a "}.get(found["joined"], "")
    after = "".join(each for each, mark in zip(words.text[end:], words.seen[end:], strict=True) if mark != TAKEN)
    after = re.sub(r"^,? *,|, *(?=,|\.?$)", "", after)
    clauses = changes.clauses(f"{words.text[: found.start()]}{link}{_STAND_IN}{after}")
    parsed = [changes.parse(clause, work.context.today()) for clause in clauses]
    commands = [each for each in parsed if each and each.command.op in BULK_OPERATIONS]
    if len(commands) != 1 or len(parsed) != 1 or commands[0].customer != _STAND_IN:
        return False
    stage(work, commands)
    try:
        _spread(work, commands[0], parse_as(Selection, where))
    except Problem as problem:
        raise with_options(problem) from None
    return True


def _spread(work: Work, command: changes.Parsed, where: Selection) -> None:
    """Puts a group in the place of each item that was staged for the stand-in."""
    task = work.task
    patterns, task.items, task.last_row = task.items, [], -1
    for pattern in patterns:
        if pattern.op == "cancel":
            pattern.set("operation", command.kind)
        if pattern.op == "change_prices":  # prices that come with a move share its days
            move = next((each.fields for each in patterns if each.op == "change_plan"), {})
            pattern.fields = {name: move[name] for name in ("from", "until") if name in move} | pattern.fields
        pattern.questions = [each for each in pattern.questions if each.code != "contract.how_much"]  # each has its own
        add_group(task, group_for(work.book, pattern, where))
