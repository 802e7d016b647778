"""Opens a conversation of any stored format. Format 1 kept a goal and rows of drafts, where format 2 keeps items."""

import json
from typing import Any

from aira_chat.drafting.operations import DEAL_START
from aira_chat.drafting.task import Task
from aira_chat.schemas.drafts import ContractDraft, CustomerDraft, PlanDraft
from aira_chat.schemas.records import Address
from aira_chat.supervisor.state import Conversation

Json = dict[str, Any]
_KEPT = ("texts", "files", "told", "asked", "refused", "interview", "questions", "corrected")
_ABOUT = {"customer": "register_customer", "plan": "create_plan", "terms": "start_deal", "plan_name": "start_deal"}
_RENAMED = {"plan_name": "fields.plan", "percent": "fields.percent", "adjusts": "fields.on", "rates": "fields.rates"}


def open_conversation(saved: Json) -> Conversation:
    if saved.get("version") != 1:
        return Conversation.model_validate(saved)
    tasks = {"task": saved.get("task") and _task(saved["task"]), "parked": list(map(_task, saved.get("parked", [])))}
    return Conversation.model_validate(saved | tasks | {"version": 2})


def _task(old: Json) -> Task:
    task, goal = Task.model_validate({name: old[name] for name in _KEPT if name in old}), old["goal"]
    for number, text in enumerate(old.get("rows", [])):
        row = json.loads(text)
        (_registration if goal in ("customer", "plan", "contract") else _change)(task, number, goal, row)
        for item in task.items:
            item.left_out |= item.row == number and row.get("left_out", False)
    task.is_list = goal != "plan" and len(old.get("rows", [])) > 1
    if task.asked and (row := task.rows().get(old.get("asked_row", 0))):
        wanted = _ABOUT.get((task.asked.path or "plan").partition(".")[0])
        task.asked_item = next((item.id for item in row if item.op == wanted), row[-1].id)
        for edit in (edit for option in task.asked.options for edit in option.edits):
            edit.path = _RENAMED.get(edit.path, edit.path)
    return task


def _registration(task: Task, number: int, goal: str, row: Json) -> None:
    if goal != "plan":
        task.add("register_customer", number, customer=row.get("customer", {}))
    if goal == "plan" or "plan" in row:
        source = {"source": row.get("source"), "read_with": row.get("read_with", {})}
        task.add("create_plan", number, plan=row.get("plan", {}), **source)
    if goal == "contract":
        fields = {"plan": row["plan_name"]} if "plan_name" in row and "plan" not in row else {}
        task.add("start_deal", number, fields=fields, terms=row.get("terms", {}))
    task.items[-1].findings = PlanDraft(findings=row.get("findings", [])).findings


def _change(task: Task, number: int, goal: str, row: Json) -> None:
    customer, terms = (
        CustomerDraft.model_validate(row.get("customer", {})),
        ContractDraft.model_validate(row.get("terms", {})),
    )
    whose = {"customer": customer.tax_id} if customer.tax_id else {}
    start = DEAL_START if goal == "correction" else terms.start_date and str(terms.start_date)
    dated = whose | ({"from": start} if start else {})
    if goal == "update":
        changeable = {"legal_name", "trade_name", "emails", *Address.model_fields}
        typed = {name for name in changeable & customer.evidence.keys() if customer.evidence[name].origin != "platform"}
        task.add("update_customer", number, fields=whose | {"set": customer.model_dump(mode="json", include=typed)})
    elif goal == "ending":
        task.add("end_deal", number, fields=whose | ({"last_day": str(terms.end_date)} if terms.end_date else {}))
    elif goal == "adjustment" or row.get("percent"):
        size = {"percent": row["percent"]} if row.get("percent") else {"index": terms.adjustment_index or "?"}
        task.add("adjust_prices", number, fields=dated | size | {"on": row.get("adjusts") or "all"})
    else:
        if "plan_name" in row:
            task.add("change_plan", number, fields=dated | {"plan": row["plan_name"]})
        # The draft holds the deal's whole prices, which are compared with the platform's when it is next used.
        task.add("change_prices", number, fields=dated, plan=row.get("plan"))
    stated = {"due_day", "due_days", "end_date"} & terms.evidence.keys()
    if stated and goal not in ("update", "ending"):
        task.add("change_terms", number, fields=dated | {"set": terms.model_dump(mode="json", include=stated)})
