"""`send-due`: each scheduled write reaches Lago on its day, once, whatever befalls the run."""

import json
import signal
from datetime import date

import pytest
from typer.testing import CliRunner

from aira_chat import Assistant
from aira_chat.cli.commands import app
from aira_chat.context import Context
from tests.api_client import fake_lago
from tests.api_client import world as faults
from tests.api_client.children import die_at, own_context
from tests.api_client.lago_year import Year
from tests.api_client.records import tax_id
from tests.operations.desk import CEDRO, customer, deal, op, plan
from tests.processes import CONTEXT, PATIENCE, exit_codes, start

DUE = date(2040, 4, 11)
CHARGE = op("add_charge", description="Visita", amount="80", month="2040-04")
# The requests of one customer's due writes: an upgrade, an invoice, a coupon and its application, and a wallet.
REQUESTS = 5


def four_due(world, number=0):
    """On 11 April, nothing of that month has been sent."""
    year, who = Year(world), tax_id(number)
    year.do(customer(who, f"Cliente {number}"), plan(), plan("Max", "3000"), deal(who, start="2039-12-10"))
    year.do(op("add_charge", None, who, description="Visita", amount="1", month="2039-12"))
    year.do(
        op("change_plan", "2040-04-11", who, plan="Max"),
        CHARGE | {"customer": who},
        op("grant_credit", "2040-04-01", who, amount="50", price="0"),
        op("give_discount", "2040-03-01", who, amount="31", until="2040-03-10"),
    )
    world.fake.now = world.fake.at(DUE, 3)
    return who


def assert_sent_once(world, who):
    fake, schedule = world.fake, world.context.schedule
    own = [
        [each for each in records if each["external_customer_id"] == who]
        for records in (fake.subscriptions, fake.wallets, fake.applied_coupons)
    ]
    charges = [
        each for each in fake.invoices if (each["customer"]["external_id"], each["invoice_type"]) == (who, "one_off")
    ]
    assert [len(each) for each in (*own, charges)] == [2, 1, 1, 2]
    assert schedule.waiting() == list(schedule.send_due()) == []
    assert world.book().account(who).new_steps == []


@pytest.mark.parametrize("fault", [faults.lost_reply, faults.lost_request, faults.error_after, faults.too_many])
def test_a_fault_at_each_request(lago, fault):
    for step in range(REQUESTS):
        who = four_due(lago, step)
        sent = len(lago.network.writes)
        lago.network.faults = {sent + step: fault}
        assert [each.outcome for each in lago.context.schedule.send_due()] == ["written"] * 4
        assert len(lago.network.writes) - sent == REQUESTS + (fault in (faults.lost_request, faults.too_many))
        assert_sent_once(lago, who)


def send_and_die(settings, moment, number):
    die_at(moment, number)
    list(own_context(settings, DUE).schedule.send_due())


@pytest.mark.parametrize(("database", "moment"), [("postgres", "claimed"), ("sqlite", "sent")], indirect=["database"])
def test_a_kill_at_each_request(served, store, moment):
    world = served("lago", store)
    for step in range(REQUESTS):
        who = four_due(world, step)
        assert exit_codes(start(send_and_die, world.settings, moment, step)) == [-signal.SIGKILL]
        assert {each.outcome for each in world.context.schedule.send_due()} <= {"written"}
        assert_sent_once(world, who)


def send_with_the_others(settings, barrier, answers):
    schedule = own_context(settings, DUE).schedule
    barrier.wait(PATIENCE)
    answers.put([each.outcome for each in schedule.send_due()])


def test_four_runs_at_once(served, store):
    world = served("lago", store)
    who, barrier, answers = four_due(world), CONTEXT.Barrier(4), CONTEXT.Queue()
    children = [start(send_with_the_others, world.settings, barrier, answers) for _ in range(4)]
    assert exit_codes(*children) == [0] * 4
    assert [outcome for _ in children for outcome in answers.get(timeout=PATIENCE)] == ["written"] * 4
    assert_sent_once(world, who)


@pytest.fixture
def year(lago):
    year = Year(lago)
    year.do(customer(), plan(), plan("Max", "3000", "1"), deal())
    return year


def run_cron(year):
    return [(each.outcome, each.detail) for each in year.world.context.schedule.send_due()]


def test_an_upgrade_waits_for_lagos_own_clock(year):
    year.do(op("change_plan", "2040-04-01", plan="Max"))
    year.until("2040-03-31").fake.wait_until(date(2040, 4, 1), hour=0)
    [(outcome, detail)] = run_cron(year)
    assert (outcome, "ainda não é 1h" in detail) == ("failed", True)
    year.fake.wait_until(date(2040, 4, 1), hour=1)
    assert run_cron(year) == [("written", "")]


