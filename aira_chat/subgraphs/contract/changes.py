"""Amending, adjusting, correcting and ending a contract. A plan is never edited: others may be on it."""

import re
from datetime import date

from pydantic import ValidationError

from aira_chat.api_client.platform import Stored
from aira_chat.describe import contract_terms, customer_title, describe
from aira_chat.intake.review import plan_questions
from aira_chat.messages import day, number, say
from aira_chat.pricing.metric_words import counts_money
from aira_chat.pricing.scaling import UNIT_PRICE_PLACES, scaled
from aira_chat.schemas.dates import months_after
from aira_chat.schemas.drafts import PlanDraft, cause_of
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Plan
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.contract.change_sources import candidates, day_of_change, plan_before
from aira_chat.subgraphs.contract.onboarding import derived, phases_of, without_setup
from aira_chat.subgraphs.contract.term import DAY, end_and_renewal, states_an_end
from aira_chat.subgraphs.customer import differences
from aira_chat.subgraphs.plan import bills_alike, on_known_meters, reusing_or_creating
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Goal, Row, about
from aira_chat.subgraphs.verdict import Verdict, Work, proposing

_DATED = re.compile(r" \d{4}-\d\d( \d+)?$")


def judge_change(row: Row, _earlier: list[Write], work: Work, services: Services) -> Verdict:
    goal = work["task"].goal
    if not row.customer.tax_id:
        if row.plan and row.plan_name:
            return _correct_plan(row.plan, row.plan_name, services)
        return Verdict(questions=about("customer", row.customer.questions or [Question.of("chat.which_customer")]))
    if row.terms.questions:
        return Verdict(questions=about("terms", row.terms.questions))
    held = services.platform.contracts(row.customer.tax_id)
    target = next((stored for stored in held.items if stored.id == row.contract_id), None)
    if not held.items:
        return Verdict(
            closing=" ".join([say("contract.none", name=customer_title(row.customer)), held.caveat or ""]).strip()
        )
    if not target:
        return Verdict(questions=[_which_contract(goal, row, held.items, services)])
    if not (current := services.platform.find_plan(target.record.plan)):
        return Verdict(closing=say("contract.plan_unknown", name=target.record.plan))
    try:
        change = _end if goal == "ending" else _change
        verdict = change(goal, row, target, current.record, services)
    except ValidationError as error:
        return Verdict(questions=[Question.of("review.does_not_fit", path="terms", cause=cause_of(error))])
    if row.percent is not None or row.plan_name or (row.plan and row.plan.phases):
        verdict = derived(verdict)
    later = [stored.record for stored in held.items if stored.record.start_date > target.record.start_date]
    findings = [*row.findings, *row.terms.findings, Finding.of("warning", "risks.issued_invoices")]
    findings += _customer_changes(row, services)
    findings += risks.pending_elsewhere(target.record.tax_id, work["thread"], services)
    cost = risks.typical_invoice(current.record)
    findings += [Finding.of("warning", "contract.later_stays", cost=cost, later=describe(other)) for other in later]
    return verdict + Verdict(findings=findings)


def _customer_changes(row: Row, services: Services) -> list[Finding]:
    """An amendment may also give a new name, address or e-mail."""
    stored = row.customer.evidence and services.platform.find_customer(row.customer.tax_id or "")
    return differences(row.customer, stored.record) if stored else []


def _date_question(goal: Goal) -> Question:
    if goal == "ending":
        return Question.of("contract.when_ends", path="terms.end_date")
    return Question.of("contract.from_when", path="terms.start_date")


def _which_contract(goal: Goal, row: Row, held: list[Stored[Contract]], services: Services) -> Question:
    on, found = day_of_change(goal, row), candidates(goal, row, services)
    if not on and goal != "correction":
        return _date_question(goal)
    if on and not found:
        shown = "\n".join(describe(stored.record) for stored in held)
        return Question.of("contract.none_then", path=_date_question(goal).path, on=day(on), contracts=shown)
    options = [
        Option(
            label=stored.record.plan,
            detail=contract_terms(stored.record),
            edits=[Edit(path="contract_id", value=stored.id)],
        )
        for stored in found
    ]
    return Question.of("contract.which", path="contract_id", options=options)


def _with(contract: Contract, **fields: object) -> Contract:
    return Contract.model_validate(contract.model_dump() | fields)


