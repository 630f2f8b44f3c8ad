"""The main job's CPU seconds on this code and on release 0.2.0, in one run.

python -m benchmarks.release [PRODUCTS]

The release is installed from this repository's history. The simulator's own time is not counted.
"""

import subprocess
import sys
from contextlib import ExitStack

from benchmarks.catalog import LANGUAGES, ROOT, write_csv
from benchmarks.ledger import KEPT
from benchmarks.measure import cost, scratch_install, verdict
from benchmarks.sql_shop import fill
from tests.install import PROGRAMS
from tests.servers import PostgresServer
from tests.shop_world import SqlOwner
from tests.simulated.deepl import SimulatedDeepL

RELEASE = "ab06b1b"
SPEED_UPS = {"translate": 2, "translate again": 2, "a SQL shop's first read": 3}
SPEED_UPS |= dict.fromkeys(("XLIFF out", "TMX out", "TMX back"), 4)
NEW_VENDORS = ["H&M", *(f"Atelier {number}" for number in range(60))]


def released_programs():
    folder = KEPT / RELEASE
    programs = folder / ".venv/bin"
    if not (programs / "trueup").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        subprocess.run(
            ["make", "-s", "install", f"PYTHON={sys.executable}"], cwd=folder, check=True
        )
    return programs


def costs(programs, products):
    with SimulatedDeepL() as deepl, scratch_install() as install:
        install.programs = programs
        install.variables |= deepl.variables
        install.run("settings", f"daily_characters={10**9}")
        catalog = write_csv(install.folder / "catalog.csv", products)
        renamed = write_csv(install.folder / "renamed.csv", products, NEW_VENDORS)
        translate = ["translate", catalog, "--to", ",".join(LANGUAGES), "--out"]
        commands = {
            "translate": [*translate, "first.csv"],
            "translate again": [*translate, "again.csv"],
            "export": ["export", "export.csv"],
            "sheet back": ["import", "export.csv"],
            "XLIFF out": ["export", "export.xlf", "--to", LANGUAGES[0]],
            "TMX out": ["export", "export.tmx"],
            "TMX back": ["import", "export.tmx"],
            "import": ["import", catalog],
            "import with new vendors": ["import", renamed],
        }
        return {name: cost(install, *arguments) for name, arguments in commands.items()}


def first_read(programs, products):
    """Of a PostgreSQL shop that has its own translations. With no worker, one tick reads it all."""
    with SimulatedDeepL() as deepl, scratch_install() as install, ExitStack() as stack:
        stack.callback((postgres := PostgresServer()).remove)
        owner = SqlOwner(postgres.new_database(), install.folder)
        fill(owner, products)
        install.programs = programs
        install.variables |= deepl.variables | owner.variables
        install.run("settings", "languages=de")
        used = cost(install, "sweep")
        assert f"Wrote {2 * products:,} rows" in install.run("export", "read.jsonl").stdout
    return {"a SQL shop's first read": used}


def main(products=19_940):
    versions = released_programs(), PROGRAMS
    old, new = (costs(each, products) | first_read(each, products) for each in versions)
    for name in new:
        times = old[name].cpu_seconds / new[name].cpu_seconds
        text = f"{name}: {new[name]}; 0.2.0 {old[name]}; {times:.1f}x"
        if name in SPEED_UPS:
            verdict(text, f"{SPEED_UPS[name]}x", times >= SPEED_UPS[name])
        else:
            print(text)
    more = new["import with new vendors"].cpu_seconds / new["import"].cpu_seconds
    verdict(f"new vendors make an import {more:.2f}x as long", "1.5x", more <= 1.5)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
