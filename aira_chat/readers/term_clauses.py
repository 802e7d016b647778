"""What one sentence says of a contract's terms. `terms.py` weighs the sentences against each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

from aira_chat.documents.document import Document
from aira_chat.language.amounts import find_amounts
from aira_chat.language.dates import WrittenDate, find_dates, months_after
from aira_chat.language.sentences import sentences
from aira_chat.language.words import fold
from aira_chat.readers.prices.sentences import Source, sources_of
from aira_chat.schemas.evidence import Evidence

Value = date | int | bool | str

# "Vencimento. Todo dia 10": the heading says what the sentence after it is about.
_HEADING = re.compile(
    r"(?:^|[-.:]\s)(?:d[aoe]s? )?(?:vencimento|pagamento|cobranca|vigencia|prazo|reajuste|term|payment)\.$"
)
_TERM = re.compile(
    r"vige[nr]|vigor|prazo|duracao|inicio|inicia|comec|termino|periodo contratual|contrato (?:vale|e valido)"
    r"|effective|\bterm\b|start|commenc|begin"
)
_HINT_OF_A_TERM = re.compile(
    rf"{_TERM.pattern}|venc|pag[aou]|fatura|boleto|renov|prorrog|renew|termin|reajust|corri[gc]|correc|atualiz|indice"
    r"|adjust|index|assina|signed|payable|\b(?:due|paid|net|ddl|dias?|mes|meses|anos?|days?|months?|years?)\b"
    r"|\d[/.-]\d\d?[/.-]\d|^20\d\d\b|^periodo|^val(?:e|id)"
)
# Other things have terms and dates too.
OTHER_TERM = re.compile(
    r"sigilo|confidencial|garantia|procuracao|mandato|validade d[ae]st?a? proposta|validade da proposta"
    r"|proposta (?:e |sera )?valida|concorrencia|aliciar"
    r"|guarda d|retencao|warranty|confidential|offer (?:is )?valid"
)
_OF_PRICES = re.compile(
    r"reajust|desconto|carencia|isen[ct]|discount|primeir[ao] (?:fatura|mensalidade|vencimento)|implantacao|treinamento"
)
_LATE = re.compile(
    r"falta de pagamento|nao pagamento|mais de $|atraso|\bmora\b|inadimpl|multa|juros|rescis|reembols|\blate\b|overdue"
)
_DAY_OF = r"(?: (?:em|n?o dia|do dia|dia|on|de|of))?[\s:|–-]{1,4}$"
_STARTS = re.compile(
    r"(?:\binicio(?: d[aoe]s? (?:vigencia|contrato|cobranca|servicos?|faturamento|prestacao))?(?: previsto)?(?: e"
    r"| sera| para| pra)?|data inicial|termo inicial|inicia(?:m|ndo|rao?)?(?:-se)?"
    r"|comec(?:am?|ando|arao?|ou)|vigor|start(?:s|ing)?(?: date)?(?: is)?|effective(?: date| as of| from)?|commenc(?:es"
    r"|ing)|begin(?:s|ning)?)" + _DAY_OF
)
_FROM = re.compile(
    r"(?:a partir|a contar|contados?|desde|efeitos?|valendo|from|as of)(?: d[aeo]| em)?(?: dia| mes de| (?:fatura"
    r"|competencia) de)?[\s:]{1,3}$"
)
_ENDS = re.compile(
    r"(?:termino(?: d[ao] (?:vigencia|contrato))?|termina(?:ndo|ra)?|encerra(?:ndo|ra|mento)?(?:-se)?"
    r"|\bfim(?: d[ao] (?:vigencia|contrato))?|data final|termo final"
    r"|expira|findando|end(?:s|ing)?(?: date)?|expir(?:es|ing))(?: e| sera| para)?" + _DAY_OF
)
_UNTIL = re.compile(r"(?:\bate|until|through)(?: o dia| dia| o fim de| o final de)?[\s:]{1,3}$")
_BETWEEN = re.compile(r"\s{0,3}(?:a|ao dia|ate|ate o dia|e|-|to|through|until)\s{0,3}")
_SOON = re.compile(
    r"(?:a partir d[eo]|comec(?:a|ando)|inicio|starting|from)(?: em| no)? (hoje|today|amanha|tomorrow"
    r"|(?:proximo mes|mes que vem|next month))"
)
_SIGNED = re.compile(
    r"(?:^[a-z' ]{3,40}(?:[/-] ?[a-z]{2}| \([a-z]{2}\))?,(?: em)?|assinatura|assinad[oa] em|signed(?: on)?|^data"
    r"|^date)[\s:]{1,3}$"
)

_UNIT = r"[\s)-]{0,3}(?:\((?:[a-z ]{2,40}|\d{1,3})\)\s?)?"
_MONTHS = re.compile(rf"{_UNIT}(?:(mes|meses|months?)|anos?|years?)\b")
_DAYS = re.compile(rf"{_UNIT}(?:dias?|days?|ddl)\b(?P<working> uteis)?|{_UNIT}(?P<business>business|working) days")
_LASTS = re.compile(
    r"(?:vigencia|vig[eo]r\w{0,4}|valid[oa](?= por)|continues?(?= for)|in (?:effect|force)(?= for)"
    r"|duracao|(?<!no )prazo(?: contratual| inicial| determinado| minimo| do contrato)?"
    r"|contrato|\bterm)"
    r"(?: (?:d[eo]|deste|do presente|presente|contrato|instrumento|inicial|minima|e|sera|por|pelo|periodo|prazo|of"
    r"|for|is|shall be)\b){0,6}[\s:|]{1,3}\(?$"
)
_RENEWAL = re.compile(r"renov|prorrog|sucessiv|renew")
_RENEWS = re.compile(
    r"(?:renov|prorrog)[\w-]{0,12}(?: \w{1,12}){0,3}?[ ,:\t]{1,2}(?:automatic|tacit)\w*|automaticamente (?:renov"
    r"|prorrog)\w*|(?:prazo|tempo|vigencia)[\s:]{1,3}indeterminad[oa]"
    r"|auto-?\s?renew\w*|automatic\w* renew\w*|renew\w* automatically|indefinite (?:term|period)|renova sozinho"
    r"|(?:sem|tira a) data (?:de fim|de termino|final)|no end date"
    r"|(?:(?:sendo|sera) (?:renov|prorrog)ado|renovando-se|renova-se)"
    r" por (?:iguais e |periodos (?:iguais e )?)?sucessivos"
    r"|(?:renews|(?:shall|will) renew) for successive"
)
_EXTENDS = re.compile(
    r"(?<!ser )\b(?:prorrog(?:ad[oa]|a|ar|acao)|renov(?:ad[oa]|a|ar|acao)|extend(?:ed)?|renew(?:ed)?)\b[^\d]{0,70}"
    r"\b(?:por|em|for|by) (?:mais |another )?$"
)
_DENIED = re.compile(r"\b(?:nao|sem|vedada|not|no|without)\b(?: \w{1,12}){0,3} $")
_DENIED_AFTER = re.compile(r"[\s:|?]{1,3}(?:(?:nao|no)\W*$|nao (?:se aplica|ha\b|ocorre)|does not apply)")
_BY_AGREEMENT = re.compile(r"mediante|desde que|se houver|comum acordo")
_PAYMENT = re.compile(r"venc|pag[aoue]|fatura|boleto|\bdue\b|payable|\bpaid\b|\bnet\b|ddl")
_DUE_ON = re.compile(
    r"(?:\bdia|dia d[eo] (?:vencimento|pagamento)|vencimento|venc\.|vencto|due day|on the|by the)(?: e| para| pra"
    r"| is| should be| to)?(?: the)?[\s:|]{1,3}$"
)
_DUE_IN = re.compile(
    r"(?:venc\w{1,8}|pag\w{1,8}|\bdue|payable|paid)(?:(?:(?! (?:ou|apos|ultrapass|superior))[^.;\d]){0,60}? (?:em"
    r"|ate|de|within|in)|:)?[\s|]{1,3}$"
)
_NOT_DUE = re.compile(
    r"(?:emiti|emissao|envia|fechament|fecha\b|apura|medi[cd]|issued|a partir|inicio|comec)(?!.*(?:venc|pag|due))"
)
_OF_THE_SETUP = re.compile(r"(?:implantacao|adesao|setup|implementation fee)(?!.*(?:mensal|fatura|month|invoice))")
_REPLACED = re.compile(r"\b(?:nao(?: e)?|not|em vez d[eo]|no lugar d[eo]|(?:troc|mud)\w+(?: de)?) (?:o |pelo )?$")
INDEX = re.compile(r"\b(?:ipca(?:-e|-15)?|igp[ -]?(?:m|di)|inpc|ipc[ /-]fipe|icti|incc|cpi)\b")


@dataclass(frozen=True)
class Clause:
    """`text` is folded, with a space for each line break, and starts at offset `start` of the page."""

    source: Source
    start: int
    text: str

    @property
    def is_typed(self) -> bool:
        return self.source.document.name is None

    @cached_property
    def is_about_paying(self) -> bool:
        return bool(_PAYMENT.search(self.text))

    @cached_property
    def renews(self) -> bool:
        return bool(_RENEWS.search(self.text))

    @cached_property
    def is_about_the_term(self) -> bool:
        return bool(_TERM.search(self.text)) and not OTHER_TERM.search(self.text)

    def before(self, at: int) -> str:
        return self.text[max(at - 90, 0) : at]

    def evidence(self, start: int, end: int) -> Evidence:
        return self.source.evidence(self.start + start, self.start + end)


@dataclass(frozen=True)
class Found:
    """A `weak` value counts only when nothing firmer is found. A `doubtful` one is asked about, and so is a `partial`
    one, whose clause says more than was read.
    """

    field: str
    value: Value
    start: int
    end: int
    weak: bool = False
    doubtful: bool = False
    partial: bool = False


def clauses_in(document: Document) -> Iterator[Clause]:
    for source in (source for part in document.walk() for source in sources_of(part, _HINT_OF_A_TERM)):
        text = source.page.text
        folded = fold(text).replace("\n", " ")
        for start, end in source.paragraphs():
            for _, stop in sentences(text, start, end):
                if stop == end or not _HEADING.search(folded[max(start, stop - 20) : stop]):
                    yield Clause(source, start, folded[start:stop])
                    start = stop + (folded[stop : stop + 1] == " ")


def found_in(clause: Clause, today: date, is_amendment: bool) -> Iterator[Found]:
    if OTHER_TERM.search(clause.text):
        return
    dates = find_dates(clause.text, today, clause.source.language)
    yield from _dates(clause, dates, today, is_amendment)
    yield from _counts(clause, dates, is_amendment or clause.is_typed)
    for renews in _RENEWS.finditer(clause.text):
        denied = _DENIED.search(clause.before(renews.start())) or re.search(r"\bnao\b", renews[0])
        denied = denied or _DENIED_AFTER.match(clause.text[renews.end() : renews.end() + 20])
        if not _BY_AGREEMENT.search(clause.text, renews.end()) or "sucessiv" not in renews[0]:
            yield Found("auto_renews", not denied, *renews.span())
    adjusts = clause.is_typed or re.search(r"reajust|corrig|correcao|atualiz|indice|adjust|index", clause.text)
    indexes = list(INDEX.finditer(clause.text)) if adjusts and not _LATE.search(clause.text) else []
    if clause.is_typed:  # a contract goes on to name the index that stands in for its own
        indexes = [index for index in indexes if not _REPLACED.search(clause.before(index.start()))]
    for index in indexes if clause.is_typed else indexes[:1]:
        yield Found("adjustment_index", index_named(index[0]), *index.span())


def index_named(text: str) -> str:
    """The usual spelling of a price index's name."""
    return re.sub(r"^(IGP|IPC(?=.FIPE))\W?", r"\1-", text.upper())


