"""What an operator says about cells: "o total é D10", "o uso é B2", "B1 = 0,35"."""

import re

from aira_chat.language.words import fold
from aira_chat.schemas.edits import Edit

_CELL = r"(?:(?:'[^'\n]{1,40}'|\w{1,40})!)?\$?[a-z]{1,2}\$?[1-9][0-9]{0,5}\b"
_CELLS = rf"(?<!\w)(?P<said>{_CELL}(?:(?:, ?| e | and ){_CELL}){{0,30}})"
_IS = r" ?(?:e|eh|sao|estao?|ficam?|is|are|[=:])? ?(?:(?:em|nas?|as?|os?|in|at|the) )?(?:(?:celulas?|cells?) )?"
_SUBJECTS = {
    "total": r"(?:total(?: mensal| geral| final)?|resultado|valor final|result)\b(?! de | of )",
    "usage": r"(?:usos?|consumos?|quantidades?|usage|quantity|quantities)\b",
}
_NUMBER, _WORDS = r"(?:r\$ ?)?[0-9][0-9.,]{0,20}(?<![.,])%?", r"[^\W\d][\w +-]{0,40}(?=[.,;\n]|$)"
_VALUE = rf"(?<![\w(;<>*/+-])(?P<cell>{_CELL})(?: ?(?:=|e|vale|is) ?(?={_NUMBER})| = )(?P<said>{_NUMBER}|{_WORDS})"
_PICK = r"\b(?:us[ae]r?|escolh[ae]r?|(?:troca|troque|mud[ae])r? para|pick|switch to) (?:o |the )?plano? "


def read_hints(text: str) -> list[Edit]:
    folded, found = fold(text), {}

    def said(match: re.Match[str]) -> str:
        return text[match.start("said") : match.end("said")].strip()

    for hint, subject in _SUBJECTS.items():
        orders = rf"\b{subject}{_IS}{_CELLS}(?![*/+(<>^])", rf"{_CELLS} {_IS}{subject}"
        if match := next(filter(None, (re.search(order, folded) for order in orders)), None):
            found[hint] = ",".join(re.findall(_CELL, said(match), re.IGNORECASE))
    for match in re.finditer(_VALUE, folded):
        found[f"value_{re.sub('[$.]', '', match['cell']).upper()}"] = said(match)
    if match := re.search(rf"{_PICK}(?P<said>{_WORDS})", folded):
        found["plan"] = said(match)
    return [Edit(path=f"hints.{hint}", value=value) for hint, value in found.items()]
