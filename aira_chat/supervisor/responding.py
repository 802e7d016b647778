"""Ends a turn: its resolution becomes a proposal, a question or a last word."""

from aira_chat.book.mending import add_cells, rows_to_fix
from aira_chat.drafting.resolving import Obstacle, Resolution
from aira_chat.drafting.task import Task
from aira_chat.messages import say
from aira_chat.operations.problems import Invalid, located
from aira_chat.operations.proposing import Changes, proposal_of
from aira_chat.schemas.edits import Question
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.supervisor.replies import left_out_file, left_out_lines
from aira_chat.supervisor.work import Work
from aira_chat.supervisor.writing import end_task, park, withdraw

_MOST_ASKED_AT_ONCE = 4


def respond(work: Work) -> None:
    if not (resolution := work.resolution) or _is_taken_back(work, resolution.obstacle):
        return None
    task = work.task
    if work.is_new_task:
        withdraw(work, "superseded", work.displaced)
        park(work, work.displaced)
    add_cells(task, resolution.left_out, work.book)
    if (bad := [row for row in resolution.left_out if not row.unticked]) and all(row.cells for row in bad):
        work.offer_download(say("chat.left_out_file"), rows_to_fix(bad))
    elif bad and task.of_kind("register_customer"):
        work.offer_download(say("chat.left_out_file"), left_out_file(bad))
    if resolution.changes:
        return _propose(work, task, resolution, resolution.changes)
    withdraw(work, "superseded", task)
    work.turn.not_applied += resolution.not_applied or task.not_applied
    work.turn.said += left_out_lines(resolution.left_out)
    if resolution.question:
        return _ask(task, resolution.question, None)
    if not (obstacle := resolution.obstacle):
        work.tell("chat.nothing_left" if work.saved.get("task") and not work.is_new_task else "chat.nothing_found")
        return end_task(work)
    if obstacle.questions and not obstacle.refusals:
        _tell_what_explains(work, task)
        work.turn.form = obstacle.item.op if obstacle.item.op in OPERATIONS else None
        task.asked_too = obstacle.shared_with
        question = _one_message(obstacle.questions)
        if question == task.asked and work.turn.decided_by == "commands" and not work.turn.said:
            work.tell("chat.still_open")
        return _ask(task, question, obstacle.item.id)
    work.turn.said[len(work.turn.said) - bool(resolution.left_out) : 0] = obstacle.reasons
    if obstacle.refusals and task.of_kind("create_plan"):
        work.tell("chat.next_step")
        task.asked, task.asked_item, task.refused = None, obstacle.item.id, True
        return None
    return end_task(work)


def _is_taken_back(work: Work, obstacle: Obstacle | None) -> bool:
    """A program's bad batch, or an edit that cannot be written, leaves the draft and its proposal as they were.

    So does an approver's edit that leads to a question, which an approver has no way to answer.
    """
    turn = work.turn
    if not obstacle or (obstacle.closing and not (turn.editing and turn.owner)):
        return False
    is_invalid = bool(obstacle.refusals) or isinstance(obstacle.problem, Invalid)
    if turn.operations is not None and is_invalid:
        position = int(obstacle.item.id) - (work.task.last_id - len(turn.operations))
        reasons = [located(obstacle.problem, position, obstacle.item.op)] if obstacle.problem else obstacle.refusals
        turn.said.append("\n".join([*reasons, say("operations.nothing_proposed")]))
    elif (
        work.conversation.proposal
        and not work.is_new_task
        and not turn.approve
        and (obstacle.refusals or (turn.editing and (is_invalid or turn.owner)))
    ):
        turn.said.append("\n\n".join([*obstacle.reasons, say("chat.edit_undone")]))
    else:
        return False
    work.restore()
    return True


def _ask(task: Task, question: Question, item: str | None) -> None:
    task.questions += question != task.asked
    task.asked, task.asked_item, task.refused = question, item, False


def _tell_what_explains(work: Work, task: Task) -> None:
    """Warnings about a reading explain the question, and cannot wait for the proposal."""
    findings = [each for item in task.items[:3] for draft in item.drafts[1:] for each in draft.findings]
    warnings = [each.message for each in findings if each.severity == "warning" and each.code != "review.dismissed"]
    untold = [message for message in dict.fromkeys(warnings) if message not in task.told]
    work.turn.said += untold
    task.told += untold


def _one_message(questions: list[Question]) -> Question:
    """Questions that are answered in words are asked together; one with options is asked alone."""
    first = questions[0]
    together = [first] if first.options else [each for each in questions if not each.options][:_MOST_ASKED_AT_ONCE]
    return first.model_copy(update={"text": "\n".join(dict.fromkeys(each.text for each in together))})


def _propose(work: Work, task: Task, resolution: Resolution, changes: Changes) -> None:
    conversation, turn, context = work.conversation, work.turn, work.context
    if not work.is_new_task and conversation.proposal and task.was_sent:
        withdraw(work, "superseded", task)  # otherwise, saving the new one supersedes it
    conversation.revision += 1
    changes.findings += [finding for file in task.files for finding in context.open_file(file).findings]
    proposal = proposal_of(changes, turn.thread, conversation.revision, task.files)
    proposal.mappings = [mapping for source in task.imports for mapping in source.mappings]
    groups = {item.group for item in task.items}
    proposal.selections = list(dict.fromkeys(text for group, text in task.selections.items() if group in groups))
    proposal.left_out, proposal.not_applied = resolution.left_out, resolution.not_applied
    proposal.authors = [turn.owner or turn.actor, *task.editors]
    context.store.proposals.save(proposal, proposal.authors[0])
    if turn.editing:
        work.tell_both("approvers.edited")
    task.asked, task.refused, task.made = None, False, resolution.made
    conversation.proposal, conversation.unsettled, turn.proposed, work.proposal = proposal.id, [], True, proposal
    if len(proposal.seen) == 1:
        conversation.recent = next(iter(proposal.seen))
