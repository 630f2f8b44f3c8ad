import os
import pty
import subprocess

import pytest

from tests.shop_world import SqlOwner


@pytest.fixture
def shop(install, deepl, tmp_path):
    """A live shop that has not been read yet."""
    owner = SqlOwner(f"sqlite:///{tmp_path / 'shop.db'}", tmp_path)
    owner.add(1, "Wool coat")
    install.variables |= owner.variables | deepl.variables
    return install


def test_a_script_is_told_the_cost_and_a_dry_run_saves_nothing(shop):
    said = shop.run("settings", "languages=de,fr", "--dry-run").stdout
    assert "will send 18 characters to deepl" in said
    assert shop.json("settings")["languages"] == []
    assert shop.run("settings", "languages=de,fr").stderr == said
    assert shop.json("settings")["languages"] == ["de", "fr"]


@pytest.mark.parametrize(("answer", "languages"), [(b"\n", []), (b"y\n", ["de"])])
def test_a_terminal_is_asked(shop, answer, languages):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    command = [shop.programs / "trueup", "settings", "languages=de"]
    subprocess.run(command, stdin=terminal, stderr=terminal, stdout=terminal, **shop.where())
    assert shop.json("settings")["languages"] == languages
