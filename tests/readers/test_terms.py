import textwrap
from datetime import date

import pytest

from aira_chat.documents.document import Document, Page
from aira_chat.readers.terms import read_terms

TODAY = date(2027, 1, 15)
FIELDS = ("start_date", "end_date", "term_months", "auto_renews", "due_day", "due_days", "adjustment_index")


def as_file(text, format="text"):
    return Document("contrato.txt", "0" * 64, format, [Page(1, text)])


def found(draft):
    return " ".join(f"{field}={getattr(draft, field)}" for field in FIELDS if field in draft.evidence)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Este contrato vigora de 01/02/2027 a 31/01/2029.", "start_date=2027-02-01 end_date=2029-01-31"),
        ("Início em 1º de março de 2027, por prazo indeterminado.", "start_date=2027-03-01 auto_renews=True"),
        (
            "O prazo de vigência é de 24 (vinte e quatro) meses, contados a partir de 10/04/2027, renovando-se "
            "automaticamente por períodos de 12 meses, salvo aviso prévio de 60 dias.",
            "start_date=2027-04-10 term_months=24 auto_renews=True",
        ),
        ("Vigorará por um ano, e não será renovado automaticamente.", "term_months=12 auto_renews=False"),
        ("Vigência de 12 meses, prorrogável até o limite de 60 meses.", "term_months=12"),
        ("Data de início\t01/05/2027\nTérmino\t30/04/2028", "start_date=2027-05-01 end_date=2028-04-30"),
        (
            "Prazo: 36 meses\nRenovação automática: não\nDia de vencimento: 5",
            "term_months=36 auto_renews=False due_day=5",
        ),
        ("Vigência: março de 2027 a fevereiro de 2028", "start_date=2027-03-01 end_date=2028-02-29"),
        ("As faturas vencem todo dia 10. O atraso superior a 30 dias suspende o serviço.", "due_day=10"),
        ("A nota será emitida no dia 1º e paga até o dia 15 (quinze) de cada mês.", "due_day=15"),
        ("O pagamento será feito em até 30 (trinta) dias da emissão da nota.", "due_days=30"),
        ("Prazo\n01/03/2027 a 28/02/2029", "start_date=2027-03-01 end_date=2029-02-28"),
        ("TERMO ADITIVO\nFica o contrato prorrogado por mais 12 (doze) meses.", "term_months=12"),
        ("O contrato poderá ser prorrogado por mais 12 meses.", ""),
        ("Entra em vigor em 01/04/2027 e permanecerá válido por 24 meses.", "start_date=2027-04-01 term_months=24"),
        ("Vigerá por 12 meses, sendo renovado por iguais e sucessivos períodos.", "term_months=12 auto_renews=True"),
        ("Vigerá por 12 meses e será renovado por sucessivos períodos mediante aditivo.", "term_months=12"),
        ("Renovação\tAutomática", "auto_renews=True"),
        ("A renovação automática não se aplica.", "auto_renews=False"),
        (
            "The term continues for twenty-four (24) months. It renews for successive one-year terms.",
            "term_months=24 auto_renews=True",
        ),
        ("Fees are payable within thirty (30) days of the invoice date.", "due_days=30"),
        ("As faturas vencem no dia 10. A taxa de implantação será paga em até 15 dias.", "due_day=10"),
        ("Pagamento: 28 DDL", "due_days=28"),
        ("Os valores são corrigidos anualmente pelo IGPM ou, na sua falta, pelo INPC.", "adjustment_index=IGP-M"),
        ("Os valores em atraso serão corrigidos pelo INPC.", ""),
        ("O sigilo vigora por 5 anos, ou por prazo indeterminado para dados pessoais.", ""),
        ("A implantação ocorrerá no prazo de 2 meses. Proposta válida até 20/02/2027.", ""),
        ("Os preços serão reajustados a cada 12 meses, a partir de 01/02/2028.", ""),
        ("Recife, 3 de fevereiro de 2027.", ""),
        (
            "Este contrato entra em vigor na data de sua assinatura.\nRecife, 3 de fevereiro de 2027.",
            "start_date=2027-02-03",
        ),
        (
            "TERMO ADITIVO\nA partir de 01/08/2027, a mensalidade passa a ser de R$ 900.\nEste aditivo entra em vigor "
            "na data de sua assinatura.\nRecife, 3 de julho de 2027.",
            "start_date=2027-08-01",
        ),
        (
            "The agreement is effective March 1, 2027 for a 24-month term and renews automatically. Terms: net 45.",
            "start_date=2027-03-01 term_months=24 auto_renews=True due_days=45",
        ),
    ],
)
def test_reads_the_terms_of_a_document(text, expected):
    draft = read_terms(as_file(text), TODAY)
    assert (found(draft), draft.questions) == (expected, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("coloca a Vetor no plano Essencial a partir de março, vencimento dia 10", "start_date=2027-03-01 due_day=10"),
        (
            "começa mês que vem, por 12 meses, reajuste pelo IPCA",
            "start_date=2027-02-01 term_months=12 adjustment_index=IPCA",
        ),
        ("a partir de hoje até dezembro", "start_date=2027-01-15 end_date=2027-12-31"),
        ("muda o vencimento para o dia 20", "due_day=20"),
        ("muda o vencimento do dia 10 para o dia 20", "due_day=20"),
        ("o início é 15/03/2027", "start_date=2027-03-15"),
        ("50% de desconto por 3 meses", ""),
        ("R$ 500 por mês com 10 boletos", ""),
    ],
)
def test_reads_the_terms_of_a_message(text, expected):
    draft = read_terms(Document.typed(text), TODAY)
    assert (found(draft), draft.questions) == (expected, [])


