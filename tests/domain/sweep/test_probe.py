import pytest

from domain.sweep.engine import Target
from domain.sweep.probe import fault_in, probes, time_phrases

LANGUAGES = "ar bg cs da de-CH el en-GB es fi fil fr he hi hu ja ko nb pl pt-BR ru th tr vi zh-Hant"


@pytest.mark.parametrize("source", ["de", "da", "ja", "zh", "ru"])
def test_a_right_translation_passes_the_probe_in_every_language(source):
    for language in LANGUAGES.split():
        target, right = Target(source, language), time_phrases(language)
        answers = dict(zip(probes(target), right, strict=True))
        assert (language, fault_in(answers, target)) == (language, None)


def test_an_unchanged_probe_is_a_fault_only_between_two_languages():
    def fault(language):
        target = Target("en", language)
        return fault_in({probe: probe.text for probe in probes(target)}, target)

    assert (fault("de"), fault("en-GB")) == ("returns texts unchanged", None)


@pytest.mark.parametrize(
    ("language", "right"),
    [
        (
            "de",
            [
                "Dieses weiche Baumwollhemd ist für den Sommer 2025 gemacht.",
                "Die blaue Wollmütze ist warm, und wir haben 38 Stück auf Lager.",
                "Die schwarze Ledertasche ist neu und wird innerhalb von 51 Tagen versandt.",
            ],
        ),
        (
            "zh",
            [
                "这款柔软的棉质衬衫专为2025年夏季打造。",
                "蓝色羊毛帽很保暖。我们有38件库存。",
                "黑色皮包是全新的。51天内发货。",
            ],
        ),
    ],
)
def test_a_right_translation_of_the_english_sentences_passes(language, right):
    target = Target("en", language)
    assert fault_in(dict(zip(probes(target), right, strict=True)), target) is None


def test_another_source_is_probed_with_everyday_words_and_no_names():
    target = Target("de", "en")
    texts = [probe.text for probe in probes(target)]
    assert texts[0] == "vor 25 Jahren, in 38 Wochen, vor 51 Tagen."
    assert fault_in(dict(zip(probes(target), texts, strict=True)), target) is not None
