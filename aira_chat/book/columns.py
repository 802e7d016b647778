"""Settles what each column of a list holds, from its heading, its cells and what the operator said."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from aira_chat.book import cells
from aira_chat.book.cells import Habits
from aira_chat.book.deal_rows import AMOUNTS, DATES, DISCOUNTS, label_of
from aira_chat.describe import indented
from aira_chat.documents.document import Document
from aira_chat.errors import InvalidEdit
from aira_chat.language.words import slug, words
from aira_chat.messages import listed, say
from aira_chat.operations.book import Book
from aira_chat.readers.list_columns import CUSTOMER_FIELDS, DEAL_FIELDS, field_named
from aira_chat.readers.lists import ListTable, other_pages
from aira_chat.schemas.book import ColumnMapping, HowToRead
from aira_chat.schemas.edits import Option, Question

SETTINGS = ("changes_from", "date_order")  # given for every row, and never by a column
_MOST_OPTIONS = 6
_LEGEND_ROWS = 200
_ENGLISH = {"start", "starts", "date", "end", "name", "customer", "plan", "tax", "address"}


@dataclass(frozen=True)
class Layout:
    """`fields` are by heading. A table whose `question` is open gives no rows until it is answered."""

    table: ListTable
    fields: dict[str, str | None]
    habits: Habits
    legend: dict[str, str]
    question: Question | None

    @property
    def given(self) -> set[str]:
        return set(filter(None, self.fields.values()))


def check(how: HowToRead, tables: list[ListTable]) -> HowToRead:
    """The same, under the list's own spelling of its headings. Raises `InvalidEdit` for what names nothing."""
    headings = [heading for table in tables for heading in table.fields]

    def own(said: str) -> str:
        alike = [each for each in headings if each == said] or [each for each in headings if slug(each) == slug(said)]
        if len({*alike}) != 1:
            raise InvalidEdit(say("importing.no_column", heading=said, headings=listed(dict.fromkeys(headings))))
        return alike[0]

    for field in [*filter(None, how.columns.values()), *(name for name in how.every_row if name not in SETTINGS)]:
        name, _, part = field.partition(":")
        parts_fit = part in ("", "fee", "usage") if name in DISCOUNTS else bool(part) == (name in AMOUNTS[2:4])
        if name not in (*CUSTOMER_FIELDS, *DEAL_FIELDS) or not parts_fit:
            raise InvalidEdit(say("importing.no_field", field=field, fields=", ".join(CUSTOMER_FIELDS + DEAL_FIELDS)))
    try:
        changes_from(how)
    except cells.BadCell as cause:
        raise InvalidEdit(f"{how.every_row['changes_from']}: {cause}") from None
    columns, only = ({own(said): value for said, value in each.items()} for each in (how.columns, how.only))
    every_row = {name: text for name, text in how.every_row.items() if text}
    return how.model_copy(update={"columns": columns, "only": only, "every_row": every_row})


def changes_from(how: HowToRead) -> date | None:
    return cells.day_in(text, Habits()) if (text := how.every_row.get("changes_from")) else None


def layout_of(table: ListTable, how: HowToRead, document: Document, book: Book) -> Layout:
    told = {heading: field for heading, field in how.columns.items() if heading in table.fields}
    taken = {*told.values()} - {"emails"}
    fields = {heading: None if field in taken else field for heading, field in table.fields.items()} | told
    plans = {slug(plan.name): plan.name for plan in book.catalogue}
    legend = _plan_codes(document, table, plans) | how.legend
    if table.heading:
        _by_their_cells(table, fields, told, {*plans, *map(slug, legend)})
    if how.customers_only or not ("plan" in fields.values() or "plan" in how.every_row):
        fields = {heading: field if field in CUSTOMER_FIELDS else None for heading, field in fields.items()}
    amounts, dates = (
        [cell for heading, field in fields.items() if _base(field) in kind for cell in table.filled(heading)]
        for kind in (AMOUNTS, DATES)
    )
    habits = cells.habits_of(amounts, dates)
    if order := how.every_row.get("date_order"):
        habits = Habits(habits.decimals, order.startswith("m"))
    elif habits.month_first is None and not _may_be_american(fields, document):
        habits = Habits(habits.decimals, month_first=False)
    return Layout(table, fields, habits, legend, _question(table, fields, how, habits))


