"""Why an operation cannot be prepared. Each problem names the field at fault."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from aira_chat.describe import indented
from aira_chat.errors import AiraError
from aira_chat.messages import listed, say
from aira_chat.schemas.drafts import cause_of
from aira_chat.schemas.edits import Edit, Option
from aira_chat.schemas.fields import FieldError, path_of
from aira_chat.schemas.operations import OPERATIONS, AnyOperation

Model = TypeVar("Model", bound=BaseModel)


class Problem(AiraError):
    """`options` are answers that would mend it, as edits to the operation's fields."""

    def __init__(self, field: str, key: str, /, options: Sequence[Option] = (), **values: object) -> None:
        super().__init__(say(key, **values))
        self.field, self.code, self.options = field, key, list(options)


class Invalid(Problem):
    """The operation is wrong as it stands."""


class Missing(Invalid):
    """A required field has no value."""


class Unclear(Problem):
    """The operation is well formed, and a person must say what it means."""


def choice(label: str, field: str, value: JsonValue, detail: str = "") -> Option:
    return Option(label=label, detail=detail, edits=[Edit(path=field, value=value)])


def parse_operation(fields: object) -> AnyOperation:
    name = fields.get("op") if isinstance(fields, Mapping) else None
    if not isinstance(name, str) or name not in OPERATIONS:
        raise Invalid("op", "operations.unknown", known=listed(OPERATIONS, "or"))
    return parse_as(OPERATIONS[name], fields)


def parse_as(model: type[Model], fields: object) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise problem_in(error) from None


def with_options(problem: Problem) -> AiraError:
    """For where no question can be asked: its options are only listed."""
    return AiraError("\n".join([str(problem), *indented([option.label for option in problem.options])]))


def problem_in(error: ValidationError) -> Invalid:
    """A field that is wrong is told before one that is missing, since it is often that field, misspelt."""
    fault = min(error.errors(), key=lambda each: each["type"] == "missing")
    raised = fault.get("ctx", {}).get("error")
    field = ".".join(path_of(fault))
    if fault["type"] == "missing" or (isinstance(raised, FieldError) and raised.missing):
        return Missing(field, "operations.required")
    if fault["type"] == "extra_forbidden":
        return Invalid(field, "common.no_such_field")
    bounds = {name: value for name, value in fault.get("ctx", {}).items() if name in ("gt", "ge", "le", "expected")}
    if bounds:
        ((name, bound),) = bounds.items()
        return Invalid(field, f"operations.must_be_{name}", bound=bound)
    return Invalid(field, "operations.because", cause=raised or cause_of(error))


def located(problem: Problem, position: int, op: object) -> str:
    """The sentence for a program's batch, where `position` counts from 1."""
    return say("operations.located", position=position, op=str(op)[:60], field=problem.field[:200], cause=problem)