def _dates(clause: Clause, dates: list[WrittenDate], today: date, is_amendment: bool) -> Iterator[Found]:
    states_a_change = is_amendment or clause.is_typed
    if (
        _OF_PRICES.search(clause.text)
        and not states_a_change
        and not re.search(r"vigen|inicio|(?:servico|contrato|^) ?(?:comeca|inicia)", clause.text)
    ):
        return
    of_the_term = clause.is_about_the_term or clause.is_typed
    # Two dates and next to nothing else, as under the heading "Prazo".
    stands_alone = len(dates) == 2 and dates[0].start < 12 and len(clause.text) - dates[1].end < 4
    ranged = {
        written: field
        for first, second in pairwise(dates)
        if (of_the_term or stands_alone) and _BETWEEN.fullmatch(clause.text, first.end, second.start)
        for written, field in ((first, "start_date"), (second, "end_date"))
    }
    for written in dates:
        before, onward = clause.before(written.start), clause.text.startswith(" em diante", written.end)
        if ranged.get(written) == "start_date" or _STARTS.search(before) or _FROM.search(before) or onward:
            weak = not (of_the_term or states_a_change)
            yield from _readings("start_date", written, written.value, clause, weak)
        elif (
            written in ranged
            or _ENDS.search(before)
            or (of_the_term and _UNTIL.search(before) and not _is_of_something_else(before))
        ):
            last = written.value if written.has_day else months_after(written.value, 1) - timedelta(days=1)
            yield from _readings("end_date", written, last, clause, weak=written in ranged and not of_the_term)
    if clause.is_typed and (soon := _SOON.search(clause.text)):
        days = {"hoje": 0, "today": 0, "amanha": 1, "tomorrow": 1}.get(soon[1])
        value = months_after(today.replace(day=1), 1) if days is None else today + timedelta(days=days)
        yield Found("start_date", value, *soon.span(1))


