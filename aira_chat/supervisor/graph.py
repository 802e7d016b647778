"""The parent graph. It is the same with or without a model, and it alone interrupts."""

import time
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from langgraph.channels import UntrackedValue
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

from aira_chat.context import Context
from aira_chat.errors import AiraError
from aira_chat.messages import speaking
from aira_chat.settings import load_settings
from aira_chat.store.measures import measure
from aira_chat.subgraphs.customer import build_customer_graph
from aira_chat.subgraphs.deal import build_deal_graph
from aira_chat.subgraphs.knowledge import build_knowledge_graph
from aira_chat.subgraphs.plan import build_plan_graph
from aira_chat.supervisor import lookups, preparing
from aira_chat.supervisor.agent import loop
from aira_chat.supervisor.commands import dispatch
from aira_chat.supervisor.responding import respond
from aira_chat.supervisor.routing import language_of, supervise
from aira_chat.supervisor.state import Turn, as_json
from aira_chat.supervisor.upgrade import open_conversation
from aira_chat.supervisor.work import Work
from aira_chat.supervisor.writing import write


class Request(TypedDict):
    request: Annotated[dict[str, Any], UntrackedValue]


class State(Request, total=False):
    """Only `conversation` is checkpointed. `request` is a `Turn` as JSON."""

    conversation: dict[str, Any]
    work: Annotated[Work, UntrackedValue]


Graph = CompiledStateGraph[State, None, Request, State]
_EDGES = {
    "supervisor": ("agent", "commands", "customer", "write", "respond"),
    "agent": ("tools", "agent", "commands", "customer", "respond"),
    "tools": ("customer", "knowledge", "agent", "respond"),
    "commands": ("customer", "knowledge", "respond"),
    "customer": ("deal", "plan", "prepare"),
    "deal": ("plan",),
    "plan": ("prepare",),
    "prepare": ("commands", "knowledge", "agent", "respond"),
    "knowledge": ("agent", "respond"),
    "write": ("customer", "respond"),
    "respond": ("approval", END),
    "approval": ("supervisor",),
}


def build_graph(context: Context, checkpointer: BaseCheckpointSaver[Any] | None = None) -> Graph:
    from aira_chat.knowledge.web import make_web

    customer_graph, deal_graph, plan_graph = build_customer_graph(), build_deal_graph(), build_plan_graph()
    knowledge_graph = build_knowledge_graph(context.archive, context.models, make_web(context.settings), context.today)

    def supervisor(state: State) -> Command[str]:
        saved, turn = state.get("conversation", {}), Turn.model_validate(state["request"])
        work = Work(context, saved, open_conversation(saved), turn)
        work.conversation.language = language_of(work.conversation, turn, context.settings.language)
        return Command(update={"work": work}, goto=_run("supervisor", work, supervise).goto)

    # Each names its subgraph outright, which is how LangGraph finds it for the drawing.
    def customer(state: State) -> Command[str]:
        subgraph = customer_graph
        return _run("customer", state["work"], lambda work: preparing.check_customers(work, subgraph))

    def deal(state: State) -> Command[str]:
        subgraph = deal_graph
        return _run("deal", state["work"], lambda work: preparing.read_deals(work, subgraph))

    def plan(state: State) -> Command[str]:
        subgraph = plan_graph
        return _run("plan", state["work"], lambda work: preparing.check_plans(work, subgraph))

    def knowledge(state: State) -> Command[str]:
        subgraph = knowledge_graph
        return _run("knowledge", state["work"], lambda work: _answered(work, *lookups.consult(work, subgraph)))

    graph = StateGraph(State, input_schema=Request).add_edge(START, "supervisor")
    nodes: dict[str, Any] = {each.__name__: each for each in (supervisor, customer, deal, plan, knowledge)}
    steps = {"agent": loop.think, "tools": loop.use_tools, "commands": dispatch.run, "prepare": preparing.prepare}
    nodes |= {name: _node(name, step) for name, step in (steps | {"write": write}).items()}
    for name, node in (nodes | {"respond": _respond, "approval": _approval}).items():
        graph.add_node(name, node, destinations=_EDGES[name])
    return graph.compile(checkpointer=checkpointer)


def studio_graph() -> Graph:
    """For LangGraph's own tools, which bring their checkpointer. See `langgraph.json`."""
    return build_graph(Context(load_settings()))


def _node(name: str, step: Callable[[Work], str | None]) -> Callable[[State], Command[str]]:
    return lambda state: _run(name, state["work"], step)


def _run(name: str, work: Work, step: Callable[[Work], str | None]) -> Command[str]:
    """A failure that a person should read joins the reply, and undoes what the turn did to the task."""
    started, outcome = time.perf_counter(), "error"
    try:
        with speaking(work.conversation.language or work.context.settings.language):
            following, outcome = step(work) or _what_is_left(work), "ok"
    except AiraError as error:
        work.turn.said.append(str(error))
        work.restore()
        following = "respond"
    finally:
        measure(name, outcome, time.perf_counter() - started)
    return Command(goto=following)


def _what_is_left(work: Work) -> str:
    if work.changed:
        return "customer"
    if work.beside is not None:
        return "commands"
    return "knowledge" if work.question else "agent" if work.agent and not work.agent.is_over else "respond"


def _answered(work: Work, answer: str, was_found: bool) -> None:
    if work.agent:
        work.agent.hear_from_documents(answer)
        work.turn.said.append(answer)
    else:
        dispatch.after_the_archive(work, answer, was_found)


def _respond(state: State) -> Command[str]:
    work = state["work"]
    _run("respond", work, respond)
    following = "approval" if work.conversation.proposal else END
    return Command(update={"conversation": as_json(work.conversation)}, goto=following)


def _approval(state: State) -> Command[str]:
    """Waits for a person, then supervises what they say. Nothing comes before the wait, since it would run twice."""
    return Command(update={"request": interrupt(state["conversation"]["proposal"])}, goto="supervisor")
