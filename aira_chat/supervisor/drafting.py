"""Running a subgraph on the task, and turning its verdict into a question, a proposal or a last word."""

from collections.abc import Iterator

from aira_chat import progress
from aira_chat.documents.document import Document
from aira_chat.errors import InvalidEdit
from aira_chat.interpreter.cues import Cues, request_in
from aira_chat.interpreter.intent import Intent
from aira_chat.messages import listed, say
from aira_chat.pricing.build import as_built
from aira_chat.readers.intake.interview import Interview, start
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.drafts import PlanDraft, field_label
from aira_chat.schemas.edits import Changes, Option, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import FileRef, Proposal
from aira_chat.store.measures import measure
from aira_chat.subgraphs.risks import by_cost
from aira_chat.subgraphs.task import CONTRACT_CHANGES, REGISTRABLE, Row, RowChange, Task
from aira_chat.subgraphs.verdict import Mention, Subgraph, Verdict, Work
from aira_chat.supervisor.parts import Parts
from aira_chat.supervisor.replies import left_out_file, left_out_lines
from aira_chat.supervisor.state import Conversation, Turn, config_of
from aira_chat.supervisor.writing import withdraw

_MOST_PARKED = 5


def draft(conversation: Conversation, turn: Turn, parts: Parts, subgraph: Subgraph) -> None:
    intent = turn.intent or Intent(kind="continue")
    task, is_new = _task_for(intent, conversation, turn)
    sources: list[Document] = []
    if is_new or intent.is_source:
        sources = _take_sources(task, _files_meant(conversation, turn, is_new), turn.text, parts)
    elif intent.kind == "continue" and not _edit(task, intent, turn) and turn.text:
        turn.said.append(say("chat.not_understood"))
        if conversation.proposal:
            return
    if intent.kind == "interview":
        task.rows = task.rows or [Row()]
        task.interview = start(task.rows[task.asked_row].plan or PlanDraft()).model_dump(mode="json")
    if task.goal == "unclear":
        verdict = Verdict(questions=[_what_to_register()])
    else:
        progress.report(say(f"chat.working_on_{subgraph.name}"))
        mention = Mention(intent.customer, intent.plan, conversation.recent) if sources else Mention()
        given: Work = {"thread": turn.thread, "task": task, "sources": sources, "mention": mention}
        work = subgraph.invoke(given, config_of(turn.thread))
        task, verdict = work["task"], work["verdict"]
    if verdict.refusals and intent.changes and conversation.proposal:
        raise InvalidEdit("\n\n".join([*verdict.refusals, say("chat.edit_undone")]))
    if intent.changes and task.rows and all(row.left_out for row in task.rows):
        raise InvalidEdit(say("chat.none_ticked"))
    if turn.text and conversation.proposal and (named := _fields_changed(intent)):
        turn.said.append(say("chat.changed", fields=listed(named)))  # so that half a correction is not missed
    if is_new or intent.kind == "resume":
        _park(conversation, task, turn)
    if is_new or not verdict.settled:  # saving a new proposal supersedes the old one by itself
        withdraw(conversation, turn, parts, "superseded")
    _conclude(task, verdict, conversation, turn, parts)


def _park(conversation: Conversation, task: Task, turn: Turn) -> None:
    """Sets aside what was in hand. A resumed task leaves the queue, and what it displaces goes to the back."""
    displaced = [conversation.task] if conversation.task and conversation.task.has_content else []
    if displaced and not (task.files and displaced[0].files == task.files):
        turn.said.append(say("chat.parked"))
    waiting = [other for other in conversation.parked if other is not task]
    resumed = len(waiting) < len(conversation.parked)
    conversation.parked = (waiting + displaced if resumed else displaced + waiting)[:_MOST_PARKED]


def _task_for(intent: Intent, conversation: Conversation, turn: Turn) -> tuple[Task, bool]:
    current = conversation.parked[0] if intent.kind == "resume" else conversation.task
    takes_interview = current and current.goal in ("plan", "contract", "amendment", "correction")
    if current and (intent.kind in ("continue", "resume") or (intent.kind == "interview" and takes_interview)):
        return current, False
    task = Task.model_validate({"goal": "plan" if intent.kind == "interview" else intent.kind})
    if current and not turn.files and _redirects(current, turn.text):
        task.texts = list(current.texts)
    return task, True


def _redirects(current: Task, text: str) -> bool:
    """ "Só o cliente", or the answer to "register what?", means the same sources for another goal."""
    return current.goal == "unclear" or Cues(request_in(text))("only")


def _files_meant(conversation: Conversation, turn: Turn, is_new: bool) -> list[FileRef]:
    if turn.files or not is_new:
        return turn.files
    if conversation.task and _redirects(conversation.task, turn.text):
        return conversation.task.files
    bare = len(turn.text) < 80 and ":" not in turn.text and not any(character.isdigit() for character in turn.text)
    return conversation.last_files if bare and Cues(turn.text)("points_back") else []


