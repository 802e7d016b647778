"""Writes the web app's sample files. Every company is invented. Run: `python scripts/make_samples.py`."""

from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font, PatternFill
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from aira_chat.documents.csv_export import to_csv

SAMPLES = Path(__file__).parents[1] / "aira_chat" / "ui" / "samples"
YEAR = 2031  # ahead, so that no sample warns of a start in the past

TITLE = ParagraphStyle("title", fontName="Helvetica-Bold", fontSize=14, leading=18, spaceAfter=16, alignment=1)
BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=12, leading=17, spaceAfter=10, spaceBefore=4)

SUPPLIER = (
    "<b>CONTRATADA:</b> Rota Clara Software Ltda, CNPJ 73.418.265/0001-88, com sede na Rua dos Inconfidentes, 870, "
    "Savassi, Belo Horizonte/MG, CEP 30140-120."
)
JATOBA = "Jatobá Distribuidora de Alimentos Ltda, CNPJ 58.204.917/0001-98"


def pdf(name: str, title: str, *parts: str | list[list[str]]) -> None:
    ruled = [("GRID", (0, 0), (-1, -1), 0.5, "grey"), ("FONT", (0, 0), (-1, -1), "Helvetica", 12)]
    body = [Paragraph(part, BODY) if isinstance(part, str) else Table(part, 170, 24, ruled) for part in parts]
    page = SimpleDocTemplate(
        str(SAMPLES / name), pagesize=A4, invariant=True, leftMargin=50, rightMargin=50, topMargin=50
    )
    page.build([Paragraph(title, TITLE), *body])


def contracts() -> None:
    pdf(
        "contrato-jatoba.pdf",
        "CONTRATO DE LICENÇA DE SOFTWARE",
        SUPPLIER,
        f"<b>CONTRATANTE:</b> {JATOBA}, com sede na Avenida das Amoreiras, 1450, Parque Itália, Campinas/SP, "
        "CEP 13036-225, e-mail financeiro@jatoba.example.",
        "<b>CLÁUSULA 1ª – OBJETO.</b> Licença de uso do sistema de roteirização da CONTRATADA.",
        "<b>CLÁUSULA 2ª – PREÇO.</b> A CONTRATANTE pagará mensalidade de R$ 1.200,00, mais o valor das entregas do "
        "mês, em faixas progressivas:",
        [
            ["Entregas no mês", "Preço por entrega"],
            ["Até 2.000", "R$ 0,90"],
            ["De 2.001 a 10.000", "R$ 0,60"],
            ["Acima de 10.000", "R$ 0,35"],
        ],
        "<b>CLÁUSULA 3ª – PAGAMENTO.</b> As faturas vencem todo dia 10.",
        "<b>CLÁUSULA 4ª – REAJUSTE.</b> Os preços serão reajustados anualmente pelo IPCA.",
        f"<b>CLÁUSULA 5ª – VIGÊNCIA.</b> Este contrato vigora de 01/02/{YEAR} a 31/01/{YEAR + 2}.",
        "<b>CLÁUSULA 6ª – RESCISÃO.</b> Qualquer das partes pode rescindir este contrato mediante aviso prévio de "
        "60 dias.",
    )
    pdf(
        "contrato-buriti.pdf",
        "CONTRATO DE PRESTAÇÃO DE SERVIÇOS",
        SUPPLIER,
        "<b>CONTRATANTE:</b> Buriti Farmácias S.A., CNPJ 26.739.150/0001-05, com sede na Rua 24 de Outubro, 310, "
        "Setor Campinas, Goiânia/GO, CEP 74505-010.",
        "<b>CLÁUSULA 1ª – PREÇO.</b> A mensalidade é de R$ 690,00 e inclui 500 entregas. Cada entrega excedente "
        "custa R$ 1,10.",
        "<b>CLÁUSULA 2ª – PAGAMENTO.</b> As faturas vencem todo dia 5.",
        f"<b>CLÁUSULA 3ª – VIGÊNCIA.</b> Este contrato vigora de 01/03/{YEAR} a 28/02/{YEAR + 2}.",
    )
    pdf(
        "aditivo-jatoba.pdf",
        "PRIMEIRO TERMO ADITIVO",
        SUPPLIER,
        f"<b>CONTRATANTE:</b> {JATOBA}.",
        f"<b>CLÁUSULA 1ª.</b> A partir de 01/08/{YEAR}, a mensalidade passa a ser de R$ 2.400,00.",
        "<b>CLÁUSULA 2ª.</b> Permanecem inalteradas as demais cláusulas.",
    )


def workbook() -> None:
    book = Workbook()
    sheet = book.active
    sheet.title = "Preços"
    for row in (
        ["Plano Rastreio"],
        [],
        ["Veículos rastreados", 120],
        ["Mensalidade", 350],
        [],
        ["Faixa", "Até", "Preço por veículo", "Valor"],
        ["Faixa 1", 50, 29.9, "=MIN(B3,B7)*C7"],
        ["Faixa 2", 200, 22.5, "=MAX(0,MIN(B3,B8)-B7)*C8"],
        ["Faixa 3", None, 16, "=MAX(0,B3-B8)*C9"],
        [],
        ["Total mensal", None, None, "=B4+SUM(D7:D9)"],
    ):
        sheet.append(row)
    for cell in (sheet["A1"], *sheet[6], *sheet[11]):
        cell.font = Font(bold=True)
    for reference in ("B4", "C7", "C8", "C9", "D7", "D8", "D9", "D11"):
        sheet[reference].number_format = '"R$" #,##0.00'
    sheet["B3"].fill = PatternFill("solid", fgColor="FFF2CC")
    for letter in "ABCD":
        sheet.column_dimensions[letter].width = 20
    book.save(SAMPLES / "precos-rastreio.xlsx")


def customer_list() -> None:
    rows = """Razão social;CNPJ;E-mail;Logradouro;Número;Cidade;UF;CEP
Aroeira Móveis Ltda;81.546.302/0001-61;contas@aroeira.example;Rua Marechal Deodoro;415;Curitiba;PR;80020-320
Pequi Bebidas S.A.;39.027.461/0001-93;nf@pequi.example;Avenida Goiás;1820;Goiânia;GO;74063-010
Mandacaru Têxtil Ltda;64.183.759/0001-30;fiscal@mandacaru.example;Rua Barão de Aracati;77;Fortaleza;CE;60115-080
Guapuruvu Papelaria Ltda;92.370.584/0001-05;compras@guapuruvu.example;Rua Felipe Schmidt;s/n;Florianópolis;SC;88010-000
Cambuci Pet Ltda;47.615.028/0001-05;financeiro@cambucipet.example;Rua Vergueiro;2300;São Paulo;SP;04102-000
Sapucaia Ferragens Ltda;70.928.436/0001-20;;Avenida Farrapos;960;Porto Alegre;RS;90220-002"""
    (SAMPLES / "clientes.csv").write_bytes(to_csv(line.split(";") for line in rows.splitlines()))


if __name__ == "__main__":
    contracts()
    workbook()
    customer_list()
