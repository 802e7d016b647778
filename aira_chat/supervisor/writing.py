"""What follows a person's decision. This is the only module of the graph that calls the writer."""

import logging
from typing import Literal

from aira_chat import progress
from aira_chat.errors import AiraError
from aira_chat.interpreter.intent import Intent
from aira_chat.interpreter.short_answers import record_id_in, says_it_did_not_arrive
from aira_chat.messages import say
from aira_chat.schemas.proposal import Outcome, Proposal
from aira_chat.schemas.records import Plan
from aira_chat.store.measures import measure
from aira_chat.subgraphs.task import Row, Task
from aira_chat.supervisor.parts import Parts
from aira_chat.supervisor.replies import outcome_lines
from aira_chat.supervisor.state import Conversation, Turn

_PRECEDENT_PAGES = 5


def write(conversation: Conversation, turn: Turn, parts: Parts) -> bool:
    """Writes the approved proposal. False when the platform has overtaken it, and the draft must be checked again."""
    proposal = parts.waiting(conversation)
    if not proposal or turn.approve != proposal.id:
        raise AiraError(say("chat.nothing_to_approve"))
    if proposal.platform != parts.services.platform.name or parts.writer.is_stale(proposal):
        turn.said.append(say("chat.overtaken"))
        turn.intent, turn.text = Intent(kind="continue"), ""
        return False
    progress.report(say("chat.writing", platform=proposal.platform))
    turn.outcomes = parts.writer.run(proposal, turn.actor)
    _report(proposal, turn.outcomes, conversation, turn, parts)
    return True


def settle(conversation: Conversation, turn: Turn, parts: Parts) -> None:
    """Takes the operator's word on an unknown write, or the id of one made by hand. Nothing is sent."""
    if proposal := parts.waiting(conversation):
        record_id = None if says_it_did_not_arrive(turn.text) else record_id_in(turn.text)
        parts.writer.settle(proposal, conversation.unsettled[0], turn.actor, record_id)
        turn.said.append(say("chat.noted"))
        _report(proposal, parts.writer.outcomes(proposal), conversation, turn, parts)


def _report(proposal: Proposal, outcomes: list[Outcome], conversation: Conversation, turn: Turn, parts: Parts) -> None:
    turn.said += outcome_lines(proposal, outcomes)
    conversation.unsettled = [outcome.index for outcome in outcomes if outcome.outcome == "unknown" or outcome.manual]
    task = conversation.task
    if not task or sum(outcome.outcome == "written" for outcome in outcomes) < len(proposal.writes):
        return
    parts.store.proposals.close(proposal.id, "approved")
    measure(
        "approval", "approved", records=len(proposal.writes), questions=task.questions, corrections=len(task.corrected)
    )
    conversation.task = conversation.proposal = None
    if isinstance(last := proposal.writes[-1].after, Plan):
        conversation.recent_plan, conversation.recent = last.name, None
    else:
        conversation.recent_plan = None
    try:
        turn.said += _remember(task, proposal, turn.actor, parts)
    except Exception:  # the records are written, and the reply must say so whatever befalls the archive
        logging.getLogger(__name__).exception("archiving proposal %s failed", proposal.id)
        turn.said.append(say("chat.not_archived"))


def _remember(task: Task, proposal: Proposal, actor: str, parts: Parts) -> list[str]:
    """Indexes the sources, and keeps each reading as a precedent."""
    rows = [task.rows[index] for index in dict.fromkeys(write.row for write in proposal.writes) if index is not None]
    notes = []
    for file in task.files:
        own = rows if len(rows) == 1 else [row for row in rows if _read_from(row, file.id)]
        if not own:
            continue
        document, first = parts.services.open_file(file), own[0].customer
        customer = (first.tax_id, first.legal_name or "") if len(own) == 1 and first.tax_id else None
        try:
            notes += parts.archive.add(file, document, customer=customer, actor=actor).notes
        except AiraError as error:
            notes.append(str(error))
        if len(own) == 1:
            _keep_precedents(
                own[0],
                task,
                "\n".join(page.text for page in document.pages[:_PRECEDENT_PAGES]),
                file.name,
                actor,
                parts,
            )
    if len(rows) == 1 and task.texts and not task.files:
        _keep_precedents(rows[0], task, task.texts[0], None, actor, parts)
    return notes


def _read_from(row: Row, file_id: str) -> bool:
    return any(mark.file_id == file_id for part in row.drafts for mark in part.evidence.values())


def _keep_precedents(row: Row, task: Task, text: str, file_name: str | None, actor: str, parts: Parts) -> None:
    if task.goal not in ("customer", "plan", "contract"):
        return
    for kind, draft in (("customer", row.customer), ("plan", row.plan)):
        if draft and draft.evidence and "proved" not in draft.checks:
            corrected = [path.removeprefix(f"{kind}.") for path in task.corrected if path.startswith(f"{kind}.")]
            parts.precedents.add(kind, draft, text, corrected, file_name, actor)


def withdraw(
    conversation: Conversation,
    turn: Turn,
    parts: Parts,
    status: Literal["rejected", "superseded"],
) -> bool:
    """Closes the waiting proposal, and tells whether part of it had reached the platform."""
    proposal = parts.waiting(conversation)
    conversation.proposal, conversation.unsettled = None, []
    if not proposal:
        return False
    parts.store.proposals.close(proposal.id, status)
    reached = [outcome for outcome in parts.writer.outcomes(proposal) if outcome.outcome != "failed"]
    if reached:
        turn.said += [say("chat.stays_written"), *outcome_lines(proposal, reached, advice=False)]
    return bool(reached)


def drop_task(conversation: Conversation, turn: Turn, parts: Parts) -> None:
    if conversation.proposal:
        measure("approval", "rejected")
    if not withdraw(conversation, turn, parts, "rejected"):
        turn.said.append(say("chat.dropped"))
    conversation.task = None
