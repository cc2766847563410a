import re
import runpy
from pathlib import Path
from typing import get_args

import pytest

from rov_common.io.schema import Schema
from rov_gear_report.settings import GearSchema
from rov_sim.campaign.settings import Campaign
from rov_sim.mission import Mission

ROOT = Path(__file__).parents[1]
GENERATE = runpy.run_path(str(ROOT / "docs" / "generate.py"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_has_current_tables_and_no_dead_link(page):
    text = page.read_text()
    assert text == GENERATE["with_fresh_tables"](text), "run docs/generate.py"
    links = re.findall(r"\]\(([^)#:]+)[)#]", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_map_of_modules_names_every_folder_and_no_other():
    page = (ROOT / "docs" / "architecture.md").read_text()
    folders = {
        "/".join(path.parent.parts[len(ROOT.parts) + 1 :])
        for path in ROOT.glob("rov_*/rov_*/**/__init__.py")
    }
    assert set(re.findall(r"^\| \**`(rov_[\w/]+?)/?`", page, re.MULTILINE)) == folders


def test_the_python_on_the_commands_page_runs(capsys):
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/commands.md").read_text(), re.S):
        exec(code, {})
    flown, stepped = capsys.readouterr().out.splitlines()
    assert (flown.split()[0], stepped) == ("1.0", "completed")


def keys_of(kind):
    if isinstance(kind, type) and issubclass(kind, Schema):
        for key, field in kind.model_fields.items():
            yield f"{kind.__name__}.{key}", field.description or ""
            yield from keys_of(field.annotation)
    for part in get_args(kind):
        yield from keys_of(part)


@pytest.mark.parametrize("schema", [Mission, Campaign, GearSchema])
def test_every_key_is_described_in_a_sentence(schema):
    keys = dict(keys_of(schema))
    assert {key for key, text in keys.items() if len(text.split()) < 4 or text[-1] != "."} == set()
