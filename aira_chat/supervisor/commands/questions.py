"""Commands that only look something up. One that has words beyond its own is not taken: they may narrow it."""

from collections.abc import Callable, Iterable
from decimal import Decimal

from aira_chat.describe import describe, describe_invoice
from aira_chat.language.words import words as words_of
from aira_chat.messages import listed, say
from aira_chat.operations.names import find_customer, find_plan
from aira_chat.operations.problems import Problem, parse_as, with_options
from aira_chat.pricing.metric_words import metric_named, stems
from aira_chat.schemas.book import Query
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.records import Plan
from aira_chat.supervisor import lookups
from aira_chat.supervisor.commands.selecting import period
from aira_chat.supervisor.commands.words import END_OF_NAME, Words
from aira_chat.supervisor.work import Work

Answer = Callable[[], str]
_SHOW = "list(?:a|e|ar)?|mostr(?:a|e|ar)|quais(?: sao)?|quantos|show|which|what|how many"
_THERE = frozenset("existem tem temos ha estao cadastrados todos nossos are there exist do have registered all".split())
_USES = frozenset(
    "se usar usarem tiver for forem mes num fatura conta valor total invoice bill would be at if a".split()
)


def lookup_in(work: Work, words: Words, first: Iterable[Callable[[Work, Words], Answer | None]]) -> Answer | None:
    """The lookup that the whole message asks for, not yet made."""
    for command in (*first, _listing, _coming_up, _export, _replay, _simulation, _status):
        trial = words.copied()
        if (answer := command(work, trial)) and not trial.left(_THERE):
            return lambda: _or_its_problem(answer)
    return None


def _or_its_problem(answer: Answer) -> str:
    try:
        return answer()
    except Problem as problem:
        return str(with_options(problem))


def _listing(work: Work, words: Words) -> Answer | None:
    found = words.take(f"(?:(?:{_SHOW}) )?(?:(?:os|the|de|all) )*(?:(?P<plans>planos|plans)|clientes|customers)")
    listing = lookups.list_plans if found and found["plans"] else lookups.list_customers
    return (lambda: listing(work.book)) if found and not work.documents else None


def _coming_up(work: Work, words: Words) -> Answer | None:
    verbs = "renovam|vencem|terminam|reajustam|renew|end|expire"
    head = f"(?:{_SHOW}) (?:os )?(?:contratos|clientes|contracts|customers) (?:{verbs})|renovacoes|renewals"
    if not (found := words.take(head)):
        return None
    span = period(words, found.end(), work.context.today())
    words.take("em breve|soon")
    query = {"topic": "coming_up", "period": span and span[0]}
    return lambda: lookups.ask_the_book(work, parse_as(Query, query)).text()


def _export(work: Work, words: Words) -> Answer | None:
    words.take("(?:como|em|para|as an?) (?:planilha|excel|workbook|spreadsheet)")
    if not (found := words.take(f"export(?:a|e|ar)? (?:o |esse |the )?(?:plano?)(?: <name:plan>{END_OF_NAME})?")):
        return None
    name = words.said(found, "plan") if found["plan"] else None
    plan = lookups.plan_in_hand(work)
    return lambda: (
        lookups.export(work, own) if (own := find_plan(work.book, name) if name else plan) else say("lookup.which_plan")
    )


def _replay(work: Work, words: Words) -> Answer | None:
    head = "replay|(?:recalcul(?:a|e|ar)|reprocess(?:a|e|ar))(?: o| esse)?(?: historico| uso(?: passado)?)?"
    if not words.take(head):
        return None
    plan = words.take(f"(?:no|com o|on the|on) plano? <name:plan>{END_OF_NAME}")
    whose = words.take(f"(?:d[aoe]|for) <name:customer>{END_OF_NAME}")
    return lambda: lookups.replay_usage(
        work,
        whose and _customer(work, words.said(whose, "customer")).tax_id,
        plan and find_plan(work.book, words.said(plan, "plan")),
    )


def _customer(work: Work, named: str) -> CustomerDraft:
    customer = find_customer(work.book, named)
    work.conversation.recent = customer.tax_id
    return customer


