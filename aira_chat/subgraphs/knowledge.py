"""Answers a question from the documents, by corrective retrieval.

    understand -> retrieve -> grade -> answer
                     ^          |
                     +-- rewrite (once) -> decline, after the web if it is on

With no model, or when the model fails, the lexicon does each step.
"""

from dataclasses import replace
from typing import Any, Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from aira_chat.errors import AiraError, ModelFailure
from aira_chat.knowledge import consult, replies
from aira_chat.knowledge.archive import Archive
from aira_chat.knowledge.consult import Cited
from aira_chat.knowledge.grading import Aspect, Graded, aspects_of, grade, respelled, search_weights
from aira_chat.knowledge.lexicon import language_of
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
    aspects: list[Aspect]
    graded: list[Graded]
    cited: Cited | None
    model_failed: bool
    notes: list[str]


Update = dict[str, Any]


def build_knowledge_graph(
    archive: Archive, models: Models | None, web: Web | None = None
) -> CompiledStateGraph[State, None, Asked, Answered]:
    steps = _Steps(archive, models, web)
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
    return graph.compile(checkpointer=False)


def _after_grading(state: State) -> Literal["answer", "rewrite", "decline"]:
    return "answer" if state["cited"] else "decline" if state["rewritten"] else "rewrite"


def _after_rewriting(state: State) -> Literal["retrieve", "decline"]:
    return "retrieve" if state["rewritten"] else "decline"


class _Steps:
    def __init__(self, archive: Archive, models: Models | None, web: Web | None) -> None:
        self._archive = archive
        self._models = models
        self._web = web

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
        scope, notes = state["scope"], state["notes"]
        narrowed = not isinstance(scope.within, str)
        aspects = aspects_of(state["query"], narrowed)
        restated = aspects_of(state["restated"], narrowed)
        weights, graded = search_weights(restated) | search_weights(aspects), []
        # Among thousands of contracts a policy would never come up, so it is searched by itself, and wins a tie.
        for within in ["general", "all"] if scope.within == "all" and not scope.stated else [scope.within]:
            found = self._archive.search(
                state["restated"] or state["query"], thread=state["thread"], within=within, weights=weights
            )
            known = [one.hit.passage for one in graded]
            graded += grade(restated or aspects, [hit for hit in found.hits if hit.passage not in known])
            notes = notes + found.notes
        top = max((one.coverage for one in graded if one.answers), default=1)
        graded.sort(
            key=lambda one: (one.answers, one.hit.entry.general and one.coverage >= top, one.merit), reverse=True
        )
        return {"aspects": aspects, "graded": graded, "notes": notes}

    def grade(self, state: State) -> Update:
        aspects, graded, update = state["aspects"], state["graded"], {}
        # Whatever a model thinks, a document that never names the company asked about does not answer for it.
        names = [aspect for aspect in aspects if aspect.is_name]
        shown = [one.hit for one in graded if all(name.terms & one.hit.elsewhere for name in names)][: consult.SHOWN]
        if self._models and shown and not state["model_failed"]:
            try:
                return {"cited": consult.judge(self._models, state["question"], state["restated"], shown)}
            except ModelFailure as failure:
                update = _without_model(state["notes"], failure)
        if state["restated"]:
            graded = grade(aspects, [one.hit for one in graded])
        return update | {"graded": graded, "cited": Cited(graded[0].hit) if graded and graded[0].answers else None}

    def rewrite(self, state: State) -> Update:
        """Mends the spelling, has the model reword the question, and failing that turns to the policies."""
        scope, query, update = state["scope"], respelled(state["query"]), {}
        if self._models and scope.within and not state["model_failed"]:
            try:
                restated = consult.rewrite(self._models, state["restated"] or query, self._language(scope))
                return {"query": query, "restated": restated, "rewritten": True, "scope": self._widened(scope)}
            except ModelFailure as failure:
                update = _without_model(state["notes"], failure)
        wider = self._widened(scope)
        return update | {"query": query, "scope": wider, "rewritten": query != state["query"] or wider != scope}

    def answer(self, state: State) -> Update:
        assert state["cited"]
        notes = _closing(state["notes"])
        reply, sources = replies.cite(state["cited"], state["graded"], state["aspects"], replies.LONGEST - len(notes))
        return {"reply": reply + notes, "sources": [one.model_dump(mode="json") for one in sources], "answered": True}

    def decline(self, state: State) -> Update:
        scope, notes = state["scope"], state["notes"]
        reply = replies.decline(scope, state["aspects"], state["graded"])
        quotes = [one.hit.passage.text for one in state["graded"]]
        if self._web and state["aspects"] and not scope.stated and is_public(state["question"], quotes):
            try:
                if result := self._web.search(state["question"]):
                    reply = f"{say('knowledge.not_in_documents')}\n\n{replies.from_web(result)}"
            except AiraError as failure:
                notes = [*notes, str(failure)]
        return {"reply": reply + _closing(notes), "sources": [], "answered": False}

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
