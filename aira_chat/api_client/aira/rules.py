"""How Aira holds a deal, and what its documentation gives no route for."""

from collections.abc import Callable, Iterator

from aira_chat.deals.lowering import cut, lower
from aira_chat.deals.rules import Rules
from aira_chat.deals.timeline import Timeline
from aira_chat.messages import day
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.history import Phase
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan


class AiraRules(Rules):
    """Aira does not document how it prorates, so its invoices are worked out as the sandbox's are.

    `typed` gives the plans that were typed into Aira's form.
    """

    def __init__(self, typed: Callable[[], list[Plan]]) -> None:
        self._typed = typed

    def phases(self, timeline: Timeline, held: dict[str, Phase]) -> list[Phase]:
        """No contract can be deleted, so each keeps its first day and takes the prices that are now wanted from it.

        A pause is a gap between two contracts, which saves typing a plan that bills nothing.
        """
        starts = sorted(phase.contract.start_date for phase in held.values())
        parts = [part for phase in lower(timeline) for part in cut(phase, starts[1:])]
        gaps = [each for each in parts[1:-1] if each.contract.paused and each.contract.start_date not in starts]
        return [self._on_a_typed_plan(each) for each in parts if each not in gaps]

    def _on_a_typed_plan(self, phase: Phase) -> Phase:
        """Prices that come back to those of a plan which is already in Aira need no new one."""
        if not phase.plan.based_on or not (
            alike := [each for each in self._typed() if _prices(each) == _prices(phase.plan)]
        ):
            return phase
        plan = next((each for each in alike if each.name == phase.plan.name), alike[0])
        return Phase(contract=phase.contract.model_copy(update={"plan": plan.name}), plan=plan)


def _prices(plan: Plan) -> Plan:
    return plan.model_copy(update={"name": plan.catalogue_name, "based_on": None})


def limits(write: Write) -> Iterator[Finding]:
    record = write.after
    if isinstance(record, Extra):
        yield Finding.of("error", f"aira.no_{record.kind}")
    elif isinstance(record, Customer) and write.action == "update":
        yield Finding.of("error", "abilities.aira_customer_fixed")
    elif isinstance(record, Customer) and record.address.country != "BR":
        yield Finding.of("error", "aira.abroad")
    elif isinstance(record, Contract) and write.action == "void":
        yield Finding.of("error", "aira.no_void", id=write.record_id, start=day(record.start_date))
    elif isinstance(record, Contract):
        yield from (
            Finding.of("error", f"aira.{name}") for name in ("billed_to", "in_advance") if getattr(record, name)
        )
        if record.adjustment_index not in (None, getattr(write.before, "adjustment_index", None)):
            yield Finding.of("warning", "aira.index", index=record.adjustment_index)
