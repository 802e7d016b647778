"""What a metric's name tells: which metric some words mean, and whether it counts money or a level."""

from collections.abc import Iterable
from functools import lru_cache

from aira_chat.language import stems as language
from aira_chat.language.words import words
from aira_chat.schemas.records import Charge

_LINKS = set("a o as os de da do das dos em no na por e of the per in mes month quantidade qtd qtde numero".split())
_MONEY = (
    "valor venda faturamento faturado receita gmv tpv aum saldo transacionado recuperado repasse montante real brl "
    "usd eur amount value sale revenue balance collected spend"
)
_MEASURES = (
    "kg g t tonelada ton km m m2 m3 l litro liter gb tb mb kwh mwh ha hectare hora hour h minuto minute min "
    "peso weight distancia distance area armazenamento storage trafego traffic"
)
# Things that a customer has, rather than things that happen.
_LEVELS = (
    "usuario licenca assento colaborador funcionario empregado vida beneficiario aluno atendente agente vendedor "
    "operador motorista profissional membro assinante veiculo caminhao carro loja filial dispositivo terminal camera "
    "chip linha ramal sensor equipamento maquina servidor leito imovel conta contato user licence license seat "
    "employee member student agent subscriber vehicle truck store location branche branch device server host"
)
_STANDING = (
    "armazenado armazenada armazenamento guardado hospedado ativo ativa monitorado rastreado "
    "stored storage hosted active monitored tracked"
)


@lru_cache(maxsize=1024)
def stems(text: str) -> frozenset[str]:
    """Those of the words that tell one metric from another."""
    return frozenset(stem for word in words(text) if word not in _LINKS for stem in language.stems(word))


def metric_named(text: str, metrics: Iterable[str]) -> str | None:
    """The one metric that shares the most words with the text."""
    said = stems(text)
    ranked = sorted(((len(said & stems(metric)), stems(metric) <= said), metric) for metric in metrics)
    if not ranked or not ranked[-1][0][0] or (len(ranked) > 1 and ranked[-1][0] == ranked[-2][0]):
        return None
    return ranked[-1][1]


def counts_money(charge: Charge) -> bool | None:
    """Whether the unit prices are percentages of an amount. None when the name does not tell."""
    named = stems(charge.metric)
    if (
        charge.step >= 1
        or named & stems(_MEASURES)
        or any(tier.unit_price >= 1 or tier.package_size for tier in charge.tiers)
    ):
        return False
    return True if named & stems(_MONEY) or "$" in charge.metric else None


def is_a_level(metric: str) -> bool:
    """Whether it names a standing quantity: "veículos" and "GB armazenados" do, and "consultas de veículo" does not."""
    said = words(metric)
    named = [stem for word in said for stem in stems(word)]
    # Portuguese puts the noun first, and English last.
    nouns = named[:1] if _LINKS.intersection(said) else named[:1] + named[-1:]
    return bool(stems(_LEVELS).intersection(nouns) or stems(_STANDING).intersection(named))
