"""Small files of each format, built in memory."""

import io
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