@pytest.mark.parametrize(
    ("text", "path", "answers"),
    [
        ("Início em 01/03/2027. A vigência começa em 01/04/2027.", "start_date", ["2027-03-01", "2027-04-01"]),
        ("The term starts on 03/04/2027.", "start_date", ["2027-04-03", "2027-03-04"]),
        ("Início em 10 de março.", "start_date", ["2027-03-10"]),
        ("Vigência de 12 meses a contar da assinatura.", "start_date", []),
        ("Vigência de 12 meses, de 01/03/2027 a 28/02/2029.", "end_date", ["2029-02-28", "2028-02-29"]),
        ("Vigência de 01/03/2027 a 28/02/2026.", "end_date", []),
        ("O pagamento vence no 5º (quinto) dia útil.", "due_day", [5, None]),
        ("Vencimento dia 10. As faturas vencem no dia 20.", "due_day", [10, 20]),
    ],
)
def test_asks_when_a_term_is_in_doubt(text, path, answers):
    (question,) = read_terms(as_file(text), TODAY).questions
    assert (question.path, [option.edits[0].value for option in question.options]) == (path, answers)


def test_points_at_a_value_across_a_line_break():
    text = "CLÁUSULA 5ª – VIGÊNCIA. Este contrato vigora de 01/02/2027 a\n31/01/2029."
    evidence = read_terms(as_file(text, "pdf"), TODAY).evidence["end_date"]
    assert (evidence.quote, text[evidence.start : evidence.end]) == ("31/01/2029", "31/01/2029")


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Vigência de 1 ano e 6 meses.", "term_months"),
        ("Vigorará por 12 meses ou até a entrega final, o que ocorrer primeiro.", "term_months"),
        ("O prazo mínimo é de 18 meses.", "term_months"),
        ("Vigência de 6 meses, no mínimo.", "term_months"),
        ("Fidelidade de 12 meses.", "term_months"),
        ("O prazo de permanência mínima vai até 30/06/2028.", "end_date"),
        ("O acordo é celebrado por 36 meses.", "term_months"),
        ("O contrato tem vigência semestral.", "term_months"),
        ("Este contrato vigorará por 90 (noventa) dias.", "term_months"),
        ("Vigência de 2,5 anos.", "term_months"),
        ("Vigora até a conclusão da obra.", "term_months"),
        ("A renovação automática fica proibida.", "auto_renews"),
        ("A prorrogação automática é expressamente proibida.", "auto_renews"),
        ("A renovação automática é facultativa.", "auto_renews"),
        ("A renovação automática por novo período não se dará.", "auto_renews"),
        ("A permanência mínima é de 18 meses.", "term_months"),
        ("Vigência de 12 meses, e mais 6 de transição.", "term_months"),
        ("O prazo é de 24 meses ou até a conclusão da obra.", "term_months"),
        ("A prorrogação automática depende de aditivo.", "auto_renews"),
        ("Em nenhuma hipótese o contrato será renovado automaticamente.", "auto_renews"),
        ("A vigência inicia 45 dias a contar da assinatura.\nRecife, 3 de maio de 2027.", "start_date"),
        ("A vigência começa 10 (dez) dias a partir de 01/05/2027.", "start_date"),
        ("Vigora a partir da assinatura do termo de aceite.\nRecife, 3 de maio de 2027.", "start_date"),
        ("Início em 01/05/2027 ou na data da ativação.", "start_date"),
        ("Reajuste pelo INPC ou IPCA, o que for maior.", "adjustment_index"),
        ("Reajuste anual de 80% do IPCA.", "adjustment_index"),
        ("Os preços serão reajustados pela variação do dólar.", "adjustment_index"),
        ("As faturas vencem no décimo dia útil.", "due_day"),
        ("O pagamento ocorre no último dia do mês.", "due_day"),
        ("Pagamento em 30 dias fora o mês.", "due_days"),
    ],
)
def test_asks_about_a_clause_that_it_did_not_read_to_the_end(text, path):
    draft = read_terms(as_file(text), TODAY)
    (question,) = draft.questions
    assert (question.code, question.path, found(draft)) == ("terms.unread", path, "")
    assert question.evidence.quote == text.split("\n")[0]


