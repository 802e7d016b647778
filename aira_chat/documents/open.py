"""Bytes to a document. The format is told by content, since names and extensions are often wrong."""

import logging
import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NamedTuple

from aira_chat import limits
from aira_chat.documents.document import Document, LazyPages
from aira_chat.documents.plain import cell
from aira_chat.documents.source import Source
from aira_chat.errors import AiraError, Unreadable
from aira_chat.schemas.evidence import Evidence, Finding

_OLE = b"\xd0\xcf\x11\xe0"
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL)
_PICTURES = ("png", "jpg", "jpeg", "tif", "tiff", "webp")
_MAIL = re.compile(rb"(?:From .*\r?\n)?(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)+")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|table|div|p|h[1-6]|br)\b[^<>]{0,500}>", re.IGNORECASE)


def _has_stream(source: Source, name: str) -> bool:
    return source.data.startswith(_OLE) and f"{name}\0".encode("utf-16-le") in source.data


def _is_outlook(source: Source) -> bool:
    return _has_stream(source, "__properties_version1.0")


def _is_mail(source: Source) -> bool:
    """Headers that only a mail program writes. An e-mail pasted as text is read as text."""
    headers = _MAIL.match(source.data[:50_000].removeprefix(b"\xef\xbb\xbf").lstrip())
    names = set(re.findall(rb"^([\w-]+):", headers[0].lower(), re.MULTILINE)) if headers else set()
    technical = names & {b"mime-version", b"content-type", b"received", b"message-id"}
    return bool(technical or (source.suffix == ".eml" and b"from" in names))


def _is_html(source: Source) -> bool:
    opens_with_markup = source.text.lstrip().startswith("<") or source.suffix in (".html", ".htm")
    return opens_with_markup and bool(_HTML.search(source.text[:20_000]))


class Format(NamedTuple):
    """`reader` names a function in `formats/`, imported only when a file needs it."""

    reader: str
    matches: Callable[[Source], bool]
    suffixes: tuple[str, ...]


FORMATS = (
    Format("word.read_docx", lambda source: any(p.startswith("word/document") for p in source.parts), ("docx",)),
    Format("slides.read_pptx", lambda source: "ppt/presentation.xml" in source.parts, ("pptx",)),
    Format("sheets.read_xlsx", lambda source: "xl/workbook.xml" in source.parts, ("xlsx", "xlsm")),
    Format("opendocument.read_opendocument", lambda source: "content.xml" in source.parts, ("ods", "odt")),
    Format("archive.read_zip", lambda source: bool(source.parts), ("zip",)),
    Format("mail.read_msg", _is_outlook, ("msg",)),
    Format("sheets.read_xls", lambda source: _has_stream(source, "Workbook"), ("xls",)),
    Format("mail.read_mail", _is_mail, ("eml",)),
    Format("pdf.read_pdf", lambda source: bool(re.search(rb"%PDF-\d", source.data[:1024])), ("pdf",)),
    Format("image.read_image", lambda source: bool(_IMAGE.match(source.data)), _PICTURES),
    Format("html.read_html", _is_html, ("html", "htm")),
    Format("text.read_text", lambda source: bool(source.text), ("txt", "md", "csv", "tsv", "json", "xml")),
)  # fmt: skip
SUFFIXES = [suffix for format in FORMATS for suffix in format.suffixes]


def open_document(name: str, data: bytes) -> Document:
    """Raises `Unreadable`, naming the file and the cause."""
    return _opened(Source(name, data))


def attach(source: Source, document: Document, files: Iterable[tuple[str, bytes]]) -> Document:
    """Opens the files that lie inside the source. One that cannot be read is named in a finding."""
    for name, data in files:
        source.unpacked.files += 1
        source.unpacked.bytes += len(data)
        source.within(source.unpacked.files, limits.ATTACHMENTS, "documents.too_many_attachments")
        source.within(source.unpacked.bytes, limits.UNPACKED_BYTES, "documents.unpacks_too_large")
        inner = Source(f"{source.name} › {cell(name)}", data, source.depth + 1, source.unpacked)
        try:
            inner.within(inner.depth, limits.NESTING, "documents.nested_too_deep")
            document.attachments.append(_opened(inner))
            document.attachments[-1].data = data
        except Unreadable as error:
            evidence = Evidence(file=inner.name)
            document.remarks.append(
                Finding.of("warning", "documents.attachment_unread", evidence=evidence, cause=error)
            )
    return document


def _opened(source: Source) -> Document:
    source.within(len(source.data), limits.FILE_BYTES, "documents.too_large")
    if not source.data.strip():
        raise source.refusal("documents.empty")
    try:
        document = _reader(source)(source)
    except AiraError:
        raise
    except Exception as error:  # each parser has failures of its own, and all mean the same to the operator
        logging.getLogger(__name__).debug("%s could not be parsed", source.name, exc_info=True)
        raise source.refusal("documents.corrupt") from error
    if _is_blank(document):
        causes = " ".join(finding.message for finding in document.remarks[:3])
        raise source.refusal("documents.nothing_seen" if causes else "documents.empty", causes=causes)
    return document


def _reader(source: Source) -> Callable[[Source], Document]:
    # An Outlook message holds its attachments whole, with their streams.
    if _has_stream(source, "EncryptedPackage") and not _is_outlook(source):
        raise source.refusal("documents.encrypted")
    if source.data.startswith(b"{\\rtf") or (_has_stream(source, "WordDocument") and not _is_outlook(source)):
        raise source.refusal("documents.old_word")
    for format in FORMATS:
        if format.matches(source):
            module, function = format.reader.split(".")
            reader: Callable[[Source], Document] = getattr(import_module(f"{__package__}.formats.{module}"), function)
            return reader
    if source.data.startswith((b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")):
        raise source.refusal("documents.archive")
    raise source.refusal("documents.corrupt" if source.suffix[1:] in SUFFIXES else "documents.unknown_format")


def _is_blank(document: Document) -> bool:
    if isinstance(document.pages, LazyPages) or document.attachments:
        return False
    has_cells = document.workbook and any(sheet.cells for sheet in document.workbook.sheets)
    return not (has_cells or any(page.text.strip() or page.problem for page in document.pages))
