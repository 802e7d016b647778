"""The contract subgraph: a new contract with its customer and plan, or a change to one in force."""

from functools import partial

from aira_chat.subgraphs.contract.change_sources import read_change
from aira_chat.subgraphs.contract.changes import judge_change
from aira_chat.subgraphs.contract.onboarding import judge_onboarding, read_onboarding
from aira_chat.subgraphs.plan import interviewing
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.verdict import Subgraph, Work, judge_rows, read_then_check


def build_contract_graph(services: Services) -> Subgraph:
    def read(work: Work) -> Work:
        (read_onboarding if work["task"].goal == "contract" else read_change)(work, services)
        return {"task": work["task"]}

    def check(work: Work) -> Work:
        task = work["task"]
        judge = judge_onboarding if task.goal == "contract" else judge_change
        return {"verdict": interviewing(task) or judge_rows(task, partial(judge, work=work, services=services))}

    return read_then_check("contract", read, check)
