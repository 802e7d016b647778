"""One plan's statements to its draft. Whatever finds no place in the draft becomes a question."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from aira_chat.language.stems import same_thing
from aira_chat.messages import listed, say
from aira_chat.readers.prices.charges import read_charge
from aira_chat.readers.prices.doubts import Doubts
from aira_chat.readers.prices.left_out import WITH_UNITS, read_without_doubts, units_in
from aira_chat.readers.prices.metrics import cues_by_metric, gather
from aira_chat.readers.prices.names import period_in
from aira_chat.readers.prices.notes import Notes, one_of, option, priced
from aira_chat.readers.prices.scopes import add_discount, add_limit, add_phase, mentioned, metrics_of
from aira_chat.readers.prices.statements import PRICED, Statement, of_kind
from aira_chat.readers.prices.unsupported import refuse_the_unsupported
from aira_chat.schemas.drafts import PlanDraft, SourcePoint
from aira_chat.schemas.fields import MONTHS

_MOST_OPTIONS = 5
_UNBILLABLE = ("prices.conditional", "prices.limit_on_each", "prices.two_periods", "prices.two_currencies")


def draft_plan(statements: Sequence[Statement], name: str | None) -> PlanDraft:
    statements = _with_fee_and_allowance(_with_headed_amounts(statements))
    refuse_the_unsupported(statements, gather(statements))
    draft, notes = read_without_doubts(statements, lambda kept: _drafted(kept, name), is_whole_rule=True)
    # What no plan can bill is said first, since other questions may only follow from leaving it out.
    questions = sorted(notes.questions, key=lambda question: question.code not in _UNBILLABLE)
    draft.evidence, draft.questions = notes.evidence, questions
    draft.checks = [] if notes.questions else ["covered"]
    return draft


def _drafted(statements: Sequence[Statement], name: str | None) -> tuple[PlanDraft, Notes]:
    draft, notes, metrics = PlanDraft(name=name), Notes(), gather(statements)
    draft.fixed_fee = _single_amount("fixed_fee", of_kind(statements, "fee"), notes)
    draft.setup_fee = _single_amount("setup_fee", of_kind(statements, "setup"), notes)
    for index, (metric, cues) in enumerate(cues_by_metric(metrics, statements).items()):
        draft.charges.append(read_charge(metric, cues, f"charges.{index}", notes))
    adders = {"minimum": add_limit, "cap": add_limit, "discount": add_discount, "phase": add_phase}
    for kind, add in (adders | {"example": _add_example}).items():
        for statement in of_kind(statements, kind):
            add(draft, statement, notes)
    stated = {statement.kind for statement in statements}
    stated_tags = {tag for rate in of_kind(statements, "rate") for tag in rate.tags}
    for denial in of_kind(statements, "denial"):
        _deny(draft, denial, {*stated, *stated_tags & {"overage"}}, notes)
    kept = of_kind(statements, *WITH_UNITS)
    for field, telling in (("interval", kept), ("currency", kept + [each for each in statements if each.left_out])):
        if first := next((each for each in telling if units_in(each, field)), None):
            setattr(draft, field, units_in(first, field)[0])
            notes.evidence[field] = first.evidence
    if prices := of_kind(statements, *PRICED):
        _ask_for_units(draft, prices, notes)
    Doubts(draft, statements, metrics).ask(notes)
    return draft, notes


def _ask_for_units(draft: PlanDraft, prices: list[Statement], notes: Notes) -> None:
    """A plan called "Anual" may well be billed by the month, and a bare "$" in a file is seldom reais."""
    sums = [price for price in prices if price.anchor.tag == "money"]
    in_cents = draft.currency is None and any(price.anchor.text.endswith(("cent", "cents")) for price in sums)
    is_bare = draft.currency == "BRL" and all(price.anchor.text[0] == "$" and price.evidence.file for price in sums)
    if sums and (in_cents or is_bare):
        choices = [option(code, {"currency": code}) for code in ("USD", "EUR", "BRL")]
        notes.ask("prices.which_currency", sums[0], "currency", choices)
    if draft.interval is None and (period := period_in(draft.name or "")) not in (None, "month"):
        periods = [each for each in MONTHS if each in ("month", period)]
        choices = [option(say(f"interview.{each}"), {"interval": each}) for each in periods]
        notes.ask("prices.which_period", prices[0], "interval", choices, name=draft.name)


def _with_headed_amounts(statements: Sequence[Statement]) -> list[Statement]:
    """An amount that stands alone under "um plano por consulta" is the price of one."""
    result = list(statements)
    for at, (heading, amount) in enumerate(pairwise(statements), start=1):
        is_alone = amount.kind == "amount" and len(amount.sentence.tokens) == 1
        if is_alone and heading.kind == "heading" and "apiece" in heading.tags:
            result[at] = replace(amount, kind="rate")
    return result


def _with_fee_and_allowance(statements: Sequence[Statement]) -> list[Statement]:
    """In "R$ 299 por mês até 500 boletos, excedente a R$ 1,20" there are a fee and an allowance, not two tiers."""
    rates, result = of_kind(statements, "rate"), list(statements)
    if len(rates) < 2 or of_kind(statements, "fee") or "overage.plain" not in rates[1].tags:
        return result
    first, span = rates[0], rates[0].token("range")
    is_flat = first.tags & {"fee", "period"} and not first.names_a_unit
    if is_flat and span and span.high is not None and (span.value or 0) <= 1:
        at = result.index(first)
        fee = replace(first, kind="fee", tokens=[token for token in first.tokens if token is not span])
        result[at : at + 1] = [fee, replace(first, kind="allowance", tokens=[span], label="")]
    return result


def _single_amount(path: str, stated: list[Statement], notes: Notes) -> Decimal | None:
    """The fixed or the setup fee. Two of them may be parts to add up, or an old price and a new one."""
    if not stated:
        return None
    distinct = [stated[0], *(statement for statement in stated[1:] if not _repeats(statement, stated[0]))]
    if len(distinct) > 1:
        shown, total = distinct[:_MOST_OPTIONS], sum((statement.price for statement in distinct), Decimal(0))
        choices = one_of(path, [(priced(each), each.price, each) for each in shown])
        choices.append(option(say("prices.sum", amount=priced(stated[0], total)), {path: str(total)}, "soma sum"))
        what = say(f"fields.{path}")
        notes.ask("prices.two_prices", shown[-1], path, choices, what=what, amounts=listed(map(priced, shown)))
    return notes.price(path, stated[0])


def _repeats(statement: Statement, earlier: Statement) -> bool:
    """The same amount for the same thing, as in a summary at the end."""
    is_just_the_fee = "fee" in statement.tags and not statement.label and "plus" not in statement.tags
    is_elsewhere = statement.sentence.paragraph != earlier.sentence.paragraph
    return statement.price == earlier.price and is_elsewhere and (is_just_the_fee or statement.stems == earlier.stems)


def _add_example(draft: PlanDraft, statement: Statement, notes: Notes) -> None:
    usage: dict[str, Decimal] = {}
    for count in (token for token in statement.tokens if token.tag == "quantity"):
        if metric := next((metric for metric in metrics_of(draft) if same_thing(metric, count.noun)), None):
            usage.setdefault(metric, count.value or Decimal(0))
    if usage:
        evidence = statement.sentence.evidence
        draft.source_points.append(SourcePoint(usage=usage, total=statement.price, evidence=evidence))
    else:
        notes.leftover(statement)


def _deny(draft: PlanDraft, denial: Statement, stated: set[str], notes: Notes) -> None:
    """A denial changes nothing but a hole into a zero, unless the text also states what it denies."""
    denied = denial.denied
    names_a_metric = "apiece" in denial.tags and mentioned(denial, metrics_of(draft))
    if denied in stated or (denied == "minimum" and "least" in stated) or names_a_metric:
        notes.leftover(denial, why="contradiction")
    elif path := {"fee": "fixed_fee", "setup": "setup_fee"}.get(denied):
        setattr(draft, path, Decimal(0))
        notes.saw(path, denial)
