"""Adding a plan to the catalogue."""

from collections.abc import Iterable
from itertools import count

from aira_chat.language.words import slug
from aira_chat.operations.batch import Batch, prepare
from aira_chat.operations.problems import Unclear, choice
from aira_chat.pricing.compare import compare
from aira_chat.sandbox.wire import plan_key
from aira_chat.schemas.operations import CreatePlan
from aira_chat.schemas.records import Plan


@prepare.register
def _create(operation: CreatePlan, batch: Batch) -> None:
    plan = operation.record = operation.record.model_copy(update={"based_on": None})
    operation.customer = None
    if not (known := batch.plans.get(plan_key(plan.name)) or batch.book.plan(plan.name)):
        batch.plans[plan_key(plan.name)] = plan
        batch.include(operation)
    elif bills_alike(plan, known):
        batch.unchanged.append(operation)
    else:
        free = free_name(plan.name, [*batch.plans.values(), *batch.book.catalogue])
        raise Unclear("record.name", "plan.name_taken", [choice(free, "record.name", free)], name=plan.name)


def bills_alike(one: Plan, other: Plan) -> bool:
    def meters(plan: Plan) -> set[str]:
        return {charge.meter for charge in plan.charges}

    return meters(one) == meters(other) and compare(one, other).verdict == "equal"


def free_name(name: str, known: Iterable[Plan]) -> str:
    taken = {slug(plan.name) for plan in known}
    return next(free for number in count(1) if slug(free := f"{name} {number}" if number > 1 else name) not in taken)
