from trueup.app import settings
from trueup.app.review import selection
from trueup.app.shop.preview import preview
from trueup.app.shop.sync import Sync


def shown(owner):
    return [owner.shown(number) for number in range(1, 5)]


def test_stop_halts_writes_even_in_mid_batch_and_switching_on_resumes_them(
    world, owner, monkeypatch
):
    world.watch()
    world.sweep()
    refresh = Sync.refresh

    def stop_while_reading(*arguments):
        selection.stop(world.services)
        return refresh(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Sync, "refresh", stop_while_reading)
        world.watch(seconds=1)
    world.watch()
    assert not any(shown(owner))
    waiting = world.status()["unpublished"]
    assert preview(world.services).first(1)[1].startswith(f"{waiting} fields would be written.")
    settings.save(world.services, {"sweep_enabled": "true"})
    world.watch()
    assert all(shown(owner))


def test_the_preview_looks_past_resources_that_need_no_write(world, owner):
    world.set(publish=False, languages=["de"])
    for number in range(5, 26):
        owner.add(number, f"Sock {number}")
    world.settle()
    before = list(preview(world.services).writes)
    for write in before[:21]:
        owner.translate(int(write.key.rpartition("/")[2]), "de", write.new)
    writes, summary = preview(world.services).first(50)
    assert (writes, summary) == (before[21:], "4 fields would be written.")
