"""Joining typeset lines, and with them the words that were broken between two."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

import regex

_HYPHENS = "-\u2010\xad"
_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"(?<![^\W_])(?=([^\W_]+)-([^\W_]+))")
_HEAD = regex.compile(rf"(?r)(\w+)[{_HYPHENS}]\Z")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}\u3000-\u30ff\uff00-\uffef]")
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw")  # "pre- and postnatal"
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def join_lines(paragraphs: Sequence[Sequence[str]]) -> Iterator[str]:
    """Each paragraph as one line."""
    paragraphs = [[line.translate(_LIGATURES) for line in lines] for lines in paragraphs]
    spelling = _Spelling(paragraphs)
    for lines in paragraphs:
        yield "".join(_before(line, following, spelling) for line, following in itertools.pairwise(lines)) + lines[-1]


def _before(line: str, following: str, spelling: "_Spelling") -> str:
    """A line as it stands before the next."""
    halves = _halves(line, following)
    if halves:
        if halves[1] in _CONJUNCTIONS and not spelling.is_word("".join(halves)):
            return f"{line} "
        is_kept = line[-1] not in spelling.soft_hyphens and spelling.keeps_hyphen(*halves)
        return line if is_kept else line[:-1]
    is_tied = line[-1] in f"{_HYPHENS}–—/" and not line[-2:-1].isspace()
    is_unspaced = _UNSPACED.match(line[-1]) and _UNSPACED.match(following[0])
    return line if is_tied or is_unspaced else f"{line} "


def _halves(line: str, following: str) -> tuple[str, str] | None:
    head, tail = _HEAD.match(line), _WORD.match(following)
    return (head[1], tail[0]) if head and tail else None


class _Spelling:
    """The rest of a document shows whether a hyphen at the end of a line belongs to its word."""

    def __init__(self, paragraphs: Sequence[Sequence[str]]) -> None:
        text = "\n".join(line for lines in paragraphs for line in lines).lower()
        pairs = (pair for lines in paragraphs for pair in itertools.pairwise(lines))
        broken = [(head.lower(), tail.lower()) for head, tail in filter(None, itertools.starmap(_halves, pairs))]
        self._words = Counter(_WORD.findall(text)) - Counter(itertools.chain.from_iterable(broken))
        self._compounds = set(_COMPOUND.findall(text))
        self._heads = {head for head, _ in self._compounds}
        self._tails = {tail for _, tail in self._compounds}
        closed = sum(head + tail in self._words for head, tail in broken)
        hyphenated = sum(halves in self._compounds for halves in broken)
        # A browser breaks words with a hyphen of its own. Most word processors break only at the writer's.
        has_own_hyphen = "\u2010\n" in text and not re.search("\u2010.", text)
        self.soft_hyphens = "\xad\u2010" if has_own_hyphen else "\xad"
        self._breaks_words = closed >= hyphenated and not has_own_hyphen

    def is_word(self, word: str) -> bool:
        return word.lower() in self._words

    def keeps_hyphen(self, head: str, tail: str) -> bool:
        changes_case = tail.istitle() or head[-1].isupper() != tail[0].isupper()  # "anti-Soviet", "DNA-based"
        head, tail = head.lower(), tail.lower()
        if not (head + tail).isalpha():
            return True
        if head + tail in self._words:
            return False
        if (head, tail) in self._compounds or not self._breaks_words:
            return True
        if changes_case or len(head) == 1:
            return True
        is_like_others = head in self._heads or tail in self._tails
        return min(len(head), len(tail)) > 3 and (is_like_others or (head in self._words and tail in self._words))
