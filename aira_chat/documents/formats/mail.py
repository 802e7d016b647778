"""E-mails. Each attachment becomes a document of its own."""

from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.html import html_text
from aira_chat.documents.open import open_document
from aira_chat.documents.plain import cell, tidy
from aira_chat.documents.source import Source, decoded
from aira_chat.errors import Unreadable
from aira_chat.schemas.evidence import Finding

_HEADERS = ("From", "To", "Cc", "Subject")
_DEEPEST = 5
_LOGO_BYTES = 50_000


def read_mail(source: Source) -> Document:
    if source.name.count(" › ") > _DEEPEST:
        raise source.refusal("documents.nested_too_deep")
    data = source.data.removeprefix(b"\xef\xbb\xbf").lstrip()
    source.within(data.count(b"\n"), limits.MARKUP_TAGS, "documents.too_many_tags")
    source.within(data.count(b"\n--") // 10, limits.ATTACHMENTS, "documents.too_many_attachments")
    message = message_from_bytes(data, policy=policy.compat32)
    texts, files = [_headers(message)], []
    for part in _parts(message):
        if part.get_content_maintype() == "message":
            texts.append(_headers(part.get_payload(0)))  # type: ignore[arg-type]
        elif part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
            texts.append(_body(source, part))
        elif not _is_decoration(part):
            files.append(part)
    source.within(len(files), limits.ATTACHMENTS, "documents.too_many_attachments")
    document = source.document("eml", [Page.of(1, "\n\n".join(text.strip("\n") for text in texts if text))])
    for position, part in enumerate(files, 1):
        name = f"{source.name} › {_words(part.get_filename() or str(position))}"
        try:
            document.attachments.append(open_document(name, _content(part)))
            document.attachments[-1].data = _content(part)
        except Unreadable as error:
            document.findings.append(Finding.of("warning", "documents.attachment_unread", cause=error))
    return document


def _parts(message: Message) -> Iterator[Message]:
    """The leaves, and each forwarded message before its own. Of two forms of one body, HTML keeps the tables."""
    if message.get_content_type() == "message/rfc822" or not message.is_multipart():
        yield message
    parts = [part for part in message.get_payload() if isinstance(part, Message)] if message.is_multipart() else []
    if message.get_content_type() == "multipart/alternative":
        parts = [part for part in parts if part.get_content_type() != "text/calendar"][-1:]
    for part in parts:
        yield from _parts(part)


def _headers(message: Message) -> str:
    given = {name.lower(): str(value) for name, value in message.raw_items()}  # type: ignore[attr-defined,unused-ignore]
    return "\n".join(f"{name}: {_words(given[name.lower()])}" for name in _HEADERS if name.lower() in given)


def _words(header: str) -> str:
    text = decoded(header[:2000].encode("utf-8", "surrogateescape"))
    with suppress(LookupError, ValueError, HeaderParseError):  # a broken encoded word stays as it was written
        text = str(make_header(decode_header(text))) if "=?" in text else text
    return " ".join(cell(text).split())


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _body(source: Source, part: Message) -> str:
    """Mail programs often declare the wrong charset, so the bytes decide."""
    content = _content(part)
    source.within(len(content), limits.TEXT_BYTES, "documents.text_too_large")
    return html_text(source, decoded(content)) if part.get_content_subtype() == "html" else tidy(decoded(content))


def _is_decoration(part: Message) -> bool:
    """A logo in the signature, or the message's digital signature."""
    inline_picture = part.get_content_maintype() == "image" and "Content-ID" in part
    return "signature" in part.get_content_subtype() or (inline_picture and len(_content(part)) < _LOGO_BYTES)
