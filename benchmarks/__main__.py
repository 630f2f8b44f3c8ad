"""Runs every benchmark, each in a process of its own."""

import subprocess
import sys
from importlib.util import find_spec

from benchmarks.catalog import SAMPLE

NAMES = [
    "release",
    "commands",
    "workbook",
    "characters",
    "prompts",
    "checks",
    "local_engine",
    "idle_tick",
    "idle_service",
    "draining",
    "sql_shop",
    "live_shop",
    "large_shopify",
    "several_shops",
    "pages",
    "corrections",
    "spend_report",
    "spend_pages",
    "spend_networks",
]

print(f"The catalogs are grown from {SAMPLE.name}. Every provider is simulated.")
failed = False
for name in NAMES:
    print(f"\n== {name}", flush=True)
    if name == "local_engine" and not find_spec("transformers"):
        print("Not run: its baseline needs `pip install torch transformers`.")
        continue
    failed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode != 0
sys.exit(failed)
