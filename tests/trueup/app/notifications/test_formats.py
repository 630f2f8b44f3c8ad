"""A shop's text stays text, whatever the receiver makes of a message."""

import json
from types import SimpleNamespace

import pytest
import requests

from trueup.config import Environment
from trueup.providers.receivers import Notification, Receiver

NAME = "<b>Mütze</b> <!channel> @everyone <at>Ann</at> [pay](https://shop.example) *x* \\n :smile:"
MESSAGE = Notification("failure", "trueup needs attention: shop writes failing", NAME)


@pytest.fixture
def posted(monkeypatch):
    """These services' hosts are fixed, so the request is caught before it leaves."""
    bodies = []

    def catch(_session, request, **_):
        bodies.append(json.loads(request.body))
        return SimpleNamespace(status_code=200, content=b"ok", text="ok", headers={})

    monkeypatch.setattr(requests.Session, "send", catch)
    return bodies


def test_a_webhook_and_an_e_mail_get_it_as_it_is(hook, mailbox):
    for each in (hook, mailbox):
        Receiver(each.address).send(MESSAGE)
    [mail] = mailbox.received
    assert (mail.get_content_type(), mail.get_content().strip()) == ("text/plain", NAME)
    assert hook.received[0]["message"] == NAME


def test_an_e_mail_in_html_has_it_escaped(mailbox):
    Receiver(f"{mailbox.address}&format=html").send(MESSAGE)
    assert "&lt;b&gt;" in mailbox.received[0].get_body(["html"]).get_content()


def test_slack_gets_no_markup(posted):
    Receiver("slack://T0000000A/B0000000B/aaaaaaaaaaaaaaaaaaaaaaaa").send(MESSAGE)
    assert posted[0]["mrkdwn"] is False
    assert "&lt;!channel&gt;" in posted[0]["attachments"][0]["text"]


@pytest.mark.parametrize(
    "address",
    [
        "workflows://127.0.0.1:1/aaaa/bbbb",
        f"discord://{'1' * 18}/{'a' * 64}",
        "mmost://127.0.0.1:1/aaaaaaaaaaaaaaaaaaaaaaaaaa",
    ],
)
def test_other_chats_get_no_mention_and_no_link(posted, address):
    Receiver(address).send(MESSAGE)
    sent = json.dumps(posted, ensure_ascii=False)
    assert "Mütze" in sent
    assert not [mark for mark in ("@everyone", "<at>", "](", "<b>", "entities") if mark in sent]


def test_a_message_that_is_too_long_for_a_chat_is_split(posted):
    Receiver(f"discord://{'1' * 18}/{'a' * 64}").send(MESSAGE._replace(body="word " * 900))
    assert sum(each["content"].count("word") for each in posted) == 900
    assert max(len(each["content"]) for each in posted) <= 2000


def test_addresses_may_stand_apart_by_spaces_lines_or_commas():
    urls = Environment(TRUEUP_NOTIFY_URLS="a://x?to=b,c  d://y,\ne://z,f://w").notify_urls
    assert urls == {1: "a://x?to=b,c", 2: "d://y", 3: "e://z", 4: "f://w"}
