"""One question to a model: a bounded loop of tool calls, then at most two repairs of the answer."""

import hashlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError, validate_call

from aira_chat.errors import AiraError, ModelFailure
from aira_chat.llm import prompts
from aira_chat.llm.models import CHARACTERS_PER_TOKEN, Answer, ContextTooLong, Role, Tool
from aira_chat.llm.outline import Json, outline, response_format
from aira_chat.messages import say
from aira_chat.progress import report

if TYPE_CHECKING:
    from aira_chat.llm.chat import ChatModels

TOOL_ROUNDS = 4
CALLS_PER_ROUND = 5
TOOL_RESULT_CHARACTERS = 4_000
REPAIRS = 2
ERRORS_SHOWN = 10
ECHOED_CHARACTERS = 12_000  # of a faulty answer: a runaway one must not crowd out the document


class Exchange(Generic[Answer]):
    def __init__(self, models: "ChatModels", schema: type[Answer], tools: Sequence[Tool]) -> None:
        self._models = models
        self._schema = schema
        self._tools = {tool.__name__: tool for tool in tools}
        self._called: set[str] = set()
        self._to_cache: dict[str, str] = {}

    def run(self, role: Role, instructions: str, content: str) -> Answer:
        system = prompts.ANSWER_FORM.format(
            instructions=instructions, name=self._schema.__name__, outline=outline(self._schema)
        )
        messages: list[BaseMessage] = [SystemMessage(system), HumanMessage(content)]
        answer = self._validated(self._act(role, messages), messages)
        # Only now, so that asking again after a failure reaches the model.
        if self._models.cache is not None:
            for key, reply in self._to_cache.items():
                self._models.cache.put(key, reply)
        return answer

    def _act(self, role: Role, messages: list[BaseMessage]) -> AIMessage:
        """The first reply that calls no tool. The calls and their results are added to `messages`."""
        tools = [convert_to_openai_tool(tool) for tool in self._tools.values()]
        for _ in range(TOOL_ROUNDS if tools else 0):
            reply = self._send(role, messages, tools)
            if not (calls := reply.tool_calls[:CALLS_PER_ROUND]):
                return reply
            messages.append(AIMessage(reply.text, tool_calls=calls))
            messages.extend(ToolMessage(self._call(call), tool_call_id=call["id"] or call["name"]) for call in calls)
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

    def _validated(self, reply: AIMessage, messages: list[BaseMessage]) -> Answer:
        repairs = 0
        while True:
            cut_off = reply.response_metadata.get("finish_reason") == "length"
            try:
                return self._schema.model_validate(_json_in(reply.text))
            except ValidationError as error:
                errors = prompts.CUT_OFF if cut_off else _errors(error)
            if (repairs := repairs + 1) > REPAIRS:
                raise ModelFailure(say("model.cut_off" if cut_off else "model.invalid"))
            # The formatter sees the last answer and its errors, and none before them.
            faulty = AIMessage(reply.text[:ECHOED_CHARACTERS] or "{}")
            request = HumanMessage(prompts.REPAIR.format(attempt=repairs, errors=errors))
            reply = self._send("formatter", [*messages, faulty, request])

    def _send(self, role: Role, messages: Sequence[BaseMessage], tools: Sequence[Json] = ()) -> AIMessage:
        models, endpoint = self._models, self._models.endpoint(role)
        said = [[message.type, message.text, getattr(message, "tool_calls", [])] for message in messages]
        request = json.dumps([models.settings.openai_base_url, endpoint.model, said, tools])
        key = hashlib.sha256(request.encode()).hexdigest()
        if models.cache is not None and (kept := models.cache.get(key)):
            return AIMessage(**json.loads(kept))
        # Some servers cut an over-long prompt without a word, and the model then answers from half a contract.
        if sum(len(message.text) for message in messages) > models.settings.model_context * CHARACTERS_PER_TOKEN:
            raise ContextTooLong(say("model.too_long"))
        report(say(f"model.asking_{role}"))
        reply = endpoint.send(messages, response_format(self._schema), tools)
        if models.on_usage:
            usage = reply.usage_metadata
            tokens = (usage["input_tokens"], usage["output_tokens"]) if usage else (0, 0)
            models.on_usage(role, endpoint.model, *tokens)
        if reply.additional_kwargs.get("refusal") or reply.response_metadata.get("finish_reason") == "content_filter":
            raise ModelFailure(say("model.refused"))
        self._to_cache[key] = json.dumps({"content": reply.text, "tool_calls": reply.tool_calls})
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
