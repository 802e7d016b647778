"""The supervisor's step: decide where a request goes. Approval is settled here by code, before any interpreter."""

import re
from typing import Literal, get_args

from aira_chat import progress
from aira_chat.documents.document import Document
from aira_chat.errors import Unreadable
from aira_chat.interpreter.cues import Cues, request_in
from aira_chat.interpreter.intent import Intent, Lookup
from aira_chat.interpreter.short_answers import is_plain_yes, record_id_in, says_it_did_not_arrive
from aira_chat.language.words import guess_language
from aira_chat.messages import Language, say
from aira_chat.reading import typed
from aira_chat.subgraphs.task import Goal
from aira_chat.supervisor.parts import Parts
from aira_chat.supervisor.state import Conversation, Turn
from aira_chat.supervisor.writing import drop_task

Next = Literal["customer", "plan", "contract", "lookup", "knowledge", "write", "settle"]
_MOST_UNINDEXED = 200


def language_of(conversation: Conversation, turn: Turn, default: Language) -> Language:
    """A new request or a question sets the language. An answer does not: an address is Portuguese in any chat."""
    opening = re.split(r"[,;]", request_in(turn.text))[0]
    may_switch = len(opening.split()) > 1 and (conversation.task is None or "?" in turn.text)
    return (guess_language(opening) if may_switch else None) or turn.language or conversation.language or default


def node_for(goal: Goal) -> Next:
    return "customer" if goal in ("customer", "update", "unclear") else "plan" if goal == "plan" else "contract"


def supervise(conversation: Conversation, turn: Turn, parts: Parts) -> Next | None:
    conversation.turns += 1
    if turn.approve is not None or turn.reject is not None or turn.editing is not None:
        return _decide(conversation, turn, parts)
    if not turn.files and is_plain_yes(turn.text) and not (conversation.task and conversation.task.asked):
        turn.approve = conversation.proposal
        return _decide(conversation, turn, parts)
    if conversation.unsettled and (says_it_did_not_arrive(turn.text) or record_id_in(turn.text)):
        return "settle"
    message, given = typed(turn.text), bool(turn.files)
    files = _open_files(conversation, turn, parts)
    if given and not files:
        return None
    turn.intent = parts.interpreter.interpret(message, files, conversation.task)
    if conversation.task and conversation.task.refused and not _mends(turn.intent, turn.text):
        conversation.task = None
        turn.intent = parts.interpreter.interpret(message, files, None)
    turn.said += filter(None, [turn.intent.note])
    return _follow(turn.intent, conversation, turn, parts)


def _mends(intent: Intent, text: str) -> bool:
    return any(change.changes.edits for change in intent.changes) or Cues(request_in(text))("only")


def _decide(conversation: Conversation, turn: Turn, parts: Parts) -> Next | None:
    named = turn.approve or turn.reject or turn.editing
    if not (named and named == conversation.proposal and conversation.task):
        saved = parts.store.proposals.get(named) if named else None
        known = saved and saved.proposal.thread == turn.thread and saved.status != "pending"
        turn.said.append(say(f"chat.already_{saved.status}" if saved and known else "chat.nothing_to_approve"))
        return None
    if turn.approve:
        return "write"
    if turn.reject:
        drop_task(conversation, turn, parts)
        return None
    turn.intent = Intent(kind="continue", changes=turn.changes)
    return node_for(conversation.task.goal)


def _open_files(conversation: Conversation, turn: Turn, parts: Parts) -> list[Document]:
    """A file that cannot be read is named, and the others go on."""
    opened = {}
    for file in turn.files:
        progress.report(say("chat.opening", file=file.name))
        try:
            opened[file.id] = (file, parts.services.open_file(file))
        except Unreadable as error:
            turn.said.append(str(error))
    turn.files = [file for file, _ in opened.values()]
    if turn.files:
        conversation.last_files = turn.files
        conversation.unindexed = [*conversation.unindexed, *turn.files][-_MOST_UNINDEXED:]
    return [document for _, document in opened.values()]


def _follow(intent: Intent, conversation: Conversation, turn: Turn, parts: Parts) -> Next | None:
    task = conversation.task
    if intent.kind in get_args(Lookup):
        return "lookup"
    if intent.kind == "question":
        return "knowledge"
    if intent.kind in get_args(Goal):
        return node_for(intent.kind)  # type: ignore[arg-type]
    if intent.kind == "interview":
        return node_for(task.goal if task and task.goal in ("contract", "amendment", "correction") else "plan")
    if intent.kind == "resume" and conversation.parked:
        return node_for(conversation.parked[0].goal)
    if intent.kind == "continue" and task:
        return node_for(task.goal)
    if intent.kind == "cancel" and task:
        drop_task(conversation, turn, parts)
    elif intent.kind in ("thanks", "delete"):
        turn.said.append(say(f"chat.{intent.kind}"))
    elif intent.kind in ("cancel", "resume"):
        turn.said.append(say("chat.nothing_in_hand"))
    else:
        turn.said += (
            [say("chat.abilities")] if intent.kind == "help" else [say("chat.cannot_help"), say("chat.abilities")]
        )
    return None
