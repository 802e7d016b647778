"""Whole numbers spelled out, in Portuguese and English. Words are folded (lower case, no accents)."""

from collections.abc import Sequence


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