def _ending(target: Stored[Contract], last: date, plan: Plan, services: Services) -> Verdict:
    after = _with(target.record, end_date=last, renews_on=None)
    write = Write(action="end", kind="contract", before=target.record, after=after, record_id=target.id, plans=[plan])
    return derived(proposing(write, services.platform)) + Verdict(
        findings=[*risks.mid_period(target.record, plan, last + DAY)]
    )


def _end(goal: Goal, row: Row, target: Stored[Contract], plan: Plan, services: Services) -> Verdict:
    if not row.terms.end_date:
        return Verdict(questions=[_date_question(goal)])
    if row.terms.end_date == target.record.end_date:
        return _nothing_changes(target.record)
    return _ending(target, row.terms.end_date, plan, services)


def _nothing_changes(contract: Contract) -> Verdict:
    return Verdict(closing="\n".join([say("contract.nothing_changes"), describe(contract)]))


def _change(goal: Goal, row: Row, target: Stored[Contract], current: Plan, services: Services) -> Verdict:
    old, on = target.record, day_of_change(goal, row)
    draft = _new_prices(goal, row, old, current, services)
    if isinstance(draft, Verdict):
        return draft
    if row.terms.term_months and not (row.terms.start_date or row.terms.end_date) and goal != "correction":
        return Verdict(questions=[_extension_question(old, row.terms.term_months)])
    plan = on_known_meters(draft, services)
    in_place = goal == "correction" or on == old.start_date
    if in_place and "setup_fee" not in draft.evidence and not row.plan_name:
        plan.setup_fee = current.setup_fee
    repriced = bool(draft.phases) or not bills_alike(plan, current if in_place else without_setup(current))
    stated = row.terms.model_dump(include={"due_day", "due_days", "adjustment_index"} & row.terms.evidence.keys())
    if goal == "adjustment":
        stated = {}
    elif states_an_end(row.terms):
        stated |= end_and_renewal(row.terms, row.terms.start_date or old.start_date)
    if goal == "correction" and row.terms.start_date:
        stated["start_date"] = row.terms.start_date
    if not repriced and _with(old, **stated) == old:
        if draft.evidence or stated or goal == "adjustment" or row.plan_name or on == old.start_date:
            return _nothing_changes(old)
        if elsewhere := _customer_changes(row, services):
            return Verdict(closing=elsewhere[0].message)
        return Verdict(questions=[Question.of("contract.what_changes", path="plan", shown=describe(old))])
    if in_place or not (repriced or (on and stated.keys() & {"due_day", "due_days"})):
        return _updating(target, stated, plan if repriced else current, current, draft, row, services)
    if not on:
        return Verdict(questions=[_date_question(goal)])
    return _succeeding(target, on, stated, plan, current, draft, row, services)


def _extension_question(old: Contract, months: int) -> Question:
    """Asked, not computed: counted from the current end, the same amendment twice would extend twice."""
    last = old.end_date and months_after(old.end_date + DAY, months) - DAY
    options = [Option(label=day(last), edits=[Edit(path="terms.end_date", value=str(last))])] if last else []
    return Question.of("contract.extend_to", path="terms.end_date", options=options, months=months, shown=describe(old))


def _new_prices(goal: Goal, row: Row, old: Contract, current: Plan, services: Services) -> PlanDraft | Verdict:
    """The prices after the change, or what must be said or asked first."""
    if row.plan_name and (other := services.platform.find_plan(row.plan_name)):
        return PlanDraft.of(without_setup(other.record) if goal == "amendment" else other.record)
    if goal != "adjustment" and row.percent is None:
        draft = row.plan or PlanDraft.of(without_setup(current))
        return Verdict(questions=about("plan", questions)) if (questions := plan_questions(draft)) else draft
    if not row.percent or row.percent <= -100:
        return Verdict(questions=[Question.of("contract.how_much", path="percent")])
    is_rate = {charge.metric: row.rates.get(charge.metric, counts_money(charge)) for charge in current.charges}
    if unsure := [metric for metric, known in is_rate.items() if known is None]:
        options = [
            Option(label=say(key), edits=[Edit(path="rates", value={**row.rates, unsure[0]: answer})])
            for key, answer in (("contract.is_price", False), ("contract.is_rate", True))
        ]
        return Verdict(
            questions=[Question.of("contract.price_or_rate", path="rates", options=options, metric=unsure[0])]
        )
    rates = [metric for metric, known in is_rate.items() if known]
    earlier = plan_before(old, row.terms.start_date, services)
    if earlier and bills_alike(without_setup(scaled(earlier, row.percent, rates)), without_setup(current)):
        return _nothing_changes(old)
    draft = PlanDraft.of(without_setup(scaled(current, row.percent, rates)))
    draft.findings = [Finding.of("info", "contract.rounding", percent=number(row.percent), places=UNIT_PRICE_PLACES)]
    draft.findings += [Finding.of("info", "contract.rate_stays", metric=metric) for metric in rates]
    if earlier:
        draft.findings.append(Finding.of("warning", "contract.changed_that_day", cost=risks.typical_invoice(current)))
    return draft


