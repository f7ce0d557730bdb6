"""The words that common inline templates show, in the English, French, Spanish and German Wikipedias."""

import functools
import re
from collections.abc import Callable

from .document import GAP
from .template_values import (
    Arguments,
    century,
    convert,
    date,
    dimensions,
    fraction,
    in_language,
    number,
    quantity,
)
from .wiki_paragraphs import BLOCK, BOX

# These add a note or a mark to a sentence that is whole without them.
_SILENT = re.compile(
    r"(sfn|efn|refn|ref label|cref|#tag:ref|inflation.fn|use \w+ (dates|english)|(defaultsort|sortierung|displaytitle):"
    r"|référence (à confirmer|souhaitée|insuffisante)|réf\.? ?(nécessaire|souhaitée)).*"
    r"|.*( needed| inline| requerida| nécessaire)\??|note( label)?|harvp?|harvcol"
    r"|r|rp|ref|cn|fact|who|whom|when|which|where|clarify|dubious|anchor|anker|ancre|shy|zwj|lrm|rlm|wbr|dead link"
    r"|extinct|,|fn|refnec|harvsp"
)
# Beside a name these add nothing. Elsewhere a sentence speaks of them.
_SOUND = re.compile(r"(ipac?|audio|api|afi)-.+|respell|pronunciation|prononciation|listen|(ms)?api|afi")
_MAINTENANCE = re.compile(r"(\s*(date\s*=\s*[A-Z][a-z]+ \d{4}|reason\s*=[^|]*+)\s*(\||\Z))+")
_NAMED_FIRST = re.compile(r"[^|=]*=")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[a-z]+)*")
_ORDINAL = re.compile(r"(\d+|[IVXLC]+)(er|re|e|de?)( siècles?.*)?")
_IN_LANGUAGE = re.compile(r"([A-Za-z][a-z]{1,2})S(-.+)?")

Rule = str | Callable[[Arguments], str]  # a string is formatted with the arguments; "||" parts its alternatives


def _last(arguments: Arguments) -> str:
    return arguments.get("text") or arguments.get("texte") or arguments.unnamed[-1]


def _after_language(arguments: Arguments) -> str:
    """The first argument is a code, and never the text."""
    return arguments.get("text") or arguments.get("texte") or arguments.unnamed[1:][-1]


def _interlanguage_link(arguments: Arguments) -> str:
    """Today the title comes before the language's code. Older dumps have them the other way round."""
    codes = [bool(_LANGUAGE_CODE.fullmatch(arguments.get(place, ""))) for place in "12"]
    if "lt" in arguments or not codes[0]:
        return arguments.get("lt") or arguments["1"]
    return GAP if codes[1] else arguments["2"]


def _authors_and_year(arguments: Arguments) -> str:
    *authors, year = arguments.unnamed
    return f"{' & '.join(authors)} ({year})"


def _ship(arguments: Arguments) -> str:
    name = arguments["1"]
    return name if arguments.get("3") == "2" else f"{arguments.name.upper()} {name}"


def _as_of(arguments: Arguments) -> str:
    words = "" if "bare" in arguments else "since " if "since" in arguments else "as of "
    return arguments.get("alt") or (words if "lc" in arguments else words.capitalize()) + date(arguments, "ymd")


