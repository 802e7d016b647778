"""A customer's life on the fake Lago, a day at a time: cron runs at three, and usage is sent at noon."""

from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

from aira_chat.deals.recurring import month_end
from tests.operations.desk import CEDRO

FIRST, LAST = "2040-01", "2041-02"
USAGE = {"Consultas": 310, "Usuários": 7}


class Year:
    """It opens on 10 December 2039. The customer's system learns one subscription id, and never another."""

    def __init__(self, world):
        self.world, self.fake, self.desk = world, world.fake, world.desk
        self.fake.now = self.fake.at(date(2039, 12, 10), 3)
        self.usage_id, self.sent = None, []

    def do(self, *operations):
        proposal = self.desk.propose(*operations)
        outcomes = self.world.approve_operations(proposal)
        for write, outcome in zip(proposal.writes, outcomes, strict=True):
            assert outcome.done and (write.due or not outcome.detail), (outcome, write)
        return proposal

    def refusal(self, *operations):
        return " ".join(message for own in self.desk.changes(*operations).refusals.values() for message in own)

    def until(self, day, cron=True):
        while (today := self.fake.today) < date.fromisoformat(day):
            self.fake.wait_until(today, 12)
            self.usage_id = self.usage_id or next(
                (each["external_id"] for each in self.fake.with_status("active")), None
            )
            self.fake.send_event(self.usage_id, "consultas", Fraction(USAGE["Consultas"], month_end(today).day))
            self.fake.send_event(self.usage_id, "usuarios", USAGE["Usuários"])
            self.fake.wait_until(today + timedelta(1))
            self.sent += self.world.context.schedule.send_due() if cron else []
        return self

    def ours(self):
        return {each.month: each.total for each in self.desk.invoices(FIRST, LAST, **USAGE)}

    def lagos(self):
        cents = self.fake.cents_by_month(CEDRO)
        return {month: Decimal(cents.get(month, 0)) / 100 for month in self.ours()}

    def finish(self):
        """Fourteen months' totals, once it is clear that Lago billed what we said, and that we still say so."""
        foreseen = self.ours()
        self.until("2041-03-02")
        assert [each for each in self.sent if each.outcome != "written" or each.detail] == []
        assert self.lagos() == foreseen == self.ours()
        assert self.world.book().account(CEDRO).new_steps == []
        assert len({each["external_id"] for each in self.fake.with_status("active", "terminated")}) <= 1
        return " ".join(str(total).removesuffix(".00") for total in foreseen.values())
