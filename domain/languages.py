"""Language codes, spelled one way: `de`, `pt-BR`, `zh-Hans`."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.core import get_global, get_locale_identifier, parse_locale

from domain.errors import InputError


class Pair(NamedTuple):
    """The language that is translated from, and the one that is translated into."""

    source: str
    target: str

    @property
    def same_language(self) -> bool:
        """Such as en to en-GB, where most text rightly comes back unchanged."""
        return self.source.partition("-")[0] == self.target.partition("-")[0]


# For a caller that does not know the languages: only what they all share is understood.
ANY_PAIR = Pair("root", "und")


@cache
def language_code(code: str) -> str:
    """Return the usual spelling of `code`. Raises InputError if it names no language."""
    try:
        parts = parse_locale(code.strip().replace("_", "-"), sep="-")
        spelled = get_locale_identifier(parts, sep="-")
        Locale.parse(spelled, sep="-")
    except (ValueError, UnknownLocaleError):
        raise InputError(f"unknown language {code!r}: use a code such as de or pt-BR") from None
    return spelled


def typed_language(typed: str) -> str:
    """Read a code, or an English name such as `German` or `Portuguese (Brazil)`."""
    with suppress(InputError):
        return language_code(typed)
    english = Locale("en")
    name, _, variant = (part.strip(" )") for part in typed.casefold().partition("("))
    languages = {each.casefold(): code for code, each in english.languages.items()}
    variants = {
        each.casefold(): code for code, each in {**english.territories, **english.scripts}.items()
    }
    if name not in languages or (variant and variant not in variants):
        raise InputError(
            f"unknown language {typed!r}: use a code such as de or pt-BR, or a name such as German"
        )
    return language_code(f"{languages[name]}-{variants[variant]}" if variant else languages[name])


def language_name(code: str) -> str:
    return locale_of(code).english_name or code


@cache
def locale_of(code: str) -> Locale:
    """Return what Unicode's CLDR knows of a language."""
    return Locale.parse("root" if code in ANY_PAIR else code, sep="-")


@cache
def script_of(code: str) -> str:
    """Return the script that a language is usually written in, such as `Latn`."""
    locale = locale_of(code)
    likely = get_global("likely_subtags").get(locale.language, "en_Latn")
    return locale.script or parse_locale(likely)[2] or "Latn"


def direction(code: str) -> str:
    """Return `ltr` or `rtl`."""
    return locale_of(code).text_direction


def is_written_alike(one: str, other: str) -> bool:
    """Whether both are one language in one script, as de-CH and de are, and zh-TW and zh not."""
    is_one_language = locale_of(one).language == locale_of(other).language
    return is_one_language and script_of(one) == script_of(other)


def serves(general: str, code: str) -> bool:
    """Whether what is said for one language holds for this one: the same, or a region of it."""
    is_region = code.lower().startswith(f"{general.lower()}-") and is_written_alike(general, code)
    return is_region or general.lower() == code.lower()


def respelled(texts: tuple[str, ...], code: str) -> tuple[str, ...]:
    """Apply a region's spelling that engines ignore: Switzerland and Liechtenstein have no ß."""
    if code not in ("de-CH", "de-LI"):
        return texts
    return tuple(text.replace("ß", "ss").replace("ẞ", "SS") for text in texts)
