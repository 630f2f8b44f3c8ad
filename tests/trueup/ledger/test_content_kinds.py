"""The migration that gave Shopify's translation CSV, stored as products until then, its kinds."""

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from domain.catalog.resources import Kind
from domain.settings import SweepSettings
from trueup.ledger import settings
from trueup.ledger.database import MIGRATIONS, Database
from trueup.ledger.translation import catalog, coverage, items
from trueup.providers.files.shopify_values import kind_of
from trueup.providers.shops.shopify.listings import LISTINGS

TYPES = [each.name for each in LISTINGS if each.name != "COLLECTION"]
TYPES += ["PRODUCT_OPTION", "ONLINE_STORE_THEME", "ONLINE_STORE_PAGE"]


def test_each_row_gets_the_kind_that_reading_the_file_again_would_give_it(tmp_path):
    url = f"sqlite:///{tmp_path}/trueup.db"
    with create_engine(url).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0003")
        for id_, name in enumerate(TYPES):
            row = f"{id_}, 'product', '{name}/1', 'shopify_translations', 'active', '', ''"
            connection.exec_driver_sql(f"INSERT INTO resources VALUES ({row})")
            row = f"{id_}, 'de', 'active', NULL, 0, 0, 0, 1, 0, 0"
            connection.exec_driver_sql(f"INSERT INTO standings VALUES ({row})")
    with Database(url).read() as connection:
        # By the kind that an old review sheet has for them.
        ids = catalog.ids_in_sheets(connection, [(Kind.PRODUCT, f"{name}/1") for name in TYPES])
        found = items.load(connection, list(ids.values()))
        covered = coverage.read(connection, SweepSettings(languages=("de",)))
        assert settings.read(connection, SweepSettings).content == SweepSettings().content
    assert {item.key: item.kind for item in found} == {f"{name}/1": kind_of(name) for name in TYPES}
    assert (covered.kinds[Kind.MENU]["de"].fresh, covered.left_out) == (2, ["2 emails"])
