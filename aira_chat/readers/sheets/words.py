"""What a label's words say of its cell."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from aira_chat.language.words import fold, words

PARAMETER = frozenset({"price", "factor", "bound", "pick", "setup"})
SURE = 3  # the lean of a label that is surely usage
_LONGEST = 200
_PERIODS = ("year", "semester", "quarter", "month")
_CURRENCIES = {
    "BRL": r"r\$|\bbrl\b|\breais\b",
    "EUR": r"€|\beur\b|\b(?:em|in) euros?\b",
    "GBP": r"£|\bgbp\b",
    "USD": r"\$|\busd\b|\b(?:em|in) doll?ar",
}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    lexicon = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
    return {
        tag: re.compile(
            r"\b(?:{})\b".format("|".join(fold(entry).strip().replace("*", r"\w*") for entry in text.split(",")))
        )
        for tag, text in lexicon.items()
    }


@lru_cache(maxsize=4096)
def tags(label: str) -> frozenset[str]:
    """The lexicon's tags, and `plural` and `currency`. A remark in brackets counts only as a unit or a switch."""
    patterns, label = _patterns(), label[:_LONGEST]
    main, whole = re.sub(r"\([^()]*\)", " ", label), " ".join(words(label))
    core = patterns["noise"].sub("", " ".join(words(re.sub(r"/\s*(m[eê]s|month|mo|ano|year)\b", "", main, flags=re.I))))
    core = " ".join(core.split()) or " ".join(words(label))
    found = {tag for tag, pattern in patterns.items() if pattern.search(core)} - {"noise", "generic"}
    found |= {tag for tag in ("measure", "pick", "caveat", "constant", *_PERIODS) if patterns[tag].search(whole)}
    if currency_in(label):
        found.add("currency")
    if ("%" in label and not re.search(r"\d ?%", label)) or re.search(r"\$ ?/ ?(?!m[eê]s|mo)|(?i:valor|vlr) ?/", label):
        found.add("price")
    if core in ("de", "para") or (
        re.match(r"(valor|vlr)\b", core) and found & {"measure", "part"} and "money" not in found
    ):
        found.add("price")  # a column of lower bounds, or "valor da hora"
    if any(
        len(word) > 2 and word.endswith("s") and word[-2] != "s"
        for word in core.split()[:3]
        if word not in ("dos", "das")
    ):
        found.add("plural")
    if not patterns["generic"].sub("", core).strip():
        found.add("generic")
    return frozenset(found)


def speaks_of(tag: str, text: str) -> bool:
    """A quick first look, for searching every cell of a large sheet."""
    return bool(_patterns()[tag].search(fold(text[:_LONGEST]).replace("-", " ")))


def lean(found: frozenset[str]) -> int:
    """How much a label sounds like usage, from -6 to 4."""
    if found & PARAMETER:
        return -6
    if "one" in found and "plural" not in found:  # "Km rodado" may be a distance or its price
        return 2 - 2 * ("part" in found)
    strength = SURE + 1 if found & {"count", "used", "money"} else SURE if found & {"measure", "plural"} else 0
    return strength - 2 * ("part" in found)


def currency_in(text: str) -> str | None:
    """Number formats write a currency as `[$R$-416]`, and a mere locale as `[$-416]`."""
    text = fold(text).replace("[$", "")
    return next((code for code, pattern in _CURRENCIES.items() if re.search(pattern, text)), None)


def period_in(label: str) -> str | None:
    found = [period for period in _PERIODS if period in tags(label)]
    return found[0] if len(found) == 1 else None
