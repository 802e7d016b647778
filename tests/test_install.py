"""An installed copy, run from outside the checkout. It borrows this environment's dependencies, to need no network."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from tests.conversations.chat import FILES
from tests.ui.browsing import free_port

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_reads_a_contract_and_serves_the_app(tmp_path):
    if not shutil.which("uv"):
        pytest.skip("building the wheel needs uv")
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    sources = (path for path in (ROOT / "aira_chat").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert packed == {path.relative_to(ROOT).as_posix() for path in sources}

    start = "import aira_chat.cli as cli, sys; assert sys.argv.pop(1) in cli.__file__; cli.main()"
    command, env = [sys.executable, "-c", start, str(tmp_path)], os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    read = subprocess.run(
        [*command, "read", "customer", FILES / "contrato-vetor.pdf", "--json"], env=env, capture_output=True
    )
    assert json.loads(read.stdout)["status"] == "ready"
    port = free_port()
    with subprocess.Popen([*command, "--port", str(port)], env=env) as server:
        try:
            patiently = Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.2), reraise=True)
            assert patiently(httpx.get, f"http://127.0.0.1:{port}/_stcore/health", trust_env=False).text == "ok"
        finally:
            server.terminate()
