"""Which of a document's operations sets a value, and where the document says it."""

from datetime import date

from aira_chat.deals.steps import first_day
from aira_chat.reconciliation.prices import Gap
from aira_chat.reconciliation.signed import Signed
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.operations import (
    DATES_OF_A_DEAL,
    AdjustPrices,
    AnyOperation,
    ChangePlan,
    ChangePrices,
    ChangeTerms,
    EndDeal,
    GiveDiscount,
    Pause,
    StartDeal,
)

_ALSO_SAID_AS = {"end_date": ("term_months", "auto_renews", "last_day"), "start_date": ("from",)}


def states(signed: Signed, operation: AnyOperation, gap: Gap, on: date) -> bool:
    """Whether the operation sets that value for that day."""
    covers = (first_day(operation) or date.min) <= on <= (getattr(operation, "until", None) or date.max)
    match operation:
        case StartDeal() if gap.field == "end_date":
            terms = signed.contract.terms if signed.contract else None
            return bool(operation.end_date or operation.renews_on or (terms and "end_date" in terms.evidence))
        case StartDeal():
            return gap.is_a_price or gap.field in ("setup_fee", *operation.as_json())
        case ChangeTerms():
            return gap.field in operation.values.given and (covers or gap.field in DATES_OF_A_DEAL)
        case EndDeal():
            return gap.field == "end_date"
        case ChangePlan() | Pause():
            return covers and gap.is_a_price
        case GiveDiscount() | AdjustPrices():
            scope = "fee" if getattr(operation, "amount", None) else operation.on
            reached = {"all": gap.is_a_price, "fee": gap.field == "fixed_fee", "usage": bool(gap.metric)}[scope]
            return covers and reached and not gap.field.endswith(".included")
        case ChangePrices(prices=prices) if gap.metric:
            name = gap.field.removeprefix(f"metrics.{gap.metric}").lstrip(".")
            change = prices.metrics.get(gap.metric)
            is_set = not (name and change) or getattr(change, name) is not None or bool(change.tiers)
            is_new = any(each.metric == gap.metric for each in prices.new_charges)
            return covers and (is_new or (gap.metric in prices.metrics and is_set))
        case ChangePrices(prices=prices):
            return covers and getattr(prices, gap.field, None) is not None
    return False


def place_of(signed: Signed, operation: AnyOperation, gap: Gap) -> Evidence | None:
    """The words for that very value, or else those of its metric, or else those of the operation."""
    from_a_plan = ("create_plan",) * (operation.op in ("start_deal", "give_discount"))
    same_day = (each for each in signed.items if each.text("from") in (None, str(first_day(operation))))
    items = [each for each in same_day if each.op in (operation.op, *from_a_plan)] or signed.items
    name = gap.field.rpartition(".")[2]
    wanted: list[tuple[str, ...]] = [(gap.field,), *((each,) for each in _ALSO_SAID_AS.get(gap.field, ()))]
    marks = {f".{path}.": mark for item in items for path, mark in item.all_evidence.items() if mark.file}
    if gap.metric:
        drafts = (item.plan for item in items if item.plan)
        own = [f"charges.{at}" for each in drafts for at, it in enumerate(each.charges) if it.metric == gap.metric]
        wanted = [*wanted, *((each, name) for each in own), *((each,) for each in (*own, f"metrics.{gap.metric}"))]
    elif gap.is_a_price and operation.op == "give_discount":
        wanted = [("phases",), ("percent",), *wanted]
    for parts in (*wanted, ("words",), ("percent",)):
        if mark := next((mark for path, mark in marks.items() if all(f".{it}." in path for it in parts)), None):
            return mark
    return None
