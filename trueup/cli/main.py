"""The `trueup` command: finds the subcommand, and turns failures into messages and exit codes."""

import atexit
import gc
import sys
from pkgutil import resolve_name

import click

from domain.errors import InputError, ProviderError
from trueup.garbage import collect_seldom

# The summaries stand here so that `--help` imports none of the commands.
COMMANDS = {
    "translate": "Translate a catalog file, write the result and exit.",
    "run": "Run the whole service: workers, scheduler, page and metrics.",
    "demo": "Run the service on an example catalog and simulated ad accounts.",
    "serve": "Serve the page and metrics alone, beside separate workers.",
    "status": "Show what needs attention, and what each loop has left to do.",
    "import": "Load or refresh the catalog from a file.",
    "export": "Write the translations to a file.",
    "prelaunch": "Have chosen draft products translated ahead of their launch.",
    "approve": "Mark text that waits in review as fit to publish.",
    "changes": "List what people have changed, whichever way it came.",
    "undo": "Take a change back.",
    "retranslate": "Redo the machine's text with today's engine.",
    "judge": "Have the judge read the text that was there before it.",
    "glossary": "Show or change the terms to keep or translate one way.",
    "shop": "Describe your own database to trueup, or look after a live shop.",
    "publish": "Show what would be written to the live shop.",
    "unpublish": "Take trueup's own text in a language out of the live shop.",
    "sweep": "Run one tick of the translation sweep now.",
    "heal": "Run one pass of the ad-spend heal now.",
    "spend": "Connect ad networks, and show, backfill or close their spend.",
    "settings": "Show the settings, or validate and save some.",
    "user": "Add, invite and remove the people who sign in to the page.",
    "doctor": "Check every connection, and say how to mend it.",
    "notify": "Send a test message, or the weekly digest, to each receiver.",
    "retry": "Try a refused key, a spent quota or a failing language again now.",
    "migrate": "Bring the database's schema up to date and exit.",
}
# Any other is `command` in the module of its name under `commands`.
HOMES = {
    "import": "commands.files:import_",
    **{name: f"commands.files:{name}" for name in ("export", "glossary")},
    **{name: f"commands.review:{name}" for name in ("approve", "changes", "undo")},
    **{name: f"commands.sweep:{name}" for name in ("sweep", "retranslate", "judge", "prelaunch")},
    **{name: f"commands.shop:{name}" for name in ("shop", "publish", "unpublish")},
    **{name: f"commands.doctor:{name}" for name in ("doctor", "notify")},
    **{name: f"commands.upkeep:{name}" for name in ("settings", "retry", "migrate")},
    **{name: f"service:{name}" for name in ("run", "serve")},
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        home = HOMES.get(cmd_name, f"commands.{cmd_name}:command")
        command: click.Command = resolve_name(f"trueup.cli.{home}")
        command.help = "\n\n".join(filter(None, [COMMANDS[cmd_name], command.callback.__doc__]))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(COMMANDS.items())


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="trueup")
def trueup() -> None:
    """Keep a shop's translations, and its ad spend, whole."""


def main() -> None:
    collect_seldom()
    atexit.register(gc.freeze)  # or Python spends a tenth of a command's time on freeing them
    try:
        trueup()
    except InputError as error:
        _fail(str(error), 2)
    except (ProviderError, OSError) as error:
        _fail(str(error), 1)
    except Exception as error:
        from trueup.app.upkeep import driver_error

        if not (cause := driver_error(error)):
            raise
        where = "It is in TRUEUP_HOME (./.trueup by default), or at TRUEUP_DATABASE_URL."
        _fail(f"the database failed: {cause}\n{where}", 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)
