"""Numbers, dates, times, units and currencies, across languages."""

import pytest

from tests.domain.texts import plain, translate


def problem(pair, source, answer):
    pair = pair if " " in pair else f"en {pair}"
    return translate(plain(source), lambda _: answer, pair=pair).problem


@pytest.mark.parametrize(
    ("pair", "source", "answer"),
    [
        ("de", "Down to -20 °C", "Bis −20 °C"),
        ("de", "Down to -20 °C", "Bis minus 20 °C"),
        ("zh", "Down to -20 °C", "低至零下20°C"),
        ("de", "Sizes 36 -40, now -20%", "Größen 36 bis 40, jetzt 20 % Rabatt"),
        ("de", "It weighs 1,250 g.", "Es wiegt 1.250 g."),
        ("de", "It weighs 1.250 kg.", "Es wiegt 1,250 kg."),
        ("es-MX", "It weighs 1,250 g.", "Pesa 1,250 g."),
        ("zh", "20% off", "打8折"),
        ("zh", "15% off", "八五折"),
        ("zh en", "打7.5折", "25% off"),
        ("ja", "30% off", "3割引"),
        ("ja", "50,000 sold", "5万個販売"),
        ("ja", "35,000 sold", "3万5,000個販売"),
        ("zh", "1.2 million sold", "已售120万"),
        ("ko", "120 million sold", "1억2000만 판매"),
        ("de", "5,000,000 sold", "5 Mio. verkauft"),
        ("ar", "A 2 year warranty", "ضمان لمدة سنتين"),
        ("he", "A 2 year warranty", "אחריות לשנתיים"),
        ("th", "New in 2025", "ใหม่ในปี 2568"),
        ("ja", "New in 2025", "令和7年の新作"),
        ("de", "Order by 5 pm.", "Bestellen Sie bis 17 Uhr."),
        ("de", "Order by 5:30 p.m.", "Bis 17.30 Uhr bestellen."),
        ("de", "Open 9am-5pm", "Geöffnet 09:00–17:00 Uhr"),
        ("de", "Open 9-5pm", "Geöffnet 9–17 Uhr"),
        ("de", "Between 2 and 5 pm", "Zwischen 14 und 17 Uhr"),
        ("de", "Ends at 12 am", "Endet um 24 Uhr"),
        ("de", "Ends at 12 am", "Endet um 0:00 Uhr"),
        ("fr", "Order by 5:30 PM", "Commandez avant 17h30"),
        ("fr", "Order by 5 PM", "Commandez avant 17 h 00"),
        ("es", "Order by 5 pm", "Pide antes de las 5 de la tarde"),
        ("ja", "Order by 5 pm", "17時までにご注文"),
        ("de en", "Bis 17:00 Uhr bestellen", "Order by 5 p.m."),
        ("ja de", "午後5時まで", "Bis 17 Uhr"),
        ("de", "A set of two mugs.", "Ein Set aus 2 Bechern."),
        ("de", "3 drawers", "drei Schubladen"),
        ("de", "A 3-piece set", "Ein dreiteiliges Set"),
        ("de", "A one-year warranty", "Eine Garantie für 1 Jahr"),
        ("de", "Twenty-one colours", "21 Farben"),
        ("de", "Over 100 colours", "Über hundert Farben"),
        ("de", "The 2nd edition", "Die zweite Auflage"),
        ("de-AT", "A dozen eggs", "12 Eier"),
        ("fr", "Has 21 pockets", "A vingt et une poches"),
        ("es", "Has 2 pockets", "Tiene dos bolsillos"),
        ("pt-BR", "Has 2 boxes", "Tem duas caixas"),
        ("pl", "With 3 drawers", "Z trzema szufladami"),
        ("ru", "With 2 pockets", "С двумя карманами"),
        ("fi", "With 3 drawers", "Kolmella laatikolla"),
        ("nb", "With 3 drawers", "Med tre skuffer"),
        ("tr", "With 3 drawers", "Üç çekmeceli"),
        ("zh-Hans", "Thirty colours", "30种颜色"),
        ("zh-Hans", "In 30 colours", "三十种颜色"),
        ("fr en", "Trois tiroirs", "3 drawers"),
        ("de", "From March 4, 2027", "Ab 04.03.2027"),
        ("de", "March 4, 2027", "04.03.2027"),
        ("de", "9am - 5pm", "09:00–17:00"),
        ("de", "Two", "2"),
        ("de", "From Mar. 4th", "Ab 4.3."),
        ("de", "From March 2027", "Ab 03/2027"),
        ("de", "From March 4, 2027", "Ab 4. März 2027"),
        ("fr", "From 4 March 2027 at 5 pm", "Dès le 04/03/27 à 17 h"),
        ("sv", "From March 4, 2027", "Från 2027-03-04"),
        ("hu", "From March 4, 2027", "Kezdés: 2027. 03. 04."),
        ("ja", "From March 4, 2027", "2027年3月4日から"),
        ("es", "From 03/04/2027", "Desde el 4 de marzo de 2027"),
        ("ru", "From 2027-03-04", "С 4 марта 2027 г."),
        ("de", "The blade is 8 inches long.", "Die Klinge ist 8 Zoll lang."),
        ("de", 'An 8" (20 cm) blade', "Eine 8-Zoll-Klinge (20 cm)"),
        ("de", "Only 8 in stock", "Nur 8 auf Lager"),
        ("de", "A 2 in 1 coat, 2 cm thick", "Ein 2-in-1-Mantel, 2 cm dick"),
        ("de", "Weighs 5 pounds", "Wiegt 5 lbs"),
        ("de", "Costs 5 pounds", "Kostet 5 £"),
        ("de", "Gift wrap costs $5.", "Die Verpackung kostet 5 US-Dollar."),
        ("de", "Costs 5 euros or $6", "Kostet 5 € oder 6 $"),
        ("fr", "Holds 64 GB", "Contient 64 Go"),
        ("fr", "Holds 8 fl oz", "Contient 8 onces"),
        ("es", "Covers 10 square feet", "Cubre 10 pies²"),
        ("ja", "Costs $5", "価格は5ドル"),
        ("ru", "An 8 inch blade", "8-дюймовое лезвие"),
    ],
)
def test_the_same_figure_in_another_spelling_passes(pair, source, answer):
    assert problem(pair, source, answer) is None


