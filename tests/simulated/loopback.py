"""Serves a simulated provider on a free loopback port.

It keeps connections open, as the real providers do. Werkzeug's server would close each one, and
take longer over a request than most simulators do.
"""

import socket
import sys
from contextlib import closing, suppress
from io import BytesIO
from threading import Thread
from typing import Any, BinaryIO, Self
from urllib.parse import unquote

from flask import Flask


class Loopback:
    """Subclasses add routes to `app`. The server runs for the length of a `with` block."""

    def __init__(self) -> None:
        self.app = Flask(type(self).__module__, static_folder=None)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self._address = self._listener.getsockname()
        self._connections: set[socket.socket] = set()
        self._is_stopping = False
        self.url = f"http://127.0.0.1:{self._address[1]}"

    def __enter__(self) -> Self:
        self._thread = Thread(target=self._accept, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_stopping = True
        if self._thread.is_alive():
            socket.create_connection(self._address).close()  # which wakes it
            self._thread.join()
        self._listener.close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        while not self._is_stopping:
            connection, _ = self._listener.accept()
            self._connections.add(connection)
            Thread(target=self._converse, args=[connection], daemon=True).start()

    def _converse(self, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as incoming:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while request := _read_request(incoming):
                request |= {"SERVER_PORT": str(self._address[1]), "loopback.socket": connection}
                self._reply(request, connection)
                if request.get("HTTP_CONNECTION") == "close":
                    break
        self._connections.discard(connection)

    def _reply(self, request: dict[str, Any], connection: socket.socket) -> None:
        lines = []

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            lines.extend([f"HTTP/1.1 {status}", *map(": ".join, headers)])

        with closing(self.app(request, start_response)) as body:
            head = "\r\n".join([*lines, ""]).encode("latin-1")
            is_bare = request["REQUEST_METHOD"] == "HEAD" or lines[0].split()[1] in ("204", "304")
            if is_bare or b"\r\ncontent-length:" in head.lower():
                connection.sendall(b"".join([head, b"\r\n", *body]))
                return
            connection.sendall(head + b"Transfer-Encoding: chunked\r\n\r\n")
            for chunk in filter(None, body):
                connection.sendall(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            connection.sendall(b"0\r\n\r\n")


def _read_request(incoming: BinaryIO) -> dict[str, Any] | None:
    """Return it as WSGI has it, or None if the client has gone."""
    if not (line := incoming.readline().decode("latin-1")).endswith("\n"):
        return None
    method, target, protocol = line.split()
    path, _, query = target.partition("?")
    request: dict[str, Any] = {
        "REQUEST_METHOD": method,
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "SERVER_NAME": "127.0.0.1",
        "SERVER_PROTOCOL": protocol,
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
    }
    while line := incoming.readline().decode("latin-1").strip():
        name, _, value = line.partition(":")
        name = name.upper().replace("-", "_")
        request[name if name in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{name}"] = (
            value.strip()
        )
    assert "HTTP_TRANSFER_ENCODING" not in request, "a request must state its length"
    length = int(request.get("CONTENT_LENGTH", 0))
    body = incoming.read(length)
    return request | {"wsgi.input": BytesIO(body)} if len(body) == length else None
