"""A guided interview: short questions, one at a time, that reach any plan the schema can state."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Literal, Self

from babel.numbers import list_currencies
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from aira_chat.errors import InvalidEdit
from aira_chat.language.words import slug
from aira_chat.messages import listed, number, say
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.interview_answers import amount_in, choice_in, is_none, options_of, scope_in, tier_in
from aira_chat.schemas.drafts import ChargeDraft, PlanDraft, cause_of
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.records import Limit

Step = Literal[
    "interval", "currency", "fixed_fee", "setup_fee", "metric", "step", "aggregation", "included", "price", "bound",
    "mode", "limit", "limit_amount", "limit_scope", "name", "done",
]  # fmt: skip

_CHOICES: dict[Step, tuple[str, ...]] = {
    "interval": ("month", "quarter", "semester", "year"),
    "currency": ("BRL", "USD", "EUR"),
    "step": ("whole", "fractional"),
    "aggregation": ("sum", "last", "max", "unique"),
    "mode": ("graduated", "volume"),
    "limit": ("no_limit", "minimum", "maximum"),
    "metric": ("no_metric",),
}
_BACK = {"voltar", "volta", "desfazer", "desfaz", "back", "undo"}
_METER = re.compile(r"[\s,;(]{1,3}(?:medidor|meter):? ([\w.-]+)\)?\s*$", re.IGNORECASE)


class Interview(Schema):
    """Plain data, so that it can be kept between turns. Going back replays all `answers` but the last."""

    draft: PlanDraft
    step: Step
    limit: Literal["minimum", "maximum"] = "minimum"
    opening: PlanDraft
    answers: list[str] = []

    @property
    def question(self) -> Question | None:
        """None once the draft is complete."""
        if self.step == "done":
            return None
        charge = self.draft.charges[-1] if self.draft.charges else ChargeDraft(metric="-")
        tiers = [tier for tier in charge.tiers if tier.up_to is not None]
        past = (tiers[-1].up_to or 0) + charge.included if tiers else charge.included
        variant = {"metric": "_more" * bool(self.draft.charges), "limit": "_more" * bool(self.draft.limits)}
        variant["price"] = "_above" * bool(tiers or past)
        return Question.of(
            f"interview.ask_{self.step}{variant.get(self.step, '')}",
            options=self._options(),
            metric=charge.metric,
            past=number(past),
            limit=say(f"fields.{self.limit}"),
            parts=listed([say("fields.fixed_fee")] * bool(self.draft.fixed_fee) + _metrics(self.draft)),
        )

    def _options(self) -> list[Option]:
        if self.step == "limit_scope":
            return options_of(("whole_invoice", "usage_only") if self.draft.fixed_fee else ("whole_invoice",))
        return options_of(_CHOICES.get(self.step, ()))

    def answered(self, text: str) -> Self:
        """The interview after this answer. Raises `InvalidEdit`, saying what would do, for one that does not fit."""
        if slug(text) in _BACK:
            earlier = self.model_copy(update={"draft": self.opening, "step": _first_step(self.opening), "answers": []})
            for answer in self.answers[:-1]:
                earlier = earlier.answered(answer)
            return earlier
        if self.step == "done":
            raise InvalidEdit(say("interview.finished"))
        after = self.model_copy(deep=True)
        after.step = _ANSWERS[self.step](after, text.strip())
        after.answers.append(text)
        return after


def start(draft: PlanDraft) -> Interview:
    """Prices are asked afresh. The name, phases, and a period and currency that were not in doubt are kept."""
    doubted = {question.path for question in draft.questions}
    kept = {"name", "currency", "interval", "phases"} - doubted
    evidence = {path: at for path, at in draft.evidence.items() if path.partition(".")[0] in kept}
    opening = PlanDraft.model_validate(draft.model_dump(include=kept) | {"evidence": evidence})
    return Interview(draft=opening, opening=opening, step=_first_step(opening))


def _first_step(draft: PlanDraft) -> Step:
    return "interval" if draft.interval is None else "currency" if draft.currency is None else "fixed_fee"


def _metrics(draft: PlanDraft) -> list[str]:
    return list(dict.fromkeys(charge.metric for charge in draft.charges))


def _set(interview: Interview, path: str, value: object, text: str) -> None:
    edit = Edit(path=path, value=to_jsonable_python(value), evidence=Evidence(origin="typed", quote=text))
    interview.draft = interview.draft.edited([edit])


def _last_charge(interview: Interview) -> str:
    return f"charges.{len(interview.draft.charges) - 1}"


def _interval(interview: Interview, text: str) -> Step:
    _set(interview, "interval", choice_in(text, _CHOICES["interval"]), text)
    return _first_step(interview.draft)


def _currency(interview: Interview, text: str) -> Step:
    is_a_code = text.upper() in list_currencies()
    _set(interview, "currency", text if is_a_code else choice_in(text, _CHOICES["currency"]), text)
    return "fixed_fee"


def _fixed_fee(interview: Interview, text: str) -> Step:
    _set(interview, "fixed_fee", amount_in(text, interview.draft.currency), text)
    return "setup_fee"


def _setup_fee(interview: Interview, text: str) -> Step:
    _set(interview, "setup_fee", amount_in(text, interview.draft.currency), text)
    return "metric"


def _metric(interview: Interview, text: str) -> Step:
    """A second charge on a metric is counted like the first, so it skips the questions on counting."""
    draft = interview.draft
    if is_none(text) or text == "1" or slug(text) == slug(say("interview.no_metric")):
        return "limit" if draft.charges else _last_step(draft)
    meter = _METER.search(text)
    name = text[: meter.start()] if meter else text
    if not re.search(r"[^\W\d]", name) or len(name) > 80 or "$" in name or slug(name) in ("sim", "yes"):
        raise InvalidEdit(say("interview.bad_metric"))
    same = next((charge for charge in draft.charges if slug(charge.metric) == slug(name)), None)
    counted = same.model_dump(include={"metric", "meter", "step", "aggregation"}) if same else {"metric": name}
    charge = counted | {"bounds": "billable", "mode": "graduated"} | ({"meter": meter[1]} if meter else {})
    _set(interview, f"charges.{len(draft.charges)}", charge, text)
    return "included" if same else "step"


def _step(interview: Interview, text: str) -> Step:
    if re.fullmatch(r"\d+[.,]\d+|\d{2,}|[3-9]", text):
        step = amount_in(text.replace(".", ",") if text.startswith("0") else text)
    else:
        step = Decimal(1) if choice_in(text, _CHOICES["step"]) == "whole" else Decimal("0.01")
    _set(interview, f"{_last_charge(interview)}.step", step, text)
    return "aggregation"


def _aggregation(interview: Interview, text: str) -> Step:
    _set(interview, f"{_last_charge(interview)}.aggregation", choice_in(text, _CHOICES["aggregation"]), text)
    return "included"


def _included(interview: Interview, text: str) -> Step:
    _set(interview, f"{_last_charge(interview)}.included", amount_in(text), text)
    return "price"


def _price(interview: Interview, text: str) -> Step:
    at = f"{_last_charge(interview)}.tiers.{len(interview.draft.charges[-1].tiers)}"
    _set(interview, at, tier_in(text, interview.draft.charges[-1].metric, interview.draft.currency), text)
    return "bound"


def _bound(interview: Interview, text: str) -> Step:
    """The operator counts all usage, allowance included; the draft counts billable units."""
    charge = interview.draft.charges[-1]
    if is_none(text):
        return "mode" if len(charge.tiers) > 1 else "metric"
    bound = amount_in(text) - charge.included
    before = charge.tiers[-2].up_to if len(charge.tiers) > 1 else None
    if bound < 0 or (before is not None and bound <= before):
        raise InvalidEdit(say("interview.bad_bound", past=number((before or 0) + charge.included)))
    _set(interview, f"{_last_charge(interview)}.tiers.{len(charge.tiers) - 1}.up_to", bound, text)
    return "price"


def _mode(interview: Interview, text: str) -> Step:
    _set(interview, f"{_last_charge(interview)}.mode", choice_in(text, _CHOICES["mode"]), text)
    return "metric"


def _limit(interview: Interview, text: str) -> Step:
    choice = "no_limit" if is_none(text) else choice_in(text, _CHOICES["limit"])
    if choice == "no_limit":
        return _last_step(interview.draft)
    interview.limit = "minimum" if choice == "minimum" else "maximum"
    return "limit_amount"


def _limit_amount(interview: Interview, text: str) -> Step:
    """The limit covers everything until the next answer narrows it."""
    draft = interview.draft
    if is_none(text):
        return "limit"
    whole = Limit(covers=_metrics(draft), with_fixed_fee=bool(draft.fixed_fee))
    limit = whole.model_dump() | {interview.limit: amount_in(text, draft.currency)}
    _set(interview, f"limits.{len(draft.limits)}", limit, text)
    return "limit_scope" if len(whole.scope) > 1 else _joined_with_the_others(interview)


def _limit_scope(interview: Interview, text: str) -> Step:
    limit = interview.draft.limits[-1]
    limit.covers, limit.with_fixed_fee = scope_in(text, _metrics(interview.draft), bool(interview.draft.fixed_fee))
    return _joined_with_the_others(interview)


def _joined_with_the_others(interview: Interview) -> Step:
    """A minimum and a cap on the same part are one limit, and limits must nest."""
    limits, new = interview.draft.limits, interview.draft.limits[-1]
    if same := next((limit for limit in limits[:-1] if limit.scope == new.scope), None):
        setattr(same, interview.limit, getattr(limits.pop(), interview.limit))
    try:
        build_plan(interview.draft)
    except ValidationError as error:
        raise InvalidEdit(say("interview.bad_limit", cause=cause_of(error))) from None
    return "limit"


def _last_step(draft: PlanDraft) -> Step:
    return "done" if draft.name else "name"


def _name(interview: Interview, text: str) -> Step:
    if not is_none(text):
        _set(interview, "name", text.strip("\"“”' "), text)
    return "done"


_ANSWERS: dict[Step, Callable[[Interview, str], Step]] = {
    "interval": _interval,
    "currency": _currency,
    "fixed_fee": _fixed_fee,
    "setup_fee": _setup_fee,
    "metric": _metric,
    "step": _step,
    "aggregation": _aggregation,
    "included": _included,
    "price": _price,
    "bound": _bound,
    "mode": _mode,
    "limit": _limit,
    "limit_amount": _limit_amount,
    "limit_scope": _limit_scope,
    "name": _name,
}
