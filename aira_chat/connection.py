"""The model connection that the web app saves in the data folder."""

import json
import tempfile
from pathlib import Path

from pydantic import BaseModel, SecretStr, ValidationError

from aira_chat.errors import AiraError
from aira_chat.messages import say

_FILE = "model.json"


class Connection(BaseModel):
    url: str
    key: SecretStr | None = None
    model: str

    def as_settings(self) -> dict[str, object]:
        """All three together, so that a key is never sent to an endpoint that it was not given for."""
        return {"openai_base_url": self.url, "openai_api_key": self.key, "model": self.model}


def saved_connection(home: Path) -> Connection | None:
    try:
        return Connection.model_validate_json((home / _FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError):
        raise AiraError(say("ui.bad_connection_file", file=home / _FILE)) from None


def save_connection(home: Path, connection: Connection) -> None:
    """A temporary file is readable by its owner alone from the start, and takes the old one's place whole."""
    values = connection.model_dump() | {"key": connection.key and connection.key.get_secret_value()}
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as file:
        json.dump(values, file)
    Path(file.name).replace(home / _FILE)


def forget_connection(home: Path) -> None:
    (home / _FILE).unlink(missing_ok=True)
