"""What a customer is billed each month, worked out from what the platform holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal

from aira_chat.deals.account import Holdings
from aira_chat.deals.recurring import Billed, Usage, months_between
from aira_chat.deals.rules import Rules
from aira_chat.messages import day, money, say
from aira_chat.pricing.rating import to_cents
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.records import Commitment, Credit, OneOffCharge

_NOTHING = Decimal("0.00")


class InvoiceLine(Schema):
    description: str
    amount: Decimal


class Invoice(Schema):
    """One line of `invoices --json`. The total is the sum of the lines."""

    month: str
    currency: str
    total: Decimal
    lines: list[InvoiceLine]


def invoices(payer: str, accounts: dict[str, Holdings], first: date, last: date, usage: Usage) -> list[Invoice]:
    """An invoice for each month and currency. `accounts` are the payer's and its branches', by the name to show."""
    lines: dict[date, dict[str, list[InvoiceLine]]] = defaultdict(lambda: defaultdict(list))
    for name, held in accounts.items():
        for line in billed(held, first, last, usage):
            if line.payer == payer:
                description = line.description if held.tax_id == payer else f"{name}, {line.description}"
                lines[line.month][line.currency].append(InvoiceLine(description=description, amount=line.amount))
    currencies = (
        phase.plan.currency for held in accounts.values() for deal in held.deals for phase in held.phases(deal)
    )
    nothing: dict[str, list[InvoiceLine]] = {next(currencies, "BRL"): []}
    return [
        Invoice(month=f"{month:%Y-%m}", currency=currency, total=_total(own), lines=own)
        for month in months_between(first, last)
        for currency, own in (lines.get(month) or nothing).items()
    ]


def _total(lines: Iterable[InvoiceLine | Billed]) -> Decimal:
    return sum((line.amount for line in lines), _NOTHING)


def billed(held: Holdings, first: date, last: date, usage: Usage) -> list[Billed]:
    """Every line for one customer's service in those months, whoever pays it."""
    extras = list(held.extras.values())
    credits = [each for each in extras if isinstance(each, Credit)]
    commitments = [each for each in extras if isinstance(each, Commitment)]
    # What is left of a credit, or of a commitment, depends on the months before the first asked about.
    since = min([first, *(each.start_date for each in extras if not isinstance(each, OneOffCharge))]).replace(day=1)
    by_deal = {deal: held.rules.recurring(held.phases(deal), since, last, usage) for deal in held.deals}
    lines = [line for own in by_deal.values() for line in own]
    lines += [*_paid_by_credit(credits, lines, held.rules), *_one_offs(held)]
    lines += [line for each in commitments for line in _shortfall(each, by_deal.get(each.deal, []), held)]
    return [line for line in lines if first <= line.month <= last and line.amount]


def _line(held: Holdings, on: date, currency: str, description: str, amount: Decimal, deal: str = "") -> Billed:
    """It goes to whoever pays that deal at the time. Charges and credits follow the customer's latest deal."""
    deals = [deal] if deal in held.deals else held.deals
    contracts = sorted((each.contract for own in deals for each in held.phases(own)), key=lambda c: c.start_date)
    started = [each for each in contracts if each.start_date.replace(day=1) <= on]
    payer = next((each.billed_to for each in started[-1:] or contracts[:1]), None) or held.tax_id
    return Billed(on.replace(day=1), currency, payer, description, to_cents(amount))


def _one_offs(held: Holdings) -> Iterator[Billed]:
    for deal in held.deals if held.rules.bills_setup_fee else ():
        contract, plan = held.phases(deal)[0].contract, held.phases(deal)[0].plan
        setup = _line(held, contract.start_date, plan.currency, say("invoices.setup_fee"), plan.setup_fee)
        yield replace(setup, payer=contract.billed_to or held.tax_id)
    for extra in held.extras.values():
        if isinstance(extra, OneOffCharge):
            yield _line(held, date.fromisoformat(f"{extra.month}-01"), extra.currency, extra.description, extra.amount)
        elif isinstance(extra, Credit):
            bought = say("invoices.credit_bought", amount=money(extra.amount, extra.currency))
            yield _line(held, extra.start_date, extra.currency, bought, extra.price)


def _paid_by_credit(credits: list[Credit], lines: list[Billed], rules: Rules) -> Iterator[Billed]:
    owed: dict[tuple[date, date | None, str, str], Decimal] = defaultdict(Decimal)
    for line in sorted(lines, key=lambda line: (line.issued or line.month, line.month)):
        owed[line.month, line.issued, line.currency, line.payer] += line.amount
    for credit in rules.spending_order(credits):
        left = to_cents(credit.amount)
        for (month, issued, currency, payer), due in owed.items():
            usable = rules.pays(credit, month, issued)
            if usable and currency == credit.currency and (used := min(left, due)) > 0:
                left, owed[month, issued, currency, payer] = left - used, due - used
                yield Billed(month, currency, payer, say("invoices.credit_used", left=money(left, currency)), -used)


def _shortfall(commitment: Commitment, lines: list[Billed], held: Holdings) -> Iterator[Billed]:
    start, end, currency = commitment.start_date, commitment.end_date, commitment.currency
    spent = _total(line for line in lines if start.replace(day=1) <= line.month <= end and line.currency == currency)
    if spent < commitment.amount:
        values = {"amount": money(commitment.amount, currency), "start": day(start), "end": day(end)}
        yield _line(
            held, end, currency, say("invoices.shortfall", **values), commitment.amount - spent, commitment.deal
        )
