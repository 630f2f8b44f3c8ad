"""The second shop's share of a storm: a live one that fails at times, and the truth about it."""

from threading import Event

from domain.catalog.shops import in_shop, shop_of
from tests.simulated.engine import translated
from tests.simulated.shopify import SimulatedShopify

NAME = "eu"
# The status that it answers with. None stands for no answer at all.
SHOP_FAULTS = {
    "the second shop is down": 503,
    "the second shop throttles": 429,
    "the second shop hangs": None,
}


def _ask_for_a_long_rest(response):
    """Whatever waited with the shop would then wait for longer than the storm does."""
    if response.status_code == 429:
        response.headers["Retry-After"] = "600"
    return response


class SecondShop(SimulatedShopify):
    def __init__(self):
        super().__init__()
        self.products, self.edits = [], 0
        self.failed_calls, self.hanging, self._answers = 0, [], Event()
        self._answers.set()
        self.app.before_request(self._count_and_hang)
        self.app.after_request(_ask_for_a_long_rest)

    @property
    def variables(self):
        own = {f"{NAME.upper()}_{name}": value for name, value in super().variables.items()}
        return own | {"TRUEUP_SHOPS": NAME}

    def stock(self, titles):
        self.products = [self.add("Product", title=title) for title in titles]

    def rename(self, product, title):
        self.edits += 1
        self.update(product.id, title=title)

    def fail(self, name):
        self.status, self.failed_calls = SHOP_FAULTS[name], 0
        if not self.status:
            self._answers.clear()

    def mend(self):
        self.status = None
        self._answers.set()

    def shows_every_translation(self):
        return all(
            each.held.get((code, "title"))
            == (translated(each.content["title"], code), each.digest("title"))
            for each in self.products
            for code in ("de", "fr")
        )

    def no_fresh_text_is_wrong(self, items):
        """The ledger may be behind the shop, but each text must fit the source that it has."""
        for item in (each for each in items if shop_of(each.key) == NAME):
            for code in ("de", "fr"):
                [entry] = item.entries(code)
                right = translated(entry.source, code)
                assert entry.state != "fresh" or entry.translation == right, entry

    def is_whole(self, items):
        stored = {
            (item.key, code): (entry.state, entry.source, entry.translation)
            for item in items
            if shop_of(item.key) == NAME
            for code in ("de", "fr")
            for entry in item.entries(code)
        }
        true = {
            (key, code): ("fresh", title, translated(title, code))
            for each in self.products
            for key in [in_shop(NAME, f"PRODUCT/{each.id.rpartition('/')[2]}")]
            for title in [each.content["title"]]
            for code in ("de", "fr")
        }
        assert stored == true, stored.items() ^ true.items()
        assert self.shows_every_translation(), self.products
        return f"{self.edits:,} edits in the second shop followed, and their translations live"

    def _count_and_hang(self):
        self.failed_calls += bool(self.status or not self._answers.is_set())
        if not self._answers.is_set():
            self.hanging.append(None)
            self._answers.wait()
            self.hanging.pop()

    def __exit__(self, *error):
        self.mend()
        super().__exit__(*error)
