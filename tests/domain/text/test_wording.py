import pytest

from domain.check_names import Check
from tests.domain.texts import html, plain, translate

COAT = "This coat is cut from a heavy wool that keeps out the wind."
GERMAN = "Dieser Mantel ist aus schwerer Wolle geschnitten, die den Wind abhält."
CARE = "Do not wash this jacket in the machine."
WRONG = [
    ("language", "en de", COAT, "Tento kabát je ušitý z těžké vlny, která chrání před větrem."),
    ("language", "en de", COAT, "Deze jas is gemaakt van een zware wol die de wind buiten houdt."),
    ("language", "en ru", COAT, "Це пальто пошите з щільної вовни, яка захищає від вітру."),
    ("language", "en ru", COAT, GERMAN),
    ("language", "en ja", COAT, "这件大衣采用厚实的羊毛制成，可以挡风。"),
    ("language", "en zh-Hant", COAT, "这件大衣采用厚实的羊毛制成，可以挡风。"),
    ("language", "en zh", COAT, "このコートは風を通さない厚手のウールで作られています。"),
    (
        "language",
        "en de",
        COAT,
        "Dieser Mantel ist aus schwerer 羊毛, die den Wind abhält.",
    ),
    ("language", "en de", COAT, "Dieser Mantel ist aus schwerer wool that keeps out the wind."),
    ("language", "en ja", COAT, "このコートは厚手のwool that keeps out the wind."),
    ("language", "ja en", "このコートは厚手のウールです。", "This coat is 厚手の wool."),
    ("language", "en de", COAT, f"DE: {COAT}"),
    ("comment", "en de", COAT, "I'm sorry, but I can't help with translating that text."),
    ("comment", "en de", COAT, f"Hier ist die Übersetzung: {GERMAN}"),
    ("comment", "en fr", "Warm wool", "Laine chaude (Note : sens littéral)"),
    ("comment", "en es", COAT, "Lo siento, pero no puedo ayudar con esa solicitud ahora."),
    ("omission", "en de", COAT, "Dieser Mantel ist aus Wolle."),
    ("omission", "en ja", COAT, "厚手のウールです。"),
    ("negation", "en de", CARE, "Waschen Sie diese Jacke in der Maschine."),
    ("negation", "en cs", CARE, "Tuto bundu perte v automatické pračce."),
    ("negation", "en ja", CARE, "このジャケットは洗濯機で洗ってください。"),
    ("negation", "de en", "Nicht für Kinder geeignet.", "Suitable for children."),
    ("negation", "en de", "Do not bleach, and do not iron.", "Nicht bleichen, und heiß bügeln."),
]


def rendered(pair, source, answer, skip=""):
    return translate(plain(source), lambda _: answer, pair=pair, skip=skip)


@pytest.mark.parametrize(("check", "pair", "source", "answer"), WRONG)
def test_a_wrong_answer_waits_for_a_person_who_can_read_it(check, pair, source, answer):
    others = " ".join(each for each in Check if each != check)
    result = rendered(pair, source, answer, skip=others)
    assert " seems to " in result.problem
    assert result.text == answer
    assert rendered(pair, source, answer, skip=" ".join(Check)).problem is None


@pytest.mark.parametrize(
    ("pair", "source", "answer"),
    [
        ("en de", COAT, GERMAN),
        ("en zh", COAT, "这件大衣采用防风厚羊毛。"),
        ("en zh-TW", COAT, "這件大衣採用厚實的羊毛製成，可以擋風。"),
        ("en ko", COAT, "이 코트는 바람을 막아 주는 두꺼운 울로 만들었습니다."),
        ("en th", COAT, "เสื้อโค้ทตัวนี้ตัดจากผ้าขนสัตว์หนาที่ช่วยกันลม"),
        ("en ar", COAT, "هذا المعطف مصنوع من صوف ثقيل يقي من الرياح."),
        ("en sr", COAT, "Ovaj kaput je skrojen od teške vune koja štiti od vetra."),
        ("en sr", COAT, "Овај капут је скројен од тешке вуне која штити од ветра."),
        ("en en-GB", "The color of this coat is gray.", "The colour of this coat is grey."),
        ("zh en", "这件大衣采用厚实的羊毛制成，可以挡风。", COAT),
        (
            "en de",
            "Handmade ceramic mug, dishwasher safe",
            "Handgetöpferter Keramikbecher, spülfest",
        ),
        (
            "en de",
            "A bag for The Lord of the Rings fans",
            "Eine Tasche für The Lord of the Rings-Fans",
        ),
        ("en de", "It says “keep calm and carry on”.", "Darauf steht „keep calm and carry on“."),
        ("en de", "The sign 福 means luck.", "Das Zeichen 福 bedeutet Glück."),
        ("en de", "A filter of 5 microns", "Ein Filter mit 5 μm"),
        ("en ja", "Apple Watch Sport Band in black", "Apple Watch Sport Band ブラック"),
        ("en ja", "Cotton", "綿"),
        (
            "en ru",
            "We accept payment by bank transfer.",
            "Мы принимаем оплату банковским переводом.",
        ),
        ("en de", "The gear ratio is low.", "Die Übersetzung ist niedrig."),
        ("en de", "Sorry, this is sold out.", "Es tut mir leid, das ist nicht mehr da."),
        ("en de", "No ironing needed.", "Bügelfrei."),
        ("en de", "It is not only warm.", "Es ist mehr als warm."),
        ("en cs", CARE, "Tuto bundu neperte v automatické pračce."),
        ("en ja", "Batteries not included.", "電池は別売です。"),
        ("en fi", CARE, "Älä pese tätä takkia pesukoneessa."),
    ],
)
def test_a_right_answer_passes(pair, source, answer):
    assert rendered(pair, source, answer).problem is None


@pytest.mark.parametrize("pair", ["en de", "en ja", "en zh", "en ru"])
@pytest.mark.parametrize("source", [COAT, CARE])
def test_a_pseudo_translation_passes_with_only_the_language_check_off(pair, source):
    assert rendered(pair, source, f"XX: {source}", skip="language").problem is None


def test_a_wrong_answer_is_asked_for_again_with_its_tags():
    asked, answers = [], ["Kupte si <g1>červenou</g1> čepici ještě dnes", "Kauf <g1>rot</g1> heute"]

    def engine(text):
        asked.append(text)
        return answers.pop(0)

    result = translate(html("Buy <b>red</b> today"), engine, skip="")
    assert (result.text, result.problem) == ("Kauf <b>rot</b> heute", None)
    assert asked == ["Buy <g1>red</g1> today"] * 2
