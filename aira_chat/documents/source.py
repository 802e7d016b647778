"""A file on its way to becoming a document, and the limits that every format shares."""

import codecs
import hashlib
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from xml.etree.ElementTree import Element, fromstring

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.errors import Unreadable
from aira_chat.messages import number, say

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_TWICE_ENCODED = re.compile("Ã[\xa0-\xbf‡ƒ‰•“š]|Â[ºª°]")
_PORTUGUESE = re.compile("[a-z][áâãçéêíóôõú]|[A-Z][ÁÂÃÇÉÊÍÓÔÕÚ][A-Z]|[nN0-9][ºª]")


@dataclass
class Source:
    name: str
    data: bytes
    xml_bytes: int = 0  # parsed so far

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def document(self, format: str, pages: Sequence[Page]) -> Document:
        self.within(len(pages), limits.PAGES, "documents.too_many_pages")
        return Document(self.name, hashlib.sha256(self.data).hexdigest(), format, pages)

    def refusal(self, key: str, **values: object) -> Unreadable:
        return Unreadable(say(key, file=self.name, **values))

    def within(self, count: int, limit: int, key: str) -> None:
        if count > limit:
            raise self.refusal(key, limit=number(limit), megabytes=limit // 2**20)

    @cached_property
    def text(self) -> str:
        """Empty when the bytes are not text."""
        sample = decoded(self.data[:4096])
        if len(_CONTROL.findall(sample.rstrip("\0"))) > len(sample) // 100:
            return ""
        self.within(len(self.data), limits.TEXT_BYTES, "documents.text_too_large")
        return decoded(self.data)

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
    """Text in the encodings that Brazilian offices use: UTF-8, UTF-16, Windows, DOS and old Mac."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    for zeros, encoding in ((data[1:400:2], "utf-16-le"), (data[:400:2], "utf-16-be")):
        if zeros.count(0) > 0.8 * len(zeros) > 0:
            return data.decode(encoding, "replace")
    try:
        return _unmangled(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        pass
    lenient = data.decode("utf-8-sig", "replace")
    if _PORTUGUESE.search(lenient):  # UTF-8 with lines pasted from elsewhere
        return "".join(_line(line) for line in data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True))
    encodings = ("cp1252", "cp850", "mac-roman")
    best = max(encodings, key=lambda name: len(_PORTUGUESE.findall(data[:100_000].decode(name, "replace"))))
    return data.decode(best, "replace")


def _line(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _unmangled(text: str) -> str:
    """Undoes UTF-8 that was read as Windows text and saved again, as in "SÃ£o Paulo"."""
    if not _TWICE_ENCODED.search(text):
        return text
    try:
        return text.translate(_WINDOWS_BYTES).encode("latin-1").decode()
    except UnicodeError:
        return text


_WINDOWS_BYTES = {ord(char): code for code in range(0x80, 0xA0) if (char := bytes([code]).decode("cp1252", "ignore"))}
