"""OpenAI's chat completions, with a model that does as trueup's prompt asks."""

import json
import re

from babel import Locale
from flask import request

from tests.simulated.engine import SimulatedEngine, translated

__all__ = ["SimulatedOpenAI", "translated"]

LANGUAGES = {name: code for code, name in Locale("en").languages.items() if "_" not in code}
COMPACT = {"ensure_ascii": False, "separators": (",", ":")}


def first_word(text):
    return re.search(r"\w+|$", re.sub(r"<[^>]*>|&\w+;", " ", text))[0]


class SimulatedOpenAI(SimulatedEngine):
    model = "simulated-model"

    def __init__(self):
        super().__init__()
        self.finish_reason = "stop"
        self.refusal = None
        self.replies = []
        self.thinks = 0  # tokens; with no more room than this, nothing is answered
        self.shutdown_date = None
        self.rewrite = lambda entries: entries  # the answer's list of [number, first word, text]
        self.wrap = lambda content: content  # the answer's JSON, as text
        self.rejects = {}  # option -> the message with which it is turned down
        self.lists = None  # the models that it lists, or the status that it gives for the list
        self.flex_status = None  # with which a call in the flex tier is turned away
        self.tiers = []  # of each call that was billed
        self.app.post("/v1/chat/completions")(self._complete)
        self.app.get("/v1/models")(self._models)

    @property
    def variables(self):
        return {
            "TRUEUP_ENGINE": "openai",
            "TRUEUP_MODEL": self.model,
            "OPENAI_API_KEY": self.key,
            "OPENAI_BASE_URL": f"{self.url}/v1",
        }

    def error_body(self, message, code):
        return {"error": {"message": message, "type": "invalid_request_error", "code": code}}

    def out_of_quota(self):
        self.fail(429, "You exceeded your current quota.", "insufficient_quota")

    def _authorize(self):
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            self.fail(401, f"Incorrect API key provided: {given[:8]}***", "invalid_api_key")

    def _models(self):
        self._authorize()
        if isinstance(self.lists, int):
            self.fail(self.lists, "No list for this key")
        if self.lists is not None:
            return {"object": "list", "data": [{"id": name} for name in self.lists]}
        ours = {"id": self.model, "shutdown_date": self.shutdown_date}
        return {"object": "list", "data": [ours, {"id": "another-model"}]}

    def _complete(self):
        body = request.get_json()
        self.admit(body)
        self._authorize()
        if body["model"] != self.model:
            self.fail(404, f"The model `{body['model']}` does not exist.", "model_not_found")
        for option in sorted(self.rejects.keys() & body):
            self.fail(400, self.rejects[option])
        if body.get("service_tier") == "flex" and self.flex_status:
            self.fail(self.flex_status, "Resource unavailable", "resource_unavailable")
        self.tiers.append(body.get("service_tier", "default"))
        if len(body["messages"]) == 1:
            return {"choices": [{"message": {"content": "OK"}, "finish_reason": "stop"}]}
        system, user = (message["content"] for message in body["messages"])
        language = LANGUAGES[re.search(r" to (.+?)( \(.+\))?\.\n", system)[1]]
        if language in self.unsupported:
            self.fail(400, "This text cannot be translated")
        catalog, _ = json.JSONDecoder().raw_decode(user)
        texts = {
            number: each if isinstance(each, str) else each[0]
            for group in catalog["groups"]
            for number, each in group.items()
            if number != "of"
        }
        terms = catalog.get("glossary", {})
        answers = self.bill_and_translate(list(texts.values()), language, terms)
        entries = [
            [number, first_word(text), answer]
            for (number, text), answer in zip(texts.items(), answers, strict=True)
        ]
        rows = ["|".join(map(str, entry)) for entry in self.rewrite(entries)]
        if '"start"' in json.dumps(body.get("response_format")):  # the schema binds any model
            rows = [dict(zip(("id", "start", "text"), entry, strict=True)) for entry in entries]
        content = self.wrap(json.dumps({"translations": rows}, **COMPACT))
        message = {"content": None if self.refusal else content, "refusal": self.refusal}
        choice = {"message": {"role": "assistant", **message}, "finish_reason": self.finish_reason}
        self.replies.append(content)
        if self.thinks >= (body.get("max_tokens") or body.get("max_completion_tokens") or 10**9):
            choice = {"message": {"role": "assistant", "content": ""}, "finish_reason": "length"}
        return {"object": "chat.completion", "model": self.model, "choices": [choice]}
