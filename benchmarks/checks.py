"""What the free checks hold, and what they cost, on shop text that they were not tuned on."""

import csv
import os
import re
import sys
from collections import Counter
from html import escape
from itertools import cycle

from benchmarks.measure import cost, scratch_install, verdict
from benchmarks.planted import LANGUAGES, planted, sources, translations
from domain.catalog.resources import SourceText
from domain.check_names import Check
from domain.glossary.terms import Glossary
from domain.languages import Pair
from domain.sweep.rendering import Field, Rendering, render
from domain.text.passages import PADDING, WORD
from domain.text.protected import mask
from domain.text.wording import failed_check
from tests.simulated.deepl import SimulatedDeepL

TRANSLATORS = ("Online-B", "Online-W", "people")
PRODUCTS, RUNS = 1_000, 2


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
                [Field(SourceText("title", source))],
                Glossary((), language),
                lambda asked, sent=sent, came=came: {s: came for s in asked if s.text == sent},
                keeps_tags=True,
                pair=Pair("en", language),
            )
            if source in answers and isinstance(result, Rendering) and not result.problem:
                answers[source][language] = came
    return {escape(source, False): each for source, each in answers.items() if len(each) == 5}


def speed(new):
    """Of each product's six sentences, `new` are its own, by the number in front of them."""
    answers, seconds = passing_answers(), {"": [], ",".join(Check): []}

    def answer(text, language):
        number, source = re.fullmatch(r"(\d+ )(.*)", text).groups()
        return number + answers[source][language[:2].lower()]

    for skip in [*seconds] * RUNS:
        with SimulatedDeepL() as deepl, scratch_install() as install:
            deepl.answer = answer
            install.variables |= deepl.variables
            texts = (
                f"{number if number % 6 < new else 7} {text}"
                for number, text in enumerate(cycle(answers), 100)
            )
            with (install.folder / "in.csv").open("w", newline="") as file:
                rows = (
                    [key, key, "".join(f"<p>{next(texts)}</p>" for _ in range(6))]
                    for key in range(PRODUCTS)
                )
                csv.writer(file).writerows([["id", "title", "description"], *rows])
            install.run("settings", "daily_characters=1000000000", f"skip_checks={skip}")
            to = ",".join(LANGUAGES)
            used = cost(install, "translate", "in.csv", "--to", to, "--out", "out.csv")
            seconds[skip].append(used.cpu_seconds)
    on, off = map(min, seconds.values())
    text = f"{new} of 6 sentences new: {on:.1f} s of CPU, {off:.1f} s without, {on / off - 1:+.1%}"
    verdict(text, "under 10%", on < 1.1 * off)


if __name__ == "__main__":
    if "BENCHMARK_WMT22" not in os.environ:
        print("Not run: see BENCHMARK_WMT22 in benchmarks/planted.py.")
        sys.exit()
    for each in LANGUAGES:
        accuracy(each)
    speed(new=2)
    speed(new=6)
