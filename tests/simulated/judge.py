"""A judge behind OpenAI's chat completions. It understands nothing, and objects where told to."""

import json
import time

from flask import request

from tests.simulated.openai import SimulatedOpenAI

JUDGE_MISBEHAVIOURS = ("outage", "trickle", "babble")


class SimulatedJudge(SimulatedOpenAI):
    """It translates too, as one server may do both. `misbehave` may also be "object" to all."""

    judge_model = "simulated-judge"

    def __init__(self):
        super().__init__()
        self.objects_to = {}  # words in a translation -> the reason
        self.skips = set()  # words in a translation that gets no verdict
        self.read = []  # each (source, translation) that was billed
        self.passed = set()  # those that it said were sound

    @property
    def variables(self):
        """Those of the judge alone."""
        return {
            "TRUEUP_JUDGE_MODEL": self.judge_model,
            "OPENAI_API_KEY": self.key,
            "OPENAI_BASE_URL": f"{self.url}/v1",
        }

    def _complete(self):
        body = request.get_json()
        if body["model"] != self.judge_model or len(body["messages"]) == 1:
            body["model"] = self.model if body["model"] == self.judge_model else body["model"]
            return super()._complete()
        self.admit(body)
        self._authorize()
        if body.get("service_tier") == "flex" and self.flex_status:
            self.fail(self.flex_status, "Resource unavailable", "resource_unavailable")
        self.tiers.append(body.get("service_tier", "default"))
        entries, _ = json.JSONDecoder().raw_decode(body["messages"][1]["content"])
        pairs = {number: tuple(each[:2]) for number, each in entries.items() if number.isdigit()}
        for status, triggers in ((400, self.refuse), (500, self.crash_on)):
            if any(trigger in source for trigger in triggers for source, _ in pairs.values()):
                self.fail(status, "This text was flagged")
        with self._lock:
            self.read += pairs.values()
            self.characters += sum(len("\n".join(pair)) for pair in pairs.values())
        time.sleep(self.latency)
        verdicts = [
            f"{number}|{self._verdict(text)}"
            for number, (_, text) in pairs.items()
            if not any(words in text for words in self.skips)
        ]
        if self.misbehave == "babble":
            verdicts = ["What a fine shop!"]
        self.passed |= {pairs[each[:-3]] for each in verdicts if each.endswith("|ok")}
        content = self.wrap(json.dumps({"verdicts": verdicts}))
        return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}

    def _verdict(self, text):
        if self.misbehave == "object":
            return "|I do not like it"
        return next(
            (f"{words}|{why}" for words, why in self.objects_to.items() if words in text), "ok"
        )
