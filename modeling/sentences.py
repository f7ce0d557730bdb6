"""Cleaning text and splitting it into sentences."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

import regex

from .spans import Span
from .unspaced import unspaced_ends

# Soft hyphens, zero-width spaces, direction marks, byte-order marks, control characters and lone surrogates.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
# Unicode's stops of every script. `re` does not know them, but searches several times faster than `regex`.
_STOPS = "".join(regex.findall(r"[\p{Sentence_Terminal}…]", "".join(map(chr, range(0x3000)))))
# A sentence may start with U+FFFC, which readers put in the place of lost words.
_BOUNDARY = re.compile(rf"""[{_STOPS}](?:["'»«”“’)\]]| »)*(?= ["'«»„“‘(\[¿¡ ]*([\w\ufffc]))""")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.-?)*[^\W\d_]")  # "J", "U.S", "J.-P", "z.B", "Ph.D"
_ORDINAL = re.compile(r"(?:\d{1,3}\.[-–/]?)*\d{1,3}|[IVX]+")

# After "World War I." or "the U.S.", these words still show a new sentence: no name goes on with them.
_OPENS_SENTENCE = re.compile(
    "(The|This|These|It|In|He|She|They|His|Her|After|However|Der|Die|Das|Er|Sie|Es|Im|Nach|Il|Elle|Ils|En|Su|Tras"
    "|Он|Она|Они|Это|В|Однако),? "
)

_SHARED_ABBREVIATIONS = "Dr Prof St Ste Mr Mrs Ms Jr Sr Mt Inc Ltd Co Corp Bros vs ca cf Vol vol pp op Op al"
_ABBREVIATIONS = {
    language: frozenset(f"{_SHARED_ABBREVIATIONS} {words}".split())
    for language, words in {
        "": "",
        "en": "Gen Col Lt Capt Sgt Maj Adm Gov Sen Rep Rev Hon Fr Ft No Nos approx fl Jan Feb Aug Sept Oct Nov Dec",
        "de": "bzw geb gest Nr sog Hl hl Bd Hrsg Jh Chr Mio Mrd evtl ggf inkl vgl engl lat frz griech ital span russ "
        "dt ehem Abs Str Kr Dipl Ing Hr Fr Gebr",
        "fr": "MM Mme Mlle Mgr av apr env chap éd Cie",
        "es": "Sra Srta Dra Dña Sta Sto Gral Av Avda EE UU núm pág aprox hab Lic Ing",
        "ru": "ул им св пр пл пер проф акад ген доц тов ст пос оз см напр англ лат нем фр греч род",
    }.items()
}
# These often end a sentence as well, which only a capital after them can show.
_BEFORE_LOWER_CASE = "etc www sp spp subsp var resp incl fig ref eq usw гг вв др тыс млн млрд руб долл чел обл кв"
_LOWER_CASE_ABBREVIATIONS = {
    language: frozenset([*map(str.lower, words), *_BEFORE_LOWER_CASE.split()])
    for language, words in _ABBREVIATIONS.items()
}
# Languages that write "3rd" as "3."
_DOTTED_ORDINALS = frozenset({"cs", "da", "de", "et", "fi", "hr", "hu", "nb", "no", "pl", "sk", "sl", "tr"})


def clean(text: str) -> str:
    """Compose accents, drop invisible characters and reduce white space to single spaces."""
    if text.isprintable() and "  " not in text:  # most text, and several times faster
        return unicodedata.normalize("NFC", text.strip())
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def split_text(text: str, language: str) -> tuple[str, list[Span]]:
    """The cleaned text, with a paragraph on each line, and where its sentences stand. A line break always ends one."""
    paragraphs = [paragraph for paragraph in map(clean, text.splitlines()) if paragraph]
    sentences, offset = [], 0
    for paragraph in paragraphs:
        sentences += [(offset + start, offset + end) for start, end in sentence_spans(paragraph, language)]
        offset += len(paragraph) + 1
    return "\n".join(paragraphs), sentences


def split_sentences(text: str, language: str) -> Iterator[str]:
    cleaned, sentences = split_text(text, language)
    return (cleaned[start:end] for start, end in sentences)


def bounded(text: str, sentence: Span, limit: int) -> Iterator[Span]:
    """A sentence in parts of at most `limit` characters, cut at spaces where it has any."""
    start, end = sentence
    while end - start > limit:
        space = text.rfind(" ", start + 1, start + limit)
        yield start, space if space > 0 else start + limit
        start = space + 1 if space > 0 else start + limit
    yield start, end


def sentence_spans(paragraph: str, language: str) -> Iterator[Span]:
    """Where the sentences of one line stand."""
    ends = _spaced_ends(paragraph, language)
    if unspaced := unspaced_ends(paragraph):
        ends = sorted({*ends, *unspaced})
    start = 0
    for end in (*ends, len(paragraph)):
        if start < end:
            yield start, end
            start = end + paragraph.startswith(" ", end)


def _spaced_ends(paragraph: str, language: str) -> list[int]:
    """The stops before a capital end sentences. So do the others, where the writer starts sentences in lower case."""
    before_capital, before_lower_case = [], []
    for boundary in _BOUNDARY.finditer(paragraph):
        stop, end = boundary.span()
        word = _word_before(paragraph, stop) if paragraph[stop] == "." else ""
        if boundary[1].islower():
            if not _takes_a_dot(word.lower(), language, _LOWER_CASE_ABBREVIATIONS):
                before_lower_case.append(end)
        elif not _takes_a_dot(word, language, _ABBREVIATIONS) or _OPENS_SENTENCE.match(paragraph, end + 1):
            before_capital.append(end)
    if before_lower_case and _is_lower_case(paragraph, len(before_lower_case), len(before_capital)):
        return sorted(before_capital + before_lower_case)
    return before_capital


def _is_lower_case(paragraph: str, lower_case_starts: int, capital_starts: int) -> bool:
    """In ordinary prose, a few stops before lower case are abbreviations that no list has."""
    if paragraph.islower() or paragraph[0].islower():
        return lower_case_starts >= capital_starts
    return lower_case_starts > 2 * (capital_starts + 1)


def _word_before(paragraph: str, stop: int) -> str:
    return paragraph[max(0, stop - 16) : stop].rpartition(" ")[2].lstrip("\"'«„“([")


def _takes_a_dot(word: str, language: str, abbreviations: Mapping[str, frozenset[str]]) -> bool:
    return bool(
        word in abbreviations.get(language, abbreviations[""])
        or _INITIALS.fullmatch(word)
        or (language in _DOTTED_ORDINALS and _ORDINAL.fullmatch(word))
    )