def _base(field: str | None) -> str:
    return (field or "").partition(":")[0]


def _by_their_cells(
    table: ListTable, fields: dict[str, str | None], told: dict[str, str | None], plans: set[str]
) -> None:
    """A column of plans or of indices is known by what it holds, whatever it is called."""
    tests = {
        "plan": lambda cell: slug(cell) in plans,
        "adjustment_index": lambda cell: cells.can_read(cells.index_in, cell),
    }
    free = {each: table.filled(each)[:50] for each, field in fields.items() if not field and each not in told}
    for field, fits in tests.items():
        fitting = [each for each, own in free.items() if 2 * sum(map(fits, own)) > len(own)]
        if field not in fields.values() and len(fitting) == 1:
            fields[fitting[0]] = field


def _plan_codes(document: Document, table: ListTable, plans: dict[str, str]) -> dict[str, str]:
    """From a legend on another sheet: a row that has a code, and beside it the name of a plan."""
    sheets = (page for _, page in other_pages(document, [table]) if page.sheet)
    rows = (row for page in sheets for other in page.tables for row in other.rows[:_LEGEND_ROWS])
    pairs = (filled for row in rows if len(filled := [cell for cell in row if cell]) == 2)
    return {code: plans[slug(name)] for code, name in pairs if slug(name) in plans and slug(code) not in plans}


def _may_be_american(fields: dict[str, str | None], document: Document) -> bool:
    """Whether its dates are text under English headings. A workbook's own dates are always shown day first."""
    headings = " ".join(each for each, field in fields.items() if field)
    sheets = (sheet for part in document.walk() if part.workbook for sheet in part.workbook.sheets)
    values = (cell.value for sheet in sheets for cell in sheet.cells.values())
    is_english = not _ENGLISH.isdisjoint(words(headings))
    return is_english and not any(isinstance(value, date) for value in values)


def _question(table: ListTable, fields: dict[str, str | None], how: HowToRead, habits: Habits) -> Question | None:
    """Each option's label is the command that settles it."""

    def which(key: str, field: str, headings: list[str], *more: Option) -> Question:
        name = label_of(field)
        options = [Option(label=say("importing.column_is", heading=each, field=name)) for each in headings]
        return Question.of(key, options=[*options[:_MOST_OPTIONS], *more], field=name)

    counts = Counter(
        field for heading, field in fields.items() if field not in (None, "emails") and table.filled(heading)
    )
    if twice := next((field for field, count in counts.items() if field and count > 1), None):
        return which("importing.two_columns", twice, [each for each, field in fields.items() if field == twice])
    has_deals = not how.customers_only and ("plan" in counts or "plan" in how.every_row)
    if has_deals and "start_date" not in (*fields.values(), *how.every_row):
        dated = [each for each in table.unused(fields) if cells.can_read(_a_day, table.filled(each)[0])]
        return which("importing.which_start", "start_date", dated, Option(label=say("importing.customers_only")))
    if habits.month_first is None:
        options = [Option(label=say(f"importing.{order}_first")) for order in ("day", "month")]
        return Question.of("importing.which_order", options=options)
    return None


def _a_day(text: str) -> date:
    return cells.day_in(text, Habits())


def field_called(said: str) -> str | None:
    """By the label that a mapping shows for it, or by any usual heading."""
    names = [*CUSTOMER_FIELDS, *DEAL_FIELDS, *(f"{name}:{part}" for name in DISCOUNTS for part in ("fee", "usage"))]
    return next((name for name in names if slug(said) in (slug(label_of(name)), name)), None) or field_named(said)


def mapping_text(mapping: ColumnMapping) -> str:
    columns = [f"{each.heading} → {label_of(each.field)}" for each in mapping.columns if each.field]
    lines = ["; ".join(columns)]
    lines += [
        say("importing.for_every_row", field=label_of(name), value=text) for name, text in mapping.every_row.items()
    ]
    lines += [
        say("importing.stands_for", code=code, value=value or say("importing.a_blank"))
        for code, value in mapping.legend.items()
    ]
    lines += [say("importing.notes", notes=" ".join(f"“{each}”" for each in mapping.notes))] * bool(mapping.notes)
    return "\n".join([say("importing.mapping", place=mapping.place), *indented(lines)])
