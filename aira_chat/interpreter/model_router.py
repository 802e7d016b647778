"""The supervisor agent: a model routes what the rules are not sure of. Code checks its quotes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from aira_chat.errors import ModelFailure
from aira_chat.interpreter.intent import Intent, Router, Situation
from aira_chat.language.words import fold
from aira_chat.llm.models import Models, Tool
from aira_chat.messages import say
from aira_chat.subgraphs.task import PARTS, Part

_INSTRUCTIONS = Path(__file__).with_name("supervisor_prompt.md")
_HEAD, _TAIL = 700, 300  # the request stands at one end of a long paste


class Routing(BaseModel):
    kind: Literal[
        "customer", "plan", "contract", "documents", "unclear", "update", "amendment", "adjustment", "correction",
        "ending", "continue", "cancel", "simulate", "replay", "export", "plans", "customers", "status", "renewals",
        "question", "help", "thanks", "delete", "other",
    ]  # fmt: skip
    customer: str | None = Field(None, description="The message's exact words for a customer's name or CNPJ.")
    plan: str | None = Field(None, description="The message's exact words for a registered plan's name.")
    option: int | None = Field(
        None, description="The number of the option that the message picks, if that is all it does."
    )
    parts: list[Part] = Field(
        default_factory=list, description="For `continue`: the drafts that the message speaks of."
    )


@dataclass(frozen=True)
class ModelRouter:
    models: Models
    rules: Router
    tools: tuple[Tool, ...] = ()

    def route(self, text: str, situation: Situation) -> Intent:
        ruled = self.rules.route(text, situation)
        if ruled.sure:
            return ruled
        try:
            routing = self.models.ask(
                "supervisor", _INSTRUCTIONS.read_text("utf-8"), _brief(text, situation), Routing, self.tools
            )
        except ModelFailure as failure:
            return ruled.model_copy(update={"note": say("chat.router_fell_back", cause=failure)})
        if routing.kind == "continue" and not situation.goal:
            return ruled
        picked = routing.kind == "continue" and routing.option in range(1, len(situation.options) + 1)
        customer, plan = _quoted(routing.customer, text), _quoted(routing.plan, text)
        return Intent(
            kind=routing.kind,
            customer=ruled.customer if customer is None else customer,
            plan=ruled.plan if plan is None else plan,
            option=routing.option - 1 if picked and routing.option else None,
            parts=routing.parts or list(PARTS),
        )


def _quoted(quote: str | None, text: str) -> str | None:
    """None when the model's words are not the message's."""
    return "" if not quote else quote if fold(quote) in fold(text) else None


def _brief(text: str, situation: Situation) -> str:
    lines = [f"Task in hand: {situation.goal or 'none'}"]
    if situation.question:
        lines += [
            f"Open question: {situation.question}",
            *(f"{n}) {label}" for n, label in enumerate(situation.options, 1)),
        ]
    elif situation.goal:
        lines.append("A proposal waits for approval.")
    shown = text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n[...]\n{text[-_TAIL:]}"
    return "\n".join(
        [*lines, f"Files attached: {'yes' if situation.has_files else 'no'}", f"<message>\n{shown}\n</message>"]
    )
