"""Corrections to a list that is in the task: of a column's field, of a cell, or in a file to send again."""

from collections.abc import Mapping

from pydantic import JsonValue

from aira_chat.book.importing import add_list, document_of
from aira_chat.documents.csv_export import to_csv
from aira_chat.drafting.task import Import, Task
from aira_chat.errors import InvalidEdit
from aira_chat.messages import listed, say
from aira_chat.operations.book import Book
from aira_chat.readers.lists import find_lists
from aira_chat.schemas.book import HowToRead
from aira_chat.schemas.proposal import LeftOut

LIST_PATHS = ("cells", "columns", "every_row")  # how the paths start in an edit of a list's row


def read_as(task: Task, source: Import, book: Book, **changes: object) -> None:
    """Reads the list again, with more said of it. What was said before still holds."""
    how = source.how.model_dump()
    for name, value in changes.items():
        if name == "columns" and isinstance(value, dict):  # a field that moves leaves its old column
            moved = {*value.values()} - {"emails"}
            how[name] = {heading: None if field in moved else field for heading, field in how[name].items()}
        how[name] = how[name] | value if isinstance(value, dict) else value
    add_list(task, document_of(source, book), book, HowToRead.model_validate(how))


def edit_lists(task: Task, book: Book, rows: Mapping[int, Mapping[str, JsonValue]]) -> None:
    """Takes the paths `cells.HEADING`, for that row, and `columns.HEADING` and `every_row.FIELD`, for all its list."""
    for source in list(task.imports):
        changes: dict[str, dict[str, str | None]] = {"columns": {}, "every_row": {}}
        edits = [(row, path, value) for row, values in rows.items() for path, value in values.items()]
        own = [each for each in edits if source.mapping_of(each[0]) and each[1].partition(".")[0] in LIST_PATHS]
        for row, path, value in own:
            head, _, name = path.partition(".")
            if head == "cells":
                mend(source, row, name, "" if value is None else str(value))
            else:
                changes[head][name] = None if head == "columns" and not value else str(value or "")
        if own:
            read_as(task, source, book, **changes)


def mend(source: Import, row: int, heading: str, text: str) -> None:
    headings = [each.heading for each in mapping.columns] if (mapping := source.mapping_of(row)) else []
    if heading not in headings:
        raise InvalidEdit(say("importing.no_column", heading=heading, headings=listed(headings)))
    source.mended = source.mended | {row: source.mended.get(row, {}) | {heading: text}}


def add_cells(task: Task, left_out: list[LeftOut], book: Book) -> None:
    """Gives each row that was left out its cells, as the list has them and as they were mended."""
    by_row = {each.row: each for each in left_out}
    for source in (each for each in task.imports if any(map(each.mapping_of, by_row))):
        tables = find_lists(document_of(source, book), any_table=True)
        for table, mapping in zip(tables, source.mappings, strict=True):
            for number, row in enumerate(table.rows if table.heading else [], mapping.rows[0]):
                if number in by_row:
                    by_row[number].cells = dict.fromkeys(table.fields, "") | row.cells | source.mended.get(number, {})


def rows_to_fix(rows: list[LeftOut]) -> bytes:
    """Under the list's own headings, so that it can be sent again. The last column says why."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row.cells))
    lines = ([*(row.cells.get(heading, "") for heading in headings), row.reason] for row in rows)
    return to_csv([[*headings, say("chat.reason_column")], *lines])
