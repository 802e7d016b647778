"""Installs the last commit from a wheel and from its git URL, each in a new environment, and uses it there.

    python scripts/check_install.py

Needs uv and a package index. Nothing of the checkout is on the installed copy's path.
"""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMAND = str(Path(sys.executable).with_name("aira-chat"))


def install_and_use(requirement: str, folder: Path) -> None:
    python = folder / "venv" / "bin" / "python"
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder / "venv"], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", python, requirement], check=True, cwd=folder)
    (folder / "use.py").write_text(Path(__file__).read_text("utf-8"), "utf-8")
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("AIRA_", "OPENAI_", "PYTHON"))}
    subprocess.run([python, "use.py", "use"], check=True, cwd=folder, env=clean | {"AIRA_HOME": str(folder / "home")})


def run(*arguments: object, line: object = None) -> list[dict]:
    done = subprocess.run(
        [COMMAND, *map(str, arguments), "--json"], input=json.dumps(line), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return [json.loads(each) for each in done.stdout.splitlines()]


def register_the_samples(samples: Path) -> None:
    answers = {"contrato-buriti.pdf": "financeiro@buriti.example", "precos-rastreio.xlsx": "1"}
    files = sorted(samples.iterdir(), key=lambda file: file.name.startswith("aditivo"))
    for file in files:
        (reply,) = run("chat", line={"thread": file.name, "files": [str(file)]})
        if reply["state"] == "question":
            (reply,) = run("chat", line={"thread": file.name, "text": answers[file.name]})
        (done,) = run("chat", line={"thread": file.name, "approve": reply["proposal"]["id"]})
        assert {each["outcome"] for each in done["outcomes"]} == {"written"}, done["reply"]
    checked = run("reconcile", *(file for file in files if file.suffix == ".pdf"))
    print(f"  {len(files)} samples registered, {len(run('report'))} deals reported, {len(checked)} documents match")


async def propose_over_mcp() -> str:
    from mcp import Client, StdioServerParameters

    async with Client(StdioServerParameters(command=COMMAND, args=["mcp"], env=dict(os.environ))) as client:
        plan = {"op": "create_plan", "record": {"name": "Leve", "fixed_fee": "99"}}
        made = (await client.call_tool("propose", {"operations": [plan]})).structured_content
    (done,) = run("chat", line={"thread": made["thread"], "approve": made["proposal"]["id"]})
    assert done["outcomes"][0]["outcome"] == "written"
    return made["link"]


def serve() -> None:
    import httpx

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([COMMAND, "--port", str(port)], stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=60) as client:
                assert client.get(f"http://127.0.0.1:{port}/_stcore/health").text == "ok"
        finally:
            server.terminate()


def use() -> None:
    import aira_chat

    package = Path(aira_chat.__file__).parent
    assert package.is_relative_to(Path.cwd())
    register_the_samples(package / "ui" / "samples")
    verdicts = [each["verdict"] for each in run("eval")]
    assert verdicts and "wrong" not in verdicts
    print(f"  eval ran {len(verdicts)} cases, none wrong")
    print(f"  mcp proposed at {asyncio.run(propose_over_mcp())}")
    serve()
    print("  the web app answers")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
        subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", folder, folder / "clone"], check=True)
        sources = {"wheel": next(folder.glob("*.whl")).as_uri(), "git": f"git+{(folder / 'clone').as_uri()}"}
        for kind, source in sources.items():
            print(f"{kind}:", flush=True)
            (folder / kind).mkdir()
            install_and_use(f"aira-chat[mcp] @ {source}", folder / kind)


if __name__ == "__main__":
    use() if sys.argv[1:] == ["use"] else main()
