"""DeepL's addresses, and what its errors mean."""

from domain.errors import NeedsPerson, ProviderError, Refused, UnsupportedLanguage
from trueup.providers.http import Client, Reply

# A 400 that names one of our options is about the request, whatever texts it holds.
OPTIONS = ("formality", "tag_handling", "model_type", "custom_instructions")


class GlossaryGone(Refused):
    """DeepL does not have the glossary that a request named, or not for that pair."""


class NeedsRoot(Refused):
    """DeepL takes this tagged text only inside one element."""


class DeepLClient(Client):
    def url(self, path: str) -> str:
        root = self.account.url.rstrip("/").removesuffix("/translate").removesuffix("/v2")
        host = "api-free" if self.account.key.endswith(":fx") else "api"
        return f"{root or f'https://{host}.deepl.com'}/{path}"

    def signature(self, key: str) -> dict[str, str]:
        return {"Authorization": f"DeepL-Auth-Key {key}"}

    def failure(self, reply: Reply) -> ProviderError:
        complaint = reply.complaint
        said = self.account.said(reply.status, complaint)
        if reply.status in (400, 404) and any(
            w in complaint.lower() for w in ("glossar", "dictio")
        ):
            return GlossaryGone(said)
        if reply.status == 400 and "text without parent" in complaint:
            return NeedsRoot(said)
        if reply.status == 400 and "_lang" in complaint:
            return UnsupportedLanguage(f"{said}; leave that language out, or use another engine")
        if reply.status == 400 and any(option in complaint for option in OPTIONS):
            return NeedsPerson(f"{said}; check DEEPL_SERVER_URL")
        return super().failure(reply)