@pytest.mark.parametrize(
    ("pair", "source", "answer", "changed"),
    [
        ("de", "It works down to -20 °C.", "Es funktioniert bis 20 °C.", "number"),
        ("de", "Keep it at 5 °C.", "Bei -5 °C lagern.", "number"),
        ("de", "It weighs 1,250 g.", "Es wiegt 1,250 g.", "number"),
        ("fr", "It weighs 1250 g.", "Il pèse 1,250 g.", "number"),
        ("de en", "Es wiegt 1.250 g.", "It weighs 1.250 g.", "number"),
        ("zh", "30% off", "3折", "number"),
        ("ja", "30% off", "7割引", "number"),
        ("ja", "50,000 sold", "50万個販売", "number"),
        ("ar", "A 3 year warranty", "ضمان لمدة سنتين", "number"),
        ("ar", "A 2 year warranty", "ضمان لمدة سنة", "number"),
        ("th", "New in 2025", "ใหม่ในปี 2567", "number"),
        ("de", "New in 2025", "Neu 2568", "number"),
        ("de", "The blade is 8 inches long.", "Die Klinge ist 8 cm lang.", "unit"),
        ("de", 'An 8" blade', "Eine 8-cm-Klinge", "unit"),
        ("de", "Eight inches long", "8 Zentimeter lang", "unit"),
        ("de", "Fits 8-10 in. necks", "Für 8–10 cm Halsweite", "unit"),
        ("de", "Is 8 inches by 20 cm", "Ist 8 cm mal 20 Zoll", "unit"),
        ("de", "Wash at 85°F", "Bei 85 °C waschen", "unit"),
        ("de", "Return within 30 days", "Rückgabe binnen 30 Wochen", "unit"),
        ("fr", "Weighs 1.5 lbs", "Pèse 1,5 kg", "unit"),
        ("es", "Holds 12 oz", "Contiene 12 ml", "unit"),
        ("it", "About 6 feet tall", "Alto circa 6 metri", "unit"),
        ("pl", "Runs 5 miles", "Zasięg 5 kilometrów", "unit"),
        ("ru", "An 8 inch blade", "Лезвие 8 см", "unit"),
        ("ja", "An 8 inch blade", "8センチの刃", "unit"),
        ("zh-Hans", "Weighs 5 pounds", "重5千克", "unit"),
        ("de en", "Ist 8 cm lang", "Is 8 inches long", "unit"),
        ("de", "Gift wrap costs $5.", "Die Geschenkverpackung kostet 5 Euro.", "currency"),
        ("de", "Costs 5 dollars", "Kostet 5 €", "currency"),
        ("de", "Costs USD 5", "Kostet 5 CAD", "currency"),
        ("de-CH", "Costs €5", "Kostet 5 Franken", "currency"),
        ("de", "Prices are in $", "Preise in €", "currency"),
        ("fr", "Costs £5", "Coûte 5 euros", "currency"),
        ("pl", "Costs $5", "Kosztuje 5 zł", "currency"),
        ("ja", "Costs $5", "価格は5円です", "currency"),
        ("de", "Order by 5 am.", "Bestellen Sie bis 17 Uhr.", "number"),
        ("de", "Order by 5 pm.", "Bestellen Sie bis 18 Uhr.", "number"),
        ("de", "Order by 5:30 pm.", "Bestellen Sie bis 17 Uhr.", "number"),
        ("de", "Has 5 pockets", "Hat 17 Taschen", "number"),
        ("de", "A set of two mugs.", "Ein Set aus 3 Bechern.", "number"),
        ("de", "3 drawers", "vier Schubladen", "number"),
        ("de", "3 drawers", "dreizehn Schubladen", "number"),
        ("de", "3 drawers", "dreihundert Schubladen", "number"),
        ("de", "3 drawers", "Schubladen", "number"),
        ("de", "2 bags and two straps", "Taschen und zwei Riemen", "number"),
        ("de", "Twenty-one colours", "20 Farben", "number"),
        ("de", "Often worn", "10 Mal getragen", "number"),
        ("de", "Is 8 inches long", "Ist 20 cm lang", "number"),
        ("de", "March 4, 2027", "03.04.2027", "number"),
        ("de", "From March 4, 2027", "Ab 03.04.2027", "number"),
        ("de", "From March 4, 2027", "Ab 04.03.2028", "number"),
        ("de", "From March 4, 2027", "Ab 4. April 2027", "date"),
    ],
)
def test_a_figure_that_changed_fails(pair, source, answer, changed):
    assert changed in problem(pair, source, answer).partition("changed")[2]


@pytest.mark.parametrize(
    "language", ["ar", "he", "hi", "th", "ko", "el", "bn", "sr-Latn", "es-419"]
)
def test_any_language_can_be_checked(language):
    source = "From March 4, 3 boxes of 8 cm cost $5"
    assert problem(language, source, f"Ok: {source}") is None
    assert problem(language, source, source.replace("3", "9"))
    assert problem(language, source, source.replace("cm", "mm"))
