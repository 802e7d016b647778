"""The agent's bounded loop: the model speaks or calls tools, and sees what the draft then comes to."""

from itertools import pairwise

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from aira_chat import progress
from aira_chat.describe import field_changes, plan_lines
from aira_chat.drafting.resolving import Resolution
from aira_chat.errors import ModelFailure
from aira_chat.language.sentences import stops
from aira_chat.language.words import fold
from aira_chat.messages import say
from aira_chat.operations.sentences import sentence
from aira_chat.schemas.proposal import NotApplied
from aira_chat.schemas.records import Contract, Customer
from aira_chat.store.measures import count_of
from aira_chat.supervisor.agent import book_tools, lookup_tools, reconcile_tool, staging_tools, toolbox
from aira_chat.supervisor.agent.coverage import unaccounted
from aira_chat.supervisor.agent.session import Session, begin, draft_text
from aira_chat.supervisor.work import Work
from aira_chat.supervisor.writing import discard

TOOL_MODULES = (staging_tools, lookup_tools, book_tools, reconcile_tool)  # importing each registers its tools
MOST_CALLS = 12  # in one turn, the readers' included
_MOST_OWN_CALLS = 8
_MOST_TOOLS_AT_ONCE = 20
_MOST_WRITES = 20
_TAKEN_BACK = ("operations.undoes", "operations.cancels")


def think(work: Work) -> str | None:
    work.turn.decided_by = "agent"
    session = work.agent = work.agent or begin(work)
    if work.resolution and isinstance(session.messages[-1], ToolMessage):
        session.add_to_last_result(_status(work, session, work.resolution))
    if session.question:
        return _finish(work, session, "")
    try:
        reply = _reply(work, session)
    except ModelFailure as failure:
        work.restore()
        work.agent = None
        work.tell("chat.model_failed", cause=str(failure).rstrip("."))
        return "commands"
    session.messages.append(reply)
    if reply.tool_calls or reply.invalid_tool_calls:
        return "tools"
    text = reply.text.rpartition("</think>")[2].strip()
    if (invented := session.invented_figures(text)) and not session.was_corrected:
        session.was_corrected = True
        session.messages.append(
            HumanMessage(
                f"[check] No tool or message gave {', '.join(invented)}. Get it from a tool, or answer without it."
            )
        )
        return "agent"
    return _finish(work, session, text)


def _reply(work: Work, session: Session) -> AIMessage:
    assert work.context.models
    if session.calls >= _MOST_OWN_CALLS or count_of("model") - session.calls_for_files >= MOST_CALLS:
        raise ModelFailure(say("chat.model_loops"))
    session.calls += 1
    progress.report(say("model.asking_supervisor"))
    listener, held = progress.text_listener(), [""]

    def pass_on(piece: str) -> None:
        """A sentence at a time, so that an invented figure is never shown."""
        *whole, held[0] = _cut_at_stops(held[0] + piece)
        for each in whole:
            if listener and not session.invented_figures(each):
                listener(each)

    reply = work.context.models.reply("supervisor", session.messages, toolbox.definitions(), listener and pass_on)
    pass_on("\n " * bool(held[0].strip()))
    return reply


def _cut_at_stops(text: str) -> list[str]:
    """The pieces join back into the text. A dot at its very end may yet be the one inside "1.200"."""
    cuts = {at + 1 for at in stops(text)} | {at + 1 for at, letter in enumerate(text) if letter == "\n"}
    return [text[start:end] for start, end in pairwise([0, *sorted(cuts - {len(text)}), len(text)])]


def use_tools(work: Work) -> None:
    session = work.agent
    assert session
    reply = session.messages[-1]
    assert isinstance(reply, AIMessage)
    work.resolution = None if work.changed else work.resolution
    for index, call in enumerate(reply.tool_calls):
        progress.report(say("model.using_tool"))
        result = (
            toolbox.call(work, session, call["name"], call["args"])
            if index < _MOST_TOOLS_AT_ONCE
            else "Error: too many calls."
        )
        session.messages.append(ToolMessage(result, tool_call_id=call["id"] or call["name"]))
    for broken in reply.invalid_tool_calls:
        session.messages.append(ToolMessage("Error: the arguments are not JSON.", tool_call_id=broken["id"] or "call"))


