"""One question to a model: a bounded loop of tool calls, then a few repairs of the answer."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Generic

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError, validate_call

from aira_chat.errors import AiraError
from aira_chat.llm import prompts
from aira_chat.llm.chat import ChatModels, was_cut_off
from aira_chat.llm.endpoint import ToolsRefused
from aira_chat.llm.models import Answer, InvalidAnswer, Json, Role, Tool
from aira_chat.llm.outline import outline
from aira_chat.messages import say
from aira_chat.progress import report

TOOL_ROUNDS = 4
CALLS_PER_ROUND = 5
TOOL_RESULT_CHARACTERS = 4_000
ERRORS_SHOWN = 10
ECHOED_CHARACTERS = 12_000  # of a faulty answer: a runaway one must not crowd out the document


class Exchange(Generic[Answer]):
    def __init__(self, models: ChatModels, schema: type[Answer], tools: Sequence[Tool]) -> None:
        self._models = models
        self._schema = schema
        self._tools = {tool.__name__: tool for tool in tools}
        self._called: set[str] = set()
        self._to_cache: dict[str, str] = {}

    def run(self, role: Role, instructions: str, content: str, repairs: int) -> Answer:
        system = prompts.ANSWER_FORM.format(
            instructions=instructions, name=self._schema.__name__, outline=outline(self._schema)
        )
        messages: list[BaseMessage] = [SystemMessage(system), HumanMessage(content)]
        answer = self._validated(self._act(role, messages), messages, repairs)
        # Only now, so that asking again after a failure reaches the model.
        if self._models.cache is not None:
            for key, reply in self._to_cache.items():
                self._models.cache.put(key, reply)
        return answer

    def _act(self, role: Role, messages: list[BaseMessage]) -> AIMessage:
        """The first reply that calls no tool. The calls and their results are added to `messages`."""
        tools = [convert_to_openai_tool(tool) for tool in self._tools.values()]
        with suppress(ToolsRefused):  # the tools only help, so the question is then asked without them
            for _ in range(TOOL_ROUNDS if tools else 0):
                reply = self._send(role, messages, tools)
                if not (reply.tool_calls or reply.invalid_tool_calls):
                    return reply
                messages.append(reply)
                for number, call in enumerate(reply.tool_calls):
                    result = self._call(call) if number < CALLS_PER_ROUND else prompts.TOO_MANY_CALLS
                    messages.append(ToolMessage(result, tool_call_id=call["id"]))
                messages += [ToolMessage(prompts.NOT_JSON, tool_call_id=bad["id"]) for bad in reply.invalid_tool_calls]
        return self._send(role, messages)

    def _call(self, call: ToolCall) -> str:
        if not (tool := self._tools.get(call["name"])):
            return prompts.NO_SUCH_TOOL
        signature = json.dumps([call["name"], call["args"]], sort_keys=True)
        if signature in self._called:
            return prompts.REPEATED_CALL
        self._called.add(signature)
        report(say("model.using_tool"))
        try:
            return validate_call(tool)(**call["args"])[:TOOL_RESULT_CHARACTERS]
        except ValidationError as error:
            return _errors(error)
        except AiraError as error:
            return str(error)

    def _validated(self, reply: AIMessage, messages: list[BaseMessage], repairs: int) -> Answer:
        attempt = 0
        while True:
            try:
                return self._schema.model_validate(_json_in(reply.text))
            except ValidationError as error:
                errors = prompts.CUT_OFF if was_cut_off(reply) else _errors(error)
            text = reply.text[:ECHOED_CHARACTERS]
            if (attempt := attempt + 1) > repairs:
                raise InvalidAnswer(say("model.cut_off" if was_cut_off(reply) else "model.invalid"), text, errors)
            # The formatter sees the last answer and its errors, and none before them.
            request = HumanMessage(prompts.REPAIR.format(attempt=attempt, errors=errors))
            reply = self._send("formatter", [*messages, AIMessage(text or "{}"), request])

    def _send(self, role: Role, messages: Sequence[BaseMessage], tools: Sequence[Json] = ()) -> AIMessage:
        models = self._models
        said = [[message.type, message.text, getattr(message, "tool_calls", [])] for message in messages]
        request = json.dumps([models.settings.openai_base_url, models.endpoint(role).model, said, tools])
        key = hashlib.sha256(request.encode()).hexdigest()
        if models.cache is not None and (kept := models.cache.get(key)):
            return AIMessage.model_validate_json(kept)
        report(say(f"model.asking_{role}"))
        reply = models.send(role, messages, tools, self._schema)
        self._to_cache[key] = reply.model_dump_json(exclude={"response_metadata", "usage_metadata"})
        return reply


def _json_in(text: str) -> object:
    """The object in a reply, past any thinking aloud or code fence; None when there is none."""
    text = text.rpartition("</think>")[2]
    try:
        return json.JSONDecoder(strict=False, parse_float=str).raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        return None


def _errors(error: ValidationError) -> str:
    found = error.errors()[:ERRORS_SHOWN]
    if found[0]["input"] is None and not found[0]["loc"]:
        return prompts.NOT_JSON
    return "\n".join(f"- {'.'.join(map(str, item['loc']))}: {item['msg']}" for item in found)
