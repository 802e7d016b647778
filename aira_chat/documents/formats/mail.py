"""E-mails, as saved by Outlook or by any other program. Each attachment becomes a document of its own."""

from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import MIMEPart

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.formats.html import html_text
from aira_chat.documents.open import attach
from aira_chat.documents.plain import cell, tidy
from aira_chat.documents.source import Source, decoded
from aira_chat.schemas.evidence import Finding

_HEADERS = ("From", "To", "Cc", "Subject")
_LOGO_BYTES = 50_000


def read_mail(source: Source) -> Document:
    data = source.data.removeprefix(b"\xef\xbb\xbf").lstrip()
    source.within(data.count(b"\n"), limits.MARKUP_TAGS, "documents.too_many_tags")
    source.within(data.count(b"\n--") // 10, limits.ATTACHMENTS, "documents.too_many_attachments")
    message = message_from_bytes(data, policy=policy.default)
    texts, files = [_headers(message)], list[tuple[str, bytes]]()
    for part in _parts(message):
        if part.get_content_type() == "message/rfc822":
            texts.append(_headers(part.get_content()))
        elif part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
            texts.append(_body(source, _text(part), is_html=part.get_content_subtype() == "html"))
        elif not _is_decoration(part.get_content_type(), _content(part), is_inline="Content-ID" in part):
            files.append((part.get_filename() or str(len(files) + 1), _content(part)))
    return attach(source, _document(source, "eml", texts), files)


def read_msg(source: Source) -> Document:
    from oxmsg import Message
    from oxmsg.domain.constants import PID_ATTACH_CONTENT_ID

    message = Message.load(source.data)
    recipients = ", ".join(f"{each.name} <{each.email_address}>" for each in message.recipients)
    given = {"From": message.sender, "To": recipients, "Subject": message.subject}
    headers = "\n".join(f"{name}: {cell(value)}" for name, value in given.items() if value)
    body = _body(source, message.html_body or message.body or "", is_html=bool(message.html_body))
    document, files = _document(source, "msg", [headers, body]), []
    for position, each in enumerate(message.attachments, 1):
        name, is_inline = each.file_name or str(position), each.properties.str_prop_value(PID_ATTACH_CONTENT_ID)
        if not each.file_bytes:  # a message inside the message, or a link
            document.remarks.append(Finding.of("warning", "documents.attached_inside", name=name, file=source.name))
        elif not _is_decoration(each.mime_type or "", each.file_bytes, is_inline=bool(is_inline)):
            files.append((name, each.file_bytes))
    return attach(source, document, files)


def _document(source: Source, format: str, texts: list[str]) -> Document:
    return source.document(format, [source.page(1, "\n\n".join(text.strip("\n") for text in texts if text))])


def _parts(message: MIMEPart) -> Iterator[MIMEPart]:
    """The leaves, and each forwarded message before its own. Of two forms of one body, HTML keeps the tables."""
    if message.get_content_type() == "message/rfc822" or not message.is_multipart():
        yield message
    parts = list(message.iter_parts())
    if message.get_content_type() == "multipart/alternative":
        parts = [part for part in parts if part.get_content_type() != "text/calendar"][-1:]
    for part in parts:
        yield from _parts(part)


def _headers(message: MIMEPart) -> str:
    return "\n".join(f"{name}: {cell(str(message[name]))}" for name in _HEADERS if name in message)


def _content(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: MIMEPart) -> str:
    """In the charset that the part declares; a part that declares none, or a wrong one, is read as a text file is."""
    with suppress(LookupError, UnicodeError):
        return str(part.get_content(errors="strict"))
    return decoded(_content(part))


def _body(source: Source, text: str, *, is_html: bool) -> str:
    source.within(len(text), limits.TEXT_BYTES, "documents.text_too_large")
    return html_text(source, text) if is_html else tidy(text)


def _is_decoration(content_type: str, content: bytes, *, is_inline: bool) -> bool:
    """A logo in the signature, or the message's digital signature."""
    return "signature" in content_type or (
        is_inline and content_type.startswith("image/") and len(content) < _LOGO_BYTES
    )
