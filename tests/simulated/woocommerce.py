"""WordPress's and WooCommerce's REST API, over real tables as TranslatePress creates them."""

import html
import json
import re

from flask import request
from sqlalchemy import create_engine, text

from tests.simulated.loopback import Loopback

LOCALES = {"de": "de_DE", "fr": "fr_FR", "it": "it_IT"}
ID = "bigint AUTO_INCREMENT PRIMARY KEY"
TABLES = {
    "options": "option_name varchar(191) PRIMARY KEY, option_value longtext",
    "posts": f"ID {ID}, post_type varchar(20) DEFAULT 'product', post_title text, "
    "post_status varchar(20) DEFAULT 'publish', post_content longtext, post_excerpt text, "
    "post_modified_gmt datetime, attributes text, KEY (post_type, post_status)",
    "term_taxonomy": f"term_id {ID}, taxonomy varchar(32) DEFAULT 'product_cat', name text, "
    "description longtext",
    "terms": "name varchar(200)",
    "trp_original_strings": f"id {ID}, original text NOT NULL, KEY (original(100))",
    "trp_original_meta": f"meta_id {ID}, original_id bigint NOT NULL, meta_key varchar(255), "
    "meta_value longtext, KEY (original_id)",
    **{
        f"trp_dictionary_en_us_{locale.lower()}": f"id {ID}, original longtext NOT NULL, "
        "translated longtext, status int DEFAULT 0, block_type int DEFAULT 0, "
        "original_id bigint, KEY (original(100)), KEY (block_type)"
        for locale in LOCALES.values()
    },
}


def rendered(title):
    return html.escape(title).replace("&amp;", "&#038;")


class SimulatedWooCommerce(Loopback):
    user, password = "manager", "simu lated pass word"

    def __init__(self, database_url):
        super().__init__()
        self.engine = create_engine(database_url.replace("mysql:", "mysql+pymysql:"))
        self.answer = None  # a body and a status, given in place of every answer
        self.reviews = ""  # what the shortcode [reviews] shows
        self.closed = set()  # routes, as a security plugin closes them
        self.served = 0  # resources
        self.variables = {
            "WOOCOMMERCE_URL": self.url,
            "WOOCOMMERCE_USER": self.user,
            "WOOCOMMERCE_APP_PASSWORD": self.password,
            "TRANSLATEPRESS_DATABASE_URL": database_url,
        }
        self.install("wp7_", self.url)
        self.app.get("/")(self._route)

    def install(self, prefix, home):
        for name, columns in TABLES.items():
            self.sql(f"CREATE TABLE {prefix}{name} ({columns})")
        locales = enumerate(["en_US", *LOCALES.values()])
        listed = "".join(f'i:{n};s:5:"{locale}";' for n, locale in locales)
        settings = 'a:2:{s:16:"default-language";s:5:"en_US";s:21:"translation-languages";'
        self.sql(
            f"INSERT INTO {prefix}options VALUES ('home', :home), ('trp_settings', :settings)",
            home=home,
            settings=f"{settings}a:4:{{{listed}}}}}",
        )

    def sql(self, statement, **values):
        with self.engine.begin() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else result.lastrowid

    def _route(self):
        given, route = request.authorization, request.args["rest_route"]
        if self.answer:
            return self.answer
        if not given or (given.username, given.password) != (self.user, self.password):
            return {"code": "incorrect_password", "message": "The password is invalid."}, 401
        if route in self.closed:
            return {"code": "rest_forbidden", "message": "Sorry, you are not allowed."}, 403
        ids = [int(each) for each in request.args["include"].split(",")]
        table, key, shape = {
            "/wp/v2/product": ("posts", "ID", _post),
            "/wp/v2/pages": ("posts", "ID", self._page),
            "/wp/v2/posts": ("posts", "ID", self._page),
            "/wc/v3/products/tags": ("term_taxonomy", "term_id", _category),
            "/wc/v3/products": ("posts", "ID", _product),
            "/wc/v3/products/categories": ("term_taxonomy", "term_id", _category),
        }[route]
        rows = self.sql(f"SELECT * FROM wp7_{table} WHERE {key} IN :ids ORDER BY 1 DESC", ids=ids)
        rows = rows[: int(request.args.get("per_page", 10))]
        self.served += len(rows)
        return [shape(row) for row in rows]

    def _page(self, row):
        page = _post(row)
        page["content"]["rendered"] = row.post_content.replace("[reviews]", self.reviews)
        return page


def _post(row):
    return {
        "id": row.ID,
        "status": row.post_status,
        "title": {"raw": row.post_title, "rendered": rendered(row.post_title)},
        "content": {"raw": row.post_content, "rendered": f"{row.post_content}\n"},
        "excerpt": {"raw": "", "rendered": re.sub("<.*?>", "", row.post_content)[:50]},
    }


def _product(row):
    attributes = json.loads(row.attributes or "{}").items()
    listed = [{"id": 0, "name": name, "options": options} for name, options in attributes]
    return {"id": row.ID, "attributes": listed, "categories": []}


def _category(row):
    return {"id": row.term_id, "name": html.escape(row.name, quote=False)}
