"""The writes that change a contract. A plan is never edited, since other customers may be on it."""

import re
from dataclasses import dataclass
from datetime import date

from aira_chat.api_client.platform import Stored
from aira_chat.describe import describe
from aira_chat.messages import say
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Plan
from aira_chat.subgraphs import risks
from aira_chat.subgraphs.contract.onboarding import derived, phases_of
from aira_chat.subgraphs.contract.term import DAY
from aira_chat.subgraphs.plan import reusing_or_creating
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Goal, Row
from aira_chat.subgraphs.verdict import Verdict, proposing

_DATED = re.compile(r" \d{4}-\d\d( \d+)?$")


def with_terms(contract: Contract, **terms: object) -> Contract:
    return Contract.model_validate(contract.model_dump() | terms)


def nothing_changes(contract: Contract) -> Verdict:
    return Verdict(closing="\n".join([say("contract.nothing_changes"), describe(contract)]))


def plan_before(contract: Contract, on: date | None, services: Services) -> Plan | None:
    """When the contract's prices came from a change on that very day, the plan that they replaced."""
    if contract.start_date != on:
        return None
    held = (stored.record for stored in services.platform.contracts(contract.tax_id).items)
    name = next((other.plan for other in held if other.end_date == contract.start_date - DAY), None)
    if name is None and _DATED.search(contract.plan):  # changed from its first day, so nothing precedes it
        name = _DATED.sub("", contract.plan)
    stored = name and services.platform.find_plan(name)
    return stored.record if stored else None


def _dated(plan: Plan, draft: PlanDraft, start: date) -> Plan:
    if "name" in draft.evidence:
        return plan
    return plan.model_copy(update={"name": f"{_DATED.sub('', plan.name)} {start:%Y-%m}"})


@dataclass(frozen=True)
class Change:
    """A change to the contract `target`, which is on `plan`. `earlier` are the writes of the rows before."""

    goal: Goal
    row: Row
    target: Stored[Contract]
    plan: Plan
    earlier: list[Write]
    services: Services

    @property
    def old(self) -> Contract:
        return self.target.record

    def ending(self, last: date) -> Verdict:
        after = with_terms(self.old, end_date=last, renews_on=None)
        write = Write(
            action="end", kind="contract", before=self.old, after=after, record_id=self.target.id, plans=[self.plan]
        )
        verdict = derived(proposing(write, self.services.platform))
        return verdict + Verdict(findings=[*risks.mid_period(self.old, self.plan, last + DAY)])

    def updating(self, stated: dict[str, object], plan: Plan | None, draft: PlanDraft) -> Verdict:
        """The same contract with other terms and, if a plan is given, on that plan from its first day."""
        if draft.phases:
            return Verdict(closing=say("contract.phases_in_place"))
        verdict, plans = Verdict(findings=draft.findings), [self.plan]
        if plan:
            plan, verdict = reusing_or_creating(
                _dated(plan, draft, self.old.start_date), draft, self.earlier, self.services
            )
            plans.insert(0, plan)
        after = with_terms(self.old, **stated, plan=plans[0].name)
        write = Write(
            action="update", kind="contract", before=self.old, after=after, record_id=self.target.id, plans=plans
        )
        write.evidence = self.row.terms.evidence
        return verdict + proposing(write, self.services.platform)

    def succeeding(self, on: date, stated: dict[str, object], plan: Plan, draft: PlanDraft) -> Verdict:
        """The old contract ends the day before, and a new one carries its other terms."""
        already_ended = self.old.end_date == on - DAY
        # An approval that stopped half-way has moved the end that is to be carried, so take it as first found.
        carried = (self.row.contract if already_ended and self.row.contract else self.old).model_dump() | stated
        if isinstance(last := carried["end_date"], date) and last < on:
            endless = Option(label=say("contract.endless"), edits=[Edit(path="terms.end_date", value=None)])
            return Verdict(questions=[Question.of("contract.until_when", path="terms.end_date", options=[endless])])
        whole = Contract.model_validate(carried | {"start_date": on, "replaces": self.target.id})
        verdict, stretches = Verdict(), []
        for contract, priced in phases_of(whole, _dated(plan, draft, on), draft.phases):
            priced, planned = reusing_or_creating(priced, draft, self.earlier + verdict.writes, self.services)
            verdict += planned
            stretches.append((contract.model_copy(update={"plan": priced.name}), priced))
        if not already_ended:
            verdict += self.ending(on - DAY)
        for index, (contract, priced) in enumerate(stretches):
            write = Write(action="create", kind="contract", after=contract, plans=[priced, self.plan])
            write.evidence = self.row.terms.evidence
            if index:
                write.follows, contract.replaces = len(verdict.writes) - 1, None
            verdict += proposing(write, self.services.platform)
        return verdict + Verdict(findings=[*risks.starts_in_the_past(on, plan, self.services.today())])
