"""What follows a person's decision. This is the only module of the graph that has anything written."""

import logging
from typing import Literal

from aira_chat import progress
from aira_chat.drafting.items import Item
from aira_chat.drafting.task import Task
from aira_chat.errors import AiraError
from aira_chat.messages import listed, say
from aira_chat.operations.approval import carry_out, settle
from aira_chat.operations.sentences import title
from aira_chat.schemas.proposal import FileRef, Outcome, Proposal
from aira_chat.schemas.records import Plan
from aira_chat.store.measures import measure
from aira_chat.supervisor.replies import outcome_lines
from aira_chat.supervisor.short_answers import record_id_in, says_it_did_not_arrive
from aira_chat.supervisor.work import Work

_PRECEDENT_PAGES = 5
_MOST_PARKED = 5


def write(work: Work) -> None:
    """Writes the approved proposal. If the platform has changed since, the task is prepared again instead."""
    proposal, turn = work.waiting(), work.turn
    if proposal and turn.approve is None:
        return _settle(work, proposal)
    if not proposal or turn.approve != proposal.id:
        raise AiraError(say("chat.nothing_to_approve"))
    progress.report(say("chat.writing", platform=proposal.platform))
    work.task.was_sent = True
    if (outcomes := carry_out(proposal, turn.actor, work.context)) is None:
        work.tell("chat.stale")
        work.changed = True
        return None
    turn.outcomes = outcomes
    work.tell_both("approvers.approved")
    return _report(work, proposal, outcomes)


def _settle(work: Work, proposal: Proposal) -> None:
    turn = work.turn
    record_id = None if says_it_did_not_arrive(turn.text) else record_id_in(turn.text)
    outcomes = settle(proposal, work.conversation.unsettled[0], turn.actor, record_id, work.context)
    work.tell("chat.noted")
    _report(work, proposal, outcomes)


def _report(work: Work, proposal: Proposal, outcomes: list[Outcome]) -> None:
    conversation, task = work.conversation, work.task
    work.turn.said += (lines := outcome_lines(proposal, outcomes))
    conversation.unsettled = [outcome.index for outcome in outcomes if outcome.outcome == "unknown" or outcome.manual]
    if sum(outcome.done for outcome in outcomes) < len(proposal.writes):
        conversation.news += lines if work.turn.owner else []  # only the owner can say what became of a write
        return
    work.context.store.proposals.close(proposal.id, "approved")
    counts = {"records": len(proposal.writes), "questions": task.questions, "corrections": len(task.corrected)}
    measure("approval", "approved", **counts)
    conversation.proposal, conversation.approved, conversation.recent_plan = None, proposal.id, None
    if proposal.writes and isinstance(last := proposal.writes[-1].after, Plan):
        conversation.recent_plan, conversation.recent = last.name, None
    try:
        work.turn.said += _remember(work, task, proposal)
    except Exception:  # the records are written, and the reply must say so whatever befalls the archive
        logging.getLogger(__name__).exception("archiving proposal %s failed", proposal.id)
        work.tell("chat.not_archived")
    end_task(work)


def _remember(work: Work, task: Task, proposal: Proposal) -> list[str]:
    """Indexes the sources, and keeps each reading as a precedent."""
    context, notes = work.context, []
    written = {write.row for write in proposal.writes} | set(proposal.rows.values())
    rows = [row for number, row in task.rows().items() if number in written]
    whose = {proposal.rows.get(each.id or ""): each.customer for each in proposal.operations if each.customer}
    for file in task.files:
        own = rows if len(rows) == 1 else [row for row in rows if any(_read_from(item, file.id) for item in row)]
        if not own:
            continue
        document, tax_id = context.open_file(file), whose.get(own[0][0].row) if len(own) == 1 else None
        try:
            customer = (tax_id, proposal.names.get(tax_id, "")) if tax_id else None
            notes += context.archive.add(file, document, customer=customer, actor=work.turn.actor).notes
        except AiraError as error:
            notes.append(str(error))
        if len(own) == 1:
            _keep_precedents(work, own[0], "\n".join(page.text for page in document.pages[:_PRECEDENT_PAGES]), file)
    if len(rows) == 1 and task.texts and not task.files:
        _keep_precedents(work, rows[0], task.texts[0], None)
    return notes


def _read_from(item: Item, file_id: str) -> bool:
    return any(mark.file_id == file_id for mark in item.all_evidence.values())


def _keep_precedents(work: Work, row: list[Item], text: str, file: FileRef | None) -> None:
    """A message is stored as a file of its conversation, so that it is deleted with it."""
    for item in row:
        kind: Literal["customer", "plan"] = "customer" if item.customer else "plan"
        draft = item.customer or (item.plan if item.op == "create_plan" else None)
        if draft and draft.evidence and "proved" not in draft.checks:
            corrected = [path.removeprefix(f"{kind}.") for path in work.task.corrected if path.startswith(f"{kind}.")]
            source = file or work.context.store.files.put("", text.encode(), work.turn.thread)
            work.context.precedents.add(
                kind, draft, text, corrected, file.name if file else None, work.turn.actor, source.id
            )


def withdraw(work: Work, status: Literal["rejected", "superseded"], task: Task | None) -> None:
    """Closes the waiting proposal. The task remembers what part of it had reached the platform."""
    proposal = work.waiting()
    work.conversation.proposal, work.conversation.unsettled = None, []
    if not proposal:
        return
    work.context.store.proposals.close(proposal.id, status)
    if reached := [outcome for outcome in work.context.writer.outcomes(proposal) if outcome.outcome != "failed"]:
        lines = outcome_lines(proposal, reached, advice=False)
        work.turn.said += [say("chat.stays_written"), *lines] if status == "superseded" else []
        if task:
            task.reached += lines


def discard(work: Work) -> None:
    """The task can still be resumed."""
    conversation, task = work.conversation, work.task
    if conversation.proposal:
        measure("approval", "rejected")
    withdraw(work, "rejected", task)
    if task.reached:
        work.context.store.history.abandon(work.context.platform.address, work.turn.thread)
    work.turn.said += [say("chat.stays_written"), *task.reached] if task.reached else [say("chat.dropped")]
    end_task(work)
    if task.has_content:
        task.discarded = True
        conversation.parked = [*(each for each in conversation.parked if not each.discarded), task]
        work.tell_owner(say("chat.can_resume"))


def end_task(work: Work) -> None:
    """Recalls what was set aside for it."""
    work.conversation.task = None
    waiting = next((each for each in work.conversation.parked if not each.discarded), None)
    if waiting and waiting is not work.displaced:
        what = listed(dict.fromkeys(title(item.op).lower() for item in waiting.items))
        work.tell_owner(say("chat.recall", what=what))


def park(work: Work, task: Task | None) -> None:
    """A task that was redirected, with the same files, is not set aside but replaced."""
    conversation = work.conversation
    if task and task.has_content and not task.refused and not (task.files and task.files == work.task.files):
        conversation.parked = [task, *conversation.parked][:_MOST_PARKED]
        work.tell("chat.parked")


def resume(work: Work) -> None:
    if not work.conversation.parked:
        raise AiraError(say("chat.nothing_in_hand"))
    task = work.conversation.parked.pop(0)
    task.discarded, work.changed = False, True
    work.start_task(task)