_RULES: dict[str, dict[str, Rule]] = {
    "": {
        "nowrap|nobr|nobreak|small|smaller|big|large|em|strong|sc|smallcaps|small caps|abbr|tooltip|var|mvar|noitalic"
        "|nobold|unicode|polytonic|proper name|not a typo|sub|sup|keypress|code|vr": "{1}",
        "flag|flagcountry": "{name}||{1}",
        "lang|langue|wikt-lang|transl|transliteration|script|rtl-lang": _after_language,
        "script/.+": _last,
        "lang-.+": "{1}||{text}",
        "langx": "{2}||{text}",
        "nbsp|nbs|nnbsp|spaces?|thinsp|espace": " ",
        "'|`": "&#39;",
        "'s": "&#39;s",
        "=": "=",
        "!": "&#124;",
        "formatnum": lambda arguments: number(arguments["1"], arguments.language),
        "frac|sfrac|fraction|bruch|fracción": fraction,
        "ipa|ipa[bs]?link": "{1}",
        "clear( ?(left|right))?|-|absatz": BOX,
        "(b|block|c)?quote|quotation|zitat|citation bloc": BLOCK,
        "sic": "{1}{2}||{1}||",
    },
    "en": {
        "convert|cvt": convert,
        "ndash|en dash|–": "–",
        "mdash|em dash|—": "—",
        "snd|spnd|spaced ndash|spaced en dash|dash": " – ",
        r"(birth|death|start|end)[ -]date( and age)?|bda|dts|film date": lambda arguments: date(arguments, "ymd"),
        "date|(birth|death) year( and age)?": "{1}",
        "ill|illm|interlanguage link( multi)?": _interlanguage_link,
        "oldstyledate": "{1} {2}",
        "as of": _as_of,
        r"circa|c\.": "c. {1} – c. {2}||c. {1}||c.",
        r"floruit|fl\.?": "fl. {1}||fl.",
        r"reign|r\.": "r. {1}–{2}",
        "née|nee": "née {1}||née",
        "nihongo": "{1} ({2})||{1}||{3}",
        "zh": "{c}||{s}||{t}||{p}||{1}",
        "linktext|chem|chem2": lambda arguments: "".join(arguments.unnamed),
        "w": _last,
        "val": "{1}×10^{e} {u}||{1}×10^{e}||{1} {u}||{1} {ul}||{1}",
        "angbr": "⟨{1}⟩",
        "gloss": "&#39;{1}&#39;",
        "lit|literally|literal translation": "lit. &#39;{1}&#39;",
        "uss|hms|hmas|hmcs|sms|ss|rms|mv": _ship,
        "ship|sortname": "{1} {2}",
        r"us\$|usd": "US${1}",
        "gbp": "£{1}",
        "eur|euro|€": "€{1}",
        "jpy|¥": "¥{1}",
        "cad": "CA${1}",
        "inr": "₹{1}",
        "height": "{m} m||{cm} cm||{ft} ft {in} in",
        "(track ?|rail)gauge": "{1}",
        "bibleref2?|bibleverse": "{1} {2}",
        "harvtxt": _authors_and_year,
    },
    "fr": {
        r"date-?|date de (naissance|décès)-?|date sport": lambda arguments: date(arguments, "dmy"),
        "unité|nombre|nb|tmp|température": quantity,
        "dunité": dimensions,
        "conversion": convert,
        "euro": lambda arguments: f"{number(arguments['1'], 'fr')} €",
        "heures?": "{1} h {2}||{1} h",
        r"-?(s|sp|s2|siècle|s mini)-?": century,
        "e|ème|eme": "e",
        "er": "er",
        "re|ère": "re",
        "exp": "{1}",
        "n°|numéro|no": "no {1}||no",
        "p\\.": "p. {1}||p.",
        r"av\.? ?j\.?-?c\.?|avjc": "{1} av. J.-C.||av. J.-C.",
        r"apr?\.? ?j\.?-?c\.?": "{1} apr. J.-C.||apr. J.-C.",
        r"etc\.?": ", etc.",
        "mme|mlle|mgr|dr|pr|me|st|ste": lambda arguments: f"{arguments.name.capitalize()} {arguments.get('1', '')}",
        'citation|"|guil': "« {1} »",
        "citation étrangère|anglais|en anglais": _last,
        "en langue": _after_language,
        "latin|grec ancien": "{1}",
        "incise": "— {1} —",
        "lien": "{texte}||{fr}||{1}||{trad}",
        "japonais|nihongo": "{1} ({2})||{1}||{3}",
        "abréviation( discrète)?|petites capitales|pc|romain|rom|rom-maj|refnec|référence nécessaire|refsou": "{1}||",
        "souverain[23-]?|noble-?|monarque": lambda arguments: " ".join(arguments.unnamed[:2]).partition(" (")[0],
    },
    "es": {
        "fecha( de inicio)?": lambda arguments: date(arguments, "dmy"),
        "convertir|convert": convert,
        "unidad": quantity,
        "esd": "{1}|| ",
        "siglo": century,
        "versalitas?|cita requerida|cr": "{1}||",
        "ac": "{1} a. C.||a. C.",
        "dc": "{1} d. C.||d. C.",
        "nihongo": "{1} ({2})||{1}||{3}",
        "comillas": "«{1}»",
    },
    "de": {
        "höhe": lambda arguments: f"{number(arguments['1'], 'de')} m",
        "datum|dts": lambda arguments: date(arguments, "dmy"),
        "formatdate": lambda arguments: date(arguments, "ymd"),
        "formatzahl|zahl|nts": lambda arguments: number(arguments["1"], "de"),
        "maß|einheit": quantity,
        '"': "„{1}“||„{Text}“",
        "kapitälchen|person": "{1}",
        "audio": "{2}",
    },
}
_MID_SENTENCE = re.compile(r"[\w,] \Z")
_PATTERNS = {
    language: [(re.compile(names), rule) for names, rule in (*rules.items(), *_RULES[""].items())]
    for language, rules in _RULES.items()
}