def _is_of_something_else(before: str) -> bool:
    """ "Com desconto até junho" and "pagar até 10/03" end no contract."""
    return bool(re.search(r"(?:desconto|gratis|isent|carencia|pag|venc|entreg|\$)[^,]{0,40}$", before))


def _readings(field: str, written: WrittenDate, value: date, clause: Clause, weak: bool) -> Iterator[Found]:
    """A file may be old, so a year that it leaves out is not taken to be the coming one."""
    yield Found(field, value, written.start, written.end, weak, doubtful=not (written.has_year or clause.is_typed))
    if written.ambiguous:
        yield Found(field, date(value.year, value.day, value.month), written.start, written.end, weak)


def signature_dates(clause: Clause, today: date) -> Iterator[WrittenDate]:
    for written in find_dates(clause.text, today, clause.source.language):
        if (
            written.has_day
            and written.has_year
            and not written.ambiguous
            and _SIGNED.search(clause.before(written.start))
        ):
            yield written


def _counts(clause: Clause, dates: list[WrittenDate], may_extend: bool) -> Iterator[Found]:
    """The term in months, the due day and the days to pay."""
    text = re.sub(r"\b(?:um|one)(?= (?:ano|year|mes|month)\b)", lambda word: "1".rjust(len(word[0])), clause.text)
    text = re.sub(r"(?<=dia )primeiro\b", "1".ljust(8), text)
    if not (clause.is_about_paying or re.search(r"\b(?:mes|meses|months?|anos?|years?|dia)\b", text)):
        return
    in_a_date = {at for written in dates for at in range(written.start, written.end)}
    for amount in find_amounts(text, clause.source.language):
        if amount.currency or amount.percent or amount.value % 1 or amount.start in in_a_date:
            continue
        count, before = int(amount.value), re.sub(r" {2,}", " ", text[max(amount.start - 90, 0) : amount.start])
        if re.match(r" (?:para|pra|pro|to) (?:o |the )?(?:dia )?\d", text[amount.end : amount.end + 20]):
            continue  # the old value of "do dia 10 para o dia 20"
        if months := _MONTHS.match(text, amount.end):
            extends = may_extend and _EXTENDS.search(before) and not clause.renews
            is_the_term = extends or _is_the_term(clause, before, text[months.end() : months.end() + 20])
            half = 0 if months[1] or not text.startswith(" e meio", months.end()) else len(" e meio")
            if is_the_term and 0 < count <= (1200 if months[1] else 100):
                count = count if months[1] else 12 * count + 6 * bool(half)
                yield Found("term_months", count, amount.start, months.end() + half)
        elif not _is_late(before) and (due := _due(clause, before, count, amount.start, amount.end, amount.ordinal)):
            yield due