def _status(work: Work, session: Session, resolution: Resolution) -> str:
    lines = [f"The draft is now:\n{draft_text(work.task) or '(empty)'}"]
    session.grounds.known += lines[0]
    if changes := resolution.changes:
        batch, grouped = changes.batch, {item.row for item in work.task.items if item.group}
        shown = [each for each in batch.operations if batch.origins[each.id].row not in grouped][:10]
        names = {each.customer: batch.name_of(each.customer) for each in shown if each.customer}
        lines.append(f"Ready. The proposal will show {len(batch.operations)} operation(s):")
        lines += [sentence(each, names) for each in shown]
        lines += [each.message for each in batch.findings if each.code in _TAKEN_BACK][:10]
        lines += [f"Left out: {row.name}: {row.reason}" for row in resolution.left_out if not row.unticked][:5]
    elif resolution.question:
        lines.append(f"Not ready. Unless you can mend it, code will ask: {resolution.question.text}")
    elif obstacle := resolution.obstacle:
        lines.append(
            f"Not ready (id {obstacle.item.id}). Unless the operator's words let you mend it, code will tell them:"
        )
        lines += obstacle.reasons[:4]
        options = obstacle.questions[0].options if obstacle.questions else []
        lines += [f"{number}) {option.label}" for number, option in enumerate(options, 1)]
    if session.has_staged and (loose := _unaccounted(work, session)):
        lines.append(f"No operation uses these words: {' | '.join(loose)}")
        lines.append("Carry out any that ask for something. Code lists the rest, so do not mention them.")
    return "\n".join(lines)


def _unaccounted(work: Work, session: Session) -> list[str]:
    """The values that the draft replaces or takes back account for their numbers too."""
    changes = work.resolution.changes if work.resolution else None
    present = [each.message for each in changes.batch.findings if each.code in _TAKEN_BACK] if changes else []
    for each in changes.batch.operations[:_MOST_WRITES] if changes else []:
        present.append(str(getattr(each, "until", "")))  # which the model may have given as a number of months
    for write in changes.writes[:_MOST_WRITES] if changes else []:
        if isinstance(write.before, Customer) and isinstance(write.after, Customer):
            present += field_changes(write.before, write.after)
        elif isinstance(write.before, Contract):
            present += [str(write.before.due_day), *(line for plan in write.plans for line in plan_lines(plan))]
    return unaccounted(session.grounds, "\n".join(present))


def _finish(work: Work, session: Session, text: str) -> str | None:
    session.is_over = True
    kept = [each for each in _cut_at_stops(text) if not session.invented_figures(each)]
    work.turn.said += filter(None, ["".join(kept).strip(), say("chat.figure_removed") * ("".join(kept) != text)])
    task = work.conversation.task
    if session.discards:
        work.restore()
        discard(work)
        return None
    if task and session.has_staged:
        _list_what_was_left(work, session)
    else:
        work.turn.not_applied += session.left
        if session.did_nothing:
            work.turn.not_applied.append(NotApplied(quote=work.turn.text[:2_000], reason=say("chat.nothing_staged")))
            work.tell("chat.nothing_staged")
    if session.question:
        work.resolution = Resolution(question=session.question)
    elif task and not task.items and not work.resolution:
        work.restore()
        work.conversation.task = None if task.asked else work.conversation.task
    elif task and not work.resolution and task.asked and not task.asked_item:
        work.changed = True  # the agent's own question was answered, and needed no change
    elif not (work.resolution or work.turn.said):
        work.tell("chat.nothing_taken")
    return None


def _list_what_was_left(work: Work, session: Session) -> None:
    """What an earlier turn left stays listed, until an operation's own words take it up."""
    task, resolution = work.task, work.resolution
    before = list(task.not_applied)
    taken = [fold(quote.text) for quote in session.grounds.asked_for]
    task.not_applied = [each for each in before if each.evidence or not any(fold(each.quote) in text for text in taken)]
    for each in (*session.left, *session.unstaged):
        task.leave(each.quote, each.reason)
    for quote in _unaccounted(work, session):
        task.leave(quote, say("chat.unused_words"))
    if resolution:
        resolution.not_applied = task.not_applied + [each for each in resolution.not_applied if each not in before]
