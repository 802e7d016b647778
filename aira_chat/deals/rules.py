"""What differs from one platform to the next in how a deal is held and billed."""

from dataclasses import dataclass, field
from datetime import date

from aira_chat.deals.lowering import lower, lower_extras
from aira_chat.deals.recurring import Billed, Usage, recurring
from aira_chat.deals.timeline import Timeline
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.history import Phase, Step
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Credit, Extra


@dataclass
class Review:
    """An error among the `findings` is a refusal. `leading` ones are shown before all others.

    `unbilled` is service that the writes cover and that the platform will never invoice.
    """

    findings: list[Finding] = field(default_factory=list)
    leading: list[Finding] = field(default_factory=list)
    unbilled: list[Billed] = field(default_factory=list)


class Rules:
    """The sandbox's rules. Another platform's client gives a subclass, which knows one customer's records there."""

    bills_setup_fee = True  # Otherwise `extras` holds it as a charge.
    bills_closed_periods = True  # Whether a start in the past may be invoiced for the periods since.
    holds_pauses = True  # Otherwise a pause is a gap between two contracts, and needs no plan.
    months_shown = 12  # How far past a change's last date its invoices must be shown to cover a whole cycle.

    def phases(self, timeline: Timeline, held: dict[str, Phase]) -> list[Phase]:
        """The contracts that the platform should hold for a deal, given those that it has."""
        phases = lower(timeline)
        inner_pauses = [] if self.holds_pauses else [each for each in phases[1:-1] if each.contract.paused]
        return [each for each in phases if each not in inner_pauses]

    def extras(self, steps: list[Step], timelines: dict[str, Timeline]) -> dict[str, Extra]:
        return lower_extras(steps, timelines)

    def keeps(self, id: str, before: Contract | Extra, after: Contract | Extra, displaced: bool = False) -> bool:
        """Whether a record can be updated in place, and is not voided and made again.

        A contract is `displaced` when it becomes, or stops being, its deal's first.
        """
        return True

    def arrange(self, writes: list[Write], held: dict[str, Phase], wanted: list[Phase]) -> None:
        """Gives a deal's writes, or those of charges and credits, their `reference` and their `due` day."""

    def review(self, writes: list[Write], wanted: dict[str, list[Phase]]) -> Review:
        """What a customer's writes come to on this platform, beyond what each one alone shows."""
        return Review()

    def recurring(self, phases: list[Phase], first: date, last: date, usage: Usage) -> list[Billed]:
        return recurring(phases, first, last, usage)

    def spending_order(self, credits: list[Credit]) -> list[Credit]:
        return sorted(credits, key=lambda credit: credit.expires or date.max)

    def pays(self, credit: Credit, month: date, issued: date | None) -> bool:
        """Whether a credit can pay what is billed for that month of service."""
        return credit.start_date.replace(day=1) <= month <= (credit.expires or date.max)
