"""Shopify's Admin GraphQL API, as its schema describes it. It knows a query by its name."""

import json
import re
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from threading import RLock

from flask import request

from tests.simulated.loopback import Loopback

MOST_POINTS = 1_000
MOST_ITEMS = 250
# Where a type's ids are not named after it.
ID_NAMES = {"FILTER": "OnlineStoreFilterSetting"}
CONTENT_TYPES = {"handle": "URI", "body_html": "HTML", "body": "HTML"}


@dataclass
class Node:
    id: str
    content: dict
    status: str = "ACTIVE"
    vendor: str = ""
    tags: tuple = ()
    updated_at: str = ""
    parts: list = field(default_factory=list)  # a product's options, or an option's values
    images: list = field(default_factory=list)
    details: dict = field(default_factory=dict)  # its own fields, as `nodes` gives them
    owner: "Node | None" = None  # a metafield's
    types: dict = field(default_factory=lambda: dict(CONTENT_TYPES))
    held: dict = field(default_factory=dict)  # (locale, key) -> (value, digest of its source)

    def digest(self, key):
        return sha256(self.content[key].encode()).hexdigest()


class SimulatedShopify(Loopback):
    """Set the knobs as plain attributes, at any time. Every object asked for costs a point."""

    token = "simulated-token-81c4e7"
    client_id, secret = "simulated-client", "simulated-secret-5be902"

    def __init__(self):
        super().__init__()
        self.nodes = {}
        self.requests = []  # the name of each query
        self.registered = []  # (id, locale, key, value)
        self.throttled = self.invalid_digests = self.points = 0
        self.queries = set()
        self.locale_files = {}  # the theme's, by name
        self.denied = set()  # types that may not be listed
        self.theme_keys = 3_400  # the most in one language

        self.scopes = ["read_products", "read_locales", "write_translations"]
        self.scopes += ["read_content", "read_themes", "read_metaobjects"]
        self.locales = ["de", "fr", "it"]
        self.token_seconds = 86_399
        self.restore_rate = 1e9
        self.stated_rate = None  # said in its place and not enforced, for a skipping clock
        self.available = MOST_POINTS
        self.drained_before = set()  # queries that find, once, that another app has spent it all
        self.status = None  # answer everything with this
        self.unlisted = set()  # ids that lists leave out
        self.unanswered = set()  # ids whose text is left out
        self.unreadable = set()  # ids whose text fails the whole query
        self.refuse = set()  # a translation with one of these substrings is a user error
        self.all_or_nothing = False  # one user error fails the whole mutation
        self.tidy = lambda value: value
        self.before = {}  # a query's name -> what to call, once, before it is answered
        self.lose_answer = False  # carry out the next mutation, then answer 502

        self.refuses_copies = False  # a translation that equals its source is a user error
        self.bulk_refusal = None  # the code of the user error that starting an operation gives
        self.bulk_status = "COMPLETED"
        self.bulk_damage = lambda text: text  # what happens to a result on its way
        self.bulk_results = []  # the lines of each operation, as they were when it began

        self.lock = RLock()
        self.app.get("/bulk/<int:n>")(lambda n: self.bulk_damage("".join(self.bulk_results[n])))
        self._numbers, self._filled_at = count(1), time.monotonic()
        self.app.post("/admin/api/2026-10/graphql.json")(self._answer)
        self.app.post("/admin/oauth/access_token")(self._grant)

    @property
    def variables(self):
        return {"SHOPIFY_STORE_URL": self.url, "SHOPIFY_ACCESS_TOKEN": self.token}

    def add(self, type, number=None, *, options=(), images=(), vendor="", **content):
        with self.lock:
            node = Node(f"gid://shopify/{type}/{number or next(self._numbers)}", {}, vendor=vendor)
            self.nodes[node.id] = node
            for name, values in dict(options).items():
                node.parts.append(self.add("ProductOption", name=name))
                node.parts[-1].parts = [self.add("ProductOptionValue", name=v) for v in values]
            node.images = [self.add("MediaImage", alt=alt) for alt in images]
            self.update(node.id, **content)
            return node

    def add_metafield(self, owner, name, value, type="SINGLE_LINE_TEXT_FIELD"):
        node = self.add("Metafield", value=value)
        node.owner, node.types["value"] = owner, type
        node.details = dict(zip(("namespace", "key"), name.split("."), strict=True))
        return node

    def update(self, id, **content):
        with self.lock:
            self.nodes[id].content |= content
            self.nodes[id].updated_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())

    def translate(self, id, locale, key, value):
        with self.lock:
            self.nodes[id].held[locale, key] = (value, self.nodes[id].digest(key))

    def _grant(self):
        self.requests.append("Grant")
        client = {"client_id": self.client_id, "client_secret": self.secret}
        if request.form.to_dict() != {"grant_type": "client_credentials", **client}:
            return f"<title>Oauth error invalid_client</title> {request.form.to_dict()}", 400
        if self.status:
            return "", self.status, {"Location": f"{self.url}/elsewhere"}
        scope = ",".join(self.scopes)
        return {"access_token": self.token, "scope": scope, "expires_in": self.token_seconds}

    def _answer(self):
        query, variables = request.json["query"], request.json["variables"]
        name = re.match(r"\w+ (\w+)", query)[1]
        self.requests.append(name)
        self.queries.add(query)
        if request.headers.get("X-Shopify-Access-Token") != self.token:
            return {"errors": "[API] Invalid API key or access token"}, 401
        if self.status:
            return "", self.status, {"Location": f"{self.url}/elsewhere"}
        with self.lock:
            points, now = _points(name, variables), time.monotonic()
            refill = (now - self._filled_at) * self.restore_rate
            self.available, self._filled_at = min(self.available + refill, MOST_POINTS), now
            if name in self.drained_before:
                self.drained_before.remove(name)
                self.available = 0
            if points > MOST_POINTS or max(map(_size, variables.values()), default=0) > MOST_ITEMS:
                return _error("MAX_COST_EXCEEDED")
            if points > self.available:
                self.throttled += 1
                return _error("THROTTLED") | self._cost(points)
            if name == "Texts" and self.unreadable & set(variables["ids"]):
                return _error("INTERNAL_SERVER_ERROR")
            if variables.get("type") in self.denied:
                return _error("ACCESS_DENIED")
            if name == "LocaleFiles" and "read_themes" not in self.scopes:
                return _error("ACCESS_DENIED")
            self.before.pop(name, lambda: None)()
            data = getattr(self, f"_{name.lower()}")(query, **variables)
            actual = min(points, _objects(data) + points * (name == "Register"))
            self.available -= actual
            self.points += actual
            if name == "Register" and self.lose_answer:
                self.lose_answer = False
                return "", 502
            denied = self._hide_pages_metafields(data["nodes"]) if name == "Details" else {}
            return {"data": data} | denied | self._cost(points, actual)

    def _hide_pages_metafields(self, nodes):
        """An owner that the app may not read makes its metafield null, with an error."""
        owners = [node and node.get("owner", {}).get("__typename") for node in nodes]
        if "Page" not in owners or {"read_content", "read_online_store_pages"} & set(self.scopes):
            return {}
        nodes[:] = [None if its == "Page" else n for n, its in zip(nodes, owners, strict=True)]
        return _error("ACCESS_DENIED")

    def _cost(self, points, actual=None):
        bucket = {
            "maximumAvailable": MOST_POINTS,
            "currentlyAvailable": MOST_POINTS if self.stated_rate else int(self.available),
            "restoreRate": self.stated_rate or self.restore_rate,
        }
        cost = {"requestedQueryCost": points, "actualQueryCost": actual, "throttleStatus": bucket}
        return {"extensions": {"cost": cost}}

    def _access(self, query):
        return {"currentAppInstallation": {"accessScopes": [{"handle": s} for s in self.scopes]}}

    def _locales(self, query):
        return {"shopLocales": [{"locale": c, "primary": c == "en"} for c in ["en", *self.locales]]}

    def _list(self, query, first, after, reverse):
        name = re.search(r"list: (\w+)s\(", query)[1].title()
        return self._page(name, "UPDATED_AT" in query, first, after, reverse)

    def _translatable(self, query, type, first, after):
        name = ID_NAMES.get(type, type.title().replace("_", ""))
        return self._page(name, False, first, after, False)

    def _page(self, name, by_update, first, after, reverse):
        start = f"gid://shopify/{name}/"
        places = sorted(
            [node.updated_at if by_update else "", len(id), id]
            for id, node in self.nodes.items()
            if id.startswith(start) and id not in self.unlisted
        )
        places = [each for each in places if not after or each > json.loads(b64decode(after))]
        edges = [
            {
                "cursor": b64encode(json.dumps(place).encode()).decode(),
                "node": {"id": place[2], "updatedAt": self.nodes[place[2]].updated_at},
            }
            for place in (places[::-1] if reverse else places)[:first]
        ]
        return {"list": {"edges": edges}}

    def _existing(self, query, ids):
        return {"nodes": [{"id": id} if id in self.nodes else None for id in ids]}

    def _stilltranslatable(self, query, ids, first):
        return {"list": {"nodes": [{"id": id} for id in ids if id in self.nodes][:first]}}

    def _details(self, query, ids):
        def details(node):
            if "/Metaobject/" in node.id and "read_metaobjects" not in self.scopes:
                return None
            if not node.owner:
                return {"id": node.id} | node.details
            type = node.owner.id.split("/")[-2]
            owner = {"status": node.owner.status} if type == "Product" else {}
            return {"id": node.id, "owner": owner | {"__typename": type}} | node.details

        return {"nodes": [details(self.nodes[id]) if id in self.nodes else None for id in ids]}

    def _metafields(self, query, ids, namespace):
        ours = [node for node in self.nodes.values() if node.details.get("namespace") == namespace]
        found = ([{"id": node.id} for node in ours if node.owner.id == id] for id in ids)
        return {"nodes": [{"metafields": {"nodes": nodes}} for nodes in found]}

    def _localefiles(self, query, id, names):
        files = [
            {"filename": name, "body": {"content": content}}
            for name, content in self.locale_files.items()
            if name in names
        ]
        return {"theme": {"files": {"nodes": files}}}

    def _outlines(self, query, ids, media):
        def outline(node):
            options = [
                {"id": option.id, **option.content}
                | {"optionValues": [{"id": value.id, **value.content} for value in option.parts]}
                for option in node.parts
            ]
            images = [{"id": i.id, "mediaContentType": "IMAGE"} for i in node.images]
            own = {"id": node.id, "status": node.status, "vendor": node.vendor, "tags": node.tags}
            image = {"url": f"https://cdn.example/{node.id.rpartition('/')[2]}.jpg"}
            own["featuredMedia"] = {"preview": {"image": image}} if images else None
            return own | {"options": options, "media": {"nodes": images[:media]}}

        return {"nodes": [outline(self.nodes[id]) if id in self.nodes else None for id in ids]}

    def _texts(self, query, ids, first, **locales):
        def texts(node):
            content = [
                {"key": key, "value": value, "digest": node.digest(key)}
                | {"type": node.types.get(key, "STRING")}
                for key, value in node.content.items()
                if value
            ]
            return {"resourceId": node.id, "translatableContent": content} | {
                name.replace("locale", "held"): [
                    {"key": key, "value": value, "outdated": digest != node.digest(key)}
                    for (its, key), (value, digest) in node.held.items()
                    if its == locale
                ]
                for name, locale in locales.items()
            }

        known = [self.nodes[id] for id in ids if id in self.nodes and id not in self.unanswered]
        return {"list": {"nodes": list(map(texts, known[:first]))}}

    def _register(self, query, **variables):
        return {
            f"call{n}": self._register_one(variables[f"id{n}"], variables[f"texts{n}"])
            for n in range(len(variables) // 2)
        }

    def _register_one(self, id, texts):
        if id not in self.nodes:
            gone = {"code": "RESOURCE_NOT_FOUND", "field": ["resourceId"], "message": "Not found"}
            return {"translations": None, "userErrors": [gone]}
        faults = [self._fault(self.nodes[id], text) for text in texts]
        errors = [
            {"code": fault[0], "field": ["translations", str(n), "value"], "message": fault[1]}
            for n, fault in enumerate(faults)
            if fault
        ]
        stored = [
            {"key": text["key"], "locale": text["locale"], "value": self.tidy(text["value"])}
            for text, fault in zip(texts, faults, strict=True)
            if not (fault or (errors and self.all_or_nothing))
        ]
        for text in stored:
            self.translate(id, text["locale"], text["key"], text["value"])
            self.registered.append((id, text["locale"], text["key"], text["value"]))
        return {"translations": stored, "userErrors": errors}

    def _fault(self, node, text):
        if text["locale"] not in self.locales:
            return "INVALID_LOCALE_FOR_SHOP", "Locale is invalid for the shop"
        if text["translatableContentDigest"] != node.digest(text["key"]):
            self.invalid_digests += 1
            return "INVALID_TRANSLATABLE_CONTENT", "Translatable content hash is invalid"
        if self.refuses_copies and text["value"] == node.content[text["key"]]:
            return "FAILS_RESOURCE_VALIDATION", "Value cannot match original content"
        if text["key"] == "handle":
            kind = node.id.rpartition("/")[0]
            alike = (each for each in self.nodes.values() if each.id.startswith(f"{kind}/"))
            if text["value"] in (each.content.get("handle") for each in alike):
                return "INVALID_VALUE_FOR_HANDLE_TRANSLATION", "It is already taken as a handle"
        if "Theme" in node.id and (text["locale"], text["key"]) not in node.held:
            themes = (each for each in self.nodes.values() if "Theme" in each.id)
            held = sum(locale == text["locale"] for each in themes for locale, _ in each.held)
            if held >= self.theme_keys:
                return "FAILS_RESOURCE_VALIDATION", "Too many translation keys"
        if any(trigger in text["value"] for trigger in tuple(self.refuse)):
            return "FAILS_RESOURCE_VALIDATION", "Value fails validation on resource"
        return None

    def _startbulk(self, _, query):
        self.queries.add(query)
        if self.bulk_refusal:
            error = {"code": self.bulk_refusal, "field": None, "message": "Not allowed"}
            return {"call": {"bulkOperation": None, "userErrors": [error]}}
        type = re.search(r"resourceType: (\w+)|$", query)[1]
        name = ID_NAMES.get(type, type.title().replace("_", "")) if type else "Product"
        locales, lines = re.findall(r'locale: "(.*?)"', query), []

        def exported(node):
            held = [
                [locale, key, value, digest != node.digest(key)]
                for (locale, key), (value, digest) in node.held.items()
                if locale in locales
            ]
            own = {"updatedAt": node.updated_at} if "/Product/" in node.id else node.content
            parts = list(map(exported, node.parts))
            return {"resourceId" if type else "id": node.id, "held": held, "parts": parts} | own

        for id, node in self.nodes.items():
            if id.startswith(f"gid://shopify/{name}/") and id not in self.unlisted:
                lines += [exported(node), *(exported(i) | {"__parentId": id} for i in node.images)]
        self.bulk_results.append([json.dumps(line) + "\n" for line in lines])
        operation = {"id": str(len(self.bulk_results) - 1), "status": "CREATED"}
        return {"call": {"bulkOperation": operation, "userErrors": []}}

    def _bulk(self, query, id):
        count = len(self.bulk_results[int(id)])
        url = f"{self.url}/bulk/{id}" if count and self.bulk_status == "COMPLETED" else None
        own = {"id": id, "status": self.bulk_status, "url": url, "objectCount": str(count)}
        return {"operation": own}

    def _remove(self, query, id, key, locale):
        self.nodes[id].held.pop((locale, key), None)
        return {"call": {"userErrors": []}}


def _points(name, variables):
    ids = len(variables.get("ids", ()))
    return {
        "List": 2 + variables.get("first", 0),
        "Translatable": 2 + variables.get("first", 0),
        "StillTranslatable": 2 + ids,
        "Details": 4 * ids,
        "Metafields": 43 * ids,
        "LocaleFiles": 203,
        "Existing": ids,
        "Outlines": ids * (8 + variables.get("media", 0)),
        "Texts": 2 + ids * len(variables),
        "Register": 12 * len(variables) // 2,
        "Remove": 11,
        "StartBulk": 10,
    }.get(name, 2)


def _objects(data):
    """What an answer really costs. An edge only wraps its node."""
    if isinstance(data, dict):
        return ("cursor" not in data) + sum(map(_objects, data.values()))
    return sum(map(_objects, data)) if isinstance(data, list) else 0


def _size(value):
    return len(value) if isinstance(value, list) else value if isinstance(value, int) else 0


def _error(code):
    return {"errors": [{"message": code.capitalize(), "extensions": {"code": code}}]}
