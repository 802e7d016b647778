"""With TEST_LAGO_OPENAPI set to the path of Lago's OpenAPI file, each request that the fake gets is held to it.

The file is under the AGPL, and is not in this project. A field or a parameter that it does not name is a fault too.
"""

import json
import os
import re
from functools import cache
from pathlib import Path

import pytest

SPEC = os.environ.get("TEST_LAGO_OPENAPI")
# Lago's source takes this filter, and the file does not list it.
UNLISTED = {("/subscriptions", "overridden")}


@cache
def spec():
    import yaml

    with Path(SPEC).open("rb") as file:
        return yaml.load(file, yaml.CSafeLoader)


def resolved(node):
    while "$ref" in node:
        _, *names = node["$ref"].split("/")
        node = spec()
        for name in names:
            node = node[name]
    return node


def schema_faults(value, schema):
    from jsonschema import Draft202012Validator as Validator

    validator = Validator({"components": spec()["components"], **schema}, format_checker=Validator.FORMAT_CHECKER)
    return [f"{error.json_path}: {error.message}" for error in validator.iter_errors(value)]


def unknown_fields(value, schema):
    parts = [resolved(each) for each in (schema, *resolved(schema).get("allOf", []))]
    if isinstance(value, list):
        return [
            name for part in parts if "items" in part for each in value for name in unknown_fields(each, part["items"])
        ]
    known = {name: field for part in parts for name, field in part.get("properties", {}).items()}
    if not (isinstance(value, dict) and known):
        return []
    return [
        fault
        for name in value
        for fault in (unknown_fields(value[name], known[name]) if name in known else [f"no field {name}"])
    ]


@cache
def routes():
    return {re.compile(re.sub(r"{\w+}", "[^/]+", each)): each for each in spec()["paths"]}


@cache
def faults(method, url, content):
    path = url.raw_path.decode().partition("?")[0].removeprefix("/api/v1")
    route = next((each for pattern, each in routes().items() if pattern.fullmatch(path)), None)
    if not (operation := route and spec()["paths"][route].get(method.lower())):
        return [f"no route {method} {path}"]
    parameters = {each["name"]: each["schema"] for each in map(resolved, operation.get("parameters", []))}
    found = []
    for name, text in url.params.multi_items():
        if name in parameters:
            value = [text] if name.endswith("[]") else int(text) if parameters[name].get("type") == "integer" else text
            found += schema_faults(value, parameters[name])
        elif (route, name) not in UNLISTED:
            found.append(f"no parameter {name}")
    if content:
        body, schema = json.loads(content), operation["requestBody"]["content"]["application/json"]["schema"]
        found += schema_faults(body, schema) + unknown_fields(body, schema)
    return found


def validate(request):
    if (
        SPEC
        and request.url.path.startswith("/api/v1/")
        and (found := faults(request.method, request.url, request.content))
    ):
        pytest.fail(f"{request.method} {request.url}: {found}")
