"""Web pages and the bodies of e-mails. Nothing that they link to is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import lxml.html
from lxml.html import HtmlElement

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.formats.grid import table_text
from aira_chat.documents.plain import clean, tidy
from aira_chat.documents.seen import Look, marked
from aira_chat.documents.source import Source

_BLOCKS = {"div", "li", "dt", "dd", "hr", "ul", "ol", "section", "article", "header", "footer", "address", "form"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "caption"}
_INLINE = {"b", "i", "u", "em", "strong", "span", "font", "br"}
_NO_TEXT = {"script", "style", "title", "template"}
_LOOKS: dict[Look, tuple[set[str], re.Pattern[str]]] = {
    "hidden": (set(), re.compile(r"display:none|visibility:(?:hidden|collapse)|(?<!-)opacity:0(?![.\d])|mso-hide:all")),
    "struck": ({"del", "s", "strike"}, re.compile(r"line-through")),
    "raised": ({"sup"}, re.compile(r"vertical-align:super")),
}
_WHITE = re.compile(r"(?<![\w-])color:(?:white|#fff(?:fff)?|rgb\(255,255,255\))(?!\w)")
# Anywhere in the page, any of these may put a dark ground behind white text.
_GROUND = re.compile(r"(?:background[\w-]*|bgcolor)\s*[:=](?![\s\"']*(?:transparent|white|#fff(?:fff)?\b))|<link|<img")
_SMALLER = re.compile(r"vertical-align:(?:text-)?top|font-size:(?:0?\.[0-7]\d*r?em|[1-7]\d%|(?:x+-)?small)")
_RULE = re.compile(r"([^{}]{1,500})\{([^{}]{0,2000})\}")
_CONDITIONAL = re.compile(r"@media[^{]{0,200}\{(?:[^{}]*\{[^{}]*\})*\s*\}|/\*.*?\*/|<!--|-->", re.DOTALL)
_BREAK = "\ufdef"  # a line's end, unless one is there already
_MOST_SPANNED = 50


def read_html(source: Source) -> Document:
    return source.document("html", [source.page(1, html_text(source, source.text))])


def html_text(source: Source, markup: str) -> str:
    """Marked text, for `Source.page`."""
    source.within(markup.count("<"), limits.MARKUP_TAGS // 3, "documents.too_many_tags")
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # The parser stops at a closing </html>, and a forwarded message goes on after one.
    whole = re.sub(r"(?i)</(?:html|body)>", "", markup) + "<br>"
    root = lxml.html.document_fromstring(whole.encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):  # it gave up, as on tags nested too deep
        raise source.refusal("documents.corrupt")
    text = _Text(_rules(root), is_on_white=not _GROUND.search(markup.lower())).of(root)
    text = re.sub(rf"(\n?)(?: *{_BREAK} *)+(\n?)", lambda at: at[1] + at[2] or "\n", text)
    lines = (line.strip(" ") for line in clean(text).split("\n"))
    return re.sub("\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def _rules(root: HtmlElement) -> dict[str, str]:
    """The style sheet's declarations for a class or an id, whatever that lies inside."""
    rules: dict[str, str] = {}
    for selectors, declared in _RULE.findall(_CONDITIONAL.sub("", " ".join(s.text or "" for s in root.iter("style")))):
        for name in re.findall(r"(?:^|[\s,>])\w*([.#][\w-]+)\s*(?=,|$)", selectors.strip()):
            rules[name] = f"{rules.get(name, '')};{declared}"
    return rules


