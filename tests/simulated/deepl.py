"""DeepL's text API, as its documentation and official client describe it."""

import re
from itertools import count
from xml.parsers import expat

from flask import abort, make_response, request

from tests.simulated.engine import SimulatedEngine, translated

__all__ = ["SimulatedDeepL", "translated"]

LARGEST_BODY = 128 * 1024
MOST_TEXTS = 50
SOURCES = {
    *("AR", "BG", "CS", "DA", "DE", "EL", "EN", "ES", "ET", "FI", "FR", "HE", "HU", "ID", "IT"),
    *("JA", "KO", "LT", "LV", "NB", "NL", "PL", "PT", "RO", "RU", "SK", "SL", "SV", "TH", "TR"),
    *("UK", "VI", "ZH"),
}
TAKE_INSTRUCTIONS = {"DE", "EN", "ES", "FR", "IT", "JA", "KO", "ZH"}
WITHOUT_GLOSSARIES = {"th"}
ALLOWED = {
    "source_lang": {None, *SOURCES},
    "target_lang": {
        *SOURCES,
        "DE-CH",
        "FR-CA",
        "EN-GB",
        "EN-US",
        "ES-419",
        "PT-BR",
        "PT-PT",
        "ZH-HANS",
        "ZH-HANT",
    },
    "formality": {None, "default", "more", "less", "prefer_more", "prefer_less"},
    "tag_handling": {None, "xml", "html"},
    "tag_handling_version": {None, "v1", "v2"},
    "model_type": {None, "quality_optimized", "prefer_quality_optimized", "latency_optimized"},
    "split_sentences": {None, "0", "1", "nonewlines"},
}


class SimulatedDeepL(SimulatedEngine):
    def __init__(self):
        super().__init__()
        self.lacks_scopes = set()  # such as "usage:read"
        self.app.post("/v2/translate")(self._translate)
        self.app.get("/v2/usage")(self._usage)
        self.glossaries = {}  # id -> {"name", "pairs": {(source, target): {term: translation}}}
        self.most_glossaries = 1000
        self.uploads = 0
        self.loses_dictionaries = set()  # languages whose terms it takes, and then cannot find
        self.needs_root = False  # whether a text with tags must be one element
        self._ids = count(1)
        self.app.get("/v3/glossaries")(self._list_glossaries)
        self.app.post("/v3/glossaries")(self._create_glossary)
        self.app.delete("/v3/glossaries/<id_>")(self._delete_glossary)
        self.app.put("/v3/glossaries/<id_>/dictionaries")(self._replace_dictionary)

    @property
    def variables(self):
        return {"TRUEUP_ENGINE": "deepl", "DEEPL_AUTH_KEY": self.key, "DEEPL_SERVER_URL": self.url}

    def _authorize(self, scope):
        if request.headers.get("Authorization") != f"DeepL-Auth-Key {self.key}":
            self.fail(403)
        if scope in self.lacks_scopes:
            detail = f"Missing required scope(s): {scope}"
            abort(make_response({"message": "Forbidden", "detail": detail}, 403))

    def _usage(self):
        self._authorize("usage:read")
        limit = 10**12 if self.quota is None else self.quota
        return {"character_count": self.characters, "character_limit": limit}

    def _translate(self):
        body = request.get_json()
        self.admit(body)
        self._authorize("translate:text")
        self._validate(body)
        answers = self.bill_and_translate(
            body["text"], body["target_lang"].lower(), self._terms(body)
        )
        return {
            "translations": [
                {
                    "detected_source_language": body.get("source_lang", "EN"),
                    "text": answer,
                    "billed_characters": len(text),
                }
                for text, answer in zip(body["text"], answers, strict=True)
            ]
        }

    def _terms(self, body):
        if "glossary_id" not in body:
            return {}
        pair = (body["source_lang"].lower(), body["target_lang"][:2].lower())
        if pair[1] in self.loses_dictionaries:
            self.fail(400, "Glossary dictionary not found")
        terms = self._glossary(body["glossary_id"])["pairs"].get(pair)
        return terms or self.fail(400, "No dictionary found for this language pair")

    def _glossary(self, id_):
        return self.glossaries.get(id_) or self.fail(404, "Glossary not found")

    def _list_glossaries(self):
        self._authorize("glossaries:read")
        return {
            "glossaries": [
                {"glossary_id": id_, "name": each["name"], "creation_time": id_}
                for id_, each in tuple(self.glossaries.items())
            ]
        }

    def _create_glossary(self):
        self._authorize("glossaries:write")
        if len(self.glossaries) >= self.most_glossaries:
            self.fail(456, "Too many glossaries")
        body, id_ = request.get_json(), f"{next(self._ids):04}"
        pairs = dict(map(self._dictionary, body["dictionaries"]))
        self.glossaries[id_] = {"name": body["name"], "pairs": pairs}
        return {"glossary_id": id_, "name": body["name"]}, 201

    def _delete_glossary(self, id_):
        self._authorize("glossaries:write")
        del self.glossaries[id_]
        return "", 204

    def _replace_dictionary(self, id_):
        self._authorize("glossaries:write")
        pair, terms = self._dictionary(request.get_json())
        self._glossary(id_)["pairs"][pair] = terms
        return {"source_lang": pair[0], "target_lang": pair[1], "entry_count": len(terms)}

    def _dictionary(self, body):
        pair = (body["source_lang"], body["target_lang"])
        if any(code.upper() not in SOURCES or code in WITHOUT_GLOSSARIES for code in pair):
            self.fail(400, "Unsupported glossary source and target language pair")
        rows = [line.split("\t") for line in body["entries"].split("\n")]
        sides = [side for row in rows for side in row]
        tidy = all(side == side.strip() and 0 < len(side.encode()) <= 1024 for side in sides)
        if not tidy or any(len(row) != 2 for row in rows) or len(dict(rows)) < len(rows):
            self.fail(400, "Invalid glossary entries provided")
        self.uploads += 1
        return pair, dict(rows)

    def _validate(self, body):
        if request.content_length > LARGEST_BODY:
            self.fail(413, "Request Entity Too Large")
        if not 0 < len(body.get("text", ())) <= MOST_TEXTS:
            self.fail(400, "Parameter 'text' must hold 1 to 50 texts.")
        for option, allowed in ALLOWED.items():
            if body.get(option) not in allowed:
                self.fail(400, f"Value for '{option}' not supported.")
        if body["target_lang"][:2].lower() in self.unsupported:
            self.fail(400, "Value for 'target_lang' not supported.")
        if instructions := body.get("custom_instructions"):
            fit = len(instructions) <= 10 and max(map(len, instructions)) <= 300
            if not fit or body["target_lang"][:2] not in TAKE_INSTRUCTIONS:
                self.fail(400, "Value for 'custom_instructions' not supported.")
        if body.get("tag_handling") == "xml":
            for text in body["text"]:
                if self.needs_root and "<" in text and not re.fullmatch(r"<(\w+)>.*</\1>", text):
                    self.fail(400, "Tag handling parsing failed. 'text without parent'")
                try:
                    expat.ParserCreate().Parse(f"<text>{text}</text>", True)
                except (expat.ExpatError, UnicodeError):
                    self.fail(400, "Tag handling parsing failed, please check input.")