def _take_sources(task: Task, files: list[FileRef], text: str, parts: Parts) -> list[Document]:
    """Files, then words. A task that has read nothing yet also takes the words that it inherited."""
    texts = [*([] if task.rows else task.texts), *([text] if text.strip() else [])]
    task.texts += [text] if text.strip() else []
    task.files += [file for file in files if file not in task.files]
    return [*map(parts.services.open_file, files), *map(Document.typed, texts)]


def _edit(task: Task, intent: Intent, turn: Turn) -> bool:
    """Makes the message's edits, and tells whether there were any."""
    if task.interview is not None and task.asked:
        answer = turn.text if intent.option is None else task.asked.options[intent.option].label
        task.interview = Interview.model_validate(task.interview).answered(answer).model_dump(mode="json")
        return True
    if task.asked and intent.option is not None:
        asked = task.asked
        task.close_asked()
        for index in _rows_sharing(task, asked):
            task.apply(RowChange(row=index, changes=Changes(edits=asked.options[intent.option].edits)))
        return True
    for change in intent.changes if turn.editing else []:
        row = task.row(change.row)
        if (
            row.plan
            and not plan_questions(row.plan)
            and any(edit.path.startswith("plan.") for edit in change.changes.edits)
        ):
            row.plan = as_built(row.plan)
    corrected = [path for change in intent.changes for path in task.apply(change)]
    if (
        turn.text
        and task.goal in CONTRACT_CHANGES
        and any(change.part == "plan" or not change.part for change in intent.changes)
    ):
        task.texts.append(turn.text)  # read again if the change turns out to be about another contract or plan
    if corrected:
        task.corrected += corrected
        measure("correction", fields=[path.rpartition(".")[2] for path in corrected])
    return bool(intent.changes)


def _fields_changed(intent: Intent) -> list[str]:
    paths = [edit.path for change in intent.changes for edit in change.changes.edits]
    return list(dict.fromkeys(label for path in paths if (label := field_label(path)) != path))


def _rows_sharing(task: Task, asked: Question) -> Iterator[int]:
    """The plan picked for one customer of a list is the plan for all who have none."""
    for index, row in enumerate(task.rows):
        if index == task.asked_row or (asked.code == "chat.which_plan" and not (row.plan or row.plan_name)):
            yield index


def _what_to_register() -> Question:
    return Question.of("chat.what_to_register", options=[Option(label=say(f"chat.a_{goal}")) for goal in REGISTRABLE])


def _conclude(task: Task, verdict: Verdict, conversation: Conversation, turn: Turn, parts: Parts) -> None:
    if len(task.rows) == 1:
        conversation.recent = task.rows[0].customer.tax_id or conversation.recent
    if any(not row.unticked for row in verdict.left_out) and task.goal != "plan":
        turn.downloads.append(
            parts.store.files.put(say("chat.left_out_file"), left_out_file(verdict.left_out), turn.thread)
        )
    if verdict.refusals or verdict.closing:
        turn.said += [*(verdict.refusals or [verdict.closing or ""]), *left_out_lines(verdict.left_out)]
        task.asked, task.refused = None, True
        can_be_mended = verdict.refusals and len(task.rows) == 1 and task.rows[0].plan and task.rows[0].plan.has_prices
        conversation.task = task if can_be_mended else None
        return
    conversation.task, task.refused = task, False
    if verdict.questions:
        turn.said += left_out_lines(verdict.left_out)
        question = _one_message(verdict.questions)
        task.questions += question != task.asked
        task.asked = question
        untold = [finding.message for finding in _faults(task) if finding.message not in task.told]
        turn.said += untold
        task.told += untold
        return
    task.asked = None
    conversation.revision += 1
    platform = parts.services.platform
    for write in verdict.writes:
        write.payloads = platform.payloads(write)
    noticed = [finding for file in task.files for finding in parts.services.open_file(file).findings]
    findings = by_cost(verdict.findings + noticed)
    proposal = Proposal.of(turn.thread, conversation.revision, platform.name, verdict.writes, findings, task.files)
    proposal.left_out = verdict.left_out
    parts.store.proposals.save(proposal, turn.actor)
    conversation.proposal, conversation.unsettled, turn.proposed = proposal.id, [], True


def _faults(task: Task) -> list[Finding]:
    """Warnings about the reading itself, which explain a question and cannot wait for the proposal."""
    findings = [finding for row in task.rows[:1] for part in row.drafts[1:] for finding in part.findings]
    return [finding for finding in findings if finding.severity == "warning"]


def _one_message(questions: list[Question]) -> Question:
    """Questions that are answered in words are asked together; one with options is asked alone."""
    first = questions[0]
    together = [first] if first.options else [question for question in questions if not question.options][:4]
    return first.model_copy(update={"text": "\n".join(question.text for question in together)})
