"""Runs the checks one by one, each within a time limit, and keeps secrets out of what they say."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Thread
from urllib.parse import unquote

from sqlalchemy.exc import DBAPIError

from trueup.app.attention.alert import Alert
from trueup.app.doctor.checks import CHECKS, DoctorCheck, Finding, Health, Install
from trueup.app.messages import Messages
from trueup.app.services import VARIABLES
from trueup.config import NEXT_URL, Environment

TIMEOUT_SECONDS = 20
SECRET_NAME = re.compile(r"(KEY|SECRET|TOKEN|PASSWORD|URLS?)$")
BARE_ADDRESS = re.compile(r"(https?://[\w.-]+(:\d+)?|[\w-]+\.myshopify\.com)/?")
URL_PASSWORD = re.compile(r"://[^:]*:(.*)@", re.DOTALL)


def examine(
    environment: Environment, connect: Callable[[], Messages], only: Collection[str]
) -> Iterator[tuple[str, Finding]]:
    """With nothing in `only`, make every check."""
    install, secrets = Install(environment, connect), _secrets(environment)
    for name, check in CHECKS.items():
        if name in only or not only:
            finding = _bounded(check, install)
            if finding.status is Health.FAILED:
                finding = replace(finding, remedy=finding.remedy or check.remedy)
            yield name, replace(finding, detail=_hidden(finding.detail, secrets))


def without_repeats(finding: Finding, entries: Sequence[Alert]) -> Finding:
    """Shorten a finding that the attention list below it repeats."""
    listed = " ".join(f"{it.code} {it.message}" for each in entries for it in (each, *each.effects))
    is_repeated = finding.same_as and all(each in listed for each in finding.same_as)
    return replace(finding, detail="see below", remedy=None) if is_repeated else finding


def _bounded(check: DoctorCheck, install: Install) -> Finding:
    """A provider's own limit is minutes. The thread is a daemon, so a hung one delays no exit."""
    answer: SimpleQueue[Finding] = SimpleQueue()
    Thread(target=lambda: answer.put(_caught(check, install)), daemon=True).start()
    try:
        return answer.get(timeout=TIMEOUT_SECONDS)
    except Empty:
        return Finding(Health.FAILED, f"no answer in {TIMEOUT_SECONDS} s")


def _caught(check: DoctorCheck, install: Install) -> Finding:
    try:
        return check.run(install)
    except Exception as error:  # whatever it is, the other checks are still worth making
        cause = error.orig if isinstance(error, DBAPIError) else error
        return Finding(Health.FAILED, str(cause).partition("\n")[0] or type(cause).__name__)


def _secrets(environment: Environment) -> list[str]:
    """Longest first. A password with an unescaped @ or / comes back in parts, as a host or port."""
    found = set()
    for name, value in environment.variables.items():
        ours = name.endswith(tuple(VARIABLES))
        if ours and SECRET_NAME.search(name) and not BARE_ADDRESS.fullmatch(value):
            found.add(value)
            for each in filter(None, map(URL_PASSWORD.search, NEXT_URL.split(value))):
                found |= {each[1], unquote(each[1]), *re.split(r"[@/:?#]", each[1])}
    return sorted(filter(None, found), key=len, reverse=True)


def _hidden(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text, flags=re.IGNORECASE)
    return text
