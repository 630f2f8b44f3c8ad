"""Serves a simulated provider on a free loopback port."""

import socket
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
        self._is_stopping = False
        self.url = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self) -> Self:
        self._thread = Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_stopping = True
        if self._thread.is_alive():
            socket.create_connection(self._server.server_address).close()  # which wakes it
            self._thread.join()
        self._server.server_close()

    def _serve(self) -> None:
        """Unlike `serve_forever`, it sleeps while nobody calls, and stops at once."""
        while not self._is_stopping:
            self._server.handle_request()
