"""Small files of each format, built in memory."""

import io
import struct
import zipfile

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

CUSTOMER = "CONTRATANTE: Padaria Sol Ltda, CNPJ 25.714.752/0001-45,"
ADDRESS = "com sede na Rua da Bahia, 1148, Belo Horizonte/MG, CEP 30160-011."


def pdf(*pages, **options):
    """Each page is a list of lines, or a function that draws on the canvas."""
    stream = io.BytesIO()
    canvas = Canvas(stream, **options)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            for index, line in enumerate(page):
                canvas.drawString(60, 740 - 15 * index, line)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def photo(*lines):
    import pypdfium2

    page = pypdfium2.PdfDocument(pdf(lines))[0]
    return page.render(scale=1.6).to_pil().convert("RGB").crop((60, 110, 860, 260))


def scanned(picture, stamp=""):
    def draw(canvas):
        canvas.drawImage(ImageReader(picture), 0, 0, 595, 842, preserveAspectRatio=True)
        canvas.drawString(20, 20, stamp)

    return draw


def png(picture: Image.Image):
    stream = io.BytesIO()
    picture.save(stream, "PNG")
    return stream.getvalue()


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def docx(body):
    return zipped({"word/document.xml": f'<w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>'})


def compound(streams):
    """An OLE compound file, the container of Outlook's messages. `streams` maps a name to bytes, or to more streams."""
    end, entries, small = 0xFFFFFFFE, [], bytearray()
    small_chain, sectors, chain = [], bytearray(), []

    def store(data, into, links, size):
        first, count = len(links), -(-len(data) // size)
        links += [*range(first + 1, first + count), end][:count]
        into += data.ljust(count * size, b"\0")
        return first if count else end

    def enter(name, content):
        entry = {"name": name, "kind": 2, "next": -1, "child": -1, "start": 0, "size": 0}
        entries.append(entry)
        index = len(entries) - 1
        if isinstance(content, dict):
            children = [enter(*item) for item in content.items()]
            for child, following in zip(children, [*children[1:], -1], strict=True):
                entries[child]["next"] = following
            entry |= {"kind": 1, "child": children[0]}
        else:
            where = (small, small_chain, 64) if len(content) < 4096 else (sectors, chain, 512)
            entry |= {"start": store(content, *where), "size": len(content)}
        return index

    def table(links):
        return struct.pack(f"<{len(links)}I", *links).ljust(-(-len(links) // 128) * 512, b"\xff")

    enter("Root Entry", streams)
    entries[0] |= {"kind": 5, "start": store(bytes(small), sectors, chain, 512), "size": len(small)}
    small_table = store(table(small_chain), sectors, chain, 512)
    listing = b"".join(
        struct.pack("<64sHBBiii36xIQ", name, len(name) + 2, kind, 1, -1, following, child, start, size)
        for title, kind, following, child, start, size in map(dict.values, entries)
        for name in [title.encode("utf-16-le")]
    )
    directory = store(listing, sectors, chain, 512)
    assert len(chain) < 128
    counts = (1, directory, 0, 4096, small_table, len(table(small_chain)) // 512, end, 0, len(chain))
    header = struct.pack("<8s16x5H10x9I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6, *counts)
    return header.ljust(512, b"\xff") + sectors + table([*chain, 0xFFFFFFFD])


def outlook(sender, subject, html, attachments):
    """An Outlook message. An attachment with no bytes stands for an embedded message."""

    def properties(header, values):
        kinds = {key: 0x1F if isinstance(value, str) else 0x102 for key, value in values.items()}
        listing = b"".join(struct.pack("<HH12x", kind, key) for key, kind in kinds.items())
        return {"__properties_version1.0": bytes(header) + listing} | {
            f"__substg1.0_{key:04X}{kinds[key]:04X}": value.encode("utf-16-le") if isinstance(value, str) else value
            for key, value in values.items()
        }

    files = {
        f"__attach_version1.0_#{index:08X}": properties(8, {0x3707: name} | ({0x3701: data} if data else {}))
        for index, (name, data) in enumerate(attachments.items())
    }
    return compound(properties(32, {0x0C1F: sender, 0x0037: subject, 0x1013: html}) | files)
