"""The long-running process: the page alone, or the page with workers and the scheduler."""

import logging
import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any

import click
import periodiq
import structlog
from dramatiq import Worker
from filelock import FileLock, Timeout
from redis import RedisError
from waitress.server import create_server

import actors
from domain.errors import InputError
from trueup import logs
from trueup.app import settings
from trueup.app.files import ReadOptions
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.app.services import Services
from trueup.app.sweep import chain
from trueup.app.watchdog import Watchdog
from trueup.cli import wiring
from trueup.cli.options import IN, catalog_options
from trueup.cli.terminal import address_options, print_lines, progress
from trueup.web import create_app

log = structlog.get_logger()

WORKER_THREADS = 8
PAGE_THREADS = 8
# Longer than the slowest call may take, so that its answers are kept and paid for once.
STOP_MILLISECONDS = 330_000


class Scheduler(periodiq.Scheduler):  # type: ignore[misc]
    def send_actors(self, actors: list[Any], now: Any) -> None:
        """periodiq by itself exits when Redis is down."""
        try:
            super().send_actors(actors, now)
        except RedisError as error:
            log.warning("redis.unreachable", error=str(error))


@contextmanager
def holding_home(services: Services) -> Iterator[None]:
    """Two in-process Redis servers on one home would be two chains."""
    environment = services.environment
    with ExitStack() as held:
        if not environment.trueup_redis_url:
            try:
                held.enter_context(FileLock(environment.home / "service.lock", timeout=0))
            except Timeout:
                raise InputError(f"a service is already running on {environment.home}") from None
        yield


@contextmanager
def page(services: Services, host: str, port: int) -> Iterator[None]:
    logs.configure(services.environment.trueup_log_format, logging.INFO)
    app = create_app(services, host)
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=PAGE_THREADS,
            ident="trueup",
            max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot listen on {host}:{port} ({error}): try another --port") from None
    if not services.environment.trueup_public_url:
        name = socket.gethostname() if host in ("0.0.0.0", "::") else host
        services.page_url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    Thread(target=server.run, name="page", daemon=True).start()
    click.echo(f"trueup is at http://{host}:{port} (Ctrl-C stops it)", err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def work() -> None:
    """Runs until Ctrl-C, on the main thread: periodiq needs it for its alarm signal."""
    broker = actors.messages.broker
    worker = Worker(broker, worker_threads=WORKER_THREADS)
    scheduler = Scheduler([each for each in broker.actors.values() if "periodic" in each.options])
    broker.emit_after("process_boot")
    worker.start()
    try:
        scheduler.schedule()
        scheduler.loop()
    finally:
        signal.alarm(0)  # one that rang while Python exits would kill the process
        click.echo("Stopping when the calls under way are back. Ctrl-C abandons them.", err=True)
        worker.stop(STOP_MILLISECONDS)


@click.command()
@click.argument("path", metavar="[FILE]", required=False, type=IN)
@click.option("--to", help="Set the target languages, such as de,fr.")
@address_options
@catalog_options
def run(
    path: Path | None, to: str | None, host: str, port: int, options: ReadOptions, replacing: bool
) -> None:
    """With FILE, import that first."""
    services = wiring.worker_services()
    file = read_file(services, path, options=options) if path else None
    with holding_home(services), page(services, host, port):
        chain.ensure_scheduled(services)  # a first tick is due at once
        if options.language and not file:
            settings.save(services, {"source_language": options.language})
        if to:
            settings.save(services, {"languages": to})
        if file:
            with progress("Reading") as advance:
                imported = import_file(services, file, advance, replacing=replacing)
            print_lines([*imported.notices, imported], err=True)
        work()


@click.command()
@address_options
def serve(host: str, port: int) -> None:
    """Start the workers with `dramatiq actors`, and the scheduler with `periodiq actors`."""
    with page(services := wiring.services(), host, port):
        Watchdog(services, in_worker=False).start()  # so that it can say that no worker is running
        while True:
            signal.pause()