def months_in(clause: Clause) -> list[int]:
    """Every length of time in the clause that is a whole number of months."""
    found = ((at.value, _MONTHS.match(clause.text, at.end)) for at in find_amounts(clause.text, clause.source.language))
    lengths = (count * (1 if unit[1] else 12) for count, unit in found if unit)
    return [int(months) for months in dict.fromkeys(lengths) if months % 1 == 0 and 0 < months <= 1200]


def _is_the_term(clause: Clause, before: str, after: str) -> bool:
    if _RENEWAL.search(before[-60:].rpartition(",")[2]) or re.search(r"(?:renov|prorrog|renew)\w*[^\d]{0,60}$", before):
        return False
    # A bare "prazo" may be any deadline, unless it opens its phrase or follows a word for the contract.
    lasts = _LASTS.search(before) and re.search(
        r"vig|duracao|contrato|contratual|\bterm|(?:^|[,.] |com )(?:o )?prazo", before[-70:]
    )
    typed = (
        clause.is_typed
        and before.endswith(("por ", "for "))
        and not re.search(r"desconto|gratis|isen|carencia|%|off|free", before[-40:] + after)
    )
    return bool(typed or lasts or re.match(r" (?:de (?:contrato|vigencia)|(?:initial )?term|contract)", after))


def _is_late(before: str) -> bool:
    return bool(_LATE.search(before[-60:].rpartition(",")[2]))


def _due(clause: Clause, before: str, count: int, start: int, end: int, is_ordinal: bool) -> Found | None:
    is_of_paying = clause.is_about_paying or (
        before.endswith("todo dia ") and (clause.is_typed or len(clause.text) < 30)
    )
    if not is_of_paying or _NOT_DUE.search(before[-50:]):
        return None
    days = _DAYS.match(clause.text, end)
    if (days and is_ordinal) or (not days and _DUE_ON.search(before)):
        working = re.match(rf"{_UNIT}(?:dia util|business day)", clause.text[end : end + 70])
        return (
            Found("due_day", count, start, end + (working.end() if working else 0), doubtful=bool(working))
            if 1 <= count <= 31
            else None
        )
    if _OF_THE_SETUP.search(before) and not clause.is_typed:
        return None
    if count <= 365 and (before.endswith("net ") or (days and (_DUE_IN.search(before) or days[0].endswith("ddl")))):
        if re.match(r" (?:antes|de antecedencia|de atraso|before|prior)", clause.text[days.end() if days else end :]):
            return None
        return Found(
            "due_days",
            count,
            start,
            days.end() if days else end,
            doubtful=bool(days and (days["working"] or days["business"])),
        )
    return None
