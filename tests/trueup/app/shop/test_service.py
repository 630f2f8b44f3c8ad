"""With real processes, and no command given once the service runs."""

from tests.servers import eventually, free_port


def test_the_service_keeps_a_live_shop_whole(install, owner, deepl):
    install.variables |= deepl.variables | owner.variables
    if shopify := getattr(owner, "shopify", None):
        client = {"SHOPIFY_CLIENT_ID": shopify.client_id, "SHOPIFY_CLIENT_SECRET": shopify.secret}
        install.variables |= client | {"SHOPIFY_ACCESS_TOKEN": ""}
        shopify.restore_rate, shopify.token_seconds = 1000, 0  # so each call needs a new token
        shopify.drained_before = {"Texts"}
        shopify.before["Register"] = lambda: owner.rename(3, "Tin mug")
    else:
        owner.rename(3, "Tin mug")
    owner.add(5, "An unwelcome hat", "<p>Warm &amp; dry</p>")
    install.run("settings", "languages=de,fr")
    assert install.json("sweep")["enqueued"] == 10
    service = install.start("trueup", "run", "--port", free_port())

    changes = eventually(lambda: len(found := install.json("publish")["changes"]) == 12 and found)
    assert {"old": None, "new": "DE: Wool coat"}.items() <= changes[0].items()
    assert owner.shown(1) is None
    install.run("settings", "publish=true")
    eventually(lambda: owner.shown(3) == "DE: Tin mug" and owner.shown(1) and owner.shown(2))

    owner.translate(2, "de", "Hocker")
    owner.rename(2, "Ash stool")
    owner.rename(1, "Silk coat")
    owner.delete(4)
    eventually(
        lambda: owner.shown(1) == "DE: Silk coat" and owner.shown(2, "fr") == "FR: Ash stool"
    )
    eventually(lambda: "shop.deleted" in service.log.read_text())
    assert owner.shown(2) == "Hocker"
    status = install.json("status")
    assert status["sweep"]["languages"]["de"]["resources"] == 4
    assert [each["key"] for each in status["shop"]["failures"]] == [owner.key(5)]
    if shopify:
        assert shopify.throttled
        assert shopify.requests.count("Grant") >= len(shopify.requests) / 2
        assert shopify.invalid_digests
        assert owner.shown(5, field="description") == "<p>DE: Warm &amp; dry</p>"
    stored = b"".join(path.read_bytes() for path in (install.folder / "home").glob("trueup.db*"))
    for secret in (shopify.token, shopify.secret) if shopify else [owner.url.rpartition("/")[2]]:
        assert secret not in service.log.read_text() + stored.decode("latin-1")
