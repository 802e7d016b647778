"""The sandbox platform as an httpx transport: a request goes in, and a response comes out."""

from typing import Any

import httpx
from pydantic import ValidationError
from pydantic.alias_generators import to_camel
from sqlalchemy import Engine
from sqlalchemy.exc import IntegrityError, OperationalError

from aira_chat.messages import say
from aira_chat.sandbox.routes import ROUTES, Call, Problem
from aira_chat.schemas.fields import path_of


class Sandbox(httpx.BaseTransport):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return httpx.Response(201 if request.method == "POST" else 200, json=self._answer(request))
        except Problem as problem:
            return refusal(problem.status, str(problem))
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(to_camel, path_of(fault))) or 'body'}: {fault['msg']}" for fault in error.errors()
            )
            return refusal(422, "; ".join(faults))
        except IntegrityError:
            return refusal(409, say("sandbox.exists"))
        except OperationalError:
            return refusal(503, say("sandbox.busy"))

    def _answer(self, request: httpx.Request) -> Any:
        folder, _, id = request.url.path.rpartition("/")
        methods = ROUTES.get(request.url.path) or ROUTES.get(folder + "/{id}")
        if not methods:
            raise Problem(404, say("sandbox.no_route"))
        if request.method not in methods:
            raise Problem(405, say("sandbox.no_route"))
        with self._engine.begin() as connection:
            return methods[request.method](Call(connection, id, dict(request.url.params), request.read()))


def refusal(status: int, message: str) -> httpx.Response:
    return httpx.Response(status, json={"message": message})
