"""A contract's prices after a change: as amended, or adjusted by a percentage."""

import re
from decimal import Decimal

from aira_chat.documents.document import Document
from aira_chat.language.amounts import find_amounts
from aira_chat.language.words import fold
from aira_chat.messages import number, say
from aira_chat.pricing.metric_words import counts_money
from aira_chat.pricing.scaling import UNIT_PRICE_PLACES, scaled
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import significant_spans
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Changes, Edit, Option, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Plan
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.contract.onboarding import without_setup
from aira_chat.subgraphs.contract.succession import Change, nothing_changes, plan_before
from aira_chat.subgraphs.plan import bills_alike
from aira_chat.subgraphs.task import Row, about
from aira_chat.subgraphs.verdict import Verdict

_ADJUSTS = re.compile(r"reajust|adjust|\b(?:precos|valores|prices) .{0,60}(?:sobem|aumentam|caem|go up|rise)")
_RAISES = re.compile(r"\b(?:aument\w+|sobem?|subir|raise|increase)\b|\+\s?$")
_LOWERS = re.compile(
    r"\b(?:reduz\w*|reducao|diminu\w+|a?baix(?:a|e|ar|ou)|abat\w+|descont\w+|cort(?:a|e|ar)|cai(?:u|r)?|caem|queda"
    r"|tir(?:a|e|ar)|barat\w+|deflacao|lower|decrease|reduce|cut|discount|drop)\b|(?:^|\s)-$"
)
_LOWERS_AFTER = re.compile(
    r"\s{0,3}(?:\([^)]{0,40}\)\s)?(?:de (?:desconto|reducao)|a menos|negativo|p(?:ara|ra) baixo|off|less)\b"
)
_NOT_AN_ADJUSTMENT = re.compile(
    r"franquia|allowance|inclus[oa]s|(?:por|durante|for) \w{1,8} (?:mes|meses|months?)\b|primeiros|first"
)
_NAMES_A_PART = re.compile(
    r"\b(?:mensalidade|fix[oa]|excedente|minimo|teto|so|apenas|somente|exceto|fee|overage|minimum|only|except)\b"
)
_SENTENCE_END = re.compile(r"[.;]\s")


def adjustment_in(document: Document, row: Row, is_adjusting: bool) -> Changes:
    """The percentage by which all prices move. Empty when the text has none, or changes something else as well."""
    text = "\n".join(page.text for page in document.pages)
    folded, percents = fold(text), [amount for amount in find_amounts(text) if amount.percent]
    if len({amount.value for amount in percents}) != 1:
        return Changes()
    before = _SENTENCE_END.split(folded[: percents[0].start])[-1]
    after = _SENTENCE_END.split(folded[percents[0].end :])[0]
    other_amounts = any(span.kind in ("money", "number") for span in significant_spans(text))
    if (
        other_amounts
        or _NOT_AN_ADJUSTMENT.search(before + after)
        or not (is_adjusting or _ADJUSTS.search(before + after))
    ):
        return Changes()
    # A bare "na verdade 8%" keeps the direction already given.
    lowers = (
        _LOWERS.search(before) or _LOWERS_AFTER.match(after) or ((row.percent or 0) < 0 and not _RAISES.search(before))
    )
    edits = [Edit(path="percent", value=str(percents[0].value * (-1 if lowers else 1)))]
    return Changes(edits=edits + [Edit(path="adjusts", value=None)] * bool(_NAMES_A_PART.search(before + after)))


def new_prices(change: Change) -> PlanDraft | Verdict:
    """The prices after the change, or what must be said or asked first."""
    row = change.row
    if change.goal != "adjustment" and row.percent is None:
        draft = row.plan or PlanDraft.of(without_setup(change.plan))
        return Verdict(questions=about("plan", questions)) if (questions := plan_questions(draft)) else draft
    if question := _adjustment_question(row, change.plan):
        return Verdict(questions=[question])
    return _adjusted_draft(change, row.percent or Decimal(0))


def _adjustment_question(row: Row, plan: Plan) -> Question | None:
    if not row.percent or row.percent <= -100:
        return Question.of("contract.how_much", path="percent")
    if row.adjusts is None and plan.charges and (plan.fixed_fee or plan.limits):
        options = [
            Option(label=say(f"contract.adjusts_{part}"), edits=[Edit(path="adjusts", value=part)])
            for part in ("all", "fee", "usage")
        ]
        return Question.of("contract.adjusts_what", path="adjusts", options=options, percent=number(row.percent))
    if unsure := [
        charge.metric for charge in plan.charges if row.rates.get(charge.metric, counts_money(charge)) is None
    ]:
        options = [
            Option(label=say(key), edits=[Edit(path="rates", value={**row.rates, unsure[0]: answer})])
            for key, answer in (("contract.is_price", False), ("contract.is_rate", True))
        ]
        return Question.of("contract.price_or_rate", path="rates", options=options, metric=unsure[0])
    return None


def _adjusted_draft(change: Change, percent: Decimal) -> PlanDraft | Verdict:
    row = change.row
    rates = [charge.metric for charge in change.plan.charges if row.rates.get(charge.metric, counts_money(charge))]

    def adjusted(plan: Plan) -> Plan:
        whole = without_setup(scaled(plan, percent, rates))
        kept = {"fee": ("charges", "limits"), "usage": ("fixed_fee", "limits")}.get(row.adjusts or "all", ())
        return whole.model_copy(update={name: getattr(plan, name) for name in kept})

    earlier = plan_before(change.old, row.terms.start_date, change.services)
    if earlier and bills_alike(adjusted(earlier), without_setup(change.plan)):
        return nothing_changes(change.old)
    draft = PlanDraft.of(adjusted(change.plan))
    draft.findings = [Finding.of("info", "contract.rounding", percent=number(percent), places=UNIT_PRICE_PLACES)]
    draft.findings += [Finding.of("info", "contract.rate_stays", metric=metric) for metric in rates]
    if earlier:
        draft.findings.append(
            Finding.of("warning", "contract.changed_that_day", cost=risks.typical_invoice(change.plan))
        )
    return draft
