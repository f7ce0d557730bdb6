"""From a text file of any format to documents and sentences."""

import bisect
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..common.errors import UserError
from ..modeling.facts import SplitText
from ..modeling.sentences import clean, split_text
from ..modeling.spans import Span
from .jobs.cache import Cache
from .readers.addresses import without_secrets
from .readers.document import GAP, Document
from .readers.faults import may_pass_over, note_fault
from .readers.formats import BY_NAME, BY_SUFFIX, text_format
from .readers.formats import register as register
from .readers.given_names import moved_names
from .readers.long_documents import parts_of
from .readers.pieces import InputFile, Piece, plan_shards
from .tallies import Counted, Skipped

MAX_SENTENCE_CHARACTERS = 2_000

_BATCH_CHARACTERS = 2**17
_MARKUP = re.compile(r"\{\{|\}\}|\[\[|\]\]")


class SourcedSentence(NamedTuple):
    text: str
    source: str


def read_sentences(
    file: Path | Piece, language: str, tally: Counter[str] | None = None, column: str = "text"
) -> Iterator[SourcedSentence]:
    """Read a file of any format that `--text` takes, one clean sentence at a time.

    Args:
        file: the file, or a piece of one.
        language: the code of its language, which decides where sentences end.
        tally: a counter to which is added what was read, and what was skipped under its reason.
        column: the field in which JSON, Parquet and CSV records hold their text.

    Example:
        >>> list(read_sentences(Path("notes.txt"), "en"))
        [SourcedSentence(text='Ulm is in Germany.', source='notes.txt')]
    """
    tally = Counter() if tally is None else tally
    for document in read_documents(file, language, tally, column):
        yield from sentences_of(document, language, tally)


def sentences_of(document: Document, language: str, tally: Counter[str]) -> Iterator[SourcedSentence]:
    """Those that are short enough to stand in a bag."""
    split = split_document(document, language, tally)
    for start, end in split.sentences:
        if end - start > MAX_SENTENCE_CHARACTERS:
            tally[Skipped.TOO_LONG] += 1
        else:
            yield SourcedSentence(split.text[start:end], split.source or "")


def split_document(document: Document, language: str, tally: Counter[str], *, keep_markup: bool = False) -> SplitText:
    """Its clean text, with the sentences that lack no words. Nothing should be learnt from those with wiki markup."""
    text, sentences = split_text(document.text, language)
    names = document.names and moved_names(document.names, document.text, text)
    if names:
        sentences = _joined_at_names(text, sentences, names)
    tally[Counted.SENTENCES] += len(sentences)
    prose = []
    for start, end in sentences:
        if document.is_wiki and not keep_markup and _MARKUP.search(text, start, end):
            tally[Skipped.WIKI_MARKUP] += 1
        elif document.is_wiki and text.find(GAP, start, end) >= 0:
            tally[Skipped.MISSING_WORDS] += 1
        else:
            prose.append((start, end))
    return SplitText(text, prose, language, clean(document.source), names)


def _joined_at_names(text: str, sentences: Sequence[Span], names: Iterable[Span]) -> list[Span]:
    """A stop inside a given name ends no sentence. A line break still does."""
    starts = [start for start, _ in sentences]
    inside = set()
    for start, end in names:
        inside.update(starts[bisect.bisect_right(starts, start) : bisect.bisect_left(starts, end)])
    joined: list[Span] = []
    for start, end in sentences:
        if start in inside and text[start - 1] != "\n":
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined


def batches_of(documents: Iterable[SplitText]) -> Iterator[list[SplitText]]:
    """Enough at a time to spread the cost of a call, and few enough to hold."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def read_documents(
    file: Path | Piece, language: str = "en", tally: Counter[str] | None = None, column: str = "text"
) -> Iterator[Document]:
    """The documents of a file or a piece of one. Wikitext is rendered in `language`; records hold text in `column`.

    A very long document comes in parts, each of which counts as one. A fault in an optional file ends it, and is noted
    in `tally`.
    """
    piece = Piece.whole(file) if isinstance(file, Path) else file
    tally = Counter() if tally is None else tally
    try:
        for whole in text_format(piece.file, language, column).read(piece, tally):
            for document in parts_of(whole._replace(source=without_secrets(whole.source)), language):
                if not document.text or document.text.isspace():
                    tally[Skipped.NO_TEXT] += 1
                else:
                    tally[Counted.DOCUMENTS] += 1
                    yield document
    except UserError as error:
        if not may_pass_over(piece.file, error):
            raise
        note_fault(tally, piece.file, error)


def text_shards(files: Sequence[InputFile], cache: Cache) -> list[tuple[object, list[Piece]]]:
    """Each after the key of its content, which changes when a program registers a format."""
    by_path = {file.path: file for file in files}
    shards = plan_shards(files, lambda path: text_format(by_path[path]), cache)
    return [((key, [*BY_NAME, *BY_SUFFIX]), pieces) for key, pieces in shards]
