"""Large inputs for the benches, about invented companies."""

import io
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import docx
import openpyxl
import pypdf
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from tests.api_client.records import tax_id

_PREAMBLE = """CONTRATO DE PRESTAÇÃO DE SERVIÇOS
CONTRATADA: Farol Sistemas S.A., CNPJ 34.028.316/0001-03, com sede na Rua Alfa, 1, Recife/PE, CEP 50010-000.
CONTRATANTE: Cedro Alto Logística Ltda, CNPJ 11.222.333/0001-81, com sede na Rua das Acácias, 120, Campinas/SP, CEP \
13010-050.
CLÁUSULA 1ª. A mensalidade é de R$ 1.000,00, que inclui 500 entregas. Cada entrega excedente custa R$ 0,45.
O contrato vigora de 01/03/2040 a 28/02/2042, e as faturas vencem todo dia 10."""
_CLAUSE = (
    "CLÁUSULA {number}ª. As partes guardarão sigilo sobre as informações que receberem em razão deste instrumento, "
    "observarão a legislação de proteção de dados e comunicarão por escrito qualquer incidente de que tomem "
    "conhecimento, cooperando de boa-fé para a sua apuração e respondendo cada uma pelos atos de seus prepostos."
)
_EMAIL = "As faturas serão enviadas ao e-mail da CONTRATANTE, contas@cedroalto.example."
_ON_PAYMENTS = "As partes guardarão os comprovantes de pagamento."
_CLAUSES_A_PAGE = 8


def libreoffice(*arguments: object) -> None:
    if not (context := shutil.which("soffice")):
        sys.exit("this bench needs LibreOffice (soffice), with Writer and Calc")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    subprocess.run([context, profile, "--headless", *map(str, arguments)], check=True, capture_output=True)


@cache
def contract_pdf(pages: int, payments_every: int = 0) -> bytes:
    """Full pages of clauses, as a word processor saves them.

    The customer's e-mail stands two thirds of the way in, where nothing suggests looking first. With
    `payments_every`, one page in so many speaks of payments, and so cannot be passed over.
    """
    contract = docx.Document()
    contract.styles["Normal"].font.size = Pt(9)
    for page in range(pages):
        clauses = [_CLAUSE.format(number=2 + page * _CLAUSES_A_PAGE + index) for index in range(_CLAUSES_A_PAGE)]
        if payments_every and page % payments_every == 0:
            clauses[-1] = _ON_PAYMENTS
        texts = _PREAMBLE.splitlines() + clauses[3:] if page == 0 else clauses
        for index, text in enumerate(texts + [_EMAIL] * (page == pages * 2 // 3)):
            style = contract.add_paragraph(text).paragraph_format
            style.alignment, style.page_break_before = WD_ALIGN_PARAGRAPH.JUSTIFY, bool(page and not index)
    contract.save("made.docx")
    libreoffice("--convert-to", "pdf", "made.docx")
    assert len(pypdf.PdfReader("made.pdf").pages) == pages
    return Path("made.pdf").read_bytes()


def customer_list(rows: int) -> bytes:
    lines = [
        f"Empresa {n} Ltda;{tax_id(n)};nf{n}@empresa.example;Rua Um;{n + 1};Natal;RN;59010-000" for n in range(rows)
    ]
    return "\n".join(["Razão social;CNPJ;E-mail;Logradouro;Nº;Cidade;UF;CEP", *lines]).encode()


def tiered_workbook(tiers: int) -> bytes:
    book, stream = openpyxl.Workbook(), io.BytesIO()
    last = tiers + 3
    book.active.append(["Pedidos", 1234])
    book.active.append(["Total", f"=SUMPRODUCT((B1>A4:A{last})*(B1-A4:A{last})*C4:C{last})"])
    book.active.append(["Acima de", "Preço", "Diferença"])
    for tier in range(tiers):
        book.active.append([100 * tier, 2000 - tier, f"=B{tier + 4}-B{tier + 3}" if tier else "=B4"])
    book.save(stream)
    return stream.getvalue()


def book_list(rows: int) -> bytes:
    """Customers with deals. Each has a price of its own, and so a plan of its own, and a March anniversary."""
    heading, *customers = customer_list(rows).decode().split("\n")
    lines = [f"{customer};Pro;01/03/2040;{n % 28 + 1};IPCA;{1001 + n},00" for n, customer in enumerate(customers)]
    return "\n".join([f"{heading};Plano;Início;Vencimento;Índice;Mensalidade", *lines]).encode()
