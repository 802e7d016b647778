"""A customer's invoices and the report's lines, as every front end asks for them and shows them."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from pydantic import TypeAdapter, ValidationError

from aira_chat import limits
from aira_chat.deals.invoices import Invoice
from aira_chat.deals.report import DealReport
from aira_chat.describe import indented
from aira_chat.errors import AiraError
from aira_chat.language.dates import months_after
from aira_chat.messages import day, money, month, say
from aira_chat.operations.book import Book
from aira_chat.operations.names import find_customer
from aira_chat.operations.problems import Unclear, with_options
from aira_chat.schemas.fields import Amount, Month

_MONTH: TypeAdapter[str] = TypeAdapter(Month)
_USAGE = TypeAdapter(dict[str, Amount])


def customer_invoices(
    book: Book, customer: str, first: str | None, last: str | None, usage: Mapping[str, Decimal | int | str]
) -> list[Invoice]:
    start, end = months_between(book, first, last)
    try:
        return book.invoices(find_customer(book, customer).tax_id or "", start, end, _USAGE.validate_python(usage))
    except Unclear as unclear:
        raise with_options(unclear) from None
    except ValidationError as error:
        raise AiraError(f"{error.errors()[0]['loc'][0]}: {say('common.bad_amount')}") from None


def months_between(book: Book, first: str | None, last: str | None) -> tuple[date, date]:
    """Months are like "2028-03". They run from this month, and for a year, unless given."""
    start = _month(first) if first else book.context.today().replace(day=1)
    end = _month(last) if last else months_after(start, 11)
    if not start <= end < months_after(start, limits.INVOICE_MONTHS):
        raise AiraError(say("invoices.bad_months", most=limits.INVOICE_MONTHS))
    return start, end


def _month(written: str) -> date:
    try:
        return date.fromisoformat(f"{_MONTH.validate_python(written)}-01")
    except ValidationError:
        raise AiraError(say("invoices.bad_months", most=limits.INVOICE_MONTHS)) from None


def invoice_text(invoice: Invoice) -> str:
    lines = [f"{line.description}: {money(line.amount, invoice.currency)}" for line in invoice.lines]
    return "\n".join([f"{month(invoice.month)}: {money(invoice.total, invoice.currency)}", *indented(lines)])


def report_text(line: DealReport) -> str:
    start = day(line.start_date)
    span = (
        say("describe.from_to", start=start, end=day(line.end_date))
        if line.end_date
        else say("describe.from", start=start)
    )
    values = {"plan": line.plan, "status": say(f"invoices.{line.status}"), "mrr": money(line.mrr, line.currency)}
    return say("invoices.report_line", name=line.legal_name, span=span, deal=line.deal, **values)
