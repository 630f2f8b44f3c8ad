"""Serves a simulated provider on a free loopback port."""

from threading import Thread
from typing import Self

from flask import Flask
from werkzeug.serving import WSGIRequestHandler, make_server


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: object) -> None:
        """Request lines hold signed links."""


class Loopback:
    """Subclasses add routes to `app`. The server runs for the length of a `with` block."""

    def __init__(self) -> None:
        self.app = Flask(type(self).__module__)
        self._server = make_server("127.0.0.1", 0, self.app, threaded=True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self) -> Self:
        self._thread = Thread(target=self._server.serve_forever, args=(0.02,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._thread.join()  # it closes the port, which until then takes connections
