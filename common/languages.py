"""Language codes."""

import functools
import re
import unicodedata
from collections.abc import Collection

from babel import Locale, localedata
from babel.core import get_global

from .errors import UserError

UNDETERMINED = "und"

_WIDESPREAD = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru", "tr")  # loading every native name takes 0.3 s
# The Wikipedias whose codes are no language's, or would be taken for another's. Old labels carry these codes too.
_EDITIONS = {
    "als": "gsw",  # Alemannic; in ISO 639, als is Tosk Albanian
    "bat-smg": "sgs",
    "bh": "bho",
    "fiu-vro": "vro",
    "knc": "knc",  # its labels are not those of kr, into which CLDR folds it
    "roa-rup": "rup",
    "simple": "en",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
    "zh-yue": "yue",
}
# Text goes by one code of each pair, and its labels often by the other.
_TWINS = {code: pair for pair in (("no", "nb"), ("tl", "fil"), ("nrm", "nrf"), ("eml", "egl")) for code in pair}


@functools.cache
def language_code(name: str) -> str:
    """The code of a language as people write it: `de`, `DE`, `de-AT`, `deu`, `german` and `Deutsch` give `de`.

    A Wikipedia's code gives that of its language: `simple` is `en`, and `zh-yue` is `yue`.
    """
    code = language_of_edition(name)
    if code:
        return code
    key = _folded(name)
    primary = re.split("[-_]", key)[0]
    alias = get_global("language_aliases").get(primary, "")
    code = code_of_name(key)
    if code:
        return code
    if primary in _english_names().values():
        return primary
    if re.fullmatch("[a-z]{2}", alias):
        return alias
    if re.fullmatch("[a-z]{3}", primary) and primary != "all":
        return primary
    code = _native_names(tuple(_english_names().values())).get(key)
    if code:
        return code
    raise UserError(f"{name!r} is not a language. Use a code such as en, fr, es or de.")


def language_of_edition(name: str) -> str | None:
    """None unless it is the code of a Wikipedia that does not go by its language's."""
    return _EDITIONS.get(_folded(name).replace("_", "-"))


@functools.cache
def language_of_tag(tag: str) -> str:
    """The language of a label in a knowledge base, as `language_code` calls it. One that it does not know stays."""
    try:
        return language_code(tag)
    except UserError:
        return tag.partition("-")[0].lower()


def languages_served(code: str, wanted: Collection[str]) -> list[str]:
    """The wanted languages in which a label of that code is a name: an `nb` label serves Norwegian text, `no`."""
    same = _TWINS.get(code, (code,))
    return [language for language in same if language in wanted]


def code_of_name(name: str) -> str | None:
    """`de` for `German` or `Deutsch`; None for a word that names no language."""
    return _english_names().get(_folded(name)) or _native_names(_WIDESPREAD).get(_folded(name))


@functools.cache
def _english_names() -> dict[str, str]:
    return {_folded(name): code for code, name in Locale("en").languages.items() if len(code) == 2}


@functools.cache
def _native_names(codes: tuple[str, ...]) -> dict[str, str]:
    names = {code: Locale(code).language_name for code in codes if localedata.exists(code)}
    return {_folded(name): code for code, name in names.items() if name}


def _folded(name: str) -> str:
    """In lower case and without accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.strip().casefold()))
