"""One staged operation. Answers, options, corrections and edits in the web app all change it by a path."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self

from pydantic import JsonValue

from aira_chat.errors import InvalidEdit
from aira_chat.messages import say
from aira_chat.schemas.book import AsListed
from aira_chat.schemas.drafts import ContractDraft, CustomerDraft, Draft, PlanDraft
from aira_chat.schemas.edits import Changes, Edit, Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.proposal import FileRef
from aira_chat.schemas.records import Plan

PARTS = ("customer", "plan", "terms")
TERMS = ContractDraft.model_fields.keys() - Draft.model_fields.keys()
_RIVALS = {"end_date": "term_months", "term_months": "end_date", "due_day": "due_days", "due_days": "due_day"}
_DEAL_ALIASES = {"months": "term_months", "from": "start_date", "until": "end_date"}


class Item(Draft):
    """`fields` are the operation's, as JSON. A record that a reader made is kept in the source's own terms instead.

    So a new customer is in `customer`, a new plan in `plan`, and a new deal's dates in `terms`. A change of prices
    has its `unread` words, or its `source`, until the plan that they change is known; then it has that `base` and
    the changed `plan` until no question about them is left. Items of one `row` are about one customer. Those
    of one `group` are the same operation for each deal of a selection: they have their customer's `name` and, if the
    selection left them unticked, `why_out`.
    """

    id: str
    row: int
    op: str
    fields: dict[str, JsonValue] = {}
    customer: CustomerDraft | None = None
    plan: PlanDraft | None = None
    terms: ContractDraft | None = None
    source: FileRef | None = None
    read_with: dict[str, str] = {}
    unread: list[str] = []
    base: Plan | None = None
    place: str = ""
    left_out: bool = False
    group: str = ""
    name: str = ""
    why_out: str = ""
    listed: AsListed | None = None

    @property
    def drafts(self) -> list[Draft]:
        return [self, *filter(None, [self.customer, self.terms, self.plan])]

    @property
    def all_evidence(self) -> dict[str, Evidence]:
        return {path: mark for draft in self.drafts for path, mark in draft.evidence.items()}

    def text(self, name: str) -> str | None:
        value = self.fields.get(name)
        return value if isinstance(value, str) else None

    def set(self, path: str, value: JsonValue, evidence: Evidence | None = None) -> None:
        """Sets a field by the operation's own name for it, wherever this item keeps it."""
        self.apply([Edit(path=f"fields.{path}", value=value, evidence=evidence or Evidence(origin="typed"))])

    def apply(self, edits: Iterable[Edit]) -> None:
        """Paths start with `fields.` or with a part's name. Raises `InvalidEdit`, and may then be half applied."""
        by_part: dict[str, list[Edit]] = {}
        for edit in edits:
            head, _, rest = self._place_of(edit.path).partition(".")
            inner = edit.model_copy(update={"path": rest})
            if head in PARTS:
                by_part.setdefault(head, []).extend([*self._rival_cleared(head, inner), inner])
            elif head == "fields" and rest:
                self._set_field(inner)
            else:
                own = Draft.edited(Draft(**{name: getattr(self, name) for name in Draft.model_fields}), [edit])
                self.questions, self.findings = own.questions, own.findings
        for part, own_edits in by_part.items():
            self.change(part, Changes(edits=own_edits))

    def change(self, part: str, changes: Changes) -> None:
        before = self._opened(part)
        after = before.changed(changes)
        if (
            isinstance(after, CustomerDraft)
            and isinstance(before, CustomerDraft)
            and after.as_json() != before.as_json()
        ):
            # A list's bad value left a hole, which is asked about if the edit did not fill it.
            after.findings = [finding for finding in after.findings if finding.severity != "error"]
        if isinstance(after, PlanDraft) and isinstance(before, PlanDraft) and after.prices != before.prices:
            after.checks = [check for check in after.checks if check not in ("agreed", "judged")]
        setattr(self, part, after)

    def close(self, asked: Question) -> None:
        for draft in self.drafts:
            draft.questions = [question for question in draft.questions if question.text != asked.text]

    def copied(self) -> Self:
        return self.model_copy(deep=True)

    def _place_of(self, path: str) -> str:
        head, _, rest = path.partition(".")
        if head == "fields" and rest.partition(".")[0] == "record":
            part = "plan" if self.op == "create_plan" else "customer"
            return part + rest.removeprefix("record").replace(".address.", ".")
        if head == "fields" and self.op == "start_deal" and _DEAL_ALIASES.get(rest, rest) in TERMS:
            return f"terms.{_DEAL_ALIASES.get(rest, rest)}"
        if head == "terms" and self.op != "start_deal":
            own = {"start_date": "from", "end_date": "last_day" if self.op == "end_deal" else "until"}
            return f"fields.{own.get(rest, rest)}"
        if head == "customer" and self.op != "register_customer":
            return f"fields.set.{rest}" if self.op == "update_customer" and rest != "tax_id" else "fields.customer"
        return path

    def _rival_cleared(self, part: str, edit: Edit) -> list[Edit]:
        """An end date replaces a length in months, and a due day replaces days to pay. Both hold the other way too."""
        rival = _RIVALS.get(edit.path) if part == "terms" and edit.value is not None else None
        is_set = rival and getattr(self._opened(part), rival) is not None
        return [Edit(path=rival or "", value=None, evidence=edit.evidence)] if is_set else []

    def _opened(self, part: str) -> Any:
        """The part's draft. An operation that came typed gets one the first time that it is edited."""
        if getattr(self, part) is None:
            record: Any = self.fields.pop("record", None) if part != "terms" else None
            if part == "terms":
                self.terms = ContractDraft.model_validate(
                    {name: self.fields.pop(name) for name in TERMS & self.fields.keys()}
                )
            elif part == "customer":
                self.customer = CustomerDraft.from_json(record) if record else CustomerDraft()
            else:
                self.plan = PlanDraft.of(Plan.model_validate(record), "typed") if record else PlanDraft()
        return getattr(self, part)

    def _set_field(self, edit: Edit) -> None:
        """Null removes a field. Inside `set` and `metrics` it is a value: a term cleared, or a metric dropped."""
        *parents, last = self._steps(edit.path)
        fields: dict[str, Any] = deepcopy(self.fields)
        holder = fields
        for name in parents:
            if holder.get(name) is None:
                holder[name] = {}
            if not isinstance(holder := holder[name], dict):
                raise InvalidEdit(
                    say("common.bad_edit", value=edit.value, field=edit.path, cause=say("common.no_such_field"))
                )
        if edit.value is None and parents[-1:] not in (["set"], ["metrics"]):
            holder.pop(last, None)
        else:
            holder[last] = edit.value
        if edit.value is not None and (rival := {"until": "months", "months": "until"}.get(edit.path)):
            fields.pop(rival, None)
        self.fields, self.evidence = fields, self.evidence | {edit.path: edit.evidence}
        self.questions = [each for each in self.questions if each.path != f"fields.{edit.path}"]

    def _steps(self, path: str) -> list[str]:
        """A customer's path under `set`, and a metric's name, may hold dots of their own."""
        if path.startswith("set."):
            name = path.removeprefix("set.")
            return ["set", name.removeprefix("address.") if self.op == "update_customer" else name]
        if path.startswith("prices.metrics."):
            metric, _, last = (name := path.removeprefix("prices.metrics.")).rpartition(".")
            return [
                "prices",
                "metrics",
                *([metric, last] if last in ("unit_price", "included", "tiers", "mode") else [name]),
            ]
        return path.split(".")


def under(head: str, questions: Iterable[Question]) -> list[Question]:
    """A part's questions, with their paths and their options' edits as the item sees them."""

    def prefixed(path: str | None) -> str:
        return f"{head}.{path or ''}".rstrip(".")

    return [
        question.model_copy(
            update={
                "path": prefixed(question.path),
                "options": [
                    option.model_copy(
                        update={
                            "edits": [edit.model_copy(update={"path": prefixed(edit.path)}) for edit in option.edits]
                        }
                    )
                    for option in question.options
                ],
            }
        )
        for question in questions
    ]


def within(part: str, asked: Question | None) -> Question | None:
    """The question with the path that it has in the part's own draft, or None when it is about something else."""
    head, _, path = ((asked and asked.path) or "").partition(".")
    return asked.model_copy(update={"path": path or None}) if asked and head == part else None
