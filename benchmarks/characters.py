"""How much of a catalog's descriptions is sent, against sending whole fields.

The engine is simulated: it puts the words in capitals, so every answer passes at the first try.
"""

import random
import re
from html import unescape

from msgspec.structs import replace

from benchmarks.catalog import SAMPLE
from domain.glossary.terms import Glossary, Term
from domain.sweep.rendering import ToRender, render
from domain.text.documents import document
from trueup.providers.files import read_catalog

HIDDEN = re.compile(r"<(style|script)\b.*?</\1>|<!--.*?-->|<[^>]*>", re.DOTALL | re.IGNORECASE)
WORDS = re.compile(r"(<[^>]*>|&\w+;)|[^<&]+")


def sent(sources, glossary, memory):
    """The texts that the memory lacked, which it now holds."""
    texts = []

    def ask(segments):
        for segment in segments:
            if segment not in memory:
                texts.append(segment.text)
                memory[segment] = WORDS.sub(
                    lambda found: found[1] or found[0].upper(), segment.text
                )
        return {segment: memory[segment] for segment in segments}

    render([ToRender(source) for source in sources], glossary, ask, keeps_tags=True)
    return texts


def edited(source, glossary, chance):
    """Put a made-up word into one sentence, so that no two edits share an answer."""
    sentences = glossary.finder.cut(document(source.text, source.format))
    at = chance.choice(sentences).start
    word = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=4)).capitalize()
    return replace(source, text=f"{source.text[:at]}{word} {source.text[at:]}")


def report(name, texts, sources, target):
    for counted, size, goal in (
        ("markup counted", len, f" (target: at most {target:.1%})"),
        ("markup not counted", lambda text: len(unescape(HIDDEN.sub("", text))), ""),
    ):
        ours, whole = sum(map(size, texts)), sum(size(source.text) for source in sources)
        print(
            f"{name}, {counted}: {ours:,} characters sent, {whole:,} in whole fields, "
            f"{ours / whole:.1%}{goal}"
        )


def main(path):
    resources = list(read_catalog(path).resources)
    glossary = Glossary((Term(each.vendor, vendor=True) for each in resources), "de")
    sources = [text for each in resources for text in each.texts if text.field == "description"]
    worded = [each for each in sources if glossary.finder.cut(document(each.text, each.format))]
    print(f"{len(sources):,} descriptions, vendors kept, simulated engine")
    memory, chance = {}, random.Random(0)
    report("first run", sent(sources, glossary, memory), sources, 1 / 3)
    changed = [edited(source, glossary, chance) for source in worded]
    report("one sentence edited in each", sent(changed, glossary, memory), changed, 0.1)


if __name__ == "__main__":
    main(SAMPLE)
