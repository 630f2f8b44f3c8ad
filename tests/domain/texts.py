"""Engines small enough to read, for the tests of the text pipeline."""

import re

from domain.catalog.resources import Format, SourceText
from domain.check_names import Check
from domain.glossary.terms import Glossary
from domain.languages import Pair
from domain.sweep.rendering import ToRender, render

POISON = [
    *["<script>go()</script>", "&lt;script&gt;", "&amp;lt;b&amp;gt;", "<", "&lt;", "&", '"', "'"],
    *["<g1>", "</g1>", "<g2>", "</g2>", "<x1/>", "<x2/>", "{{ a }}", "{", "[b]", "9", "\\", "\x00"],
    *['" onload="go()', "b", "/", ">", "https://c.example"],
]


def shout(text):
    """Translate into capitals, leaving placeholders and entities as they are."""
    return re.sub(r"(<[^>]*>|&\w+;)|[^<&]+", lambda found: found[1] or found[0].upper(), text)


def hostile(random):
    """An engine that drops, moves, repeats or adds one piece of each answer."""

    def engine(text):
        pieces = re.findall(r"<[^>]*>|&\w+;|\w+|.", shout(text))
        at = random.randrange(len(pieces))
        match random.randrange(6):
            case 0:
                del pieces[at]
            case 1:
                pieces.insert(random.randrange(len(pieces)), pieces.pop(at))
            case 2:
                pieces.insert(at, pieces[at])
            case 3 | 4:
                pieces.insert(random.choice([0, at, len(pieces)]), random.choice(POISON))
        return "".join(pieces)

    return engine


class Asked:
    """An `ask` that answers with a function of the text, and keeps each round."""

    def __init__(self, answer=shout):
        self.answer = answer
        self.rounds = []

    def __call__(self, segments):
        self.rounds.append(list(segments))
        return {segment: self.answer(segment.text) for segment in segments}


def html(text):
    return SourceText("description", text, Format.HTML)


def plain(text):
    return SourceText("title", text)


def json_text(text):
    return SourceText("details", text, Format.JSON)


def translate(source, answer=shout, terms=(), keeps_tags=True, pair="en de", skip="language"):
    how = {"pair": Pair(*pair.split()), "skip": frozenset(map(Check, skip.split()))}
    glossary = Glossary(terms, "de")
    return render([ToRender(source)], glossary, Asked(answer), keeps_tags=keeps_tags, **how)[0]


def sent(source, terms=(), keeps_tags=True):
    """The texts of the first round."""
    outcome = render(
        [ToRender(source)], Glossary(terms, "de"), lambda _: {}, keeps_tags=keeps_tags
    )[0]
    return [segment.text for segment in getattr(outcome, "segments", ())]
