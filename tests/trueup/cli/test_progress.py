import lzma
import os
import pty
import re
import termios
from contextlib import suppress

from tests.install import PROGRAMS
from tests.trueup.ledger.released.write import FOLDER
from trueup.cli.terminal import progress


def on_a_terminal(install, *arguments):
    """Run a command, and return all that it drew."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    command = [PROGRAMS / "trueup", *arguments]
    process = install.launch(command, terminal, terminal, **install.where())
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert process.wait() == 0, shown
    return shown.decode()


def test_translating_counts_jobs_and_characters(install, deepl):
    install.variables |= deepl.variables
    (install.folder / "shop.csv").write_text("id,title\n1,Wool hat\n2,Oak stool\n")
    shown = on_a_terminal(install, "translate", "shop.csv", "--to", "de", "--out", "out.jsonl")
    assert re.search(rf"Translating.*2/2.*{deepl.characters} characters sent", shown)


def test_migrating_shows_how_much_of_the_text_has_moved(install):
    install.environment.home.mkdir()
    ledger = (FOLDER / "0.2.0/reviewed-file-sqlite/trueup.db.xz").read_bytes()
    (install.environment.home / "trueup.db").write_bytes(lzma.decompress(ledger))
    assert re.search(r"Updating the catalog: 100%.* (\d+)/\1 ", on_a_terminal(install, "migrate"))
    assert on_a_terminal(install, "migrate").strip() == "The database is up to date."


def test_a_log_gets_a_line_for_each_tenth_of_long_work(capsys):
    for total, in_a_log in ((1_000, True), (5_000, False), (2_000, True)):
        with progress("Moving", in_a_log=in_a_log) as advance:
            for done in range(total + 1):
                advance(done, total)
    assert capsys.readouterr().err.splitlines() == [f"Moving: {n}%" for n in range(10, 101, 10)]
