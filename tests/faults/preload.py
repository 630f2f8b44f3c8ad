"""What the workers' fork server loads, once for the hundreds of workers that a storm starts."""

import gc
from importlib import import_module

from tests.rehearsal import rehearse
from tests.shortcuts import share_set_up
from trueup.providers.ads import NETWORKS

for name in (
    *("dramatiq.brokers.redis", "periodiq", "httpcore", "sqlalchemy.dialects.postgresql.psycopg"),
    *("psycopg", "tests.faults.worker", "trueup.logs", "trueup.app.watchdog"),
    *("trueup.app.spend.passes", "trueup.app.sweep.jobs", "trueup.providers.shops.shopify.shop"),
    *("trueup.providers.engines.deepl", "trueup.providers.engines.openai.judge"),
    *(network.code.partition(":")[0] for network in NETWORKS.values()),
):
    import_module(name)

share_set_up()
rehearse()
gc.collect()
gc.freeze()  # or each fork's collector would copy every page
