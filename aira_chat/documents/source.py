"""A file on its way to becoming a document, and the limits that every format shares."""

import hashlib
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from xml.etree.ElementTree import Element, fromstring

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.seen import Remarks, as_seen
from aira_chat.errors import Unreadable
from aira_chat.messages import number, say

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NARROW = ["utf_8", "cp1252", "latin_1", "cp850", "mac_roman"]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_NOT_PORTUGUESE = re.compile(
    r"[^\0-\x7fáàâãçéêíóôõúÁÀÂÃÇÉÊÍÓÔÕÚºª°§–—“”‘’€•\xa0]|[a-z][À-Ú]|[A-Z][à-ú][A-Z]|\w[–—“”‘’§•]\w|Ç[^ÃÕAOU]"
)


@dataclass
class Unpacked:
    """What has been taken out of one file so far, at any depth."""

    files: int = 0
    bytes: int = 0


@dataclass
class Source:
    name: str
    data: bytes
    depth: int = 0  # how many e-mails or archives it lies inside
    unpacked: Unpacked = field(default_factory=Unpacked)
    xml_bytes: int = 0  # parsed so far

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def remarks(self) -> Remarks:
        return Remarks(self.name, self.id)

    def page(self, number: int, text: str) -> Page:
        """A page of what a person sees in the marked text. The rest is remarked on."""
        return Page.of(number, as_seen(text, self.remarks, number))

    def document(self, format: str, pages: Sequence[Page]) -> Document:
        self.within(len(pages), limits.PAGES, "documents.too_many_pages")
        return Document(self.name, self.id, format, pages, remarks=self.remarks.findings)

    def refusal(self, key: str, **values: object) -> Unreadable:
        return Unreadable(say(key, file=self.name, **values))

    def within(self, count: int, limit: int, key: str) -> None:
        if count > limit:
            raise self.refusal(key, limit=number(limit), megabytes=limit // 2**20)

    @cached_property
    def text(self) -> str:
        """Empty when the bytes are not text."""
        text = decoded(self.data[: limits.TEXT_BYTES + 2])
        if len(_CONTROL.findall(text[:4096].rstrip("\0"))) > len(text[:4096]) // 100:
            return ""
        self.within(len(self.data), limits.TEXT_BYTES, "documents.text_too_large")
        return text

    @cached_property
    def archive(self) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        if any(part.flag_bits & 1 for part in archive.infolist()):
            raise self.refusal("documents.encrypted")
        unpacked = sum(part.file_size for part in archive.infolist())
        self.within(unpacked, limits.UNPACKED_BYTES, "documents.unpacks_too_large")
        return archive

    @cached_property
    def parts(self) -> set[str]:
        """The names inside a ZIP container; none for any other file."""
        return set(self.archive.namelist()) if self.data.startswith(b"PK\x03\x04") else set()

    def xml(self, part: str) -> Element:
        """A part of the container, with namespaces dropped from tags and attributes."""
        self.xml_bytes += self.archive.getinfo(part).file_size
        self.within(self.xml_bytes, limits.XML_BYTES, "documents.unpacks_too_large")
        data = self.archive.read(part)
        if b"<!ENTITY" in data.replace(b"\0", b""):  # no office file declares entities, and they can multiply
            raise ValueError("entity declaration")
        self.within(data.count(b"<"), limits.MARKUP_TAGS, "documents.too_many_tags")
        root = fromstring(data)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.keys():
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root


def decoded(data: bytes) -> str:
    """Text in the encodings that Brazilian offices use; empty when it is in none.

    The library cannot tell Windows, DOS and Mac text apart, so the least odd of its readings is taken.
    """
    from charset_normalizer import from_bytes

    encodings = _WIDE if b"\0" in data[:8] else _NARROW
    readings = from_bytes(data, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
    usual_first = sorted(readings, key=lambda text: min(map(encodings.index, text.could_be_from_charset)))
    best = min(usual_first, key=lambda text: (text.encoding != "utf_8", _oddness(str(text))), default="")
    return str(best).removeprefix("ï»¿")


def _oddness(text: str) -> int:
    return len(_NOT_PORTUGUESE.findall(text, 0, 200_000))
