import os
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import click

from trueup.app.services import VARIABLES
from trueup.cli.terminal import address_options

EXAMPLES = Path(str(files("trueup") / "examples"))
HARMLESS = {"TRUEUP_PASSWORD", "TRUEUP_LOG_FORMAT"}


@click.command()
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the demo's data in this folder. Default: a temporary one.",
)
@address_options
def command(home: Path | None, host: str, port: int) -> None:
    """It ignores your database, shop, engine and ad accounts, and spends nothing."""
    with ExitStack() as stack:
        home = home or Path(stack.enter_context(TemporaryDirectory(prefix="trueup-demo-")))
        if (home / "trueup.db").exists() and not (home / "demo").exists():
            raise click.UsageError(f"{home} holds real data: give the demo a folder of its own.")
        home.mkdir(parents=True, exist_ok=True)
        (home / "demo").touch()
        # An empty variable, unlike a missing one, also hides the line in a `.env` file.
        hidden = dict.fromkeys(VARIABLES - HARMLESS, "")
        os.environ.update(hidden | {"TRUEUP_HOME": str(home)})
        _run(host, port)


def _run(host: str, port: int) -> None:
    # Importing `actors` wires it to the environment, so that had to be set first.
    from trueup.app import settings
    from trueup.app.files.importing import import_file
    from trueup.app.files.reading import read_file
    from trueup.app.sweep import chain
    from trueup.cli import service
    from trueup.cli.wiring import worker_services
    from trueup.demo import spend

    services = worker_services()
    networks = spend.connect(services)
    with service.holding_home(services), service.page(services, host, port):
        click.echo("The shop is an example, and its ad spend is simulated.", err=True)
        chain.ensure_scheduled(services)
        settings.save(services, {"languages": "de,fr", "spend_currency": "EUR"})
        import_file(services, read_file(services, EXAMPLES / "catalog.csv"))
        spend.seed(services, *networks)
        Thread(target=spend.keep_healing, args=(services,), daemon=True).start()
        service.work()
