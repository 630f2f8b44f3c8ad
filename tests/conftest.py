import gc
import os
import shutil
import subprocess
import tempfile
from contextlib import chdir
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright

from tests.databases import postgres_ledger, sqlite_ledger
from tests.install import Install
from tests.servers import MariaDbServer, PostgresServer, RedisServer, program
from tests.shortcuts import hash_passwords_cheaply, share_set_up
from tests.simulated.deepl import SimulatedDeepL
from tests.sweep_world import World
from tests.warm import WarmPython
from trueup.ledger.database import Database

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# The tests create hundreds of databases, and on a disk they mostly wait for it.
MEMORY = Path("/dev/shm")
if "TMPDIR" not in os.environ and MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 10 * 2**30:
    tempfile.tempdir = os.environ["TMPDIR"] = str(MEMORY)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or NumPy's idle threads spin in each process
share_set_up()
hash_passwords_cheaply()

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Each new window would load its address bar as web pages, which doubles the tests' work. This
    # list replaces Playwright's own, so it repeats that, including what keeps Chromium off the net.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,RenderDocument,PaintHolding,Translate,"
    "MediaRouter,DialMediaRouteProvider,OptimizationHints,HttpsUpgrades,LensOverlay,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,HttpsFirstBalancedModeAutoEnable,"
    "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning,"
    "AvoidCorsURLLoaderRestartOnRedirect",
]

# A test that uses one of these runs a command, a database or a whole loop, so it is not quick.
SLOW_FIXTURES = {"install", "service", "database_url", "clock"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    # The longest test starts first, or it would still run when the other processes are done.
    items.sort(key=lambda item: item.path.name != "test_storm.py")


def pytest_collection_finish():
    gc.freeze()  # the collector need not walk the imported modules again and again


def pytest_sessionfinish():
    gc.freeze()  # nor need it walk all that the tests leave, as pytest has it do several times


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_checkout(tmp_path_factory):
    """The default home is in the working folder, and the checkout's may hold someone's data."""
    with chdir(tmp_path_factory.mktemp("working")):
        yield


class Clock:
    """A `now` that moves only when told to."""

    def __init__(self):
        self.time = datetime(2027, 1, 15, 20, tzinfo=UTC)

    def __call__(self):
        return self.time

    def advance(self, **duration):
        self.time += timedelta(**duration)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def postgres():
    server = PostgresServer()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def mariadb():
    server = MariaDbServer()
    yield server
    server.remove()


@pytest.fixture
def redis_server():
    server = RedisServer()
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database, or a migrated one if the test also asks for `database`."""
    migrated = "database" in request.fixturenames
    if request.param == "sqlite":
        return sqlite_ledger(tmp_path) if migrated else f"sqlite:///{tmp_path / 'trueup.db'}"
    server = request.getfixturevalue("postgres")
    return postgres_ledger(server) if migrated else server.new_database()


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    yield database
    database.close()


@pytest.fixture(scope="session")
def warm_python():
    python = WarmPython()
    yield python
    python.stop()


@pytest.fixture
def install(tmp_path, warm_python):
    install = Install(tmp_path, warm_python.start)
    yield install
    install.close()


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder]).returncode:
        pytest.skip("mounting a small disk needs root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def deepl():
    with SimulatedDeepL() as server:
        yield server


@pytest.fixture
def sweep(database, clock, deepl):
    return World(database, clock, deepl)


@pytest.fixture
def samples():
    """Public catalogs that are not ours to ship, kept in a `samples` folder near the checkout."""
    nearby = Path(__file__).resolve().parents[2].glob("*/samples/shopify_apparel.csv")
    return next((path.parent for path in nearby), None) or pytest.skip("no sample catalogs")


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET_BROWSER)