def _renamed(plan: Plan, draft: PlanDraft, start: date) -> Plan:
    if "name" in draft.evidence:
        return plan
    return plan.model_copy(update={"name": f"{_DATED.sub('', plan.name)} {start:%Y-%m}"})


def _updating(
    target: Stored[Contract],
    stated: dict[str, object],
    plan: Plan,
    current: Plan,
    draft: PlanDraft,
    row: Row,
    services: Services,
) -> Verdict:
    """The same contract with other terms, or on another plan from its first day."""
    verdict = Verdict(findings=draft.findings)
    if draft.phases:
        return Verdict(closing=say("contract.phases_in_place"))
    if plan is not current:
        plan, verdict = reusing_or_creating(_renamed(plan, draft, target.record.start_date), draft, [], services)
    after = _with(target.record, **stated, plan=plan.name)
    write = Write(
        action="update",
        kind="contract",
        before=target.record,
        after=after,
        record_id=target.id,
        evidence=row.terms.evidence,
        plans=[plan] if plan is current else [plan, current],
    )
    return verdict + proposing(write, services.platform)


def _succeeding(
    target: Stored[Contract],
    on: date,
    stated: dict[str, object],
    plan: Plan,
    current: Plan,
    draft: PlanDraft,
    row: Row,
    services: Services,
) -> Verdict:
    """The old contract ends the day before, and a new one carries its other terms."""
    # As first found: an approval that stopped half-way may already have moved its end.
    carried = (row.contract or target.record).model_dump() | stated | {"start_date": on, "replaces": target.id}
    if isinstance(last := carried["end_date"], date) and last < on:
        endless = Option(label=say("contract.endless"), edits=[Edit(path="terms.end_date", value=None)])
        return Verdict(questions=[Question.of("contract.until_when", path="terms.end_date", options=[endless])])
    verdict, stretches = Verdict(), []
    for contract, priced in phases_of(Contract.model_validate(carried), _renamed(plan, draft, on), draft.phases):
        priced, planned = reusing_or_creating(priced, draft, verdict.writes, services)
        verdict += planned
        stretches.append((contract.model_copy(update={"plan": priced.name}), priced))
    if target.record.end_date != on - DAY:
        verdict += _ending(target, on - DAY, current, services)
    for index, (contract, priced) in enumerate(stretches):
        write = Write(
            action="create", kind="contract", after=contract, evidence=row.terms.evidence, plans=[priced, current]
        )
        if index:
            write.follows, contract.replaces = len(verdict.writes) - 1, None
        verdict += proposing(write, services.platform)
    return verdict + Verdict(findings=[*risks.starts_in_the_past(on, plan, services.today())])


def _correct_plan(draft: PlanDraft, name: str, services: Services) -> Verdict:
    """A plan approved by mistake: a right one is made, and every contract on the wrong one moves to it."""
    if not (wrong := services.platform.find_plan(name)):
        return Verdict(closing=say("contract.plan_unknown", name=name))
    if questions := plan_questions(draft):
        return Verdict(questions=about("plan", questions))
    if bills_alike(plan := on_known_meters(draft, services), wrong.record):
        return Verdict(questions=[Question.of("contract.what_changes", path="plan", shown=describe(wrong.record))])
    plan, verdict = reusing_or_creating(plan, draft, [], services)
    for write in verdict.writes:
        write.plans = [plan, wrong.record]
    for stored in services.platform.contracts().items:
        if stored.record.plan == name:
            after = _with(stored.record, plan=plan.name)
            write = Write(
                action="update",
                kind="contract",
                before=stored.record,
                after=after,
                record_id=stored.id,
                plans=[plan, wrong.record],
            )
            verdict += proposing(write, services.platform)
    if not verdict.writes:
        return Verdict(closing="\n".join([say("plan.exists"), describe(plan)]))
    notes = [Finding.of("warning", "risks.issued_invoices"), Finding.of("info", "contract.old_plan_stays", name=name)]
    return verdict + Verdict(findings=notes)
