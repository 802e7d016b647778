"""A list of customers and their deals, staged as a row of the task for each of its own."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from aira_chat.book.columns import Layout, changes_from, check, layout_of
from aira_chat.book.deal_rows import DealRow
from aira_chat.describe import customer_title
from aira_chat.documents.document import Document
from aira_chat.drafting.items import Item
from aira_chat.drafting.task import Import, Task
from aira_chat.errors import InvalidEdit
from aira_chat.language.names import name_words
from aira_chat.language.words import excerpt, slug
from aira_chat.messages import listed, say
from aira_chat.operations.book import Book
from aira_chat.operations.customers import differing
from aira_chat.operations.names import every_word, find_plan
from aira_chat.operations.problems import Problem
from aira_chat.readers.customer_list import by_field, customer_values, report_rows, row_draft, unlabelled
from aira_chat.readers.list_columns import CUSTOMER_FIELDS, DEAL_FIELDS
from aira_chat.readers.lists import ListTable, Row, filled, find_lists, other_pages
from aira_chat.schemas.book import AsListed, Column, ColumnMapping, HowToRead
from aira_chat.schemas.compact import LONG, Compactor
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit, Question
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.proposal import FileRef, NotApplied
from aira_chat.schemas.records import Plan

_MOST_NOTES = 10
_READ_AT_ONCE = 200  # past this many rows, listing the platform costs less than looking each customer up


def add_list(task: Task, document: Document, book: Book, how: HowToRead) -> Import:
    """A list that is in the task already is read again, as `how` now says."""
    file = FileRef(id=document.id, name=document.name) if document.name else None
    source = Import(file=file, text="" if file else document.pages[0].text, how=how)
    if known := next((each for each in task.imports if (each.file, each.text) == (file, source.text)), None):
        source = known.model_copy(update={"how": how})
    read_again(task, source, book, document)
    task.imports = [*(each for each in task.imports if each is not known), source]
    task.files += [file] if file and file not in task.files else []
    return source


def document_of(source: Import, book: Book) -> Document:
    return book.context.open_file(source.file) if source.file else Document.typed(source.text)


def read_again(task: Task, source: Import, book: Book, document: Document | None = None) -> None:
    """Puts new items in the place of those that the list gave. Ticks, and values typed into a row, are kept."""
    document = document or document_of(source, book)
    if not (tables := find_lists(document, any_table=True)):
        raise InvalidEdit(say("importing.no_table", file=document.name or say("common.message")))
    source.how = check(source.how, tables)
    layouts = [layout_of(table, source.how, document, book) for table in tables]
    old = [item for item in task.items if item.place and source.mapping_of(item.row)]
    first = source.mappings[0].rows[0] if source.mappings else task.last_row + 1
    reader = _Reader(source, book)
    rows = list(reader.rows(layouts, first))
    if source.how.only and all(row[0].why_out for row in rows):
        raise InvalidEdit(say("importing.no_row_kept"))
    _keep_what_was_typed(old, rows, source)
    task.remove(*old, *(item for item in task.items if item.customer and not item.all_evidence))
    for item in (item for row in rows for item in row):
        task.append(item)
    task.is_list = True
    source.question = next((each.question for each in layouts if each.question), None)
    source.not_applied = list(_unused(layouts, document, source.how))


class _Reader:
    def __init__(self, source: Import, book: Book) -> None:
        self.source, self.how, self.book = source, source.how, book
        self.plan = cache(self._plan)
        self.seen: dict[str, CustomerDraft] = {}

    def rows(self, layouts: list[Layout], first: int) -> Iterator[list[Item]]:
        if (count := sum(len(each.table.rows) for each in layouts)) > _READ_AT_ONCE:
            _ = self.book.accounts
        compact = Compactor(is_long=count > LONG)
        rows: list[list[Item]] = []
        self.source.mappings = []
        for layout in layouts:
            self.source.mappings.append(_mapping(layout, self.how, first + len(rows)))
            stated = sorted({*layout.given, *self.how.every_row} - {*CUSTOMER_FIELDS})
            marks = AsListed(stated=stated, changes_from=changes_from(self.how))
            for row in layout.table.rows:
                rows.append([*map(compact, self._row(layout, row, first + len(rows), marks))])
                report_rows(len(rows))
        _mark_repeats(rows)
        yield from rows

    def _row(self, layout: Layout, row: Row, number: int, marks: AsListed) -> list[Item]:
        written = row.cells | self.source.mended.get(number, {})
        legend = {slug(code): meaning for code, meaning in layout.legend.items()}
        own = by_field(Row({name: filled(text) for name, text in written.items()}, row.evidence), layout.fields)
        own = {name: text if name in CUSTOMER_FIELDS else legend.get(slug(text), text) for name, text in own.items()}
        own = {name: text for name, text in own.items() if text}
        cells = {name: text for name, text in self.how.every_row.items() if _is_read(name, self.how)} | own
        has_a_deal = "plan" in cells or any(name not in CUSTOMER_FIELDS for name in own)
        values = customer_values(cells) if layout.table.heading else unlabelled(row) | customer_values(cells)
        name = values.get("legal_name") or values.get("trade_name") or ""
        fault = partial(_fault, row.evidence, name)
        is_by_name = bool(has_a_deal and name and layout.table.heading and "tax_id" not in layout.given)
        items, whose = ([], name) if is_by_name else self._customer(values, row.evidence, has_a_deal=has_a_deal)
        if has_a_deal:
            headings = {field: heading for heading, field in layout.fields.items() if field in own and field}
            plan = self.plan(cells.get("plan", ""))
            deal, *discounts = DealRow(cells, headings, layout.habits, plan, fault).items()
            deal.listed, deal.evidence = marks, {} if items else {"plan": row.evidence}
            deal.fields |= {"customer": whose} if whose else {}
            items += [deal, *discounts]
        others = [each for each, kept in self.how.only.items() if slug(written.get(each, "")) not in map(slug, kept)]
        why = say("importing.filtered", heading=others[0], value=written.get(others[0], "")) if others else ""
        for item in items:
            item.row, item.place, item.name, item.left_out, item.why_out = (
                number,
                row.evidence.place,
                name,
                bool(why),
                why,
            )
        return items

    def _customer(self, values: dict[str, Any], at: Evidence, *, has_a_deal: bool) -> tuple[list[Item], str | None]:
        """The items for the row's customer, and their tax id when no item registers them."""
        draft = row_draft(dict(values), at, whole=False) if has_a_deal else None
        if draft and draft.tax_id and not draft.refusals:
            if stored := self.book.customer(draft.tax_id, draft.legal_name):
                return _update(draft, stored.record, at), draft.tax_id
            if (first := self.seen.get(draft.tax_id)) and not differing(draft, first):
                draft = first.model_copy()  # a customer's later rows need not repeat the address
        if not draft or draft.missing:
            draft = row_draft(values, at)
        if draft.tax_id and not draft.refusals:
            self.seen.setdefault(draft.tax_id, draft)
        # Every field of a row has the same place, and thousands of copies add up.
        draft.evidence = {next(iter(draft.evidence), "tax_id"): at}
        return [Item(id="", row=0, op="register_customer", customer=draft)], None

    def _plan(self, name: str) -> Plan | None:
        with suppress(Problem):
            return find_plan(self.book, name) if name else None
        return None


