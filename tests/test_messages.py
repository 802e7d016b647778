import ast
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

import aira_chat
from aira_chat.messages import CATALOGUE
from aira_chat.schemas.operations import OPERATIONS

AREAS = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in CATALOGUE.glob("*.toml")}


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("area", sorted(AREAS))
def test_every_sentence_is_in_both_languages_with_the_same_values(area):
    for name, sentence in AREAS[area].items():
        assert set(sentence) == {"pt", "en"}, name
        assert placeholders(sentence["pt"]) == placeholders(sentence["en"]), name


def test_every_key_in_the_source_is_in_the_catalogue():
    source = "".join(path.read_text("utf-8") for path in Path(aira_chat.__file__).parent.rglob("*.py"))
    used = set(re.findall(r'(?:say\(|Question\.of\(|Finding\.of\(\s*"\w+",)\s*"(\w+)\.(\w+)"', source))
    assert len(used) > 300
    assert {(area, name) for area, name in used if name not in AREAS.get(area, {})} == set()


def test_every_operation_has_its_title_its_purpose_and_an_example():
    assert {op + part for op in OPERATIONS for part in ("", "_about", "_example")} <= AREAS["ops"].keys()


def test_every_sentence_is_given_the_values_that_it_names():
    """Where a call names its key outright, and gives its values one by one."""
    for path in Path(aira_chat.__file__).parent.rglob("*.py"):
        for call in (node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)):
            called, given = ast.unparse(call.func).rpartition(".")[2], {each.arg for each in call.keywords}
            keys = [str(each.value).partition(".") for each in call.args if isinstance(each, ast.Constant)]
            for area, _, name in keys if called in ("say", "tell", "note", "of", "Invalid", "Unclear") else []:
                if name in AREAS.get(area, {}) and None not in given:
                    assert placeholders(AREAS[area][name]["pt"]) <= given, f"{path.name}: {area}.{name}"
