"""Where words end in the scripts that put no spaces between them."""

import re

try:
    from icu4py.breakers import WordBreaker
except ImportError:  # a saved model also runs where only transformers is installed
    WordBreaker = None

# Thai, Lao, Burmese, Khmer, Japanese and Chinese
UNSPACED_LETTER = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff]"

_UNSPACED = re.compile(UNSPACED_LETTER + "{2,}")
_SUFFIXES = "人語语市省"  # the dictionaries join these to a name: 日本人, 北京市


def inside_words(text: str, start: int, end: int) -> set[int]:
    """The places in a part of the text that lie within a word of such a script, by ICU's dictionaries."""
    inside: set[int] = set()
    if WordBreaker is None:
        return inside
    for run in _UNSPACED.finditer(text, start, end):
        inside.update(range(*run.span()))
        for first, stop in WordBreaker(run[0], "und").segments():
            inside.discard(run.start() + first)
            if stop - first > 2 and run[0][stop - 1] in _SUFFIXES:
                inside.discard(run.start() + stop - 1)
    return inside
