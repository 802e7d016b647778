"""Whose a document is, and which documents a question names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from aira_chat.knowledge.lexicon import Phrase, Word, pointer, split, word_list
from aira_chat.language.names import PLAIN_FORM
from aira_chat.language.tax_ids import find_cnpjs
from aira_chat.language.words import fold, words

SOMEONE = "_"  # stands in a question for a name that has been understood
_CAPITAL = r"[A-ZÀ-Ú0-9][\w&'-]{0,30}"
_NAME = rf"\b{_CAPITAL}(?:(?: ?\n| )(?:(?:d[aeo]s?|e|&) )?{_CAPITAL}){{0,7}}"
_COMPANY = re.compile(rf"({_NAME}),?\s(?i:{PLAIN_FORM})\b|({_NAME})[ ,(–-]{{1,3}}(?:inscrit|CNPJ)")
_LABELLED = re.compile(rf"(?i:raz[aã]o social|cliente|contratante|customer|client)[:\t]\s{{0,3}}({_NAME})")
_TRADE_NAME = re.compile(rf"(?i:nome fantasia|trading as|d/b/a)\W{{1,4}}({_NAME})")
_ORDINALS = ("primeir|first", "segund|second", "terceir|third", "quart|fourth", "quint|fifth", "sext|sixth")
_OPENING = 4_000  # the parties come first; a company named further on is somebody else


@dataclass(frozen=True)
class Identity:
    """`general` is a document about no one customer, such as a policy. `amendment` counts from 1, and is 0 for none."""

    names: list[str]
    cnpjs: list[str]
    general: bool
    amendment: int


def identify(file_name: str, text: str, customer: tuple[str, str] | None) -> Identity:
    opening, title = text[:_OPENING], fold(text.strip()[:150]).partition("\n\n")[0]
    names = [PurePath(file_name).stem, *_TRADE_NAME.findall(opening)]
    if customer:
        return Identity([customer[1], *names], [customer[0]], False, _amendment(title))
    companies = ["".join(found) for found in _COMPANY.findall(opening)]
    labelled = _LABELLED.findall(opening)
    cnpjs = cnpjs_in(opening)
    headline = title.partition("\n")[0]
    is_guidance = pointer("guidance").search(f"{headline} {' '.join(words(file_name))}")
    is_someones = companies or cnpjs or labelled or _amendment(title) or "contratante" in fold(text)
    if not pointer("agreement").match(headline) and (is_guidance or not is_someones):
        return Identity([], [], True, 0)
    return Identity(list(dict.fromkeys([*companies, *labelled, *names])), cnpjs, False, _amendment(title))


def cnpjs_in(text: str) -> list[str]:
    return sorted({found.value for found in find_cnpjs(text, expected=True) if found.value})


def _amendment(title: str) -> int:
    found = pointer("amendment").search("\n".join(title.splitlines()[:2]))
    if not found:
        return 0
    before, after = title[: found.start()], title[found.end() :]
    if digits := re.search(r"\b(\d{1,2})[oa°]? (?:termo )?$", before) or re.match(
        r" (?:no?\W{0,3})?(\d{1,2})\b", after
    ):
        return int(digits[1]) or 1
    return next((rank for rank, ordinal in enumerate(_ORDINALS, 1) if re.search(ordinal, before)), 1)


def name_words(name: str) -> list[str]:
    return [word.text for word in split(name, "pt") if word.text not in word_list("pt", "legal")]


class Mentions:
    """The words of a question that may be a name. Most names are made of ordinary words, so this is wary."""

    def __init__(self, question: str, phrases: Sequence[Phrase]) -> None:
        self._question = question
        ignored = word_list("pt", "glue") | word_list("pt", "legal")
        self.words = [word for phrase in phrases for word in phrase.words if word.text not in ignored]
        self._unknown = {word for phrase in phrases if not phrase.known for word in phrase.words}
        self._topical = {word for phrase in phrases if phrase.topics for word in phrase.words}
        self._shouted = not re.search(r"\b[a-zà-ú]", question)

    def is_capitalised(self, word: Word) -> bool:
        opens_sentence = self._question[: word.start].rstrip(" \"'“(")[-1:] in ("", ".", "?", "!", "\n")
        return self._question[word.start].isupper() and not opens_sentence and not self._shouted

    def of(self, name: str) -> tuple[Word, ...]:
        """The longest run of the question's words that stands for this name and for no other company."""
        parts, best = name_words(name), tuple[Word, ...]()
        for at, word in enumerate(self.words):
            for offset in (offset for offset, part in enumerate(parts) if part == word.text):
                pairs = list(zip(self.words[at:], parts[offset:], strict=False))
                size = next((index for index, (one, part) in enumerate(pairs) if one.text != part), len(pairs))
                run = tuple(self.words[at : at + size])
                if size > len(best) and self._identifies(run, parts[:offset]) and not self._goes_on(at, run, parts):
                    best = run
        return best

    def _identifies(self, run: tuple[Word, ...], skipped: list[str]) -> bool:
        trades = word_list("pt", "trades")
        own = [word for word in run if word.text not in trades and not word.text.isdigit()]
        if not own:
            return len(run) > 1 and not skipped and self.is_capitalised(run[0])
        if any(self.is_capitalised(word) and (word not in self._topical or len(run) > 1) for word in own):
            return True
        leads = all(part in trades or not self._could_name(part) for part in skipped)
        if len(run) > 1:
            return any(word in self._unknown for word in own) or (leads and not self._topical.issuperset(run))
        return leads and own[0] in self._unknown and len(own[0].text) > 2

    @staticmethod
    def _could_name(part: str) -> bool:
        return part not in word_list("pt", "filler") and not part.isdigit() and not pointer("amendment").match(part)

    def _goes_on(self, at: int, run: tuple[Word, ...], parts: list[str]) -> bool:
        """Whether a word beside the run makes it another company's name: "Alfa Sul" is not "Alfa Norte"."""
        after = at + len(run)
        pairs = [(self.words[at - 1], self.words[at - 1].end, run[0].start)] if at else []
        pairs += [(word, run[-1].end, word.start) for word in self.words[after : after + 1]]
        for word, left, right in pairs:
            if word.text in parts or self._question[left:right] != " ":
                continue
            introduces = word.start < run[0].start and run[0].text == parts[0]  # "Grupo Alfa", "Cliente Alfa"
            if introduces and word.text in word_list("pt", "trades") | word_list("pt", "filler"):
                continue
            if self.is_capitalised(word) and not self._question[word.start : word.end].isupper():
                return True
            bare = len(run) == 1 and len(parts) > 1 and not self.is_capitalised(run[0])
            if bare and word.start > run[0].start and word in self._unknown and not is_verb(word.text):
                return True
        return False


def is_verb(word: str) -> bool:
    """By its ending alone. An unknown verb or adverb says less about what is asked than an unknown noun."""
    return bool(re.search(r"..(?:[aei]r|[aei]rem|[aei]mos|ou|am|ndo|[ai]d[oa]s?|[ae]sse|mente|ed|ing|ly)$", word))