@dataclass(frozen=True)
class _Text:
    rules: dict[str, str]
    is_on_white: bool

    def of(self, element: HtmlElement) -> str:
        tag = element.tag
        if tag in _NO_TEXT:
            return ""
        if tag == "input":
            is_typed_in = element.get("type", "text") in ("text", "email", "tel", "number")
            text = f" {element.get('value', '')} " * is_typed_in
        elif tag == "table":
            text = self._around_cells(element) + table_text(self._rows(element)) + "\n"
        elif tag == "pre":
            text = tidy(self._inside(element, keep_spaces=True))
        else:
            text = "\n" if tag == "br" else self._inside(element)
        look = self._look(element, text)
        text = marked(text.replace(_BREAK, "\n"), look) if look else text
        return f"\n\n{text}\n\n" if tag in _PARAGRAPHS else f"{_BREAK}{text}{_BREAK}" if tag in _BLOCKS else text

    def _inside(self, element: HtmlElement, *, keep_spaces: bool = False) -> str:
        def written(text: str | None) -> str:
            return (text or "") if keep_spaces else re.sub(r"[ \t\r\n]+", " ", text or "")

        return written(element.text) + "".join([self.of(child) + written(child.tail) for child in element])

    def _around_cells(self, element: HtmlElement) -> str:
        """A caption, and whatever else stands in a table but in no row: a browser shows it above the table."""
        parts = [(element.text or "").strip()]
        for child in element:
            holds_rows = child.tag == "tr" or (child.tag != "td" and child.find(".//tr") is not None)
            inside = "" if child.tag == "tr" else self._around_cells(child) if holds_rows else self.of(child)
            parts += [inside, (child.tail or "").strip()]
        return " ".join(filter(None, parts))

    def _look(self, element: HtmlElement, text: str = "") -> Look | None:
        names = [*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id')}"]
        style = ";".join([*(self.rules.get(name, "") for name in names), element.get("style", "")])
        style = "".join(style.lower().split()) + ";display:none" * ("hidden" in element.attrib)
        is_white = self.is_on_white and _WHITE.search(f"{style};color:{element.get('color', '').lower()}")
        if is_white and all(child.tag in _INLINE and not child.attrib for child in element.iterdescendants()):
            return "hidden"
        for look, (tags, declared) in _LOOKS.items():
            if element.tag in tags or declared.search(style):
                return look
        is_small = element.tag == "small" or (element.tag == "span" and _SMALLER.search(style))
        return "raised" if is_small and re.fullmatch(r",?\d\d?", text) and _follows_a_digit(element) else None

    def _rows(self, table: HtmlElement) -> Iterator[list[str]]:
        """A cell repeats down the rows that it spans. A hidden cell takes no column; a struck one keeps its own."""
        spans: dict[int, tuple[str, int]] = {}
        for number, row in enumerate(_own(table, ("tr",))):
            texts, unseen = list[str](), ""
            for cell in [*_own(row, ("td", "th")), None]:
                while (span := spans.get(len(texts))) and span[1] > number:
                    texts.append(span[0])
                if cell is not None and self._look(cell) == "hidden":
                    unseen += self.of(cell)
                elif cell is not None:
                    text = self.of(cell).replace(_BREAK, "\n")
                    spans[len(texts)] = text, number + _span(cell.get("rowspan", ""))
                    texts += [text, *[""] * (_span(cell.get("colspan", "")) - 1)]
            look = next(filter(None, map(self._look, takewhile(lambda at: at is not table, _upwards(row)))), None)
            yield [marked(text, look) for text in [*texts[:-1], "".join(texts[-1:]) + unseen]]


def _upwards(element: HtmlElement) -> list[HtmlElement]:
    return [element, *element.iterancestors()]


def _follows_a_digit(element: HtmlElement) -> bool:
    previous, parent = element.getprevious(), element.getparent()
    before = (
        (parent.text if parent is not None else "") if previous is None else previous.tail or previous.text_content()
    )
    return bool(re.search(r"\d,?$", before or ""))


def _own(element: HtmlElement, tags: tuple[str, ...]) -> Iterator[HtmlElement]:
    """Looks through whatever wraps a row or a cell, but not into one."""
    for child in element:
        yield from [child] if child.tag in tags else _own(child, tags)


def _span(text: str) -> int:
    return min(max(int(text), 1), _MOST_SPANNED) if text.isdecimal() and len(text) < 6 else 1
