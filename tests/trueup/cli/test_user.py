import subprocess

import pytest

from trueup.app.people.signing_in import Passwords
from trueup.app.services import Services


@pytest.fixture(autouse=True)
def migrated(install):
    install.copy_a_ledger()


def test_a_user_is_added_with_a_link_then_changed_and_removed(install):
    add = ("user", "add", "Zoë", "--role", "translator", "--languages", "German, pt_br")
    added = install.run(*add, TRUEUP_PUBLIC_URL="https://words.example/")
    assert added.stdout.startswith("https://words.example/invitation?token=")
    assert "has no admin" in added.stderr
    assert install.json("user", "list") == [
        {"name": "Zoë", "role": "translator", "languages": ["de", "pt-BR"], "state": "invited"}
    ]
    assert "already a user Zoë" in install.run("user", "add", "ZOË", *add[3:], status=2).stderr
    assert install.json("user", "invite", "zoë")["link"].startswith("http://127.0.0.1:8420/")
    install.run("user", "change", "Zoë", "--role", "admin")
    assert "last admin" in install.run("user", "remove", "Zoë", status=2).stderr
    assert "asks for no sign-in" in install.run("user", "remove", "Zoë", "--force").stderr
    assert install.json("user", "list") == []


def test_a_password_is_read_without_its_line_end(install):
    command = [install.programs / "trueup", "user", "add", "olga", "--role", "admin"]
    typed = "\ufeffcrème brûlée \r\n".encode()
    subprocess.run([*command, "--password-stdin"], input=typed, check=True, **install.where())
    decomposed = "cre\u0300me brûlée "
    assert Passwords(Services(install.environment)).check("olga", decomposed).name == "olga"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (("add", "anna", "--role", "translator"), "at least one language"),
        (("add", "anna", "--role", "translator", "--languages", "xx"), "unknown language"),
        (("add", "anna", "--role", "viewer", "--languages", "de"), "only a translator"),
        (("add", "a:b", "--role", "viewer"), "a name has"),
        (("add", "Command Line", "--role", "viewer"), "choose another name"),
        (("invite", "nobody"), "no user 'nobody'"),
    ],
)
def test_a_mistake_is_named_and_adds_nobody(install, arguments, problem):
    assert problem in install.run("user", *arguments, status=2).stderr
    assert install.json("user", "list") == []
