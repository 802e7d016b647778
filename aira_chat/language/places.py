"""Brazil's municipalities, and which state a CEP belongs to."""

from bisect import bisect_right
from functools import cache
from pathlib import Path

from aira_chat.language.words import words

# Where each state's range of CEPs begins, by the first five digits.
_CEP_STARTS = {
    1000: "SP", 20000: "RJ", 29000: "ES", 30000: "MG", 40000: "BA", 49000: "SE", 50000: "PE", 57000: "AL", 58000: "PB",
    59000: "RN", 60000: "CE", 64000: "PI", 65000: "MA", 66000: "PA", 68900: "AP", 69000: "AM", 69300: "RR", 69400: "AM",
    69900: "AC", 70000: "DF", 72800: "GO", 73000: "DF", 73700: "GO", 76800: "RO", 77000: "TO", 78000: "MT", 79000: "MS",
    80000: "PR", 88000: "SC", 90000: "RS",
}  # fmt: skip
# The largest capitals, whose neighbourhoods often share a name with a town of their state.
_CAPITAL_CEPS = {
    range(1000, 6000): "sao paulo", range(8000, 8500): "sao paulo", range(20000, 23800): "rio de janeiro",
    range(30000, 32000): "belo horizonte", range(40000, 42600): "salvador", range(50000, 53000): "recife",
    range(60000, 61600): "fortaleza", range(80000, 83000): "curitiba", range(90000, 92000): "porto alegre",
}  # fmt: skip
_STARTS = list(_CEP_STARTS)
CAPITALS = frozenset(
    "aracaju,belem,belo horizonte,brasilia,cuiaba,curitiba,florianopolis,fortaleza,goiania,joao pessoa,macapa,"
    "maceio,manaus,"
    "natal,porto alegre,porto velho,recife,rio de janeiro,salvador,sao luis,sao paulo,teresina,vitoria".split(",")
)  # less those whose names are common for neighbourhoods


def state_of_cep(cep: str) -> str | None:
    index = bisect_right(_STARTS, int(cep[:5]))
    return _CEP_STARTS[_STARTS[index - 1]] if index else None


def capital_of_cep(cep: str) -> str | None:
    return next((city for ceps, city in _CAPITAL_CEPS.items() if int(cep[:5]) in ceps), None)


def may_have_cep(city: str, cep: str) -> bool:
    return state_of_cep(cep) in states_with(city) and capital_of_cep(cep) in (None, " ".join(words(city)))


@cache
def _municipalities() -> dict[str, list[str]]:
    states: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("municipalities.txt").read_text("ascii").splitlines()[1:]:
        for name in line[3:].split(","):
            states.setdefault(name, []).append(line[:2])
    return states


def states_with(city: str) -> list[str]:
    """The states that have a municipality of this name."""
    return _municipalities().get(" ".join(words(city)), [])
