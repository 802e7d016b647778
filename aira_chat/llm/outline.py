"""An answer's schema, in the two forms that servers need.

Some servers enforce a response schema without showing it to the model, and some take none. So the model reads
an outline with the descriptions, and the server gets the bare schema.
"""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel

from aira_chat.llm.models import Json


@cache
def outline(schema: type[BaseModel]) -> str:
    """The schema in the manner of TypeScript, at about a third of the tokens of JSON Schema."""
    root = schema.model_json_schema()
    named = {schema.__name__: root, **root.get("$defs", {})}
    return "\n".join(_definition(name, node) for name, node in named.items())


def _definition(name: str, node: Json) -> str:
    if "properties" not in node:
        return f"{name} = {_type(node)}"
    fields = [
        f"  {key}{'' if key in node.get('required', ()) else '?'}: {_type(field)}{_comment(field)}"
        for key, field in node["properties"].items()
    ]
    return "\n".join([f"{name} {{{_comment(node)}", *fields, "}"])


def _comment(node: Json) -> str:
    return f"  // {' '.join(node['description'].split())}" if "description" in node else ""


def _type(node: Json) -> str:
    if "$ref" in node:
        return str(node["$ref"]).rsplit("/", 1)[-1]
    if choices := node.get("anyOf") or node.get("oneOf"):
        return " | ".join(map(_type, choices))
    if "enum" in node or "const" in node:
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in node.get("enum", [node.get("const")]))
    if node.get("type") == "array":
        return f"Array<{_type(node.get('items', {}))}>"
    if isinstance(values := node.get("additionalProperties"), dict):
        return f"Record<string, {_type(values)}>"
    return str(node.get("type", "any"))


@cache
def response_format(schema: type[BaseModel], strict: bool) -> Json:
    """OpenAI enforces a schema only when it is strict, which needs every field required and no other allowed."""
    bare = _bare(schema.model_json_schema())
    objects = [node for node in (bare, *bare.get("$defs", {}).values()) if "properties" in node]
    # A mapping with free keys has no strict form.
    strict = strict and json.dumps(bare).count('"type": "object"') == len(objects)
    for node in objects if strict else ():
        node |= {"required": list(node["properties"]), "additionalProperties": False}
    named = {"name": schema.__name__, "schema": bare}
    return {"type": "json_schema", "json_schema": named | ({"strict": True} if strict else {})}


def _bare(node: Any, keys_are_names: bool = False) -> Any:
    if isinstance(node, list):
        return [_bare(item) for item in node]
    if not isinstance(node, dict):
        return node
    if keys_are_names:
        return {name: _bare(value) for name, value in node.items()}
    kept = (key for key in node if key not in ("title", "description", "default", "discriminator"))
    return {"anyOf" if key == "oneOf" else key: _bare(node[key], key in ("properties", "$defs")) for key in kept}
