"""Answers a question from the documents, by corrective retrieval.

    understand -> retrieve -> grade -> answer
                     ^          |
                     +-- rewrite (once) -> decline, after the web if it is on

With no model, or when the model fails, the lexicon does each step.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aira_chat.errors import AiraError, ModelFailure
from aira_chat.knowledge import consult, replies
from aira_chat.knowledge.archive import Archive
from aira_chat.knowledge.aspects import aspects_of, parts_of, respelled, search_weights
from aira_chat.knowledge.entries import Hit
from aira_chat.knowledge.lexicon import language_of
from aira_chat.knowledge.replies import Part
from aira_chat.knowledge.scope import Scope, find_scope, standing_alone
from aira_chat.knowledge.web import Web, is_public
from aira_chat.llm.models import Models
from aira_chat.messages import Language, say
from aira_chat.progress import report


class Asked(TypedDict):
    question: str
    thread: str
    history: list[str]


class Answered(TypedDict):
    reply: str
    sources: list[dict[str, Any]]
    answered: bool
    rewritten: bool


class State(Asked, Answered):
    scope: Scope
    query: str  # the operator's own words, made to stand alone
    restated: str  # the model's wording of them, or empty
    hits: list[Hit]
    parts: list[Part]
    model_failed: bool
    notes: list[str]


Update = dict[str, Any]


def build_knowledge_graph(
    archive: Archive, models: Models | None, web: Web | None = None, today: Callable[[], date] = date.today
) -> CompiledStateGraph[State, None, Asked, Answered]:
    steps = _Steps(archive, models, web, today)
    graph = StateGraph(State, input_schema=Asked, output_schema=Answered)
    for step in (steps.understand, steps.retrieve, steps.grade, steps.rewrite, steps.answer, steps.decline):
        graph.add_node(step.__name__, step)
    graph.add_edge(START, "understand")
    graph.add_edge("understand", "retrieve")
    graph.add_edge("retrieve", "grade")
    graph.add_conditional_edges("grade", _after_grading)
    graph.add_conditional_edges("rewrite", _after_rewriting)
    graph.add_edge("answer", END)
    graph.add_edge("decline", END)
    return graph.compile()


def _after_grading(state: State) -> Literal["answer", "rewrite", "decline"]:
    return "answer" if any(part.cited for part in state["parts"]) else "decline" if state["rewritten"] else "rewrite"


def _after_rewriting(state: State) -> Literal["retrieve", "decline"]:
    return "retrieve" if state["rewritten"] else "decline"


class _Steps:
    def __init__(self, archive: Archive, models: Models | None, web: Web | None, today: Callable[[], date]) -> None:
        self._archive = archive
        self._models = models
        self._web = web
        self._today = today

    def understand(self, state: State) -> Update:
        history = state.get("history", [])
        scope = find_scope(self._archive, state["question"], state["thread"], history)
        query = standing_alone(self._archive, scope, state["thread"], history)
        update = {
            "scope": scope,
            "query": query,
            "restated": "",
            "rewritten": False,
            "model_failed": False,
            "notes": [],
        }
        target = self._language(scope)
        if self._models and scope.within and (history or language_of(query, target) != target):
            try:
                return update | {"restated": consult.restate(self._models, scope.question, history[-3:], target)}
            except ModelFailure as failure:
                return update | _without_model([], failure)
        return update

    def retrieve(self, state: State) -> Update:
        report(say("knowledge.searching"))
        scope, query, notes = state["scope"], state["restated"] or state["query"], state["notes"]
        weights = search_weights(aspects_of(query, scope.subject) + aspects_of(state["query"], scope.subject))
        hits: list[Hit] = []
        # Among thousands of contracts a policy would never come up, so it is searched by itself too.
        for within in (scope.within, "general") if scope.within == "all" and not scope.stated else (scope.within,):
            found = self._archive.search(query, thread=state["thread"], within=within, weights=weights)
            hits += [hit for hit in found.hits if hit not in hits]
            notes = notes + found.notes
        return {"hits": hits, "notes": notes}

    def grade(self, state: State) -> Update:
        query, subject, hits, update = state["query"], state["scope"].subject, state["hits"], {}
        whole = Part.of(query, aspects_of(query, subject), hits)
        if self._models and not state["model_failed"]:
            try:
                return {"parts": [self._answered_by_model(self._models, state, whole)]}
            except ModelFailure as failure:
                update = _without_model(state["notes"], failure)
        parts = [Part.of(query, aspects, hits) for aspects in parts_of(query, subject)[:3]]
        apart = len(parts) > 1 and not (whole.cited and whole.graded[0].coverage == 1)
        return update | {"parts": parts if apart and any(part.cited for part in parts) else [whole]}

    def rewrite(self, state: State) -> Update:
        """Mends the spelling, adds the policies to the search, and has the model reword the question."""
        scope, query = self._widened(state["scope"]), respelled(state["query"])
        update = {"query": query, "scope": scope, "rewritten": query != state["query"] or scope != state["scope"]}
        if self._models and scope.within and not state["model_failed"]:
            try:
                restated = consult.rewrite(self._models, state["restated"] or query, self._language(scope))
                return update | {"restated": restated, "rewritten": True}
            except ModelFailure as failure:
                return update | _without_model(state["notes"], failure)
        return update

    def answer(self, state: State) -> Update:
        notes = _closing(state["notes"])
        history_of = partial(self._archive.history, thread=state["thread"], today=self._today())
        reply, sources = replies.answer(state["scope"], state["parts"], replies.LONGEST - len(notes), history_of)
        return {"reply": reply + notes, "sources": [one.model_dump(mode="json") for one in sources], "answered": True}

    def decline(self, state: State) -> Update:
        scope, notes, (whole,) = state["scope"], state["notes"], state["parts"]
        reply = replies.decline(scope, whole)
        passages = [hit.passage.text for hit in state["hits"]]
        if self._web and whole.aspects and not scope.stated and is_public(state["question"], passages):
            try:
                if result := self._web.search(state["question"]):
                    reply = f"{say('knowledge.not_in_documents')}\n\n{replies.from_web(result)}"
            except AiraError as failure:
                notes = [*notes, str(failure)]
        return {"reply": reply + _closing(notes), "sources": [], "answered": False}

    def _answered_by_model(self, models: Models, state: State, whole: Part) -> Part:
        """Whatever a model thinks, a document that never names the company asked about does not answer for it."""
        names = [aspect for aspect in whole.aspects if aspect.kind == "name"]
        if state["restated"]:
            whole = Part.of(
                state["query"], aspects_of(state["restated"], state["scope"].subject) + names, state["hits"]
            )
        shown = [one.hit for one in whole.graded if all(name.terms & one.hit.elsewhere for name in names)]
        cited = (
            consult.answer_from(models, state["question"], state["restated"], shown[: consult.SHOWN]) if shown else None
        )
        return replace(whole, cited=cited)

    def _widened(self, scope: Scope) -> Scope:
        """A subject that was only carried over may have been left for a policy; never for another customer."""
        if scope.stated or isinstance(scope.within, str) or not scope.within:
            return scope
        return replace(scope, within=scope.within + [e for e in self._archive.general() if e not in scope.within])

    def _language(self, scope: Scope) -> Language:
        return (
            self._archive.language() if isinstance(scope.within, str) or not scope.within else scope.within[-1].language
        )


def _without_model(notes: list[str], failure: ModelFailure) -> Update:
    return {"model_failed": True, "notes": [*notes, say("knowledge.model_failed", cause=str(failure)[:150])]}


def _closing(notes: list[str]) -> str:
    return "".join(f"\n\n{note}" for note in dict.fromkeys(notes))[:350]
