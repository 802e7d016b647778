"""`aira-chat send-due`."""

from collections.abc import Iterable

from aira_chat.api_client.schedule import Scheduled
from aira_chat.cli.output import show
from aira_chat.context import Context, local_actor
from aira_chat.messages import day, say
from aira_chat.settings import Settings


def send_due(settings: Settings, only_list: bool, withdraw: str | None, as_json: bool) -> bool:
    """Tells whether all went well. With nothing due it prints nothing, so that cron stays quiet."""
    all_well = True
    with Context(settings) as context:
        lines: Iterable[Scheduled]
        if withdraw is not None:
            lines = [context.schedule.withdraw(withdraw, local_actor())]
        else:
            lines = context.schedule.waiting() if only_list else context.schedule.send_due()
        for line in lines:
            show(line.model_dump_json(ensure_ascii=True) if as_json else _text(line))
            all_well &= only_list or line.outcome in ("written", "withdrawn")
    return all_well


def _text(line: Scheduled) -> str:
    detail = "" if line.outcome == "scheduled" else line.detail
    return "  ".join([day(line.due), say(f"schedule.as_{line.outcome}"), line.id, line.description, detail]).rstrip()
