"""Questions, and the edits that answer them. Corrections and amendments are the same edits."""

from typing import Any, Self

from pydantic import JsonValue

from aira_chat.messages import say
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.fields import Schema


class Edit(Schema):
    """Sets one value of a draft by its dotted path, such as `charges.0.tiers.1.unit_price`.

    In a list, the index one past the end appends, and a null value removes the item. The index `-`
    appends an item that the list lacks, whatever its length by then. The empty path replaces the whole draft.
    """

    path: str
    value: JsonValue
    evidence: Evidence = Evidence(origin="typed")

    def write_into(self, data: dict[str, Any]) -> None:
        if not self.path:
            data.clear()
            data.update(self.value)  # type: ignore[arg-type]
            return
        *parents, last = self.path.split(".")
        holder: Any = data
        for part in parents:
            holder = holder[int(part)] if isinstance(holder, list) else holder[part]
        if not isinstance(holder, list):
            holder[last] = self.value
        elif last == "-":
            holder += [self.value] * (self.value not in holder)
        elif self.value is None:
            del holder[int(last)]
        elif int(last) == len(holder):
            holder.append(self.value)
        else:
            holder[int(last)] = self.value


def dismissals(*passages: Evidence | None, part: str = "") -> list[Edit]:
    """The edits that keep each passage on the draft as not applied."""
    findings = [Finding.dismissed(passage, part) for passage in passages if passage]
    return [Edit(path="findings.-", value=finding.model_dump(mode="json")) for finding in findings]


class Option(Schema):
    """One of a question's few answers. `words` are other ways to pick it by typing; `detail` is what it would bill."""

    label: str
    detail: str = ""
    words: list[str] = []
    edits: list[Edit] = []

    @classmethod
    def dismissing(cls, *passages: Evidence, part: str = "") -> Self:
        """Goes on without the passages, which stay listed."""
        words = say("review.leave_out_words").split(", ")
        return cls(label=say("review.leave_out"), words=words, edits=dismissals(*passages, part=part))


class Question(Schema):
    """Closed by picking an option, or by an edit at `path`, inside it or around it."""

    code: str
    text: str
    path: str | None = None
    options: list[Option] = []
    evidence: Evidence | None = None

    @property
    def dismissal(self) -> list[Edit]:
        """The edits of the option that does no more than leave a passage out, if there is one."""
        only = (option.edits for option in self.options if all("findings.-" in edit.path for edit in option.edits))
        return next(filter(None, only), [])

    @classmethod
    def of(
        cls,
        key: str,
        /,
        *,
        path: str | None = None,
        options: list[Option] | None = None,
        evidence: Evidence | None = None,
        **values: object,
    ) -> Self:
        return cls(code=key, text=say(key, **values), path=path, options=options or [], evidence=evidence)


class Changes(Schema):
    """What a correction or an amendment says about an existing draft."""

    edits: list[Edit] = []
    questions: list[Question] = []
    findings: list[Finding] = []


def overlaps(path: str, other: str) -> bool:
    return f"{path}.".startswith(f"{other}.") or f"{other}.".startswith(f"{path}.")
