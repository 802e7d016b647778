"""`aira-chat chat` and `aira-chat purge`."""

import re
import sys
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from aira_chat.assistant import Assistant, Reply
from aira_chat.cli.output import show, show_progress, tell
from aira_chat.errors import AiraError
from aira_chat.messages import say
from aira_chat.settings import Settings

_ATTACHMENT = re.compile(r'(?:^|(?<=\s))@(?:"([^"]+)"|(\S+))')


class Line(BaseModel, coerce_numbers_to_str=True):
    thread: str = "default"
    text: str | None = None
    files: list[str] | None = None
    approve: str | None = None
    reject: str | None = None
    operations: list[Any] | None = None


def as_json_lines(settings: Settings, thread: str | None) -> None:
    """Every line gets an answer, even one that is not valid. `thread` is for the lines that name none."""
    with Assistant(settings) as assistant:
        for number, raw in enumerate(sys.stdin.buffer, 1):
            try:
                line = Line.model_validate_json(raw.removeprefix(b"\xef\xbb\xbf"))
                if thread and "thread" not in line.model_fields_set:
                    line.thread = thread
                reply = _answer(assistant, line)
            except ValidationError as error:
                first = error.errors()[0]
                cause = ": ".join([*map(str, first["loc"]), first["msg"]])
                reply = Reply(
                    reply=say("cli.bad_line", line=number, cause=cause), state="idle", platform=settings.platform
                )
            except AiraError as error:
                reply = Reply(reply=str(error), state="idle", platform=settings.platform)
            print(reply.model_dump_json(ensure_ascii=True), flush=True)
            del reply  # a long list's proposal is not held through the next turn


def _answer(assistant: Assistant, line: Line) -> Reply:
    if sum(map(bool, (line.approve, line.reject, line.text or line.files, line.operations))) > 1:
        return assistant.current(line.thread).model_copy(update={"reply": say("cli.one_thing")})
    if line.approve is not None:
        return assistant.approve(line.thread, line.approve)
    if line.reject is not None:
        return assistant.reject(line.thread, line.reject)
    if line.operations is not None:
        return assistant.propose(line.thread, line.operations)
    return assistant.send(line.thread, line.text or "", line.files or [])


def in_terminal(settings: Settings, thread: str | None) -> None:
    with Assistant(settings) as assistant:
        waiting = assistant.current(thread).reply if thread else ""
        thread = thread or uuid.uuid4().hex[:12]
        show(say("cli.welcome", thread=thread, platform=settings.platform) + (f"\n\n{waiting}" if waiting else ""))
        while (text := _read_message()) is not None:
            files = [_path(quoted or bare) for quoted, bare in _ATTACHMENT.findall(text)]
            reply = assistant.send(thread, _ATTACHMENT.sub("", text).strip(), files, on_progress=show_progress)
            show_progress("")
            show(reply.reply)
            for file in reply.downloads:
                path = settings.home / "downloads" / f"{file.id[:8]}-{file.name}"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(assistant.download(file))
                show(say("cli.saved", file=path))


def _path(written: str) -> Path:
    try:
        return Path(written).expanduser()
    except RuntimeError:  # "~name" is no user's folder, so it may be a file's own name
        return Path(written)


def _read_message() -> str | None:
    """A line that ends in a backslash goes on in the next. None at the end of input."""
    lines: list[str] = []
    try:
        while not lines or lines[-1].endswith("\\") or not "".join(lines).strip():
            lines.append(input("  " if lines else "\n> "))
    except (EOFError, KeyboardInterrupt):
        return None
    return "\n".join(line.removesuffix("\\") for line in lines)


def purge(settings: Settings, days: int) -> None:
    with Assistant(settings) as assistant:
        tell(say("cli.purged", count=assistant.purge(datetime.now(UTC) - timedelta(days=days))))
