"""How each phase of a deal follows the one before it, under the same external id.

    upgrade     sent on its first day, to a fee that is no lower; Lago ends the old subscription at once
    downgrade   sent some days before a period's end, when Lago itself makes the change
    restart     the old subscription has an end of its own, and the new one is sent once that has come

The first two keep the periods and leave no moment without a subscription, so they are used wherever they can be.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from aira_chat.api_client.lago.periods import Cycle, bills_idle_usage
from aira_chat.api_client.lago.subscriptions import Subscription
from aira_chat.deals.steps import DAY
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.history import Phase
from aira_chat.schemas.proposal import Takeover

_NOTICE = 7 * DAY  # For a downgrade: so `send-due` may be down for a week, and until then it is easily withdrawn.


@dataclass(frozen=True)
class Link:
    """`held` is the phase's subscription, if Lago has it. `due` is the first day on which it can be sent."""

    phase: Phase
    held: Subscription | None
    cycle: Cycle
    takes_over: bool = False
    due: date | None = None

    @property
    def takeover(self) -> Takeover | None:
        """Of one that is still to be sent."""
        if not self.takes_over:
            return None
        return "upgrade" if self.due == self.phase.contract.start_date else "downgrade"


def links(phases: list[Phase], subscriptions: list[Subscription | None]) -> Iterator[Link]:
    previous = None
    for phase, held in zip(phases, subscriptions, strict=True):
        if held:
            previous = Link(phase, held, held.cycle, held.takes_over)
        elif previous and (due := _takeover_day(previous, phase)):
            previous = Link(phase, None, previous.cycle, takes_over=True, due=due)
        else:
            previous = Link(phase, None, Cycle.starting(phase), due=phase.contract.start_date if previous else None)
        yield previous


def plan_of(phase: Phase) -> tuple[str, bool]:
    """What tells one of Lago's plans from another."""
    return plan_key(phase.contract.plan), phase.contract.in_advance


def _takeover_day(previous: Link, phase: Phase) -> date | None:
    """The day to send an upgrade or a downgrade. None when only a restart will do."""
    old, start = previous.phase, phase.contract.start_date
    if old.contract.end_date != start - DAY or (previous.held and not previous.held.is_live):
        return None
    if plan_of(old) == plan_of(phase) or old.plan.interval != phase.plan.interval:
        return None
    opens_a_period = previous.cycle.opens(start)
    if phase.plan.fixed_fee >= old.plan.fixed_fee:
        # The hours from midnight until it is sent are a period of the old plan, which would invoice these again.
        bills_at_once = bills_idle_usage(old.plan) or (old.contract.in_advance and old.plan.fixed_fee)
        return None if opens_a_period and bills_at_once else start
    due = max(start - _NOTICE, old.contract.start_date + DAY)
    return due if opens_a_period and due < start else None
