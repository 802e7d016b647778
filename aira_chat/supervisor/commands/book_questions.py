"""The common questions about the book, and their follow-ups. Each becomes a `Query`."""

from typing import Any

from aira_chat.operations.names import customers_called
from aira_chat.operations.problems import parse_as
from aira_chat.schemas.book import Query
from aira_chat.supervisor import lookups
from aira_chat.supervisor.commands.questions import Answer, usage_in
from aira_chat.supervisor.commands.selecting import DEALS, conditions, exceptions, period
from aira_chat.supervisor.commands.words import END_OF_NAME, Words
from aira_chat.supervisor.work import Work

_WHO = (
    "(?:quem|who|(?:quais(?: sao)?|quantos|list(?:a|e|ar)?|mostr(?:a|e|ar)|which|what|how many|show)"
    f"(?: (?:todos|os|the|all))* {DEALS})"
)
_MRR = "mrr|receita (?:mensal )?recorrente(?: mensal)?"
_BY_PLAN = "por plano|by plan"


def _answer(work: Work, query: dict[str, Any]) -> Answer:
    return lambda: lookups.ask_the_book(work, parse_as(Query, query)).text()


def _day(work: Work, words: Words) -> dict[str, Any]:
    """A month alone is asked about on its last day, as it would be closed."""
    if found := words.take("(?:em|no dia|de|on|in) <date:day>"):
        return {"on": words.day(found, "day", last=True, near=work.context.today())}
    return {"on": work.context.today()} if words.take("hoje|atual|today|now") else {}


def _mrr(work: Work, words: Words) -> Answer | None:
    opening = "(?:(?:qual|quanto|mostra|what's|what|show)(?: (?:e|era|sera|is|was))? )?(?:(?:[ao]|noss[ao]|the|our) )*"
    if not (found := words.take(f"{opening}(?:{_MRR})(?: total)?(?: d[eo]s? {DEALS})?")):
        return None
    where, _ = conditions(words, found.end(), work.book)
    words.take(_BY_PLAN)
    return _answer(work, {"topic": "mrr", "where": where | _day(work, words) | {"except": exceptions(words)}})


def _without_a_deal(work: Work, words: Words) -> Answer | None:
    lacks = "(?:(?:estao? )?sem|nao tem|nunca (?:teve|tiveram)) contratos?|(?:has|have|with) no (?:deal|contract)"
    if not words.take(f"(?:{_WHO}|clientes|customers) (?:que )?(?:{lacks})"):
        return None
    return _answer(work, {"topic": "no_deal", "where": _day(work, words)})


def _who(work: Work, words: Words) -> Answer | None:
    if not (found := words.take(_WHO)):
        return None
    where, _ = conditions(words, found.end(), work.book)
    is_all_deals = not where and found[0].endswith(("contratos", "contracts", "deals"))
    # "Quais contratos renovam nos próximos 60 dias?" has always shown all that is coming up.
    if not (where or is_all_deals) or where.get("renews", [None])[0] == work.context.today():
        return None
    topic = "discounts" if where.get("discount") else "deals"
    return _answer(work, {"topic": topic, "where": where | _day(work, words) | {"except": exceptions(words)}})


def _invoices(work: Work, words: Words) -> Answer | None:
    """One customer's, or everyone's, at no usage."""
    opening = "(?:quais(?: sao)?|quanto (?:fica|ficam)|mostra|what are|show) (?:as? |the )?(?:faturas?|invoices?)"
    whose = r"(?: (?:d[aoe]|of|for) (?!\x01)<name:customer>(?= (?:de|entre|em|ate|nos|from|in) [\x01p]))?"
    if not (found := words.take(opening + whose)) or not (span := period(words, found.end(), work.context.today())):
        return None
    names = [words.said(found, "customer")] if found["customer"] else []
    return _answer(work, {"topic": "invoices", "where": {"names": names}, "period": span[0]})


def _follow_up(work: Work, words: Words) -> Answer | None:
    """Right after an answer, "e em março?" changes that much of its question and keeps the rest."""
    conversation = work.conversation
    if not (last := conversation.query) or conversation.query_turn != conversation.turns - 1:
        return None
    if not (found := words.take("^(?:e|and|what about)")):
        return None
    query = last.model_dump()
    where, before = query["where"], words.seen
    if last.topic in ("deals", "mrr", "discounts"):
        where |= conditions(words, found.end(), work.book)[0]
        query["topic"] = "mrr" if words.take(f"(?:[ao] |the )?(?:{_MRR})|{_BY_PLAN}") else last.topic
    if last.topic in ("invoices", "coming_up") or len(last.where.periods) == 1:
        if span := period(words, found.end(), work.context.today()):
            holder, name = (where, next(iter(last.where.periods))) if last.where.periods else (query, "period")
            holder[name] = span[0]
    else:
        where |= _day(work, words)
    if last.topic == "invoices" and last.where.names:
        _other_invoice(work, words, query)
    return _answer(work, query) if words.seen != before else None


def _other_invoice(work: Work, words: Words, query: dict[str, Any]) -> None:
    """Another customer's, or at another usage."""
    trial = words.copied()
    if found := trial.take(f"(?:(?:a )?d[aoe]|for) <name:customer>{END_OF_NAME}"):
        if customers_called(work.book, named := trial.said(found, "customer"))[0]:
            query["where"]["names"], words.seen = [named], trial.seen
        return
    on = query["period"][0] if query["period"] else work.context.today()
    plan = lookups.plan_on(work.book.account(work.conversation.recent or ""), on)
    if plan and words.find("<amount:quantity>") and (usage := usage_in(trial := words.copied(), plan)):
        query["usage"], words.seen = query["usage"] | usage, trial.seen


def _template(work: Work, words: Words) -> Answer | None:
    head = "(?:baix(?:a|e|ar) )?(?:[ao] )?(?:modelo (?:de|da) (?:planilha|importacao)|planilha modelo)|import template"
    return (lambda: lookups.offer_template(work)) if words.take(head) else None


BOOK_QUESTIONS = (_follow_up, _mrr, _without_a_deal, _who, _invoices, _template)
