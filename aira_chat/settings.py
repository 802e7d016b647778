"""Configuration, from the environment or a `.env` file."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from aira_chat.connection import saved_connection
from aira_chat.errors import AiraError
from aira_chat.messages import Language, say

CommaSeparated = Annotated[tuple[str, ...], NoDecode]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AIRA_", env_file=".env", extra="ignore", populate_by_name=True)

    home: Path = Field(default_factory=lambda: user_data_path("aira-chat"))
    database_url: SecretStr | None = None
    language: Language = "pt"
    own_cnpj: CommaSeparated = ()
    allowed_users: CommaSeparated = ()
    approvers: CommaSeparated = ()

    platform: Literal["sandbox", "aira", "lago"] = "sandbox"
    platform_url: str | None = None
    platform_key: SecretStr | None = None
    registries: bool = False

    reader: Literal["auto", "builtin", "model"] = "auto"
    model: str | None = None
    model_deep: str | None = None
    model_supervisor: str | None = None
    model_customer: str | None = None
    model_plan: str | None = None
    model_formatter: str | None = None
    model_judge: str | None = None
    model_knowledge: str | None = None
    model_timeout: float = Field(120, gt=0)
    model_context: int = Field(32_000, ge=2_000)
    embedding_model: str | None = None
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    tavily_key: SecretStr | None = None

    @model_validator(mode="before")
    @classmethod
    def _empty_is_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        # Not `env_ignore_empty`: that would let `.env` show through an emptied variable.
        return {name: value for name, value in values.items() if value != ""}

    @field_validator("own_cnpj", "allowed_users", "approvers", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value

    @field_validator("own_cnpj")
    @classmethod
    def _bare(cls, numbers: tuple[str, ...]) -> tuple[str, ...]:
        return tuple("".join(filter(str.isalnum, number)).upper() for number in numbers)


def load_settings() -> Settings:
    """With the model connection saved in the web app, unless the environment settles the model."""
    settings = _from_environment()
    saved = None if model_is_in_environment() else saved_connection(settings.home)
    return settings.model_copy(update=saved.as_settings()) if saved else settings


def model_is_in_environment() -> bool:
    """An emptied `AIRA_MODEL` counts too: it means no model."""
    return "AIRA_MODEL" in os.environ or bool(_from_environment().model)


def _from_environment() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise AiraError(say("common.bad_setting", name=f"AIRA_{first['loc'][0]}".upper(), cause=first["msg"])) from None
