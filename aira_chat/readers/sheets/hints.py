"""What an operator says about cells: "o total é D10", "o uso é B2", "B1 = 0,35"."""

import re

from aira_chat.schemas.edits import Edit
from aira_chat.text import fold

_CELL = r"(?:(?:'[^'\n]{1,40}'|\w{1,40})!)?\$?[a-z]{1,2}\$?[1-9][0-9]{0,5}\b"
_CELLS = rf"(?<!\w)(?P<cells>{_CELL}(?:(?:, ?| e | and ){_CELL}){{0,30}})"
_IS = r" ?(?:e|eh|sao|esta|estao|fica|ficam|is|are|[=:])? ?(?:(?:em|na|nas|a|as|o|os|in|at|the) )?(?:(?:celulas?|cells?) )?"
_SUBJECTS = {
    "total": r"(?:total(?: mensal| geral| final)?|resultado|valor final|result)\b(?! de | of )",
    "usage": r"(?:usos?|consumos?|quantidades?|usage|quantity|quantities)\b",
}


def read_hints(text: str) -> list[Edit]:
    folded, found = fold(text), {}
    for hint, subject in _SUBJECTS.items():
        match = re.search(rf"\b{subject}{_IS}{_CELLS}(?![*/+(<>^])", folded) or re.search(
            rf"{_CELLS} {_IS}{subject}", folded
        )
        if match:
            start = match.start("cells")
            found[hint] = ",".join(
                text[start + m.start() : start + m.end()] for m in re.finditer(_CELL, match["cells"])
            )
    for match in re.finditer(
        rf"(?<![\w(;<>*/+-])({_CELL}) ?(?:=|e|vale|is) ?((?:r\$ ?)?[0-9][0-9.,]{{0,20}}(?<![.,])%?)", folded
    ):
        found[f"value_{match[1].upper().replace('$', '').replace('.', '')}"] = match[2]
    for match in re.finditer(rf"(?<![\w(;<>*/+-])({_CELL}) = ([^\W\d][\w +-]{{0,40}})(?:[.,;\n]|$)", folded):
        found[f"value_{match[1].upper().replace('$', '').replace('.', '')}"] = text[
            match.start(2) : match.end(2)
        ].strip()
    if match := re.search(
        r"\b(?:us[ae]r?|escolh[ae]r?|(?:troc|troqu|mud)[ae]r? para|pick|switch to) (?:o |the )?plano? (\w[\w +-]{0,40})",
        folded,
    ):
        found["plan"] = text[match.start(1) : match.end(1)].strip()
    return [Edit(path=f"hints.{hint}", value=value) for hint, value in found.items()]
