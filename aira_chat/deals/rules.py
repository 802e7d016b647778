"""What differs from one platform to the next in how a deal is held and billed."""

from dataclasses import dataclass, field
from datetime import date

from aira_chat.deals.lowering import lower, lower_extras
from aira_chat.deals.recurring import Billed, Usage, recurring
from aira_chat.deals.timeline import Timeline
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.history import Phase, Step
from aira_chat.schemas.proposal import Takeover, Write
from aira_chat.schemas.records import Credit, Extra


@dataclass
class Review:
    """An error among the `findings` is a refusal. `leading` ones are shown before all others.

    `unbilled` is service that the writes cover and that the platform will never invoice.
    """

    findings: list[Finding] = field(default_factory=list)
    leading: list[Finding] = field(default_factory=list)
    unbilled: list[Billed] = field(default_factory=list)


@dataclass(frozen=True)
class Placement:
    """How a wanted phase gets onto the platform: as the contract `id` that is there, or as a new one.

    One that is `outdated` is written even though its fields stay the same. The other fields are its `Write`'s.
    """

    id: str | None
    outdated: bool = False
    reference: str | None = None
    due: date | None = None
    takes_over: Takeover | None = None
    hands_over: bool = False


class Rules:
    """The sandbox's rules. Another platform's client gives a subclass, which knows one customer's records there."""

    bills_setup_fee = True  # Otherwise `extras` holds it as a charge.
    bills_closed_periods = True  # Whether a start in the past may be invoiced for the periods since.
    months_shown = 12  # How far past a change's last date its invoices must be shown to cover a whole cycle.

    def phases(self, timeline: Timeline, held: dict[str, Phase]) -> list[Phase]:
        """The contracts that the platform should hold for a deal, given those that it has."""
        return lower(timeline)

    def extras(self, steps: list[Step], timelines: dict[str, Timeline]) -> dict[str, Extra]:
        return lower_extras(steps, timelines)

    def place(self, ids: list[str | None], held: dict[str, Phase], wanted: list[Phase]) -> list[Placement]:
        """`ids` has, for each wanted phase, the contract that could become it. One that is not placed is voided."""
        return [Placement(id) for id in ids]

    def waits_for(self, id: str) -> date | None:
        """The day on which a scheduled record is to be sent."""
        return None

    def can_update(self, id: str, before: Extra, after: Extra) -> bool:
        """Otherwise it is voided and made again."""
        return True

    def due(self, extra: Extra, wanted: dict[str, list[Phase]]) -> date | None:
        """The later day on which a new charge or credit must be sent, where the platform cannot date it ahead."""
        return None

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
