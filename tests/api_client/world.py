"""A platform's client, its writer and the far end, with a network between them that can be made to fail."""

from dataclasses import dataclass, field

import httpx

from aira_chat.context import Context
from aira_chat.operations.approval import carry_out, settle
from aira_chat.operations.book import Book
from aira_chat.sandbox.app import Sandbox
from aira_chat.settings import Settings
from tests.api_client import fake_aira, fake_lago
from tests.api_client.records import propose
from tests.operations.desk import Desk

PLATFORMS = ("sandbox", "aira", "lago")
# The requests that write a customer, a plan and a contract. Aira's plan is typed, and Lago's needs a meter first.
STEPS = {
    "sandbox": ("customer", "plan", "contract"),
    "aira": ("customer", "contract"),
    "lago": ("customer", "meter", "plan", "contract"),
}
KEYS = {"sandbox": None, "aira": fake_aira.KEY, "lago": fake_lago.KEY}


@dataclass
class Network:
    """`faults` maps the number of a write request, from 0, to what happens instead of it."""

    far_end: object
    faults: dict = field(default_factory=dict)
    read_fault: object = None
    requests: list = field(default_factory=list)

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def __call__(self, request):
        fault = self.read_fault if request.method == "GET" else self.faults.get(len(self.writes))
        self.requests.append(request)
        return fault(self.far_end, request) if fault else self.far_end(request)


def lost_reply(far_end, request):
    far_end(request)
    raise httpx.ReadTimeout("no answer")


def lost_request(far_end, request):
    raise httpx.ReadTimeout("no answer")


def no_connection(far_end, request):
    raise httpx.ConnectError("refused")


def too_many(far_end, request):
    return httpx.Response(429, text="slow down", headers={"X-RateLimit-Reset": "2"})


def error_before(far_end, request):
    return httpx.Response(500, text="boom")


def error_after(far_end, request):
    far_end(request)
    return httpx.Response(502, text="<html>Bad Gateway</html>")


def garbled_reply(far_end, request):
    far_end(request)
    return httpx.Response(200, text="<html>Welcome</html>")


def stores_nothing(far_end, request):
    """Answers as any of the platforms would."""
    record = {"id": "ghost", "external_id": "ghost", "code": "ghost", "lago_id": "ghost"}
    names = ("customer", "plan", "contract", "subscription", "invoice", "wallet")
    return httpx.Response(201, json=record | dict.fromkeys(names, record))


def refusal(far_end, request):
    return httpx.Response(422, json={"message": "not today"})


class World:
    def __init__(self, name, store, url="https://billing.test"):
        self.name, self.store = name, store
        self.fake = {"aira": fake_aira.FakeAira, "lago": fake_lago.FakeLago}[name]() if name != "sandbox" else None
        self.network = Network(self.fake or Sandbox(store.engine).handle_request)
        self.connect(url)

    def connect(self, url):
        self.settings = Settings(platform=self.name, platform_url=url, platform_key=KEYS[self.name])
        self.context = Context(self.settings)
        self.context.store.close()
        self.context.store = self.store
        if self.name == "lago":
            self.context.today = lambda: self.fake.today
        self.platform, self.writer, self.desk = self.context.platform, self.context.writer, Desk(self.context)

    def propose(self, *writes, **options):
        return propose(self.platform, *writes, **options)

    def approve(self, proposal, actor="ana"):
        """Runs it, typing into Aira's form each plan that needs that."""
        outcomes = self.writer.run(proposal, actor)
        if not (by_hand := [outcome.index for outcome in outcomes if outcome.manual]):
            return outcomes
        for index in by_hand:
            self.writer.settle(proposal, index, actor, self.fake.add_plan(proposal.writes[index].after.name))
        return self.writer.run(proposal, actor)

    def approve_operations(self, proposal):
        """The same for a proposal made from operations, whose steps then join the customer's history."""
        outcomes = carry_out(proposal, "ana", self.context)
        by_hand = [outcome.index for outcome in outcomes if outcome.manual]
        for index in by_hand:
            settle(proposal, index, "ana", self.fake.add_plan(proposal.writes[index].after.name), self.context)
        return carry_out(proposal, "ana", self.context) if by_hand else outcomes

    def book(self):
        return Book(self.context)

    def write(self, *writes):
        """Sets the scene. Gives the ids."""
        outcomes = self.approve(self.propose(*writes))
        assert [outcome.outcome for outcome in outcomes] == ["written"] * len(writes), outcomes
        return [outcome.id for outcome in outcomes]

    def counts(self):
        """Customers, plans and contracts at the far end."""
        if self.fake:
            return self.fake.counts()
        return tuple(
            len(each().items) for each in (self.platform.customers, self.platform.plans, self.platform.contracts)
        )
