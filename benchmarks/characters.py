"""How much of a catalog's descriptions is sent, against whole fields and against a peer.

The peer is wagtail-localize, if that is installed. It sends each paragraph that a page has no
translation of, so it is counted with a memory for each product, and also with one for them all.

The engine is simulated: it puts the words in capitals, so every answer passes at the first try.
"""

import random
import re
from html import unescape
from importlib.util import find_spec

from msgspec.structs import replace

from benchmarks.catalog import SAMPLE
from benchmarks.measure import verdict
from domain.glossary.terms import Glossary, Term
from domain.sweep.rendering import ToRender, render
from domain.text.documents import document
from trueup.providers.files import read_catalog

WHOLE = "whole fields"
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


def sent_by_peer(sources, memories):
    from wagtail_localize.strings import extract_strings

    texts = []
    for source, memory in zip(sources, memories, strict=True):
        paragraphs = {string.data for string, _ in extract_strings(source.text)[1]}
        texts += paragraphs - memory
        memory |= paragraphs
    return texts


def report(name, texts, baselines, target):
    for counted, size in (
        ("markup counted", len),
        ("markup not counted", lambda text: len(unescape(HIDDEN.sub("", text)))),
    ):
        ours = sum(map(size, texts))
        print(f"{name}, {counted}: {ours:,} characters sent")
        for baseline, theirs in baselines.items():
            total = sum(map(size, theirs))
            line = f"  {ours / total:.1%} of {baseline}, {total:,}"
            if size is len and baseline == WHOLE:
                verdict(line, f"at most {target:.1%}", ours <= target * total)
            else:
                print(line)


def main(path):
    resources = list(read_catalog(path).resources)
    glossary = Glossary((Term(each.vendor, vendor=True) for each in resources), "de")
    sources = [text for each in resources for text in each.texts if text.field == "description"]
    sources = [each for each in sources if glossary.finder.cut(document(each.text, each.format))]
    print(f"{len(sources):,} descriptions, vendors kept, simulated engine")
    memory, chance = {}, random.Random(0)
    peers = {
        "wagtail-localize": [set() for _ in sources],
        "wagtail-localize with one memory": [set()] * len(sources),
    }
    changed = [edited(source, glossary, chance) for source in sources]
    for name, fields, target in (("first run", sources, 1 / 3), ("one edit each", changed, 0.1)):
        baselines = {WHOLE: [each.text for each in fields]}
        if find_spec("wagtail_localize"):
            baselines |= {peer: sent_by_peer(fields, its) for peer, its in peers.items()}
        report(name, sent(fields, glossary, memory), baselines, target)


if __name__ == "__main__":
    main(SAMPLE)