def _is_read(field: str, how: HowToRead) -> bool:
    return field in CUSTOMER_FIELDS or (field.partition(":")[0] in DEAL_FIELDS and not how.customers_only)


def _fault(at: Evidence, name: str, cause: str) -> str:
    return say("parties.bad_row", place=at.place, name=name or say("parties.nameless"), causes=cause.rstrip("."))


def _update(read: CustomerDraft, registered: CustomerDraft, at: Evidence) -> list[Item]:
    """A short name is no new name, nor one e-mail of several a new list. Another company's name is a wrong tax id."""
    item = Item(id="", row=0, op="update_customer", fields={"customer": read.tax_id}, evidence={"customer": at})
    said, changed = set(name_words(read.legal_name or "")), differing(read, registered)
    if said and not said & every_word(registered):
        text = _fault(at, read.legal_name or "", say("importing.other_company", name=customer_title(registered)))
        item.questions.append(Question(code="importing.other_company", text=text, path="fields.set.legal_name"))
        return [item]
    same = {"legal_name"} if said <= every_word(registered) or read.missing else set()
    same |= {"emails"} if set(read.emails) <= set(registered.emails) else set()
    item.fields["set"] = {name: getattr(read, name) for name in changed if name not in same}
    return [item] if item.fields["set"] else []


