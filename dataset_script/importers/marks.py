"""The one rule for every span that a file gives: it marks its entity's name or, without a name, whole words."""

import unicodedata
from collections.abc import Collection
from typing import Any, NamedTuple

from ...common.errors import UserError
from ...modeling.sentences import clean
from ...modeling.spans import Span, is_whole

_PLAIN = str.maketrans("‘’“”", "''\"\"", " _")


class Mark(NamedTuple):
    """A span in characters, and the name that the file says stands there."""

    start: int
    end: int
    name: str | None

    def fits(self, text: str) -> bool:
        if not 0 <= self.start < self.end <= len(text):
            return False
        marked = text[self.start : self.end]
        if self.name is None:
            return bool(clean(marked)) and is_whole(text, (self.start, self.end))
        return marked == self.name or comparable(marked) == comparable(self.name)

    def fault(self, text: str) -> str:
        """Why it does not fit."""
        if not 0 <= self.start < self.end <= len(text):
            return f"has {self.start} to {self.end}, which is no span of {len(text):,} characters"
        wanted = "whole words" if self.name is None else f"its name {self.name!r:.100}"
        return f"marks {text[self.start : self.end]!r:.100}, which is not {wanted}"

    def trimmed(self, text: str) -> Span:
        """Without white space at its ends, unless it marks nothing else, as KBP37's empty mentions do."""
        marked = text[self.start : self.end]
        if marked.isspace():
            return self.start, self.end
        return self.end - len(marked.lstrip()), self.start + len(marked.rstrip())


def comparable(name: str) -> str:
    """Files spell a name in lower case, with other quotation marks, and with any spaces or underscores."""
    return clean(unicodedata.normalize("NFKC", name).casefold()).translate(_PLAIN)


def as_counted(text: str, marks: Collection[Mark]) -> str:
    """The text in which the offsets were counted. Saving it since may have changed its line ends or its accents."""
    resaved = unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if resaved == text:
        return text
    return max(text, resaved, key=lambda form: sum(mark.fits(form) for mark in marks))


def whole_number(value: Any) -> int:
    """An offset or an index, also as a table or a data frame writes it: `"7"` or `7.0`."""
    if type(value) is int:
        return value
    try:
        number = float(value)
        if number.is_integer() and not isinstance(value, bool):
            return int(number)
    except (TypeError, ValueError):
        pass
    raise UserError(f"an offset must be a whole number, not {value!r:.40}")
