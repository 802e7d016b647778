"""The one place where a turn's meaning is decided.

Code alone settles an approval, typed operations, an edit and a picked option. Any other message goes whole to the
commands or whole to the agent, and neither overrules the other.
"""

import re
from typing import Literal

from aira_chat import progress
from aira_chat.errors import Unreadable
from aira_chat.language.words import guess_language
from aira_chat.messages import Language, say
from aira_chat.reading import typed
from aira_chat.supervisor import editing
from aira_chat.supervisor.commands.dispatch import is_a_whole_command
from aira_chat.supervisor.short_answers import (
    is_assent,
    is_plain_yes,
    picked_option,
    record_id_in,
    says_it_did_not_arrive,
)
from aira_chat.supervisor.state import Conversation, Turn
from aira_chat.supervisor.work import Work
from aira_chat.supervisor.writing import discard

Next = Literal["agent", "commands", "customer", "write", "respond"]
_MOST_UNINDEXED = 200


def language_of(conversation: Conversation, turn: Turn, default: Language) -> Language:
    """A new request or a question sets the language. An answer does not: an address is Portuguese in any chat."""
    opening = re.split(r"[,;:\n]", turn.text.strip()[:200])[0]
    may_switch = len(opening.split()) > 1 and (conversation.task is None or "?" in turn.text)
    return (guess_language(opening) if may_switch else None) or turn.language or conversation.language or default


def supervise(work: Work) -> Next:
    conversation, turn = work.conversation, work.turn
    conversation.turns += 1
    if not turn.owner:
        turn.said[:0], conversation.news = conversation.news, []
    asked = conversation.task.asked if conversation.task else None
    if turn.operations is not None:
        editing.take_operations(work)
    elif turn.values is not None:
        editing.complete(work)
    elif turn.approve is not None or turn.reject is not None or turn.editing is not None:
        return _decide(work)
    elif not turn.files and not asked and _approves(work):
        turn.approve = conversation.proposal
        return _decide(work)
    elif conversation.unsettled and (says_it_did_not_arrive(turn.text) or record_id_in(turn.text)):
        return "write"
    elif not (asked and not turn.files and editing.answer(work, picked_option(turn.text, asked))):
        return _interpret(work)
    return "customer" if work.changed else "respond"


def _approves(work: Work) -> bool:
    if is_plain_yes(work.turn.text):
        return True
    if not (is_assent(work.turn.text) and work.conversation.proposal):
        return False
    last = work.context.store.threads.entries(work.turn.thread, 1)
    return bool(last) and last[0].get("proposal") == work.conversation.proposal


def _decide(work: Work) -> Next:
    turn = work.turn
    named = turn.approve or turn.reject or turn.editing
    if not (named and named == work.conversation.proposal and work.conversation.task):
        tell_not_waiting(work, named)
        return "respond"
    if turn.approve:
        return "write"
    if turn.reject:
        work.tell_both("approvers.rejected_because" if turn.reason else "approvers.rejected", reason=turn.reason)
        discard(work)
        return "respond"
    editing.edit_rows(work)
    if turn.owner and turn.actor not in work.task.editors:
        work.task.editors.append(turn.actor)
    return "customer"


def tell_not_waiting(work: Work, proposal: str | None) -> None:
    saved = work.context.store.proposals.get(proposal) if proposal else None
    known = saved and saved.proposal.thread == work.turn.thread and saved.status != "pending"
    work.tell(f"chat.already_{saved.status}" if saved and known else "chat.nothing_to_approve")


def _interpret(work: Work) -> Next:
    typed(work.turn.text)  # refuses a message past the limit
    if work.turn.files and not _open_files(work):
        return "respond"
    return "agent" if work.context.models and not is_a_whole_command(work) else "commands"


def _open_files(work: Work) -> bool:
    """A file that cannot be read is named, and the others go on."""
    conversation, turn, opened = work.conversation, work.turn, {}
    for file in turn.files:
        progress.report(say("chat.opening", file=file.name))
        try:
            opened[file.id] = (file, work.context.open_file(file))
        except Unreadable as error:
            turn.said.append(str(error))
    turn.files, work.documents = [file for file, _ in opened.values()], [document for _, document in opened.values()]
    if turn.files:
        conversation.last_files = turn.files
        conversation.unindexed = [*conversation.unindexed, *turn.files][-_MOST_UNINDEXED:]
    return bool(turn.files)
