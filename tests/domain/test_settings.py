import re

import pytest

from domain.settings import (
    FIELDS,
    GROUPS,
    InvalidSetting,
    SweepSettings,
    as_typed,
    from_stored,
    from_typed,
)


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("languages", " DE, pt_br ,de,zh-hans", ("de", "pt-BR", "zh-Hans")),
        ("languages", '["de", "no"]', ("de", "no")),
        ("languages", "", ()),
        ("languages", "German, french", ("de", "fr")),
        ("languages", "Portuguese (Brazil), Simplified Chinese", ("pt-BR", "zh-Hans")),
        ("formality", "German:formal", {"de": "formal"}),
        ("statuses", "Active,DRAFT", ("active", "draft")),
        ("statuses", "1", ("1",)),
        ("sweep_enabled", "False", False),
        ("interval_minutes", "0.5", 0.5),
        ("formality", "DE:formal; fr:informal", {"de": "formal", "fr": "informal"}),
        ("tone", "de:warm, never pushy", {"de": "warm, never pushy"}),
        ("tone", "de:warm, fr:playful", {"de": "warm", "fr": "playful"}),
        ("tone", "de:warm, style: plain", {"de": "warm, style: plain"}),
        ("formality", "German:formal, French:informal", {"de": "formal", "fr": "informal"}),
        ("spend_rates", "AED:3.6725/USD, SAR:3.75/USD", {"AED": "3.6725/USD", "SAR": "3.75/USD"}),
        ("spend_countries", "Germany, us, UK, United Kingdom", ("DE", "US", "GB")),
        ("digest", "Friday", "friday"),
        ("spend_timezone", "Europe/Berlin", "Europe/Berlin"),
    ],
)
def test_what_a_person_types_is_read(key, typed, value):
    assert from_typed(key, typed) == value


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("languages", "de,elvish"),
        ("languages", "de,klingon"),
        ("languages", "German (Atlantis)"),
        ("languages", "de,xx"),
        ("batch", "many"),
        ("batch", "true"),
        ("batch", "1000000"),
        ("interval_minutes", "0"),
        ("interval_minutes", "NaN"),
        ("daily_characters", "-1"),
        ("sweep_enabled", "maybe"),
        ("review", "never"),
        ("formality", "de:polite"),
        ("lookback_days", "60"),
        ("spend_timezone", "../Mars"),
        ("tone", "de"),
        ("spend_countries", "US,Narnia"),
        ("notify_after_minutes", "-1"),
        ("bach", "1"),
    ],
)
def test_a_bad_value_is_refused_by_its_key(key, typed):
    with pytest.raises(InvalidSetting, match=f"^{key}: ") as refusal:
        from_typed(key, typed)
    assert not re.search(r"Expected|Invalid enum|`|\$|[{\[]", str(refusal.value))


@pytest.mark.parametrize("stored", ['"false"', "0", "flase", "null", "", None])
def test_a_stored_switch_is_true_or_false_and_nothing_else(stored):
    with pytest.raises(InvalidSetting):
        from_stored("sweep_enabled", stored)


def test_every_default_can_be_typed_back():
    defaults = {key: getattr(group(), key) for group in GROUPS for key in group.__struct_fields__}
    assert {key: from_typed(key, as_typed(defaults[key])) for key in FIELDS} == defaults


@pytest.mark.parametrize(
    ("typed", "published"),
    [("TRUE", ("de", "fr")), ("false", ()), ("French, es", ("fr",)), ("[]", ()), (",", ())],
)
def test_publishing_may_be_for_some_languages(typed, published):
    settings = SweepSettings(languages=("de", "fr"), publish=from_typed("publish", typed))
    assert settings.published == published
    assert from_typed("publish", as_typed(settings.publish)) == settings.publish


def test_review_may_be_set_for_each_language():
    settings = SweepSettings(review=from_typed("review", "German:always; fr:auto"))
    assert [code for code in ("de", "fr", "es") if settings.always_reviews(code)] == ["de"]
    assert SweepSettings(review="always").always_reviews("es")


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        *(("publish", typed) for typed in ("no", "off", "on", "yes", "1", "")),
        *(("review", typed) for typed in ("de", "de:never", "xx:always")),
    ],
)
def test_a_mistyped_switch_is_not_taken_for_a_language(key, typed):
    with pytest.raises(InvalidSetting, match=key):
        from_typed(key, typed)
