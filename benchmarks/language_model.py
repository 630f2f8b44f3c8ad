"""How a real language model does on the two prompts: the engine's and the judge's.

`write FOLDER` makes each prompt a text file. Give each to a model that sees nothing else, and save
its reply beside it as NAME.reply. `score FOLDER` then reads the replies as trueup would.

The engine's sentences are BENCHMARK_CATALOG's. The judge's come from the file that BENCHMARK_MQM
names: ted/ende/mqm_ted_ende.tsv in github.com/google/wmt-mqm-human-evaluation.
"""

import csv
import os
import random
import re
import sys
from collections import Counter, defaultdict
from html import escape
from pathlib import Path

from benchmarks.catalog import SAMPLE
from benchmarks.measure import verdict
from domain.glossary.terms import Glossary, Term
from domain.languages import Pair
from domain.sweep.engine import SOUND as PASSED
from domain.sweep.engine import Segment, Target
from domain.sweep.rendering import ToRender, render
from trueup.providers.engines.openai import judge
from trueup.providers.engines.openai.answers import answers_in
from trueup.providers.engines.openai.prompt import TERSE, messages
from trueup.providers.files import read_catalog

LANGUAGES = ("de", "ja", "ru")
SENTENCES, A_CALL = 200, 100
MEANING, OTHER, SOUND = "a major error of meaning", "another major error", "no error"
LABELLED, A_JUDGE_CALL = {MEANING: 100, OTHER: 50, SOUND: 150}, 50


def product_sentences(language):
    """The first distinct segments of a seeded shuffle of the products."""
    resources = list(read_catalog(SAMPLE).resources)
    random.Random(0).shuffle(resources)
    glossary = Glossary((Term(each.vendor, vendor=True) for each in resources), language)
    fields = [
        ToRender(text, about=each.texts[0].text)
        for each in resources[:SENTENCES]
        for text in each.texts
        if text.field in ("title", "description")
    ]
    asked = []

    def ask(segments):
        asked.extend(segments)
        return {}

    render(fields, glossary, ask, keeps_tags=True, pair=Pair("en", language))
    return asked[:SENTENCES]


def labelled_sentences():
    """(question, label), each for another source, so that none gives another away."""
    marks = defaultdict(set)
    with Path(os.environ["BENCHMARK_MQM"]).open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            texts = (escape(re.sub("</?v>", "", row[side]), False) for side in ("source", "target"))
            marks[tuple(texts)].add((row["category"].partition("/")[0], row["severity"]))
    chance, rows, chosen = random.Random(0), sorted(marks), {}
    chance.shuffle(rows)
    for label, count in LABELLED.items():
        found = {s: t for s, t in rows if s not in chosen and _label(marks[s, t]) == label}
        chosen |= {s: (Segment(s).beside(t), label) for s, t in list(found.items())[:count]}
    return chance.sample(list(chosen.values()), len(chosen))


def _label(marks):
    if ("Accuracy", "Major") in marks:
        return MEANING
    severities = {severity for _, severity in marks}
    return OTHER if "Major" in severities else SOUND if severities == {"No-error"} else None


def calls(name, items, size):
    return {f"{name}-{at // size + 1}": items[at : at + size] for at in range(0, len(items), size)}


def write(folder):
    prompts = {}
    for language in LANGUAGES:
        for name, call in calls(language, product_sentences(language), A_CALL).items():
            prompts[name] = messages(call, Target("en", language), TERSE)
    for name, call in calls("judge", labelled_sentences(), A_JUDGE_CALL).items():
        prompts[name] = judge.messages([row[0] for row in call], Pair("en", "de"))
    folder.mkdir(exist_ok=True)
    for name, prompt in prompts.items():
        (folder / f"{name}.txt").write_text("\n".join(each["content"] for each in prompt))


def score(folder):
    for language in LANGUAGES:
        read = passed = 0
        for name, call in calls(language, product_sentences(language), A_CALL).items():
            answers = answers_in((folder / f"{name}.reply").read_text(), call)
            pairs = [(each, text) for each, text in zip(call, answers, strict=True) if text]
            read += len(pairs)
            passed += sum(each.accepts(text) for each, text in pairs)
        print(f"{language}: {read} of {SENTENCES} answers were read; {passed} passed the checks")
    read, held = Counter(), Counter()
    for name, call in calls("judge", labelled_sentences(), A_JUDGE_CALL).items():
        reply = (folder / f"{name}.reply").read_text()
        for row, said in zip(call, judge.verdicts_in(reply, [r[0] for r in call]), strict=True):
            read[row[1]] += said is not None
            held[row[1]] += said not in (None, PASSED)
    print(f"judge: {read.total()} of {sum(LABELLED.values())} verdicts were read")
    for label, count in LABELLED.items():
        print(f"It held {held[label]} of the {count} sentences in which people found {label}")
    found = (held[MEANING] + held[OTHER]) / (LABELLED[MEANING] + LABELLED[OTHER])
    verdict(f"Major errors found: {found:.0%}", "60%", found >= 0.6)
    wrongly = held[SOUND] / LABELLED[SOUND]
    verdict(f"Sound sentences held: {wrongly:.1%}", "under 5%", wrongly < 0.05)


if __name__ == "__main__":
    {"write": write, "score": score}[sys.argv[1]](Path(sys.argv[2]))