def test_an_unread_term_offers_the_months_that_it_names():
    (question,) = read_terms(as_file("O acordo é celebrado por 3 anos."), TODAY).questions
    assert [option.edits[0].value for option in question.options] == [36, None]


def test_half_a_year_counts():
    assert found(read_terms(as_file("Vigora por dois anos e meio."), TODAY)) == "term_months=30"


CLAUSE = (
    "1.1. O contrato vigora por 36 (trinta e seis) meses a partir de 2 de maio de 2027, e a fatura vence no dia 20."
)


@pytest.mark.parametrize("at", [at for at, letter in enumerate(CLAUSE) if letter == " "][1:])
def test_a_page_break_anywhere_changes_nothing(at):
    pages = [Page(1, CLAUSE[:at]), Page(2, CLAUSE[at + 1 :] + "\n1.2. O foro é o de Recife.")]
    draft = read_terms(Document("a.pdf", "0" * 64, "pdf", pages), TODAY)
    assert found(draft) == "start_date=2027-05-02 term_months=36 due_day=20"
    for evidence in draft.evidence.values():
        assert evidence.quote.startswith(pages[evidence.page - 1].text[evidence.start : evidence.end])
        assert evidence.start < evidence.end


@pytest.mark.parametrize("width", range(24, 80, 5))
def test_a_narrow_column_changes_nothing(width):
    filler = "1.2. A contratada manterá o suporte em dias úteis e responderá aos chamados que receber do cliente."
    text = "\n".join(textwrap.fill(clause, width) for clause in (filler, filler, CLAUSE, filler, filler))
    assert found(read_terms(as_file(text, "pdf"), TODAY)) == "start_date=2027-05-02 term_months=36 due_day=20"
