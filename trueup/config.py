"""Connections and secrets, from the process's environment and a `.env` file."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self

from dotenv import dotenv_values

from domain.errors import InputError


@dataclass(frozen=True)
class Environment:
    """Each field is the variable of the same name in upper case. An empty one counts as unset."""

    trueup_home: str = ".trueup"
    trueup_database_url: str = field(default="", repr=False)
    trueup_redis_url: str = field(default="", repr=False)
    trueup_engine: str = "local"
    trueup_model: str = ""
    trueup_catalog_url: str = field(default="", repr=False)
    trueup_catalog_config: str = "catalog.toml"
    trueup_password: str = field(default="", repr=False)
    trueup_public_url: str = ""
    trueup_log_format: str = ""
    trueup_rates_url: str = field(default="", repr=False)
    deepl_auth_key: str = field(default="", repr=False)
    deepl_server_url: str = field(default="", repr=False)
    openai_api_key: str = field(default="", repr=False)
    openai_base_url: str = field(default="", repr=False)
    amazon_ads_client_id: str = ""
    amazon_ads_client_secret: str = field(default="", repr=False)
    amazon_ads_refresh_token: str = field(default="", repr=False)
    amazon_ads_consent_date: str = ""
    amazon_ads_reporting: str = ""
    amazon_ads_api_url: str = ""
    amazon_ads_token_url: str = "https://api.amazon.com/auth/o2/token"
    google_ads_client_id: str = ""
    google_ads_client_secret: str = field(default="", repr=False)
    google_ads_refresh_token: str = field(default="", repr=False)
    google_ads_api_url: str = "https://googleads.googleapis.com"
    google_ads_token_url: str = "https://oauth2.googleapis.com/token"
    google_ads_api_version: str = "v26"
    meta_ads_access_token: str = field(default="", repr=False)
    meta_ads_app_secret: str = field(default="", repr=False)
    meta_ads_api_url: str = "https://graph.facebook.com"
    meta_ads_api_version: str = "v27.0"
    shopify_store_url: str = ""
    shopify_client_id: str = ""
    shopify_client_secret: str = field(default="", repr=False)
    shopify_access_token: str = field(default="", repr=False)
    shopify_metafield_namespaces: str = "custom"
    woocommerce_url: str = ""
    woocommerce_user: str = ""
    woocommerce_app_password: str = field(default="", repr=False)
    translatepress_database_url: str = field(default="", repr=False)

    @classmethod
    def read(cls) -> Self:
        try:
            variables = {**dotenv_values(".env", encoding="utf-8-sig"), **os.environ}
        except UnicodeError:
            raise InputError(".env is not UTF-8 text: save it as that") from None
        values = {
            each.name: (variables.get(each.name.upper()) or "").strip() for each in fields(cls)
        }
        return cls(**{name: value for name, value in values.items() if value})

    @property
    def home(self) -> Path:
        return Path(self.trueup_home).expanduser().resolve()

    @property
    def database_url(self) -> str:
        return self.trueup_database_url or f"sqlite:///{self.home / 'trueup.db'}"

    @property
    def has_shop(self) -> bool:
        return bool(self.trueup_catalog_url or self.shopify_store_url or self.woocommerce_url)
