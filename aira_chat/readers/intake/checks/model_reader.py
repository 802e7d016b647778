"""The model's side of reading one document: its readings, its judge, and a note on whatever went wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic

from aira_chat.errors import ModelFailure
from aira_chat.llm.models import Answer, ContextTooLong, Models, Tool
from aira_chat.messages import listed, say
from aira_chat.readers.model.agent import Task, Value, read, tagged
from aira_chat.readers.model.forms import Verdict
from aira_chat.readers.model.passages import Excerpt
from aira_chat.readers.model.prompts import prompt
from aira_chat.schemas.evidence import Evidence, Finding


@dataclass(frozen=True)
class Ruling(Generic[Value]):
    winner: Value
    evidence: Evidence

    @property
    def finding(self) -> Finding:
        return Finding.of("info", "model.judged", evidence=self.evidence, quote=" ".join(self.evidence.quote.split()))


@dataclass
class ModelReader:
    """`excerpts` run from narrow to wide. The first is the one in use."""

    models: Models
    excerpts: list[Excerpt]
    causes: list[str] = field(default_factory=list)

    def reading(
        self,
        task: Task[Answer, Value],
        notes: Sequence[str] = (),
        suffices: Callable[[Value], bool] = lambda _: True,
        is_confirmed: Callable[[Value], bool] = lambda _: False,
    ) -> Value | None:
        """A reading that passed its checks, or None with the cause noted. The excerpt widens until it suffices."""
        try:
            checked = read(self.models, task, self.excerpts[0], notes, is_confirmed)
        except ModelFailure as failure:
            self._note(str(failure))
            return None
        while len(self.excerpts) > 1 and not suffices(checked.value):
            try:
                checked = read(self.models, task, self.excerpts[1], notes, is_confirmed)
            except ContextTooLong:
                break  # the narrow reading stands, and its holes are asked about
            except ModelFailure as failure:
                self._note(str(failure))
                break
            del self.excerpts[0]
        # A worked example that does not come out may be the source's own slip, so that one goes to the operator.
        if failed := sorted({problem.check for problem in checked.problems} - {"example"}):
            self._note(say("model.failed_checks", checks=listed(say(f"model.failed_{check}") for check in failed)))
            return None
        return checked.value

    def judge(
        self, about: str, sides: Sequence[tuple[Value, str]], difference: str, tools: Sequence[Tool] = ()
    ) -> Ruling[Value] | None:
        """One round between two readings, each with its description. A ruling counts only with a real quote."""
        excerpt = self.excerpts[0]
        readings = [tagged(f"reading {index}", text) for index, (_, text) in enumerate(sides, 1)]
        content = "\n".join([tagged("document", excerpt.text), *readings, tagged("difference", difference)])
        try:
            verdict = self.models.ask(
                "judge", prompt("judge", about), content, Verdict, [*tools, *excerpt.search_tool()]
            )
        except ModelFailure as failure:
            self._note(str(failure))
            return None
        if verdict.right == "neither" or not (places := excerpt.source.find(verdict.quote or "")):
            return None
        return Ruling(sides[int(verdict.right) - 1][0], excerpt.source.evidence(places[0]))

    def warnings(self, *, fell_back: bool = False) -> list[Finding]:
        key = "model.fell_back" if fell_back else "model.partly_failed"
        return [Finding.of("warning", key, cause=" ".join(self.causes))] if self.causes else []

    def _note(self, cause: str) -> None:
        if cause not in self.causes:
            self.causes.append(cause)
