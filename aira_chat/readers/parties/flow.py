"""A document's text in the order and shape that a person reads it, each character still knowing its place."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from aira_chat.documents.document import Document, Page
from aira_chat.language.names import has_form
from aira_chat.language.words import fold
from aira_chat.readers.parties.labels import is_label
from aira_chat.readers.parties.tables import untabled
from aira_chat.readers.parties.traced import BLANK, Traced, joined
from aira_chat.schemas.evidence import Evidence

_FURNITURE = re.compile(
    r"\b(?:pag(?:ina|e)?|fls?|folha)\.? ?\d{1,3} ?(?:/|de|of) ?\d{1,3}\b|^\W{0,4}pag(?:ina|e)?\.? \d{1,3}\W{0,4}$"
    r"|envelope id|^rubricas?\b|^(?:https?://|www\.)\S+\s*\d*$|diario oficial d.{0,80}\bano [ivxl]+\b|^\f$"
)
_LETTER = r"[^\W\d_]"
_NO_LABEL = r"(?![^\n:]{1,30}:)"
_MENDS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^\[?\d\d?/\d\d?(?:/\d{2,4})?,? \d\d?:\d\d(?::\d\d)?\]? (?:- )?[^:\n]{1,40}: ", ""),  # a chat's stamps
        (r"^(?:> ?)+|^#{1,6} |[*`]|(?<![\w_])__?(?=[^\W_])|(?<=[^\W_])__?(?![\w@])"
         r"|[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]", ""),
        (r"(?<=[^\W\d]) ?[._]{2,80} ?(?=:)|(?<=:) ?[._]{3,80}(?= ?[^\W_])", ""),  # dot leaders
        (r"(?<=[^\W\d]{3}[:;=])(?=[A-ZÀ-Þ])|(?<=\d;)(?=[A-ZÀ-Þ])", " "),  # gazettes save on spaces
        (r"[ \t]{1,9}(?=\d\d?\) [A-ZÀ-Þ][^\n:]{1,25}:)", "\n"),  # a form's numbered fields, several to a line
        (r"[ \t]+", " "),
        (r"^ | $", ""),
        (r"(?i:(?<=^raz[ãa]o social)|(?<=^nome fantasia)|(?<=^nome empresarial))(?: -)? (?=[A-ZÀ-Þ])(?!CNPJ|CPF)",
         ": "),
        (rf"(?<={_LETTER}{_LETTER})-\n(?=[a-zà-ÿ]|[A-ZÀ-Þ]{{3}})(?!LTDA|EPP|CEP|CNPJ)", ""),
        (r"(?<=[\dA-Z][./-])\n{1,2}(?=\d+(?:[./-]\d|\b(?![.)ºª°])|\.(?!\s*\w)))(?!\d{1,2}\.\d{1,2}\b)"
         r"|(?<=\d{4}-)\n{1,2}(?=\d\d)", ""),
        (rf"(?:(?<=,)|(?<=\b[dD][aeoAEO])|(?<=\b[dD][aoAO][sS])|(?<= [eE&])|(?<=[nN][º°]))\n{{1,3}}{_NO_LABEL}", " "),
        (rf"(?:(?<= Rua)|(?<= Avenida)|(?<= Av\.)|(?<= Alameda)|(?<= Travessa)|(?<= Rodovia)|(?<= Praça)|(?<= Estrada))"
         rf"\n{_NO_LABEL}", " "),
        (r"(?<=[^\n]{30}[^\n.:;!?])\n{1,3}(?=[a-zà-ÿ])(?![^\n:]{1,30}:|\S+@|\w\))", " "),
        (r"\n{3,}", "\n\n"),
    )
]  # fmt: skip
_SPACED_OUT = re.compile(
    r"(?<![^\s(“\"])(?:[^\sa-z] {1,3}){5,200}[^\sa-z](?![^\s,.;:)”\"])|(?<!\S)(?:\S {1,3}){5,200}\S(?!\w)"
)
_DOUBLE_SPACING = re.compile(r"(?<=[^\n]{44}[^\n.;!?])\n\n")
_ALIGNED = re.compile(r"^(?:[-•] )?([^\W\d][^\n:]{0,24}?)( {2,80}| [-–] | ?\.{3,80} ?)([^\W_]\S*)", re.MULTILINE)
_FILLED_IN = re.compile(  # "03 Bairro ____Centro____", with the value written on the form's rule
    r"(?:^|(?<=__) {1,20})(?:\d\d?[).]? )?([^\W\d_][^\n:_]{0,30}?):? ?"
    r"_{2,80}([^\W_](?:[^\n_]{0,120}[^\s_])?)_{2,80}(?!\w)",
    re.MULTILINE,
)
_XML_FIELD = re.compile(r"\s{0,40}<(?:\w+:)?(\w+)(?: [^<>]{0,200})?>|\s{0,40}</(?:\w+:)?\w+>")
_KEY = re.compile(
    r'\s{0,40}"(\w[\w -]{0,40})"\s*:\s*[\[{]{0,2}(?:"(?![\w -]{1,41}"\s*:))?|"\s*[,\]}]+|"$', re.MULTILINE
)


Excerpt = tuple[Page, int, int]


class Flow:
    """Running headers and footers are moved to the end, from `margins` on, so that sentences go on across pages."""

    def __init__(self, document: Document, excerpts: Sequence[Excerpt]) -> None:
        self.document, self._pages = document, [page for page, _, _ in excerpts]
        self._bases = list(accumulate((len(page.text) + 1 for page in self._pages), initial=0))
        lines: list[Traced] = []
        for (page, start, end), base in zip(excerpts, self._bases, strict=False):
            traced = _unruled(_unmarked(Traced(page.text[start:end], list(range(base + start, base + end)))))
            lines += [*([Traced("\f", [base])] if lines else []), *untabled(traced.split("\n"))]
        body, margins = (_mended(joined(part, "\n")) for part in _without_furniture(lines))
        whole = joined([body, margins], "\n\n")
        self.text, self._origins, self.margins = whole.text, whole.origins, len(body.text)

    def evidence(self, start: int, end: int) -> Evidence:
        first, last = self._origins[start], self._origins[max(start, end - 1)]
        index = bisect_right(self._bases, first) - 1
        page, base = self._pages[index], self._bases[index]
        return self.document.evidence(page, first - base, min(max(first, last) + 1 - base, len(page.text)))


def _unmarked(traced: Traced) -> Traced:
    """JSON and XML as "label: value" lines."""
    if traced.text.count("</") > 3:
        return traced.replaced((*at.span(), f"\n{at[1]}: " if at[1] else "") for at in _XML_FIELD.finditer(traced.text))
    if traced.text.count('":') > 2:
        return traced.replaced((*at.span(), f"\n{at[1]}: " if at[1] else "") for at in _KEY.finditer(traced.text))
    return traced


def _unruled(traced: Traced) -> Traced:
    """The fields of a ruled form as "label: value" lines."""
    changes = []
    for at in _FILLED_IN.finditer(traced.text):
        if is_label(at[1]):
            opening = "\n" * at[0].startswith(" ")
            changes += [(at.start(), at.start(1), opening), (at.end(1), at.start(2), ": "), (at.end(2), at.end(), "")]
    return traced.replaced(changes)


def _mended(traced: Traced) -> Traced:
    gaps = [
        (at.start() + gap.start(), at.start() + gap.end(), " " * (len(gap[0]) > 1))
        for at in _SPACED_OUT.finditer(traced.text)
        for gap in re.finditer(" +", at[0])
    ]
    traced = traced.replaced(gaps)
    aligned = [at for at in _ALIGNED.finditer(traced.text) if is_label(at[1]) and not is_label(at[3])]
    traced = traced.replaced((*at.span(2), ": ") for at in aligned)  # labels set off by something other than a colon
    for pattern, replacement in _MENDS:
        traced = traced.replaced([(*at.span(), replacement) for at in pattern.finditer(traced.text)])
    if len(_DOUBLE_SPACING.findall(traced.text)) > 2:
        return traced.replaced([(*at.span(), "\n") for at in _DOUBLE_SPACING.finditer(traced.text)])
    return traced


def _without_furniture(lines: list[Traced]) -> tuple[list[Traced], list[Traced]]:
    """Page numbers and stamps, and the lines beside them that come again elsewhere."""
    keys = [fold(line.text.strip(" ")) for line in lines]
    counts = Counter(keys)
    marks = {index for index, key in enumerate(keys) if len(key) < 160 and _FURNITURE.search(key)}
    running = set()
    for mark in marks:
        for step in (-1, 1):
            for index in range(mark + step, mark + 6 * step, step):
                if not 0 <= index < len(keys) or (keys[index] and (counts[keys[index]] < 2 or len(keys[index]) < 20)):
                    break
                running.add(keys[index])
    running.discard("")
    marks |= {index for mark in marks for index in _footer_above(keys, mark)}
    body: list[Traced] = []
    margins: dict[str, Traced] = {}
    interrupted = False
    for index, (key, line) in enumerate(zip(keys, lines, strict=True)):
        if index in marks or key in running:
            margins.setdefault(key, line)
            while body and not body[-1].text.strip():
                body.pop()
            interrupted = True
        elif key or not interrupted:
            body += [BLANK, line] if interrupted and body and body[-1].text.rstrip().endswith(".") else [line]
            interrupted = False
    return body, [line for key, line in margins.items() if key != "\f"]


def _footer_above(keys: list[str], mark: int) -> range:
    """A footer that comes only once stands apart in mid-sentence, and opens with a company already named."""
    top = next((index for index in range(mark, max(1, mark - 6), -1) if not keys[index - 1]), None)
    if top is None or not keys[top - 2].endswith((",", "-")) or not has_form(keys[top]):
        return range(0)
    return range(top, mark) if keys[top] in " ".join(keys[max(0, top - 60) : top]) else range(0)
