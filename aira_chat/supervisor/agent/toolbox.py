"""How a function becomes one of the agent's tools. Its docstring and its arguments are what the model is told."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from aira_chat.drafting.grounding import Ungrounded
from aira_chat.errors import AiraError, PlatformError
from aira_chat.llm.models import Json
from aira_chat.operations.problems import Problem
from aira_chat.supervisor.agent.session import Session
from aira_chat.supervisor.work import Work

Function = TypeVar("Function", bound=Callable[..., str])
TOOLS: dict[str, Callable[..., str]] = {}
_RESULT_CHARACTERS = 8_000


def tool(function: Function) -> Function:
    """Its first two arguments are the turn's `Work` and the agent's `Session`."""
    TOOLS[function.__name__] = function
    return function


@cache
def _arguments(name: str) -> type[BaseModel]:
    hints, parameters = (
        get_type_hints(TOOLS[name], include_extras=True),
        list(inspect.signature(TOOLS[name]).parameters.values())[2:],
    )
    fields: dict[str, Any] = {
        each.name: (hints[each.name], ... if each.default is each.empty else each.default) for each in parameters
    }
    return create_model(name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)


def definitions() -> list[Json]:
    return [
        {
            "type": "function",
            "function": {
                "name": name,
                "description": " ".join((function.__doc__ or "").split()),
                "parameters": _lean(_arguments(name).model_json_schema()),
            },
        }
        for name, function in TOOLS.items()
    ]


def _lean(node: Any, keys_are_names: bool = False) -> Any:
    """Without titles, defaults and nulls, which cost tokens and tell a model nothing."""
    if isinstance(node, list):
        return [_lean(each) for each in node]
    if not isinstance(node, dict):
        return node
    if keys_are_names:
        return {name: _lean(value) for name, value in node.items()}
    if len(kinds := [each for each in node.get("anyOf", []) if each != {"type": "null"}]) == 1:
        node = {key: value for key, value in node.items() if key != "anyOf"} | kinds[0]
    kept = (key for key in node if key not in ("title", "default", "additionalProperties"))
    return {key: _lean(node[key], key in ("properties", "$defs")) for key in kept}


def call(work: Work, session: Session, name: str, arguments: dict[str, Any]) -> str:
    """A fault goes back to the model, which mends it or asks. A platform that is down ends the turn."""
    if name not in TOOLS:
        return f"Error: there is no such tool. You cannot write or approve. The tools are {', '.join(TOOLS)}."
    try:
        return TOOLS[name](work, session, **dict(_arguments(name).model_validate(arguments)))[:_RESULT_CHARACTERS]
    except ValidationError as error:
        return "Error: " + "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
    except PlatformError:
        raise
    except Problem as problem:
        return "\n".join([f"Error: {problem}", *(f"- {each.label} {each.detail}" for each in problem.options)])
    except (AiraError, Ungrounded) as error:
        return f"Error: {error}"
