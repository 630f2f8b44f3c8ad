import re

import pytest

from domain.settings import FIELDS, GROUPS, InvalidSetting, as_typed, from_stored, from_typed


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
