"""The usual headings of a list of customers and deals, and the field that each one names.

A field of a metric, or a discount on part of the prices, has that after a colon: "unit_price:Calls", "discount:fee".
"""

import re
from functools import lru_cache

from aira_chat.language.words import fold, words
from aira_chat.readers.parties.labels import field_of, may_be_a_name
from aira_chat.readers.parties.lexicon import NOT_THEIR_MAIL, SENT_BILLS, either, word_set

CUSTOMER_FIELDS = (
    "legal_name", "trade_name", "tax_id", "emails", "street", "number", "complement", "neighborhood", "city", "state",
    "zip_code", "country",
)  # fmt: skip
_DISCOUNT = "(?:desconto|desc|discount)"
_START, _END = "(?:inicio|de|desde|start|from)", "(?:fim|final|termino|ate|valido ate|validade|end|until)"
# Each is matched against a heading without its filler, so "Data de início do contrato" is "inicio".
_HEADINGS = {
    "plan": "plano, pacote, produto, plan, product",
    "start_date": """
        inicio(?: (?:vigencia|cobranca|faturamento))?, vigencia inicio, inicial, comeca, ativacao, a partir,
        (?:billing )?starts?
    """,
    "end_date": "(?:fim|termino|final)(?: vigencia)?, vigencia (?:fim|termino|final|ate), termina, encerramento, ends?",
    "term_months": "(?:prazo|vigencia|duracao) meses, term months",
    "renews_on": "renova, renovacao, renews, renewal",
    "lock_in_until": "fidelidade ate, lock in until",
    "due_day": "(?:dia )?(?:vencimento|venc|vencto|vcto), dia (?:pagamento|pgto|pagto), (?:due|payment|pay) day",
    "due_days": "dias (?:para )?(?:pagar|pagamento), prazo pagamento(?: dias)?, days to pay, due days, payment terms",
    "adjustment_index": "indice(?: reajuste| correcao)?, reajuste, reaj, indexador, correcao, (?:adjustment )?index",
    "fixed_fee": "(?:valor )?mensal(?:idade)?, valor fixo, preco mensal, (?:monthly|fixed) (?:fee|price)",
    "setup_fee": "(?:taxa |valor )?(?:implantacao|setup|adesao), setup fee",
    "currency": "moeda, currency",
    "discount": f"(?:valor |percentual )?{_DISCOUNT}",
    "discount:fee": f"{_DISCOUNT} (?:na |sobre a )?mensalidade, fee discount",
    "discount:usage": f"{_DISCOUNT} (?:no |sobre o )?(?:uso|consumo), usage discount",
    "discount_on": f"{_DISCOUNT} (?:sobre|on)",
    "discount_from": f"{_DISCOUNT} (?:{_START}|a partir), inicio {_DISCOUNT}",
    "discount_until": f"{_DISCOUNT} {_END}, {_END} {_DISCOUNT}",
    "discount_months": f"{_DISCOUNT} (?:meses|months), (?:meses|prazo) {_DISCOUNT}",
    "billed_to": "faturad[oa] (?:a|para), billed to",
    "purchase_order": "(?:pedido|ordem) compra, purchase order",
    "country": "pais, country",
}  # fmt: skip
DEAL_FIELDS = (
    *(name for name in _HEADINGS if ":" not in name and name != "country"),
    "discount_percent", "discount_amount", "unit_price", "included",
)  # fmt: skip
_PATTERNS = {field: re.compile(either(forms)) for field, forms in _HEADINGS.items()}
_OF_A_METRIC = {
    "unit_price": re.compile(r"(?:(?:preco|valor) (?:por|unitario)|excedente|price per|unit price) (.+)"),
    "included": re.compile(r"(?:franquia|included) (.+)"),
}
_FILLER = word_set("""
    de do da em data dt date contrato contratado contratada contract negociado negociada negotiated agreed
    r rs us brl usd eur reais
""")
_BILLS = re.compile(rf"\b{SENT_BILLS}\b")
_SELLER = re.compile(rf"\b(?:{NOT_THEIR_MAIL}|representante|gerente|comercial)\b")
_OF_THE_CUSTOMER = word_set("""
    e mail mails email emails endereco correio eletronico address de do da para p s cliente empresa contato principal
    secundario alternativo adicional copia cc fiscal corporativo obrigatorio customer client company contact primary
""")


@lru_cache(maxsize=4096)
def field_named(heading: str) -> str | None:
    if field := field_of(heading) or ("tax_id" if words(heading) == ["cpf"] else None):
        return field
    bare = " ".join(word for word in words(heading[:80]) if word not in _FILLER)
    if field := next((field for field, pattern in _PATTERNS.items() if pattern.fullmatch(bare)), None):
        return _sized(field, heading)
    metrics = (f"{field}:{found[1]}" for field, pattern in _OF_A_METRIC.items() if (found := pattern.fullmatch(bare)))
    return next(metrics, None)


def _sized(field: str, heading: str) -> str:
    """A discount's heading may tell whether its bare numbers are percentages or money."""
    name, colon, scope = field.partition(":")
    if name == "discount" and re.search(r"%|percent", fold(heading)):
        return f"discount_percent{colon}{scope}"
    return "discount_amount" if name == "discount" and re.search(r"\$|reais|\bbrl", fold(heading)) else field


def fields_of(headings: list[str], groups: list[str]) -> list[str | None]:
    """`groups` are the headings above them, in a list that has two rows of them."""
    fields: list[str | None] = []
    for at, (heading, group) in enumerate(zip(headings, groups, strict=True)):
        is_qualified = (field_named(group) or "").startswith("discount") or _SELLER.search(fold(group))
        field = (group and field_named(f"{group} {heading}")) or (None if is_qualified else field_named(heading))
        is_second = field in fields and field in CUSTOMER_FIELDS and field not in ("emails", "number")
        fields.append(None if is_second or _is_anothers(headings, at, field in fields) else field)
    if "legal_name" not in fields and (names := [at for at, each in enumerate(headings) if may_be_a_name(each)]):
        fields[names[0]] = "legal_name"
    numbers = [at for at, field in enumerate(fields) if field == "number"]  # a "Nº" before the street numbers the rows
    street = fields.index("street") if "street" in fields else 0
    kept = [at for at in numbers if at > street] or [at for at in numbers if at]
    return [None if at in numbers and at not in kept[:1] else field for at, field in enumerate(fields)]


def _is_anothers(headings: list[str], column: int, is_repeated: bool) -> bool:
    """ "E-mail do vendedor", or a second plain "E-mail" that follows the column "Vendedor"."""
    heading = headings[column]
    said = words(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", heading))
    if field_of(heading) == "emails" and any(word.isalpha() for word in set(said) - _OF_THE_CUSTOMER):
        return not _BILLS.search(" ".join(said))
    if words(heading) == ["cpf"] and any(field_of(each) == "tax_id" for each in headings):
        return True  # beside a CNPJ, it may be the contact's
    return is_repeated and any(_SELLER.search(fold(label)) for label in headings[max(column - 2, 0) : column])


def is_sellers(heading: str) -> bool:
    return bool(_SELLER.search(fold(heading)))
