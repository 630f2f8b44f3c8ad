"""A webhook and a real SMTP server on loopback, which keep what they are sent."""

from email import message_from_bytes, policy
from threading import Event

from aiosmtpd.controller import Controller
from flask import request

from tests.servers import free_port
from tests.simulated.loopback import Loopback


class Webhook(Loopback):
    def __init__(self):
        super().__init__()
        self.received, self.pings, self.status = [], [], 200
        self.answers, self.called = Event(), Event()
        self.answers.set()
        self.host = self.url.removeprefix("http://")
        self.address = f"json://me:hook-password@{self.host}/hook-token"
        self.app.add_url_rule("/<path:_path>", view_func=self._take, methods=["GET", "POST"])

    @property
    def titles(self):
        return [each["title"] for each in self.received]

    def _take(self, _path):
        status = self.status
        self.called.set()
        self.answers.wait()
        if status == 200 and request.method == "GET":
            self.pings.append(request.full_path)
        elif status == 200:
            self.received.append(request.get_json(force=True))
        return "ok", status, {"Location": "/elsewhere"}

    def __exit__(self, *error):
        self.answers.set()
        super().__exit__(*error)


class Mailbox:
    def __init__(self):
        self.received, port = [], free_port()
        self.address = f"mailto://127.0.0.1:{port}?from=trueup@example.com&to=ops@example.com"
        self._server = Controller(self, hostname="127.0.0.1", port=port, ready_timeout=60)

    @property
    def titles(self):
        return [each["Subject"] for each in self.received]

    async def handle_DATA(self, _server, _session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()
