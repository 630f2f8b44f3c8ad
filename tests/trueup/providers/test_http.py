import gzip
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import BytesIO
from threading import Event, Semaphore, Thread

import pytest

from domain.errors import ProviderError, Unavailable
from tests.deadlines import Deadlines
from trueup.providers.account import Account
from trueup.providers.http import Client

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"


@contextmanager
def serving(answer):
    """Keep connections open, and call `answer(socket, request)` for each request."""

    def converse(connection):
        with connection, suppress(OSError):
            while request := connection.recv(65536):
                answer(connection, request)

    def accept():
        with suppress(OSError):
            while True:
                Thread(target=converse, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=accept, daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = Client(Account("Acme", "ACME_KEY", "ACME_URL", "a-secret-key", url))
        yield client, url
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(
    "start",
    [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"],
    ids=["headers", "body"],
)
def test_a_reply_that_trickles_ends_at_the_deadline_and_spares_other_calls(start, monkeypatch):
    deadlines, has_begun, may_answer = Deadlines(monkeypatch), Semaphore(0), Event()

    def answer(connection, request):
        if b"/slow" in request:
            connection.sendall(start)
            has_begun.release()
            while True:
                connection.sendall(b"x")
                time.sleep(0.02)
        if b"/other" in request:
            has_begun.release()
            may_answer.wait()
        connection.sendall(OK)

    def begun(call, *arguments, **options):
        future = pool.submit(call, *arguments, **options)
        has_begun.acquire()
        return future

    pool = ThreadPoolExecutor()
    with serving(answer) as (client, url):
        assert client.call("GET", url, dict) == {}  # so a slow call gets a used connection
        slow = begun(client.send, "GET", f"{url}/slow")
        link = begun(client.download, f"{url}/slow", BytesIO(), what="it", largest=10**6)
        assert client.call("GET", url, dict) == {}
        assert deadlines.run_out(client.deadline) == 1
        with pytest.raises(Unavailable, match="took too long"):
            slow.result()
        assert not link.done()
        other = begun(client.call, "GET", f"{url}/other", dict)
        assert deadlines.run_out(client.download_deadline) == 1
        with pytest.raises(ProviderError, match="took too long"):
            link.result()
        may_answer.set()
        assert other.result() == {}
        assert client.call("GET", url, dict) == {}


def test_the_size_limit_counts_bytes_after_decompression():
    body = gzip.compress(b" " * (2**20 - 2) + b"{}")
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %d\r\n\r\n" % len(body)
    with serving(lambda connection, _: connection.sendall(head + body)) as (client, url):
        client.largest_reply = 2**20
        assert client.call("GET", url, dict) == {}
        client.largest_reply -= 1
        with pytest.raises(Unavailable, match="answered with over"):
            client.send("GET", url)


def test_a_download_is_not_signed():
    seen, file = [], BytesIO()
    with serving(lambda to, request: (seen.append(request), to.sendall(OK))) as (client, url):
        client.send("GET", url)
        client.download(url, file, what="the file", largest=2)
    assert [b"a-secret-key" in request for request in seen] == [True, False]
    assert file.getvalue() == b"{}"


def test_a_secret_is_redacted_even_where_the_quote_is_cut():
    account = Account("Acme", "KEY", "URL", "a-secret-key", "http://me:p%40ss@host", ("x",))
    assert account.quoted("text x p@ss a-secret-key") == "text … … …"
    assert all("a-s" not in account.quoted("." * n + "a-secret-key") for n in range(200, 260))