def render_template(inside: str, language: str, before: str = "") -> str:
    """What `{{inside}}` shows in a sentence: its words, nothing, `BOX`, or `GAP` where the words are not known.

    `before` is the end of the text before it.
    """
    written, _, rest = inside.partition("|")
    if written[:10].lower() == "formatnum:":
        written, rest = "formatnum", written[10:]
    written = " ".join(written.replace("_", " ").split())
    if written.lower() == "ipa" and "|" in rest:  # the newer spelling of {{IPA-fr|…}}
        written = "ipa-" + rest.partition("|")[0]
    rule = _rule(written.lower(), language)
    if rule is None:
        if language == "fr" and _ORDINAL.fullmatch(written):  # {{XIXe siècle}}, {{1er|janvier}}
            return f"{written} {rest.replace('|', ' ')}" if rest and "=" not in rest else written
        foreign = _IN_LANGUAGE.fullmatch(written)  # {{enS|word}}
        if language == "de" and foreign:
            return in_language(Arguments(foreign[1].lower(), rest, language))
        return _render_unknown(written.lower(), rest, before, has_lines="\n" in inside)
    if not rule:
        return ""
    arguments = Arguments(written.lower(), rest, language)
    if rule is fraction and before[-1:].isdecimal():  # 3{{frac|1|2}} is not 31/2
        return " " + render_template(inside, language)
    for alternative in rule.split("||") if isinstance(rule, str) else [rule]:
        try:
            return arguments.fill(alternative) if isinstance(alternative, str) else alternative(arguments)
        except (LookupError, ValueError):
            continue
    return GAP


def is_mid_sentence(before: str) -> bool:
    return bool(_MID_SENTENCE.search(before))


def _render_unknown(name: str, arguments: str, before: str, *, has_lines: bool) -> str:
    if _MAINTENANCE.fullmatch(arguments) or (_SOUND.fullmatch(name) and _follows_name(before)):
        return ""
    return BOX if has_lines and _NAMED_FIRST.match(arguments) else GAP


def _follows_name(before: str) -> bool:
    """And not a word such as "pronounced", or the end of a sentence."""
    word = before.rpartition("\n")[2].rstrip().rpartition(" ")[2].lstrip("(")
    is_common_word = word.isalpha() and word.islower()
    return before.endswith("(") or (bool(word) and not is_common_word and not word.endswith("."))


@functools.lru_cache(maxsize=2**16)
def _rule(name: str, language: str) -> Rule | None:
    rules = (rule for names, rule in _PATTERNS.get(language, _PATTERNS[""]) if names.fullmatch(name))
    return next(rules, "" if _SILENT.fullmatch(name) else None)
