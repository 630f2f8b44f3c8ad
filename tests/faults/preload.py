"""What the workers' fork server loads, once for the hundreds of workers that a storm starts."""

import gc
import ssl
from functools import cache
from importlib import import_module
from tempfile import TemporaryDirectory

import httpx

from domain.languages import Pair
from domain.text.numbers import same_numbers
from trueup.app.services import Services
from trueup.app.status import status
from trueup.config import Environment
from trueup.providers.ads import NETWORKS
from trueup.providers.receivers import Receiver

for name in (
    *("dramatiq.brokers.redis", "periodiq", "httpcore", "sqlalchemy.dialects.postgresql.psycopg"),
    *("psycopg", "tests.faults.worker", "trueup.logs", "trueup.app.watchdog"),
    *("trueup.app.spend.passes", "trueup.app.sweep.jobs", "trueup.providers.shops.shopify.shop"),
    *("trueup.providers.engines.deepl", "trueup.providers.engines.openai.judge"),
    *(network.code.partition(":")[0] for network in NETWORKS.values()),
):
    import_module(name)

# These load more at their first use. None of them calls anyone.
ssl.create_default_context = cache(ssl.create_default_context)
httpx.create_ssl_context()
Receiver("json://127.0.0.1/")
for language in ("de", "fr"):
    same_numbers("2 socks", "3 socks", Pair("en", language))
with TemporaryDirectory() as home:
    services = Services(Environment(trueup_home=home))
    status(services)
    services.close()

gc.freeze()  # or each fork's collector would copy every page
gc.set_threshold(50_000)
