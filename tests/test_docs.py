"""The manual's examples run, its links lead somewhere, and its tables keep up with the code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from aira_chat import Assistant, Settings
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.supervisor.graph import studio_graph

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.S | re.M)
    return [pytest.param(code, id=page.name) for page in PAGES for code in pattern.findall(page.read_text("utf-8"))]


@pytest.mark.parametrize("code", [block for block in blocks("sh") if block.values[0].startswith("aira-chat ")])
def test_commands_that_need_no_model_run(code):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["sh", "-ec", code], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code):
    exec(code, {})


def test_the_guides_sentences_work_in_the_order_given():
    guide = (ROOT / "docs" / "guide.md").read_text("utf-8")
    with Assistant() as assistant:
        for section, approved in (("Register", True), ("Change", True), ("Look up", False)):
            rows = re.findall(r"^\|.*", guide.split(f"## {section}\n")[1].split("\n## ")[0], re.M)
            sentences = re.findall(r"`(.+?)`", "".join(rows))
            assert len(sentences) >= 4
            for sentence in sentences:
                reply = assistant.send("t1", sentence)
                assert reply.state == ("confirm" if approved else "idle"), reply.reply
                assert not re.search("Não (sei|encontrei)|não consigo", reply.reply), sentence
                assert not approved or assistant.send("t1", "sim").state == "idle"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_setting_is_documented():
    documented = set(re.findall(r"`(?:AIRA_)?([A-Z_]+)`", (ROOT / "docs" / "configuration.md").read_text("utf-8")))
    assert {name.upper() for name in Settings.model_fields} <= documented


def test_the_architecture_page_has_the_compiled_graphs_own_drawing():
    drawing = studio_graph().get_graph(xray=1).draw_mermaid(with_styles=False)
    assert drawing.replace("\\3a", ".").expandtabs(2).strip() in (ROOT / "docs" / "architecture.md").read_text("utf-8")


def test_every_operation_is_documented_with_its_fields():
    page = (ROOT / "docs" / "deals.md").read_text("utf-8")
    for name, model in OPERATIONS.items():
        documented = set(re.findall(r"`(\w+)`", re.search(rf"^\| `{name}` \|.*", page, re.M)[0]))
        fields = {info.alias or field for field, info in model.model_fields.items()}
        assert fields - {"op", "id", "customer", "deal", "rates"} <= documented, name
