"""Each command on a small catalog and a large one, and start-up against importing SQLAlchemy.

python -m benchmarks.commands [PRODUCTS]
"""

import os
import shlex
import subprocess
import sys

from benchmarks.catalog import LANGUAGES, largest_category, write_csv
from benchmarks.ledger import translated_install
from benchmarks.measure import cost, median_seconds, scratch_install, verdict
from tests.install import PROGRAMS

SMALL = 1_000
MOST_MEGABYTES = 500
LAUNCH = f"--category {shlex.quote(largest_category())}"
# In this order, on a catalog that is translated already.
COMMANDS = [
    "import catalog.csv",
    f"translate catalog.csv --to {','.join(LANGUAGES)} --out translated.csv",
    "translate catalog.csv --to nl --dry-run",
    "export all.jsonl",
    "export review.xlsx --state review",
    "import review.xlsx",
    "export de.xlf --to de",
    "import de.xlf",
    "export memory.tmx",
    "import memory.tmx",
    f"export launch.xlf --to de {LAUNCH}",
    f"retranslate --to de {LAUNCH} --sample 10",
    f"retranslate --to de {LAUNCH} --dry-run",
    f"retranslate --to de {LAUNCH} --yes",
    "changes",
    "undo 1",
    "user work",
    "glossary --out glossary.csv",
    "glossary terms.csv",
    "sweep --dry-run",
    "approve --all",
]


def costs(count):
    with translated_install(count) as install, scratch_install() as empty:
        catalog = write_csv(install.folder / "catalog.csv", count)
        (install.folder / "terms.csv").write_text("term,de\ncashmere,Kaschmir\n")
        empty.run("settings", f"languages={','.join(LANGUAGES)}")
        first = {"import catalog.csv, the first time": cost(empty, "import", catalog)}
        os.sync()
        start_up(install, count)
        return first | {command: cost(install, *shlex.split(command)) for command in COMMANDS}


def start_up(install, count):
    def milliseconds(*command):
        run = lambda: subprocess.check_output(command, **install.where())  # noqa: E731
        return median_seconds(run, 15) * 1000

    baseline = milliseconds(sys.executable, "-c", "import sqlalchemy")
    for argument in ("--help", "status"):
        ours = milliseconds(PROGRAMS / "trueup", argument)
        times = f"{argument} at {count:,}: {ours:.0f} ms, importing SQLAlchemy {baseline:.0f} ms"
        verdict(f"{times}: {ours / baseline:.2f}x", "under 2x", ours < 2 * baseline)


def main(count=100_000):
    small, large = costs(SMALL), costs(count)
    for command, its in large.items():
        is_linear = its.cpu_seconds / count <= small[command].cpu_seconds / SMALL
        verdict(
            f"{command}: {its} at {count:,}; {small[command]} at {SMALL:,}",
            f"linear, under {MOST_MEGABYTES} MB",
            is_linear and its.megabytes < MOST_MEGABYTES,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