@pytest.mark.parametrize("faults_then", [{}, {0: faults.lost_reply}])
def test_a_late_upgrade_says_when_it_took_effect(year, faults_then):
    year.do(op("change_plan", "2040-04-01", plan="Max"))
    year.until("2040-04-04", cron=False)
    year.world.network.faults = {len(year.world.network.writes) + step: each for step, each in faults_then.items()}
    [(outcome, detail)] = run_cron(year)
    assert (outcome, "2040-04-04" in detail) == ("written", True)
    assert year.desk.spans() == [("2040-01-01", "2040-04-03"), ("2040-04-04", None)]
    assert year.until("2041-03-02").lagos() == year.ours()


def test_an_upgrade_that_cannot_be_read_at_once_is_not_taken_for_unsent(year):
    def then_goes_down(far_end, request):
        year.world.network.read_fault = faults.no_connection
        return far_end(request)

    year.do(op("change_plan", "2040-04-01", plan="Max"))
    year.until("2040-04-01", cron=False).world.network.faults = {len(year.world.network.writes): then_goes_down}
    assert [outcome for outcome, _ in run_cron(year)] == ["unknown"]
    year.world.network.read_fault = None
    assert run_cron(year) == [("written", "")]


def test_a_late_restart_loses_nothing_within_its_period(year):
    year.do(op("give_discount", "2040-04-16", percent="50"))
    year.until("2040-04-25", cron=False)
    assert run_cron(year) == [("written", "")]
    assert year.finish().split()[3:5] == ["948.33", "710"]


def test_a_downgrade_that_missed_its_day_is_not_sent_and_can_be_cancelled(year):
    year.do(op("give_discount", "2040-04-01", percent="50", until="2040-04-30", id="x"))
    year.until("2040-05-02", cron=False)
    assert [outcome for outcome, _ in run_cron(year)] == ["failed", "failed"]
    year.do(op("cancel", "2040-04-01", operation="x"))
    assert set(year.finish().split()) == {"1420"}


def test_a_change_is_not_sent_onto_a_subscription_that_someone_ended(year):
    year.do(op("change_plan", "2040-04-01", plan="Max"))
    year.until("2040-03-10").fake.terminate(year.fake.subscriptions[0])
    [line] = year.until("2040-04-01").sent
    assert (line.outcome, "já não está no Lago" in line.detail, len(year.fake.subscriptions)) == ("failed", True, 1)


def test_a_cancellation_approved_after_its_charge_went_out_is_made_again(year):
    year.do(CHARGE | {"id": "x"})
    proposal = year.desk.propose(op("cancel", "2040-04-01", operation="x"))
    year.until("2040-04-01")
    assert year.desk.approve(proposal) is None


@pytest.fixture
def command(year, monkeypatch):
    for name, value in {
        "PLATFORM": "lago",
        "PLATFORM_URL": "https://billing.test",
        "PLATFORM_KEY": fake_lago.KEY,
    }.items():
        monkeypatch.setenv(f"AIRA_{name}", value)
    monkeypatch.setattr(Context, "today", lambda _: year.fake.today)
    return lambda *arguments: CliRunner().invoke(app, arguments)


def test_from_the_chat_to_cron(year, command):
    with Assistant() as assistant:
        reply = assistant.propose("t", [CHARGE])
        assert "envio em 01/04/2040" in reply.reply
        reply = assistant.approve("t", reply.proposal.id)
        assert (reply.state, [each.outcome for each in reply.outcomes]) == ("idle", ["scheduled"])
        assert reply.reply.startswith("Agendado.")
        assert (command("send-due").stdout, assistant.overdue()) == ("", None)
        assert "01/04/2040  agendado" in command("send-due", "--list").stdout

        year.until("2040-04-03", cron=False)
        assert "em atraso: 1, desde 01/04/2040" in assistant.overdue()
        assert assistant.overdue() in command("doctor").stdout
        year.world.network.faults = {len(year.world.network.writes): faults.refusal}
        assert command("send-due").exit_code == 1

        result = command("send-due", "--json")
        line = json.loads(result.stdout)
        assert (result.exit_code, line["outcome"], line["tax_id"], assistant.overdue()) == (0, "written", CEDRO, None)


def test_a_charge_can_be_given_up_but_not_a_phase(year, command):
    year.do(CHARGE, op("change_plan", "2040-05-01", plan="Max"))
    charge, phase = year.world.context.schedule.waiting()
    assert "retirado" in command("send-due", "--withdraw", charge.id).stdout
    assert "fase de um contrato" in str(command("send-due", "--withdraw", phase.id).exception)
    assert year.world.context.schedule.waiting() == [phase]
