"""Sentences that go on across a page break."""

from dataclasses import replace

from aira_chat.documents.document import Document, Page
from aira_chat.language.sentences import paragraphs, runs_on


def flowing_pages(document: Document, given: list[Page]) -> list[Page]:
    """Each page with the rest of its last paragraph, which is blanked on the next so that every offset still holds."""
    pages = list(given)
    for index in range(len(pages) - 1) if document.format in ("pdf", "image", "text") else ():
        page, following = pages[index], pages[index + 1]
        last = page.text.rstrip().rpartition("\n")[2].strip()
        start, end = next(paragraphs(following.text, laid_out=document.is_laid_out), (0, 0))
        rest = following.text[start:end]
        if last and rest and not rest.isupper() and runs_on(last, rest, page.text, laid_out=True, ends_page=True):
            joined = page.text + " " + following.text[:end].replace("\n", " ")
            pages[index] = replace(page, text=joined, runs_into=(len(page.text) + 1, given[index + 1]))
            pages[index + 1] = replace(following, text=" " * end + following.text[end:])
    return pages
