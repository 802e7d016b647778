"""Files that hold other files."""

import io
import re
import subprocess
import sys
import zipfile
from email.message import EmailMessage

import pytest
from PIL import Image

from aira_chat import limits
from aira_chat.documents.open import open_document
from aira_chat.errors import Unreadable
from tests.documents.builders import outlook, pdf, png, saved, zipped


def test_a_zip_gives_each_file_and_names_those_that_it_cannot_read():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:  # stored, so that the PDF's own header shows in the archive's bytes
        archive.writestr("contrato.pdf", pdf(["Contrato"]))
        archive.writestr("anexos/preços.txt", "R$ 5")
        archive.writestr("__MACOSX/._contrato.pdf", b"\0\5")
        archive.writestr("ruim.pdf", b"%PDF-1.4")
    document = open_document("a.zip", stream.getvalue())
    texts = {part.name: part.pages[0].text for part in document.attachments}
    assert texts == {"a.zip › contrato.pdf": "Contrato", "a.zip › anexos/preços.txt": "R$ 5"}
    assert ["ruim.pdf está corrompido" in finding.message for finding in document.findings] == [True]


def test_the_limits_hold_across_archives_inside_archives(monkeypatch):
    data = b"texto"
    for _ in range(limits.NESTING + 1):
        data = zipped({"a": data})
    with pytest.raises(Unreadable, match="limite de 5 níveis"):
        open_document("a.zip", data)
    monkeypatch.setattr(limits, "ATTACHMENTS", 3)
    with pytest.raises(Unreadable, match="limite de 3 arquivos"):
        open_document("a.zip", zipped(dict.fromkeys("ab", zipped({"x": "1", "y": "2"}))))


def test_an_outlook_message():
    files = {"contrato.pdf": pdf(["Contrato"]), "Re: proposta": None}
    data = outlook("ze@a.example", "Preços de março", "<p>São <s>R$ 9</s> R$ 8</p>", files)
    document = open_document("m.msg", data)
    assert document.pages[0].text == "From: <ze@a.example>\nSubject: Preços de março\n\nSão R$ 8"
    assert [part.pages[0].text for part in document.attachments] == ["Contrato"]
    assert [finding.code for finding in document.findings] == ["documents.struck", "documents.attached_inside"]


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("iso-8859-15", "iso-8859-15"), ("utf-8", "cp1252"), ("iso-8859-1", "utf-8"), ("x-none", "utf-8"), ("", "cp1252")],
)
def test_a_mail_is_read_whatever_charset_it_declares(declared, actual):
    charset = f"; charset={declared}" if declared else ""
    data = f"MIME-Version: 1.0\nContent-Type: text/plain{charset}\n\nAçaí por 5 €".encode(actual)
    assert open_document("m.eml", data).pages[0].text == "Açaí por 5 €"


def test_a_forwarded_mail_keeps_its_headers_and_its_attachments_findings():
    inner, outer = EmailMessage(), EmailMessage()
    inner["From"], outer["From"] = "a@a.example", "b@b.example"
    inner.set_content("original")
    inner.add_attachment("~~R$ 9~~ R$ 8", filename="p.md")
    outer.set_content("segue")
    outer.add_attachment(inner)
    document = open_document("m.eml", bytes(outer))
    assert document.pages[0].text == "From: b@b.example\n\nsegue\n\nFrom: a@a.example\n\noriginal"
    assert [finding.evidence.file for finding in document.findings] == ["m.eml › p.md"]


def test_a_page_pasted_into_word_as_a_picture_is_an_attachment_and_a_logo_is_not():
    import docx
    from docx.shared import Cm

    document = docx.Document()
    document.add_paragraph("Os preços estão no anexo.")
    for side in (3, 15):
        document.add_picture(io.BytesIO(png(Image.new("L", (side, side)))), width=Cm(side))
    assert [part.name for part in open_document("a.docx", saved(document)).attachments] == ["a.docx › image2.png"]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_a_large_photo_is_shrunk_and_turned_upright(kind):
    photo, exif = Image.new("L", (4400, 1100), "white"), Image.Exif()
    photo.paste(0, (0, 0, 400, 400))
    exif[0x0112] = 6  # to be turned clockwise
    photo.save(stream := io.BytesIO(), kind, exif=exif)
    picture = open_document("a", stream.getvalue()).pages.picture(0)
    assert (picture.size, picture.getpixel((490, 10)), picture.getpixel((10, 10))) == (
        (500, 2000),
        (0,) * 3,
        (255,) * 3,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(("name", "most"), [("foto.jpg", 220), ("foto.png", 330)])
def test_a_picture_of_49_megapixels_is_never_copied_whole(name, most):
    Image.new("RGB", (7000, 7000), "white").save(name, compress_level=1)
    script = (
        "from aira_chat.documents.open import open_document;"
        f"print(open_document('a', open('{name}', 'rb').read()).pages.picture(0).size);"
        "print(open('/proc/self/status').read())"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert said.startswith("(2000, 2000)")
    assert int(re.search(r"VmHWM:\s*(\d+)", said)[1]) / 1024 < most


def test_a_webp_has_a_lower_limit_since_it_cannot_be_decoded_in_place(monkeypatch):
    monkeypatch.setattr(limits, "PIXELS", 400)
    stream = io.BytesIO()
    Image.new("RGB", (11, 11)).save(stream, "WEBP")
    with pytest.raises(Unreadable, match="100 pixels"):
        open_document("a.webp", stream.getvalue())
