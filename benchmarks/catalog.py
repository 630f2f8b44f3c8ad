"""A catalog of any size, grown from a Shopify product export by repeating it with changes.

BENCHMARK_CATALOG names the export. Without it, the example catalog is used.
"""

import csv
import os
import re
from itertools import cycle, groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import mode

ROOT = Path(__file__).parents[1]
SAMPLE = Path(os.environ.get("BENCHMARK_CATALOG", ROOT / "trueup/examples/catalog.csv")).resolve()
LANGUAGES = ("de", "fr", "it")
SENTENCE_END = re.compile(r"(?<=[a-z])\.(?=\s|</)")


def products(count):
    """Yield each product's rows. A copy has its own handle, title and first sentence."""
    with SAMPLE.open(newline="", encoding="utf-8-sig") as file:
        sample = [list(rows) for _, rows in groupby(csv.DictReader(file), itemgetter("Handle"))]
    for number, rows in enumerate(islice(cycle(sample), count)):
        edition = number // len(sample) + 1
        first, *variants = (row | {"Handle": f"{row['Handle']}-{edition}"} for row in rows)
        first["Title"] += f" No. {edition}"
        first["Body (HTML)"] = SENTENCE_END.sub(f", in edition {edition}.", first["Body (HTML)"], 1)
        yield [first, *variants]


def largest_category():
    return mode(first["Type"] for first, *_ in products(1_000))


def titles_and_descriptions(count):
    return ((first["Title"], first["Body (HTML)"]) for first, *_ in products(count))


def write_csv(path, count, vendors=()):
    """`vendors` replace those of the first products."""
    vendors = iter(vendors)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(next(products(1))[0])
        for rows in products(count):
            rows[0]["Vendor"] = next(vendors, rows[0]["Vendor"])
            writer.writerows(row.values() for row in rows)
    return path
