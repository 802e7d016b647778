"""A list as a model is shown it: its columns with a few values each, and the text around it. Never its rows."""

from aira_chat.book.columns import layout_of
from aira_chat.documents.document import Document
from aira_chat.language.words import excerpt
from aira_chat.operations.book import Book
from aira_chat.readers.list_columns import CUSTOMER_FIELDS, DEAL_FIELDS
from aira_chat.readers.lists import ListTable, other_pages
from aira_chat.schemas.book import HowToRead

LIST_FIELDS = (
    f"import_list stages a list. Its fields: {', '.join(CUSTOMER_FIELDS + DEAL_FIELDS)}. "
    "street may hold a whole address, and city its state. "
    "unit_price and included end in :<metric>. discount is for cells that show % or a currency; it and "
    "discount_percent may end in :fee or :usage. A discount starts with its deal, and a blank price is the plan's. "
    "every_row also takes date_order (day, month), and changes_from, the day from which a registered deal's "
    "differences hold (default: its start)."
)
_MOST_VALUES = 6
_MOST_TABLES = 3
_AROUND_CHARACTERS = 2_000


def outline(document: Document, tables: list[ListTable], book: Book) -> str:
    lines = []
    for table in tables[:_MOST_TABLES]:
        layout = layout_of(table, HowToRead(), document, book)
        lines.append(f"A list of {len(table.rows)} rows. Each column: heading -> field (filled cells): distinct values")
        for heading, field in list(layout.fields.items())[:60]:
            cells = table.filled(heading)
            values = list(dict.fromkeys(cells))[: 2 if field in CUSTOMER_FIELDS else _MOST_VALUES]
            shown = " | ".join(excerpt(value, 80) for value in values)
            lines.append(f"{heading} -> {field or 'unused'} ({len(cells)}): {shown}")
    return "\n".join([*lines, *filter(None, [around(document, tables)])])


def around(document: Document, tables: list[ListTable]) -> str:
    """Titles, footnotes and other sheets, where a legend would be."""
    pages = other_pages(document, tables)
    others = [f"{page.sheet or part.name}:\n{page.text[:_AROUND_CHARACTERS]}" for part, page in pages]
    return "\n".join([*(note for table in tables for note in table.notes[:10]), *others])[:_AROUND_CHARACTERS]
