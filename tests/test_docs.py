import re
from pathlib import Path

import pytest

from domain.settings import FIELDS
from domain.sweep.tick import Reason
from trueup.app.services import VARIABLES
from trueup.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_manual_names_every_command_setting_variable_and_reason():
    reference = (ROOT / "docs/reference.md").read_text()
    names = [f"`trueup {name}" for name in COMMANDS] + [f"| `{key}` |" for key in FIELDS]
    names += [f"`{name}`" for name in VARIABLES]
    assert [name for name in names if name not in reference] == []
    explained = (ROOT / "docs/how-it-works.md").read_text()
    assert [reason for reason in Reason if f"`{reason}`" not in explained] == []


def test_every_file_that_the_developers_page_names_exists():
    paths = re.findall(r"`(\w+/[\w/.]+)`", (ROOT / "docs/development.md").read_text())
    ours = [path for path in paths if path.startswith(("domain/", "trueup/", "tests/"))]
    assert ours
    assert [path for path in ours if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
