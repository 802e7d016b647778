import os

import pytest


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    """Each test gets a data folder of its own, and sees neither the developer's settings nor their `.env`."""
    for name in list(os.environ):
        if name.startswith(("AIRA_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AIRA_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