def _status(work: Work, words: Words) -> Answer | None:
    if found := words.take(f"(?:mostr(?:a|e|ar)|ver|show)(?: o| the)? plano? (?!d[aoe] )<name:plan>{END_OF_NAME}"):
        name = words.said(found, "plan")
        return lambda: describe(find_plan(work.book, name))
    heads = (
        f"(?:qual(?: e)? o (?:plano|contrato)|(?:quais (?:sao )?os )?contratos|situacao"
        f"|mostr(?:a|e|ar) o (?:contrato|cadastro|plano)) d[aoe] <name:customer>{END_OF_NAME}",
        f"mostr(?:a|e|ar) o cliente <name:customer>{END_OF_NAME}",
        "(?:em )?(?:qual|que) plano (?:esta )?[ao] <name:customer>(?: esta)?(?=[?.]?$)",
        "what(?: is|'s) <name:customer>'s plan",
        "(?:[ao] )?<name:customer> (?:ja )?(?:esta cadastrad[oa]|e cliente)",
    )
    if not (found := next(filter(None, map(words.take, heads)), None)) or work.documents:
        return None
    named = words.said(found, "customer")
    return lambda: lookups.customer_status(work.book, _customer(work, named))


def _simulation(work: Work, words: Words) -> Answer | None:
    head = (
        "quanto (?:fica|ficam|ficaria|da|daria|sai|sairia|seria|custa|custaria|paga|pagaria)"
        "|como fica|simul(?:a|e|ar)|how much"
    )
    if not words.take(head) or work.documents:
        return None
    stop = r"(?= (?:com|se|para|em|with|at|for) |[,?\x04]|$)"
    when = words.take("(?:em|in) <date:day>")
    plan = words.take(f"(?:n?o|do|on the|on|the) plano? <name:plan>{stop}")
    whose = None if plan else words.take(f"fatura (?:(?P<same>del[ae])|d[aoe] <name:customer>{stop})")
    try:
        if plan:
            found: Plan | None = find_plan(work.book, words.said(plan, "plan"))
        elif whose or not (found := lookups.plan_in_hand(work)):
            tax_id = (
                _customer(work, words.said(whose, "customer")).tax_id
                if whose and whose["customer"]
                else work.conversation.recent
            )
            on = words.day(when, "day") if when else work.context.today()
            found = lookups.plan_on(work.book.account(tax_id), on) if tax_id else None
    except Problem:
        return None
    if not found:
        words.consume(0, len(words.text) * (not whose and not words.find("[ao] [a-z]+ [a-z]+ (?:usar|emitir)")))
        asking = work.conversation.task and work.conversation.task.asked
        return lambda: say("lookup.answer_first" if asking else "lookup.which_plan")
    usage = usage_in(words, found)
    if usage is None:
        return lambda: say("lookup.which_usage", metrics=listed(found.metrics))
    if not plan and (whose or not work.conversation.task) and (tax_id := work.conversation.recent):
        query = {"topic": "invoices", "where": {"names": [tax_id]}, "usage": usage}
        if when:
            query["period"] = f"{words.day(when, 'day'):%Y-%m}"
            return lambda: lookups.ask_the_book(work, parse_as(Query, query)).text()
        work.conversation.follow_up_on(parse_as(Query, query))
    return lambda: describe_invoice(found, usage)


def usage_in(words: Words, plan: Plan) -> dict[str, Decimal] | None:
    """Each quantity with the metric named after it. None when one cannot be placed."""
    usage: dict[str, Decimal] = {}
    metric_words = frozenset(word for word in words_of(words.rest()) if stems(word) & stems(" ".join(plan.metrics)))
    is_placed = True
    while found := words.take(r"<amount:quantity>(?P<noun>(?: (?!e |and )[a-z]+){0,4})"):
        metric = metric_named(found["noun"], plan.metrics) or (plan.metrics[0] if len(plan.metrics) == 1 else None)
        is_placed &= bool(metric) and metric not in usage
        usage[metric or ""] = words.amount(found, "quantity")
    if not words.left(_USES | metric_words):
        words.consume(0, len(words.text))
    return usage if is_placed and (usage or not plan.metrics) else None
