"""One customer's records as Lago has them today, and as it will have those still to be sent."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from aira_chat.api_client.lago.extras import Wallet, new_wallet
from aira_chat.api_client.lago.periods import Service
from aira_chat.api_client.lago.subscriptions import Subscription
from aira_chat.api_client.lago.succession import Link, links
from aira_chat.api_client.platform import Stored
from aira_chat.deals.steps import DAY
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.history import Phase
from aira_chat.schemas.records import Contract, Credit, Extra

PhaseKey = tuple[date, str, bool]


def key_of(contract: Contract) -> PhaseKey:
    return contract.start_date, plan_key(contract.plan), contract.in_advance


def wallet_day(start: date) -> date:
    """On the first of a month, a wallet might still pay for the month before."""
    return start.replace(day=max(start.day, 2))


class Records:
    """`currency` is the customer's in Lago, once it has one. `credits` are by key."""

    def __init__(
        self, today: date, currency: str | None, contracts: list[Stored[Contract]], extras: list[Stored[Extra]]
    ) -> None:
        self.today, self.currency = today, currency
        self.contracts = [each for each in contracts if not each.inactive]
        self.by_id: dict[str, Stored[Any]] = {each.id: each for each in contracts}
        self.by_id |= {each.id: each for each in extras}
        self.credits: dict[str, Stored[Any]] = {
            each.record.key: each for each in extras if each.record.kind == "credit"
        }
        self._sent = {key_of(each.record): each for each in self.contracts if not each.due}

    def subscription(self, id: str | None) -> Subscription | None:
        """None for a contract that is only scheduled."""
        facts = self.by_id[id].facts if id else None
        return facts if isinstance(facts, Subscription) else None

    def links(self, phases: list[Phase]) -> list[Link]:
        sent = (self._sent.get(key_of(phase.contract)) for phase in phases)
        return list(links(phases, [each.facts if each else None for each in sent]))

    def services(self, phases: list[Phase]) -> Iterator[Service]:
        chain = self.links(phases)
        for link, following in zip(chain, [*chain[1:], None], strict=False):
            contract, end = link.phase.contract, link.phase.contract.end_date
            stops = end and end + DAY
            if link.held and not link.held.hands_over and self._sent[key_of(contract)].record.end_date == end:
                stops = link.held.stops
            created = link.held.created if link.held else self.today
            yield Service(link.phase, link.cycle, created, stops, bool(following and following.takes_over))

    def wallet(self, credit: Credit) -> Wallet:
        stored = self.credits.get(credit.key)
        if not stored or not isinstance(stored.facts, Wallet):
            return new_wallet(credit, max(self.today, wallet_day(credit.start_date)))
        return stored.facts if stored.record == credit else new_wallet(credit, stored.facts.opens)
