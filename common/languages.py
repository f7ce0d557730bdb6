"""Language codes."""

import functools
import re
import unicodedata

from babel import Locale, localedata
from babel.core import get_global

from .errors import UserError

UNDETERMINED = "und"

_WIDESPREAD = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru", "tr")  # loading every native name takes 0.3 s


@functools.cache
def language_code(name: str) -> str:
    """The code of a language as people write it: `de`, `DE`, `de-AT`, `deu`, `german` and `Deutsch` give `de`."""
    key = _folded(name)
    primary = re.split("[-_]", key)[0]
    alias = get_global("language_aliases").get(primary, "")
    if code := code_of_name(key):
        return code
    if primary in _english_names().values():
        return primary
    if re.fullmatch("[a-z]{2}", alias):
        return alias
    if re.fullmatch("[a-z]{3}", primary) and primary != "all":
        return primary
    if code := _native_names(tuple(_english_names().values())).get(key):
        return code
    raise UserError(f"{name!r} is not a language. Use a code such as en, fr, es or de.")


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
