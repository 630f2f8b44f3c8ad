import json
import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from domain.catalog.resources import Kind
from domain.errors import InputError
from domain.field.states import Entry, State
from trueup.providers.files import ExportFormat, write_export

HAT = Entry(Kind.PRODUCT, "hat", "title", "de", "Warm\u2028hat", None, State.MISSING)


def test_jsonl_has_one_object_a_line(tmp_path):
    held = replace(HAT, translation="Hut", state=State.REVIEW, note="Why", suggestion="Mütze")
    assert write_export([HAT, held], tmp_path / "out", ExportFormat.JSONL) == 2
    missing = {
        "kind": "product",
        "key": "hat",
        "field": "title",
        "language": "de",
        "source": "Warm\u2028hat",
        "translation": None,
        "state": "missing",
        "shop": "main",
    }
    assert list(map(json.loads, (tmp_path / "out").read_text("utf-8").splitlines())) == [
        missing,
        missing | {"translation": "Hut", "state": "review", "note": "Why", "suggestion": "Mütze"},
    ]


def test_an_interrupted_export_leaves_the_old_file_and_nothing_else(saved, tmp_path):
    def entries():
        yield HAT
        raise KeyboardInterrupt

    path = saved("old")
    with pytest.raises(KeyboardInterrupt):
        write_export(entries(), path, ExportFormat.CSV)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_replaced_file_keeps_its_permissions_and_links(saved, tmp_path):
    path, link = saved("old"), tmp_path / "link"
    path.chmod(0o600)
    link.symlink_to(path)
    write_export([HAT], link, ExportFormat.JSONL)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    assert json.loads(path.read_bytes())["key"] == "hat"


def test_a_pipe_is_written_to_directly():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        write_export([HAT], Path(f"/dev/fd/{writing}"), ExportFormat.JSONL)
        os.close(writing)
        assert json.load(pipe)["key"] == "hat"


@pytest.mark.parametrize("name", ["absent/out.csv", "."])
def test_a_path_that_cannot_be_written_is_the_users_to_mend(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"):
        write_export([HAT], tmp_path / name, ExportFormat.CSV)


def test_an_export_clears_away_old_partial_files_but_not_one_being_written(tmp_path):
    old, fresh = tmp_path / ".trueup-0a.partial", tmp_path / ".trueup-0b.partial"
    old.touch()
    fresh.touch()
    os.utime(old, (0, 0))
    write_export([HAT], tmp_path / "out", ExportFormat.JSONL)
    assert (old.exists(), fresh.exists()) == (False, True)