def _mark_repeats(rows: list[list[Item]]) -> None:
    """A customer may have a row for each deal, but a deal has only one."""
    deals = [
        (item, item.text("customer") or (row[0].customer and row[0].customer.tax_id))
        for row in rows
        for item in row
        if item.listed and not item.left_out
    ]
    counts, seen = Counter(whose for _, whose in deals), set()
    for item, whose in deals:
        assert item.listed and item.terms
        if whose and counts[whose] > 1:
            item.listed = item.listed.model_copy(update={"alone": False})
            if (key := (whose, item.text("plan"), item.terms.start_date, item.text("purchase_order"))) in seen:
                item.findings.append(Finding.of("error", "importing.repeated"))
            seen.add(key)


def _keep_what_was_typed(old: list[Item], rows: list[list[Item]], source: Import) -> None:
    before = {(item.row, item.op): item for item in old}
    unticked = {item.row for item in old if item.left_out and not item.why_out}
    for item in (item for row in rows for item in row):
        item.left_out |= item.row in unticked
        if was := before.get((item.row, item.op)):
            with suppress(InvalidEdit):
                item.apply(edit for edit in _typed(was) if not _is_mended(edit.path, item.row, source))


def _typed(item: Item) -> Iterator[Edit]:
    for part, draft in (("fields", item), ("customer", item.customer), ("terms", item.terms)):
        for path, mark in draft.evidence.items() if draft else ():
            if mark.origin in ("typed", "inferred") and not mark.cell:
                value: Any = item.fields if draft is item else draft and draft.model_dump(mode="json")
                for name in path.split("."):
                    value = value.get(name) if isinstance(value, dict) else None
                yield Edit(path=f"{part}.{path}", value=value, evidence=mark)


def _is_mended(path: str, row: int, source: Import) -> bool:
    mapping, mended = source.mapping_of(row), source.mended.get(row, {})
    return (
        any(each.heading in mended and path.endswith(f".{each.field}") for each in mapping.columns)
        if mapping
        else False
    )


def _mapping(layout: Layout, how: HowToRead, first: int) -> ColumnMapping:
    table = layout.table
    columns = [
        Column(heading=heading, field=field, sample=next(iter(table.filled(heading)), ""))
        for heading, field in layout.fields.items()
    ]
    return ColumnMapping(
        place=(table.heading or table.rows[0].evidence).place,
        rows=(first, first + len(table.rows) - 1),
        columns=columns if table.heading else [],
        every_row=how.every_row,
        legend=layout.legend,
        notes=[excerpt(note) for note in table.notes[:_MOST_NOTES]],
    )


def _unused(layouts: list[Layout], document: Document, how: HowToRead) -> Iterator[NotApplied]:
    """Each filled column that gives no field, and each sheet that is no part of the list."""
    for layout in (each for each in layouts if each.table.heading):
        for heading in layout.table.unused(layout.fields):
            if heading not in how.only:
                yield NotApplied(
                    quote=heading, reason=_why_unused(layout.table, heading, how), evidence=layout.table.heading
                )
    for part, page in other_pages(document, [layout.table for layout in layouts]):
        at = part.evidence(page, 0, min(len(page.text), 300))
        why = say("importing.other_sheet", sheet=page.sheet) if page.sheet else say("importing.other_text")
        yield NotApplied(quote=excerpt(page.text), reason=why, evidence=at)


def _why_unused(table: ListTable, heading: str, how: HowToRead) -> str:
    is_of_a_deal = table.fields[heading] and heading not in how.columns and table.fields[heading] not in CUSTOMER_FIELDS
    has_no_plan = "plan" not in (*table.fields.values(), *how.columns.values(), *how.every_row)
    key = "importing.needs_a_plan" if is_of_a_deal and has_no_plan and not how.customers_only else "importing.unused"
    return say(key, sample=listed(f"“{excerpt(each, 40)}”" for each in [*dict.fromkeys(table.filled(heading))][:3]))
