"""`aira-chat invoices` and `aira-chat report`."""

from datetime import date

import typer

from aira_chat.cli.output import show, tell
from aira_chat.cli.plans import usage_pair
from aira_chat.context import Context
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.operations.statements import customer_invoices, invoice_text, report_text
from aira_chat.settings import Settings


def invoices(
    settings: Settings, customer: str, first: str | None, last: str | None, pairs: list[str], as_json: bool
) -> None:
    usage = dict(map(usage_pair, pairs))
    if len(usage) < len(pairs):
        raise typer.BadParameter(say("cli.metric_twice"))
    with Context(settings) as context:
        book = Book(context)
        for invoice in customer_invoices(book, customer, first, last, usage):
            show(invoice.model_dump_json(ensure_ascii=True) if as_json else invoice_text(invoice))
        for remarks in book.remarks.values():
            for remark in remarks:
                tell(remark)


def report(settings: Settings, on: date | None, as_json: bool) -> None:
    with Context(settings) as context:
        book = Book(context)
        for line in book.report(on or context.today()):
            show(line.model_dump_json(ensure_ascii=True) if as_json else report_text(line))
        for caveat in book.caveats:
            tell(caveat)
