"""Language codes."""

import functools
import re

from babel import Locale
from babel.core import get_global
from babel.localedata import exists

from .errors import UserError

UNDETERMINED = "und"


@functools.cache
def language_code(name: str) -> str:
    """The code of a language as people write it: `de`, `DE`, `de-AT`, `deu`, `german` and `Deutsch` give `de`."""
    key = name.strip().casefold()
    if code := code_of_english_name(key):
        return code
    primary = re.split("[-_]", key)[0]
    if re.fullmatch("[a-z]{2}", primary):
        return primary
    if re.fullmatch("[a-z]{3}", primary) and primary != "all":
        alias = get_global("language_aliases").get(primary, "")
        return alias if len(alias) == 2 else primary
    for code in _english_names().values():
        if exists(code) and (native := Locale(code).language_name) and native.casefold() == key:
            return code
    raise UserError(f"{name!r} is not a language. Use a code such as en, fr, es or de.")


def code_of_english_name(name: str) -> str | None:
    """`de` for `German`; None for a word that names no language."""
    return _english_names().get(name.casefold())


@functools.cache
def _english_names() -> dict[str, str]:
    return {name.casefold(): code for code, name in Locale("en").languages.items() if len(code) == 2}
