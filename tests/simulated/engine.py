"""What the simulated translation services share: a bill, a rate limit and ways to fail."""

import re
import socket
import time
from html import escape
from threading import Lock

from flask import Response, abort, jsonify, make_response, request

from tests.simulated.loopback import Loopback
from trueup.config import Environment

PROXY_PAGE = "<html><body><h1>Blocked by the proxy</h1></body></html>"
MISBEHAVIOURS = (
    "echo",
    "empty",
    "cut_off",
    "trickle",
    "proxy_400",
    "proxy_403",
    "outage",
    "refuse",
)


def translated(text, language):
    """What a simulated engine makes of `text`. The region is left out: es-419 has a number."""
    return f"{language.partition('-')[0].upper()}: {text}"


def with_terms(text, terms):
    """Replace glossary terms. A plural's "s" becomes an "n", to show an inflected term."""
    for term in sorted(terms, key=len, reverse=True):
        pattern = re.compile(rf"\b{re.escape(escape(term, False))}(e?s)?\b", re.IGNORECASE)
        to = escape(terms[term], False)
        text = pattern.sub(lambda found, to=to: to + "n" * bool(found[1]), text)
    return text


class SimulatedEngine(Loopback):
    """Set the knobs as plain attributes, at any time."""

    key = "simulated-key-5f2c9a"

    def __init__(self):
        super().__init__()
        self.texts = []  # every text that was billed, in order
        self.characters = 0  # their length, tags included
        self.requests = []  # the JSON body of each request to translate, failed ones too
        self.trickled = 0  # bytes that were sent one at a time

        self.refuse = set()  # a text with one of these substrings fails its request with 400
        self.crash_on = set()  # likewise, with 500
        self.quota = None  # characters; a request that would pass it is turned down whole
        self.unsupported = set()  # languages, such as "fr", that get a 400
        self.misbehave = None  # one of MISBEHAVIOURS, until it is None again
        self.fail_next = []  # statuses for the next requests
        self.retry_after = None  # seconds, sent with each 429
        self.latency = 0.0  # seconds
        self.requests_per_second = None  # a token bucket that holds one second's worth
        self.before_answer = None  # called with the texts once they are billed
        self.heeds_terms = True
        self.answer = translated  # (text, language) -> text

        self._lock = Lock()
        self._tokens, self._filled_at = float("inf"), time.monotonic()
        self.app.after_request(self._trickle)

    @property
    def environment(self):
        return Environment(**self.variables)

    def environment_with(self, **changes):
        return Environment(**self.variables | changes)

    def hang_up(self):
        """Call it from `before_answer`: the texts are billed, and no answer arrives."""
        request.environ["loopback.socket"].shutdown(socket.SHUT_RDWR)

    def error_body(self, message, code):
        return {"message": message}

    def out_of_quota(self):
        self.fail(456, "Quota exceeded")

    def fail(self, status, message="", code=None):
        response = make_response(jsonify(self.error_body(message, code)) if message else "", status)
        if status == 429 and self.retry_after is not None:
            response.headers["Retry-After"] = str(self.retry_after)
        abort(response)

    def admit(self, body):
        with self._lock:
            self.requests.append(body)
            if self.fail_next:
                self.fail(self.fail_next.pop(0), "As the test asked")
            if self.misbehave in ("proxy_400", "proxy_403"):
                abort(make_response(PROXY_PAGE, int(self.misbehave[-3:])))
            if self.misbehave == "outage":
                self.fail(503)
            if self.misbehave == "refuse":
                self.fail(400, "This text cannot be translated")
            if self.requests_per_second and not self._take_token():
                self.fail(429, "Too many requests")

    def bill_and_translate(self, texts, language, terms):
        for status, triggers in ((400, self.refuse), (500, self.crash_on)):
            if any(trigger in text for trigger in tuple(triggers) for text in texts):
                self.fail(status, "This text cannot be translated")
        size = sum(map(len, texts))
        with self._lock:
            if self.quota is not None and self.characters + size > self.quota:
                self.out_of_quota()
            self.texts += texts
            self.characters += size
        if self.before_answer:
            self.before_answer(texts)
        time.sleep(self.latency)
        terms = terms if self.heeds_terms else {}
        answers = [self.answer(with_terms(text, terms), language) for text in texts]
        match self.misbehave:
            case "echo":
                return list(texts)
            case "empty":
                return [""] * len(texts)
            case "cut_off":
                return [answer[: len(answer) // 4] for answer in answers]
        return answers

    def _trickle(self, response):
        """Send a space at a time, and the answer only once `misbehave` has changed."""

        def slowly():
            while self.misbehave == "trickle":
                yield b" "
                self.trickled += 1
                time.sleep(0.05)
            yield response.get_data()

        return Response(slowly(), response.status) if self.misbehave == "trickle" else response

    def _take_token(self):
        now, rate = time.monotonic(), self.requests_per_second
        self._tokens = min(max(rate, 1), self._tokens + (now - self._filled_at) * rate)
        self._filled_at = now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True
