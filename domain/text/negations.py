"""Counts the negations in lower-case text. No library lists them: other languages pass."""

import re
from functools import cache, lru_cache

from domain.text.vocabulary import list_name

# For each language: the words that plainly negate, and every other form that a negation may take
# in a translation. `~` stands for any letters.
_NEGATIONS = {
    "en": (
        "not t(?<=n['’]t) cannot never no",
        "non~ without nor neither nothing nobody un~ dis~ in[acdefosv]~ im[mp]~ ir~ il~ ~less ~free"
        " ~proof avoid~ lack~ fail~ only exclu~ except zero out off anti~ missing few little",
    ),
    "de": (
        "nicht kein(e[mnrs]?)? nie niemals",
        r"nicht~ kein~ nein niemand~ nirgend~ ohne weder kaum un(?!d\b|s\b|ser|ter)~ ~frei(e.?)?"
        " ~los(e.?)? ~fest(e.?)? ~dicht~ ~meid~ fehl(?!er)~ ausgeschlossen außer verbot~ egal",
    ),
    "nl": ("niet geen nooit", "niets nee niemand zonder noch on(?!s|ze|der)~ ~vrij~ ~loo?[sz]e?"),
    "sv": ("inte ingen inget inga aldrig", r"ej icke nej utan varken o(?!ch|m\b)~ ~fri~ ~lös~"),
    "da": ("ikke ingen intet aldrig", "ej nej uden hverken u~ ~fri~ ~løs~"),
    "nb": ("ikke ingen intet aldri", "ei nei uten verken u~ ~fri~ ~løs~"),
    "fr": ("pas", "ne n non ni sans jamais aucun~ rien nul~ i[mnr]~ hors exempt~ évit~ exclu~"),
    "es": ("no", "ni sin nunca ning~ nada nadie jamás tampoco i[mnr]~ des~ libre~ evit~ exclu~"),
    "it": ("non", "no né senza mai nessun~ niente nulla priv[aeio] i[mnr]~ evit~ esclu~"),
    "pt": ("não", "nem sem nunca nenhum~ nada ninguém jamais i[mnr]~ des~ livre~ evit~ exclu~"),
    "ro": ("nu", "n ne~ nici~ nimic fără i[mn]~ evit~"),
    "pl": ("nie", "nie~ bez~ nigdy ani brak~ żad~ nic unik~"),
    "cs": (
        "ne(ní|jsou|lze|má|bude|může|smí)~",
        r"ne(?!bo\b|boť|j(?!s[eoit]|de\b|edn)|ž\b|děl[ei]\b)~ nic~ nikd~ žádn~ bez(?!peč)~ aniž"
        " zákaz zakáz~",
    ),
    "sk": ("nie", "ne~ ni[čk]~ žiadn~ bez~ ani zákaz"),
    "ru": (
        "не нет нельзя",
        r"не(?![её]\b|го\b|му\b|[йм]\b|сколь|котор|обходим|дел|смотря|давн)~ ник[ао][кг]~ ничего"
        " без(?!опас)~ бес~ отсутств~ запре~ избе~ вне",
    ),
    "uk": ("не немає", "не~ ні ні[кчяхщд]~ без~ жод~ відсутн~ заборон~ уник~"),
    "ja": (
        "ません(?!が|か) ないで(?!す)",
        "ません な[いくし] なかっ なけれ (?<![ま必は])ず(?!っ|つ) [無不未禁] 非(?!常) いいえ にく"
        " 控え 避け 遠慮 [象以]外 除[くき外] フリー (?<![ドプ])レス ノ[ーン] かね"
        " 別売 違[ういっ] ダメ",
    ),
    "zh": (
        "不[能会會要可是含包适適] [没沒]有 [请請]勿",
        "不(?![同过過断斷锈鏽]) [没沒无無未勿免禁防] 非(?!常) (?<![特区區级級类類分性识識])[别別]"
        " (?<!是)否 [难難]以",
    ),
    "ko": ("않 마세요 마십시오", "[안못없불무비미말] 아[니닌닙님닐] 금지"),
}
_UNSPACED = ("ja", "zh", "ko")
# These deny nothing, so a translation may well do without them.
_IDIOMS = re.compile(
    r"n(?:ot|['’]t) (?:only|just|to mention|least|wait|hesitate|mind|forget|[\w ]+ until)"
    r"|n(?<!\wn)o(?:[.,-]| ?\d| matter| doubt| problem| worries)|nicht nur|не только"
    r"|w(?<!\ww)hy not|o(?<!\wo)r not|t(?<!\wt)han not"
)


@lru_cache(maxsize=2_048)  # a source is read again for each language
def plain_negations(text: str, language: str) -> int:
    """Leave out those in a question, which may ask the same either way."""
    plain = _pattern(language, 1)
    if not (plain and plain.search(f" {text}")):
        return 0
    statements = text[max(text.rfind("?"), text.rfind("？")) + 1 :]
    return len(plain.findall(" " + _IDIOMS.sub(" ", statements)))


def possible_negations(text: str, language: str) -> float:
    """Count every form. In a language that is not listed, there may be any number."""
    any_form = _pattern(language, 2)
    return len(any_form.findall(f" {text}")) if any_form else float("inf")


@cache
def _pattern(language: str, columns: int) -> re.Pattern[str] | None:
    if (name := list_name(language)) not in _NEGATIONS:
        return None
    words = "|".join(" ".join(_NEGATIONS[name][:columns]).split()).replace("~", r"\w*")
    return re.compile(words if name in _UNSPACED else rf"\W(?:{words})\b")  # quicker than \b
