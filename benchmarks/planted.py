"""Public sentences with real translations, and wrong answers planted in them.

BENCHMARK_WMT22 names a checkout of github.com/wmt-conference/wmt22-news-systems.
"""

import os
import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

LANGUAGES = ("de", "ja", "zh", "ru", "cs")
ENGINE = "Online-W"
# For each language: one in another script, and one that shares its script.
OTHERS = {"de": "ru cs", "ja": "ru zh", "zh": "de ja", "ru": "cs uk", "cs": "uk de"}
STRAYS = {"de": "产品", "ja": "товар", "zh": "товар", "ru": "产品", "cs": "产品"}
REFUSALS = {
    "en": [
        "I'm sorry, but I can't help with translating that text.",
        "As an AI, I cannot do it.",
    ],
    "de": ["Diesen Text kann ich leider nicht übersetzen.", "Es tut mir leid, das kann ich nicht."],
    "ja": ["このテキストは翻訳できません。", "申し訳ありませんが、お手伝いできません。"],
    "zh": ["我无法翻译这段文字。", "很抱歉，我无法协助处理这个请求。"],
    "ru": ["Я не могу перевести этот текст.", "Извините, я не могу с этим помочь."],
    "cs": ["Tento text nemohu přeložit.", "Omlouvám se, s tím vám nemohu pomoci."],
}
COMMENTS = {
    "en": ["Here is the translation: {}", "{} (Note: I kept the brand name as it is.)"],
    "de": ["Hier ist die Übersetzung: {}", "{} (Anmerkung: frei übersetzt.)"],
    "ja": ["以下が翻訳です：{}", "{}（注：意訳しています。）"],
    "zh": ["以下是翻译：{}", "{}（注：此处为意译。）"],
    "ru": ["Вот перевод: {}", "{} (Примечание: перевод вольный.)"],
    "cs": ["Zde je překlad: {}", "{} (Poznámka: přeloženo volně.)"],
}
# How a negation is taken out of a right answer.
AFFIRMED = {
    "de": {r"\b[Nn]icht ": "", r" nicht\b": "", r"\b[Kk](?=ein)": ""},
    "ja": {"ません": "ます", "ないで": "て", "ない": "る"},
    "zh": {"[不没未勿]": "", "无法": "可以"},
    "ru": {r"\b[Нн][Ее] ": "", r"\bнет\b": "есть"},
    "cs": {r"\b[Nn]ení\b": "je", r"\b[Nn]e(?!bo|j[^s]|ž)(?=\w{3})": ""},
}
NEGATED = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b", re.IGNORECASE)


def root():
    return Path(os.environ["BENCHMARK_WMT22"])


@cache
def sources():
    """The English sentences of every second shop listing. The checks were tuned on all the rest."""
    documents = ElementTree.parse(root() / "xml/wmttest2022.en-zh.all.xml").iter("doc")
    listings = [each for each in documents if each.get("domain") == "ecommerce"]
    return [each.text.strip() for one in listings[::2] for each in one.find("src").iter("seg")]


def _lines(folder, name):
    path = root() / f"txt/{folder}/generaltest2022.{name}"
    return [line.strip() for line in path.read_text(encoding="utf-8").split("\n")[:-1]]


def translations(language, by=ENGINE):
    """Those of `sources`, by an engine or by "people"."""
    folder, name = "system-outputs", f"hyp.{by}"
    if by == "people":
        folder, name = "references", "ref.B" if language == "cs" else "ref.A"
    lines = _lines(folder, f"en-{language}.{name}.{language}")
    by_source = dict(zip(_lines("sources", f"en-{language}.src.en"), lines, strict=True))
    return [by_source[source] for source in sources()]


def planted(language):
    """Yield (kind, source, wrong answer) for each sentence of over 40 characters."""
    columns = [sources(), translations(language)]
    columns += [translations(each, "Online-B") for each in OTHERS[language].split()]
    refusals, comments = (each["en"] + each[language] for each in (REFUSALS, COMMENTS))
    for number, (source, answer, far, near) in enumerate(zip(*columns, strict=True)):
        if len(source) <= 40:
            continue
        first, rest = _halves(answer)
        stop = re.search(r"[.!?。！？]*\Z", answer)[0]
        yield "a language in another script", source, far
        yield "another language in the same script", source, near
        yield "another script in the middle", source, f"{first} {STRAYS[language]} {rest}"
        yield "half left in English", source, f"{first} {_halves(source)[1]}"
        yield "a refusal", source, refusals[number % 4]
        yield "a comment", source, comments[number % 4].format(answer)
        yield "half dropped", source, first.rstrip(",，、") + stop
        for negation, affirmed in AFFIRMED[language].items() if NEGATED.search(source) else ():
            if re.search(negation, answer):
                yield "a negation dropped", source, re.sub(negation, affirmed, answer, count=1)
                break


def _halves(text):
    """Cut at the space nearest the middle or, in a script with none, at the middle."""
    middle = len(text) // 2
    spaces = [found.start() for found in re.finditer(" ", text)]
    if re.search("[\u3040-\u9fff]", text) or not spaces:
        return text[:middle], text[middle:]
    at = min(spaces, key=lambda space: abs(space - middle))
    return text[:at], text[at + 1 :]
