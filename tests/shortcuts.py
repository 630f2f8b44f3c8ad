"""Spares each test the set-up that a service pays for once. No shortcut changes a result."""

import gc
import ssl
from functools import cache

from flask import Flask
from jinja2 import BytecodeCache
from sqlalchemy import Engine
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule
from werkzeug.security import generate_password_hash


def share_set_up():
    gc.set_threshold(50_000)
    # Each HTTP client would read the certificate bundle again, which takes longer than most tests.
    ssl.create_default_context = cache(ssl.create_default_context)
    Flask.jinja_options = {"bytecode_cache": SharedTemplates()}
    _share_compiled_statements()
    _compile_links_when_needed()


def hash_passwords_cheaply():
    # A hash names its cost, so any process can check it. Commands still hash at the full cost.
    _method, salt_length = generate_password_hash.__defaults__
    generate_password_hash.__defaults__ = ("scrypt:256:8:1", salt_length)


class SharedTemplates(BytecodeCache):
    """Compiled templates for all apps."""

    def __init__(self):
        self.compiled = {}

    def load_bytecode(self, bucket):
        bucket.code = self.compiled.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.compiled[bucket.key, bucket.checksum] = bucket.code


class SharedStatements(LRUCache):
    """Compiled SQL for all engines of one kind."""

    def get(self, key, default=None):
        return super().get(self._for_any_engine(key), default)

    def __setitem__(self, key, compiled):
        super().__setitem__(self._for_any_engine(key), compiled)

    def _for_any_engine(self, key):
        dialect, *statement = key
        return type(dialect), dialect.server_version_info, *statement


def _share_compiled_statements():
    shared = SharedStatements(5000)
    Engine._compiled_cache = property(lambda _: shared, lambda *_: None)


def _compile_links_when_needed():
    """Werkzeug compiles two functions for each route, to build links that few tests ask for."""
    compile_now = Rule._compile_builder

    def compile_later(rule, append_unknown):
        builder = cache(lambda: compile_now(rule, append_unknown))
        return lambda *arguments, **values: builder()(*arguments, **values)

    Rule._compile_builder = compile_later
