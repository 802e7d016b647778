"""LangChain's OpenAI client, made to keep what it drops from a reply: provider extras, and the digits of numbers."""

import json
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.tool import invalid_tool_call, tool_call
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI

from aira_chat.llm.models import Json

# What providers want back with their own message: Gemini's thought signature, and DeepSeek's reasoning.
_EXTRAS = ("extra_content", "reasoning_content")
_CALLS = "calls_as_received"


class Client(ChatOpenAI):
    def _create_chat_result(self, response: Any, generation_info: Json | None = None) -> ChatResult:
        body = response.model_dump(warnings=False)
        message = body["choices"][0]["message"]
        kept = _kept(message)
        message["tool_calls"] = None  # `whole` parses them
        result = super()._create_chat_result(body, generation_info)
        result.generations[0].message.additional_kwargs |= kept
        return result

    def _convert_chunk_to_generation_chunk(
        self, chunk: Json, default_chunk_class: type, base_generation_info: Json | None
    ) -> ChatGenerationChunk | None:
        generation = super()._convert_chunk_to_generation_chunk(chunk, AIMessageChunk, base_generation_info)
        if generation and chunk.get("choices"):
            generation.message.additional_kwargs |= _kept(chunk["choices"][0]["delta"])
        return generation

    def _get_request_payload(self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any) -> Json:
        # LangChain would parse the reply against `response_format` itself, and raise on one that we can repair.
        answer_format = kwargs.pop("answer_format", None)
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        if "messages" not in payload:  # OpenAI's Responses API, whose extras LangChain does keep
            payload["include"] = ["reasoning.encrypted_content"]  # with nothing stored, it must travel with the calls
            if answer_format:
                payload["text"] = {"format": {"type": "json_schema", **answer_format["json_schema"]}}
            return payload
        if answer_format:
            payload["extra_body"] = {"response_format": answer_format}
        for message, sent in zip(self._convert_input(input_).to_messages(), payload["messages"], strict=True):
            sent |= _extras(message.additional_kwargs)
            received = {call["id"]: call for call in message.additional_kwargs.get(_CALLS, [])}
            for call in sent.get("tool_calls", []):
                call |= received.get(call["id"], {})
        return payload


def whole(message: AIMessage) -> AIMessage:
    """The message with its tool calls parsed again, from the text received. A number with a fraction stays text.

    LangChain reads such a number as a float, and completes streamed arguments that were cut off.
    """
    calls = message.additional_kwargs.get(_CALLS) or [
        {"id": block["call_id"], "function": {"name": block["name"], "arguments": block["arguments"]}}
        for block in message.content
        if isinstance(block, dict) and block.get("type") == "function_call"
    ]
    valid, invalid = [], []
    received: dict[str, Json] = {}
    for number, call in enumerate(calls, 1):
        name, text = call["function"].get("name") or "", call["function"].get("arguments") or "{}"
        text = text if isinstance(text, str) else json.dumps(text)  # some servers send the object itself
        id_ = call["id"] if call.get("id") and call["id"] not in received else f"call_{number}_{name}"
        try:
            valid.append(tool_call(name=name, args=_arguments(text), id=id_))
        except (ValueError, RecursionError) as error:
            invalid.append(invalid_tool_call(name=name, args=text, id=id_, error=str(error)))
            text = "{}"  # vLLM rejects a conversation that holds arguments which are not JSON
        received[id_] = {"id": id_, "function": {"name": name, "arguments": text}, **_extras(call)}
    return AIMessage(
        message.content,
        id=message.id,
        tool_calls=valid,
        invalid_tool_calls=invalid,
        additional_kwargs=message.additional_kwargs | ({_CALLS: list(received.values())} if received else {}),
        response_metadata=message.response_metadata,
        usage_metadata=message.usage_metadata,
    )


def _arguments(text: str) -> Json:
    arguments = json.loads(text, parse_float=str, strict=False)
    if not isinstance(arguments, dict):
        raise ValueError("the arguments are not a JSON object")
    return arguments


def _kept(message: Json) -> Json:
    kept = {_CALLS: message.get("tool_calls"), "refusal": message.get("refusal"), **_extras(message)}
    return {name: value for name, value in kept.items() if value}


def _extras(part: Json) -> Json:
    return {name: part[name] for name in _EXTRAS if part.get(name)}
