"""Numbers spelled out or implied by a word, in Portuguese and English. Words are folded (lower case, no accents)."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal


def _counting(names: str, first: int, step: int) -> dict[str, int]:
    return {name: first + step * index for index, forms in enumerate(names.split()) for name in forms.split("/")}


VALUES = {
    **_counting("zero um/uma/hum dois/duas tres quatro cinco seis sete oito nove dez onze doze treze", 0, 1),
    **_counting("catorze/quatorze quinze dezesseis dezessete dezoito dezenove", 14, 1),
    **_counting("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa", 20, 10),
    **_counting("cem/cento duzentos/duzentas trezentos/trezentas quatrocentos/quatrocentas", 100, 100),
    **_counting("quinhentos/quinhentas seiscentos/seiscentas setecentos/setecentas", 500, 100),
    **_counting("oitocentos/oitocentas novecentos/novecentas", 800, 100),
    **_counting("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen", 1, 1),
    **_counting("sixteen seventeen eighteen nineteen", 16, 1),
    **_counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
}
SCALES = {
    **_counting("mil/thousand", 10**3, 0),
    **_counting("milhao/milhoes/million/millions", 10**6, 0),
    **_counting("bilhao/bilhoes/billion/billions", 10**9, 0),
}
_JOINERS = {"e", "and", "-", ","}
_FREE = (
    "gratis gratuit* isen* cortesia brinde inclu* bonific* carencia livre* nada zer* sem nao nenhum* dispensad* "
    "ilimitad* cobre cobrem cobrindo cobert* de_graca nossa_conta conta_da_casa (na|da)_franquia "
    "free waive* complimentary not nothing none unlimited cover* on_us no_(extra_)?(cost|charge|fee)s?"
)
# Words that stand for a number. A second value is the same word as a percentage: "metade" is 50% off.
_NUMBER_WORDS = {
    _FREE: ("0", "100"),
    "um uma one unic* single": ("1",),
    "metade meia meio half halve*": ("0.5", "50", "2"),
    "dobr* duplic* doubl* twice": ("2", "100"),
    "tripl*": ("3", "200"),
    "par couple": ("2",),
    "terco trimestr* quarter*": ("3",),
    "quadrupl*": ("4",),
    "meia_duzia half_a_dozen semestr*": ("6",),
    "dezena*": ("10",),
    "duzia* dozen* ano anual year annual": ("12",),
    "cento centena* hundred": ("100",),
    "milhar* milheiro* thousand cpm": ("1000",),
    "milhao million": ("1000000",),
}
_WORD_PATTERNS = {
    r"\b(?:" + "|".join(listed.split()).replace("*", "[a-z]*").replace("_", r"\s+") + r")\b": values
    for listed, values in _NUMBER_WORDS.items()
}
_ORDINAL_STEMS = {
    1: "primeir segund terceir quart quint sext setim oitav non",
    10: "decim vigesim trigesim quadragesim quinquagesim sexagesim septuagesim octogesim nonagesim",
    100: "centesim ducentesim trecentesim quadringentesim quingentesim",
    1000: "milesim",
}
_ENGLISH_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ORDINALS = {
    stem + ending: scale * digit
    for scale, stems in _ORDINAL_STEMS.items()
    for digit, stem in enumerate(stems.split(), 1)
    for ending in ("o", "a")
} | {word: value for value, word in enumerate(_ENGLISH_ORDINALS.split(), 1)}
_ORDINAL = rf"(?:\b(?:{'|'.join(_ORDINALS)})\b ?){{1,3}}"


def _room_after(value: int) -> int:
    """What may still be added: 99 after "duzentos", 9 after "vinte", nothing after "doze"."""
    return 99 if value >= 100 else 9 if value >= 20 else 0


def read_whole(tokens: Sequence[str], start: int) -> tuple[int, int] | None:
    """The longest number spelled from `start`, and the index after it."""
    total, group, room, scale, end = 0, 0, 999, 10**12, start
    index = start
    while index < len(tokens):
        word = tokens[index]
        if word in VALUES and (end == start or 0 < VALUES[word] <= room):
            group, room = group + VALUES[word], _room_after(VALUES[word])
        elif word == "hundred" and 0 < group < 100:
            group, room = group * 100, 99
        elif word in SCALES and SCALES[word] < scale and (group or SCALES[word] == 1000):
            scale = SCALES[word]
            total, group, room = total + (group or 1) * scale, 0, 999
        elif word in _JOINERS and index == end > start and (word != "," or not group):
            index += 1
            continue
        else:
            break
        index = end = index + 1
    return (total + group, end) if end > start else None


def find_ordinals(text: str, start: int, end: int) -> Iterator[tuple[Decimal, int, int]]:
    """Each value with its place. "Décimo primeiro" is 10 + 1."""
    for match in re.compile(_ORDINAL).finditer(text, start, end):
        yield Decimal(sum(_ORDINALS[word] for word in match[0].split())), *match.span()


def find_implied(text: str, start: int, end: int) -> Iterator[tuple[Decimal, int, int]]:
    """Every value that a word such as "dobro" or "grátis" may stand for, with its place."""
    for pattern, values in _WORD_PATTERNS.items():
        for match in re.compile(pattern).finditer(text, start, end):
            yield from ((Decimal(value), *match.span()) for value in values)
