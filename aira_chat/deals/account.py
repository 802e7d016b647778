"""One customer as the platform holds them, beside the operations that explain it."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Self

from aira_chat.deals.rules import Rules
from aira_chat.deals.timeline import Timeline, fold
from aira_chat.pricing.compare import compare
from aira_chat.schemas.history import Phase, StartingPoint, Step
from aira_chat.schemas.records import Contract, Extra


@dataclass(frozen=True)
class Holdings:
    """What a platform holds for one customer. `deals` has each one's phases in order; all are by record id."""

    tax_id: str
    deals: dict[str, dict[str, Phase]] = field(default_factory=dict)
    extras: dict[str, Extra] = field(default_factory=dict)
    rules: Rules = field(default_factory=Rules)

    @classmethod
    def of(cls, tax_id: str, phases: dict[str, Phase], extras: dict[str, Extra], rules: Rules) -> Self:
        deals: dict[str, dict[str, Phase]] = {}
        contracts = {id: phase.contract for id, phase in phases.items()}
        for id in sorted(phases, key=lambda id: contracts[id].start_date):
            deal = _deal_of(id, contracts)
            if any(other.contract.in_force(contracts[id].start_date) for other in deals.get(deal, {}).values()):
                deal = deal_id(id)  # the platform bills both, which one deal's phases never do
            deals.setdefault(deal, {})[id] = phases[id]
        return cls(tax_id, deals, extras, rules)

    def phases(self, deal: str) -> list[Phase]:
        return list(self.deals.get(deal, {}).values())

    def wanted(self, timeline: Timeline) -> list[Phase]:
        return self.rules.phases(timeline, self.deals.get(timeline.deal, {}))


def deal_id(seed: str) -> str:
    return f"deal-{hashlib.sha256(seed.encode()).hexdigest()[:10]}"


def _deal_of(id: str, contracts: dict[str, Contract]) -> str:
    """A contract that names no deal belongs to that of the contract that it replaces."""
    seen = set()
    while (contract := contracts.get(id)) and not contract.deal and contract.replaces and id not in seen:
        seen.add(id)
        id = contract.replaces
    return (contract and contract.deal) or deal_id(id)


@dataclass(frozen=True)
class Account:
    """The first `approved` of the `steps` are saved. `unfinished` ones belong to an approval that stopped half-way."""

    held: Holdings
    steps: list[Step]
    approved: int
    unfinished: list[Step] = field(default_factory=list)

    @classmethod
    def of(cls, held: Holdings, approved: list[Step], unfinished: list[Step]) -> Self:
        """The platform is the truth: a deal that the steps do not explain starts again from what it holds."""
        steps = approved + [step for step in unfinished if step.starting_point]
        known, halfway = fold(steps), [fold(each) for each in _attempts(approved, unfinished)]
        for deal in dict.fromkeys([*known, *held.deals]):
            found, ours = held.phases(deal), held.wanted(known[deal]) if deal in known else []
            if len(found) == len(ours) and all(map(same_phase, found, ours)):
                continue
            either = ours + [phase for each in halfway if deal in each for phase in held.wanted(each[deal])]
            if unfinished and all(any(same_phase(phase, other) for other in either) for phase in found):
                continue
            point = StartingPoint(phases=found, anniversary=known[deal].anniversary if deal in known else None)
            steps.append(Step(tax_id=held.tax_id, deal=deal, starting_point=point))
        return cls(held, steps, len(approved), unfinished)

    @property
    def tax_id(self) -> str:
        return self.held.tax_id

    @property
    def new_steps(self) -> list[Step]:
        return self.steps[self.approved :]

    @property
    def attempts(self) -> list[list[Step]]:
        """The history as each approval that stopped half-way would have left it."""
        return _attempts(self.steps[: self.approved], self.unfinished)

    @cached_property
    def timelines(self) -> dict[str, Timeline]:
        return fold(self.steps)

    @property
    def extras(self) -> dict[str, Extra]:
        """The charges, credits and commitments that the steps ask for, by key."""
        return self.held.rules.extras(self.steps, self.timelines)

    def then(self, step: Step) -> Self:
        return replace(self, steps=[*self.steps, step])

    def open_on(self, day: date) -> list[Timeline]:
        """The deals that have not ended by that day."""
        return [each for each in self.timelines.values() if each.stretches and day <= (each.end or date.max)]


def _attempts(approved: list[Step], unfinished: list[Step]) -> list[list[Step]]:
    return [[*approved, *own] for _, own in groupby(unfinished, key=lambda step: step.proposal)]


def same_phase(one: Phase, other: Phase) -> bool:
    """Whatever their lineage. Platforms restate a plan in their own form, so prices are compared by what they bill."""
    lineage = {"replaces": None, "deal": None}
    if one.contract.model_copy(update=lineage) != other.contract.model_copy(update=lineage):
        return False
    return one.plan == other.plan or compare(one.plan, other.plan).verdict != "different"
