"""Reads the short answers of the guided interview. Each raises `InvalidEdit` with an example of what would do."""

import re
from collections.abc import Sequence
from decimal import Decimal

from aira_chat.errors import InvalidEdit
from aira_chat.language.amounts import Written, find_amounts
from aira_chat.language.stems import stems
from aira_chat.language.words import fold, slug, words
from aira_chat.messages import language, listed, say
from aira_chat.schemas.edits import Option

_NONE = re.compile(
    r"(?:nao|n|no|nenhum|nenhuma|nada|none|sem|pronto|done|so_isso)(?:_(?:tem|ha|mais|limite|limit|franquia|more))*|ilimitado|unlimited"
)
_WORDS = {
    "month": "mes mensal mensalmente month monthly",
    "quarter": "trimestre trimestral quarter quarterly",
    "semester": "semestre semestral semester half",
    "year": "ano anual year annual",
    "BRL": "real reais",
    "USD": "dolar dolares dollar dollars",
    "EUR": "euro euros",
    "whole": "inteiras inteiros inteiro contagem whole count",
    "fractional": "fracao fracoes fracionado medida dinheiro fractions measure money",
    "sum": "soma somado total sum",
    "last": "ultimo ultima last",
    "max": "maior maximo pico highest peak max",
    "unique": "distintos distintas unicos distinct unique",
    "graduated": "progressivo progressiva cascata graduated progressive",
    "volume": "volume",
    "minimum": "minimo piso minimum",
    "maximum": "teto maximo cap maximum",
    "whole_invoice": "tudo inteira toda whole everything",
    "usage_only": "uso consumo usage",
}
# All that may stand beside an amount. Any other word might change its meaning: "R$ 50 por loja".
_AROUND_AN_AMOUNT = re.compile(
    r"\b(?:[eao]|os|as|de|sao|ate|fica|fixos?|por|cada|unidade|unidades|inclus[oa]s?|mes|mensal|mensais|is|it|s|up|to|per|each|units?|month|included)\b"
)
_FLAT = re.compile(r"\b(?:fix[oa]s?|fechado|taxa|flat|fixed)\b")
_PACKAGE = re.compile(r"\b(?:pacotes?|blocos?|lotes?|packages?|packs?|blocks?)\b")
_FEE = re.compile(r"\b(?:valor fixo|fixo|mensalidade|fixed fee|fee)\b")
_JOINS = re.compile(r"\b(?:e|o|a|os|as|so|mais|com|somente|apenas|and|the|only|plus|with)\b")


def is_none(text: str) -> bool:
    return bool(_NONE.fullmatch(slug(text)))


def options_of(choices: Sequence[str]) -> list[Option]:
    return [Option(label=say(f"interview.{choice}"), words=_WORDS.get(choice, "").split()) for choice in choices]


def choice_in(text: str, choices: Sequence[str]) -> str:
    """By its label, its place in the list, or one of its words."""
    options, said = options_of(choices), set(words(text))
    exact = [at for at, option in enumerate(options) if slug(text) in (slug(option.label), str(at + 1))]
    near = [at for at, option in enumerate(options) if said & set(option.words) and not said & {"nao", "not", "sem"}]
    if len(exact or near) != 1:
        raise InvalidEdit(say("interview.bad_choice", choices=listed((option.label for option in options), "or")))
    return choices[(exact or near)[0]]


def _amounts(text: str, currency: str | None) -> list[Written]:
    found = find_amounts(text, language())
    if any(amount.ambiguous for amount in found):
        raise InvalidEdit(say("interview.ambiguous"))
    if re.search(r"-\s?(?:\D{0,2}\$\s?)?\d", fold(text)):
        raise InvalidEdit(say("interview.bad_amount"))
    if currency and any(amount.currency not in (None, currency) and text[amount.start] != "$" for amount in found):
        raise InvalidEdit(say("interview.other_currency", currency=currency))
    return found


def _rest(text: str, amounts: Sequence[Written]) -> str:
    rest = fold(text)
    for amount in reversed(amounts):
        rest = f"{rest[: amount.start]} {rest[amount.end :]}"
    return rest


def amount_in(text: str, currency: str | None = None) -> Decimal:
    """Money when a currency is given; otherwise a quantity, which its noun may follow. "Não" is zero."""
    if is_none(text):
        return Decimal(0)
    found = _amounts(text, currency)
    others = words(_AROUND_AN_AMOUNT.sub("", _rest(text, found)))
    if (
        len(found) != 1
        or found[0].percent
        or len(others) > (0 if currency else 1)
        or (others and re.search(r"\b(?:por|per|cada)\b", fold(text)))
    ):
        raise InvalidEdit(say("interview.bad_amount"))
    return found[0].value


def tier_in(text: str, metric: str, currency: str | None) -> dict[str, Decimal]:
    """One of "R$ 0,50", "2%", "R$ 4 por 1.000" and "R$ 25 por pacote de 100"; or "R$ 300 fixo"; or both."""
    if slug(text) in ("gratis", "isento", "free") or is_none(text):
        return {"unit_price": Decimal(0)}
    tier: dict[str, Decimal] = {}
    for part in re.split(r"\+|\b(?:mais|plus)\b", text):
        fields = _tier_part(part, metric, currency)
        if not fields or fields.keys() & tier.keys():
            raise InvalidEdit(say("interview.bad_price"))
        tier |= fields
    return tier


def _tier_part(text: str, metric: str, currency: str | None) -> dict[str, Decimal]:
    found = _amounts(text, currency)
    rest = _rest(text, found)
    others = _PACKAGE.sub("", _FLAT.sub("", _AROUND_AN_AMOUNT.sub("", rest)))
    if not set(stems(others)) <= set(stems(metric)):
        return {}
    is_per = bool(re.search(r"\b(?:por|per|cada|each)\b(?! (?:mes|month))|/", rest))
    if len(found) == 1 and found[0].percent:
        return {"unit_price": found[0].value, "per": Decimal(100)}
    if len(found) == 1 and not _PACKAGE.search(rest):
        return {"flat_fee" if _FLAT.search(rest) and not is_per else "unit_price": found[0].value}
    if len(found) == 2 and not any(amount.percent for amount in found):
        price, size = reversed(found) if _PACKAGE.search(fold(text[: found[0].start])) else found
        if size.value and not size.currency and (is_per or _PACKAGE.search(rest)):
            return {"unit_price": price.value, "package_size" if _PACKAGE.search(rest) else "per": size.value}
    return {}


def scope_in(text: str, metrics: Sequence[str], has_fee: bool) -> tuple[list[str], bool]:
    """The metrics that a limit covers, and whether it covers the fixed fee too."""
    rest, named = " ".join(words(text)), set()
    for metric in sorted(metrics, key=len, reverse=True):
        rest, count = re.subn(rf"\b{' '.join(word.removesuffix('s') + 's?' for word in words(metric))}\b", " ", rest)
        named |= {metric} if count else set()
    if named:
        if words(_JOINS.sub("", _FEE.sub("", rest))):
            raise InvalidEdit(say("interview.bad_scope", metrics=listed(metrics)))
        return [metric for metric in metrics if metric in named], has_fee and bool(_FEE.search(rest))
    try:
        return list(metrics), choice_in(text, ("whole_invoice", "usage_only")) == "whole_invoice" and has_fee
    except InvalidEdit:
        raise InvalidEdit(say("interview.bad_scope", metrics=listed(metrics))) from None
