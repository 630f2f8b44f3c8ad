"""What the free checks hold, and what they cost, on shop text that they were not tuned on."""

import csv
import os
import re
import subprocess
import sys
from collections import Counter
from html import escape
from itertools import cycle, islice

from benchmarks.measure import scratch_install, verdict
from benchmarks.planted import LANGUAGES, planted, sources, translations
from domain.catalog.resources import SourceText
from domain.glossary.terms import Glossary
from domain.languages import Pair
from domain.sweep.rendering import Rendering, ToRender, render
from domain.text.passages import PADDING, WORD
from domain.text.protected import mask
from domain.text.wording import failed_check
from tests.simulated.deepl import SimulatedDeepL

TRANSLATORS = ("Online-B", "Online-W", "people")
# Runs `trueup`, and prints the CPU time within the checks and outside them. Two runs, with and
# without them, differ by more than that on a shared machine.
TIMED = """
import time
from domain.sweep import rendering
from trueup.cli.main import main

def timed(*arguments, check=rendering.check_wording):
    started = time.thread_time()
    try:
        check(*arguments)
    finally:
        taken.append(time.thread_time() - started)

taken, rendering.check_wording = [], timed
try:
    main()
finally:
    print(sum(taken), time.process_time() - sum(taken))
"""


def holds(source, answer, language):
    """Links and codes are left out, as they are in what an engine gets."""
    source, answer = (re.sub(f"[{WORD}]{PADDING}*", " ", mask(each)) for each in (source, answer))
    return failed_check(source, answer, Pair("en", language), frozenset())


def accuracy(language):
    counts, held = Counter(), Counter()
    for kind, source, answer in planted(language):
        counts[kind] += 1
        held[kind] += bool(holds(source, answer, language))
    for kind, count in counts.items():
        least, share = 0.6 if "negation" in kind else 0.9, held[kind] / count
        verdict(f"{language}, {kind}: {share:.1%} of {count} held", f"{least:.0%}", share >= least)
    for by in TRANSLATORS:
        real = list(zip(sources(), translations(language, by), strict=True))
        wrongly = sum(bool(holds(*each, language)) for each in real)
        text = f"{language}, by {by}: {wrongly} of {len(real)} held, {wrongly / len(real):.1%}"
        verdict(text, "under 1%", wrongly < len(real) / 100)


def passing_answers():
    """Each language's answer to the sentences that are sent whole and pass at the first try."""
    answers = {source: {} for source in sources() if source.endswith(".")}
    for language in LANGUAGES:
        for source, answer in zip(sources(), translations(language), strict=True):
            sent, came = escape(source, False), escape(answer, False)
            (result,) = render(
                [ToRender(SourceText("title", source))],
                Glossary((), language),
                lambda asked, sent=sent, came=came: {s: came for s in asked if s.text == sent},
                keeps_tags=True,
                pair=Pair("en", language),
            )
            if source in answers and isinstance(result, Rendering) and not result.problem:
                answers[source][language] = came
    return {escape(source, False): each for source, each in answers.items() if len(each) == 5}


def speed(products, new):
    """Of each product's six sentences, `new` are its own, by the number in front of them."""
    answers = passing_answers()

    def answer(text, language):
        number, source = re.fullmatch(r"(\d+ )(.*)", text).groups()
        return number + answers[source][language[:2].lower()]

    texts = (
        f"<p>{n if n % 6 < new else 7} {text}</p>" for n, text in enumerate(cycle(answers), 99)
    )
    rows = ([key, key, "".join(islice(texts, 6))] for key in range(products))
    with SimulatedDeepL() as deepl, scratch_install() as install:
        deepl.answer, install.skips_language_check = answer, False
        install.variables |= deepl.variables
        with (install.folder / "in.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["id", "title", "description"], *rows])
        install.run("settings", "daily_characters=1000000000")
        arguments = ["translate", "in.csv", "--to", ",".join(LANGUAGES), "--out", "out.csv"]
        said = subprocess.check_output([sys.executable, "-c", TIMED, *arguments], **install.where())
    checks, rest = map(float, said.split()[-2:])
    text = f"{products:,} products, {new} of 6 sentences new: {checks:.1f} s of CPU on {rest:.1f}"
    verdict(f"{text}, {checks / rest:+.1%}", "under 10%", checks < rest / 10)


if __name__ == "__main__":
    if "BENCHMARK_WMT22" not in os.environ:
        print("Not run: see BENCHMARK_WMT22 in benchmarks/planted.py.")
        sys.exit()
    for each in LANGUAGES:
        accuracy(each)
    speed(5_000, new=2)
    speed(1_000, new=2)
    speed(1_000, new=6)
