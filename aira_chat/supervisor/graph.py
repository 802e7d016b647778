"""The parent graph. It is the same with or without a model, and it alone interrupts.

START -> supervisor -> customer | plan | contract | lookup | knowledge | write | settle -> END
                               ^                             |
                               +---------- approval <--------+   while a proposal is open
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt

from aira_chat.errors import AiraError
from aira_chat.messages import speaking
from aira_chat.store.measures import measure
from aira_chat.subgraphs.contract.graph import build_contract_graph
from aira_chat.subgraphs.customer import build_customer_graph
from aira_chat.subgraphs.knowledge import build_knowledge_graph
from aira_chat.subgraphs.plan import build_plan_graph
from aira_chat.supervisor import answering, writing
from aira_chat.supervisor.drafting import draft
from aira_chat.supervisor.parts import Parts
from aira_chat.supervisor.routing import language_of, node_for, supervise
from aira_chat.supervisor.state import Conversation, State, Turn, as_json

Step = Callable[[Conversation, Turn, Parts], str | None]  # returns the next node, if any
Graph = CompiledStateGraph[State, None, State, State]


def build_graph(parts: Parts, checkpointer: BaseCheckpointSaver[Any]) -> Graph:
    steps: dict[str, Step] = {
        "supervisor": supervise,
        "customer": partial(draft, subgraph=build_customer_graph(parts.services)),
        "plan": partial(draft, subgraph=build_plan_graph(parts.services)),
        "contract": partial(draft, subgraph=build_contract_graph(parts.services)),
        "lookup": answering.look_up,
        "knowledge": partial(answering.consult, subgraph=build_knowledge_graph(parts.archive, parts.models, parts.web)),
        "write": _write,
        "settle": writing.settle,
    }
    graph = StateGraph(State)
    for name, step in steps.items():
        graph.add_node(name, partial(_run, name=name, step=step, parts=parts))
    graph.add_node("approval", partial(_approval, parts=parts)).add_edge(START, "supervisor")
    return graph.compile(checkpointer=checkpointer)


def _approval(state: State, *, parts: Parts) -> Command[str]:
    """Waits for a person, then supervises what they say. Nothing comes before the wait, since it would run twice."""
    turn = interrupt(state["conversation"]["proposal"])
    return _run(state | {"turn": turn}, name="supervisor", step=supervise, parts=parts)


def _write(conversation: Conversation, turn: Turn, parts: Parts) -> str | None:
    written = writing.write(conversation, turn, parts)
    return None if written or not conversation.task else node_for(conversation.task.goal)


def _run(state: State, *, name: str, step: Step, parts: Parts) -> Command[str]:
    """A failure that a person should read joins the reply, and undoes the step's edits."""
    conversation, turn = Conversation.model_validate(state.get("conversation", {})), Turn.model_validate(state["turn"])
    if name == "supervisor":
        conversation.language = language_of(conversation, turn, parts.language)
    started, following, outcome = time.perf_counter(), None, "error"
    try:
        with speaking(conversation.language or parts.language):
            following, outcome = step(conversation, turn, parts), "ok"
    except AiraError as error:
        turn.said.append(str(error))
        conversation.task = Conversation.model_validate(state.get("conversation", {})).task
    finally:
        measure(name, outcome, time.perf_counter() - started)
    update = {"conversation": as_json(conversation), "turn": as_json(turn)}
    return Command(update=update, goto=following or ("approval" if conversation.proposal else END))
