"""Reading PubTator files: titles and abstracts, each with lines for its mentions and relations."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...common.errors import UserError
from ...common.files import MAX_RECORD_BYTES
from ...common.json_lines import At
from .document import Document, public_source
from .pieces import Format, Piece

TITLE_LINE = re.compile(r"[^|\t\n]+\|t\|")  # a file starts with one
TEXT_LINE_START = r"[^|\t\n]+\|[ta]\|"  # one that starts with an abstract is no prose either

_TEXT_LINE = re.compile(r"(?P<id>[^|\t]+)\|(?P<part>[a-z])\|(?P<text>.*)")
_BETWEEN_CONCEPTS = re.compile(r"[|,;]")
_VARIANT = re.compile(r"\|[A-Za-z]+\|")  # `p|SUB|V|66|M` is one id
_NO_CONCEPT = ("", "-", "-1", "None")


class PubTatorMention(NamedTuple):
    start: int
    end: int  # exclusive
    name: str  # as its line spells it, which is not checked against the text
    type: str
    concepts: tuple[str, ...]  # none if it was not linked; several for "breast and ovarian cancer"
    line: int


class PubTatorRelation(NamedTuple):
    relation: str
    head: str  # a concept's id
    tail: str
    line: int


@dataclass
class PubTatorDocument:
    id: str
    text: str  # the title, a line break and the abstract, which is what the offsets count in
    line: int
    mentions: list[PubTatorMention] = field(default_factory=list)
    relations: list[PubTatorRelation] = field(default_factory=list)


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    """The text alone. A corpus marks only the types that it studies, so its mentions cannot stand in for NER."""
    with piece.open() as lines:
        for document in parse_pubtator(lines, piece.at):
            yield Document(document.text, public_source(document.id))


PUBTATOR = Format(_read, re.compile(rb"(?<=\n)(?=%b)" % TITLE_LINE.pattern.encode()))


def parse_pubtator(lines: Iterable[str], at: At) -> Iterator[PubTatorDocument]:
    """A stream of documents. Each starts at its title, with or without a blank line before it."""
    document, size = None, 0
    for number, raw in enumerate(lines, start=1):
        line = raw.rstrip("\r\n").removeprefix("\ufeff")  # files that were joined keep their byte order marks
        if not line.strip():
            continue
        passage = _TEXT_LINE.match(line)
        if passage and passage["part"] == "t":
            if document:
                yield document
            document, size = PubTatorDocument(passage["id"].strip(), passage["text"], number), 0
        elif document is None:
            raise UserError(f"{at(number)}: a PubTator file starts with a title, such as 123|t|Aspirin and asthma.")
        elif passage and passage["id"].strip() == document.id:
            document.text += "\n" + passage["text"]
        else:
            _annotate(document, line, number, at)
        size += len(line)
        if size > MAX_RECORD_BYTES:
            raise UserError(f"{at(number)}: this document is over {MAX_RECORD_BYTES >> 20} MiB, which is the limit.")
    if document:
        yield document


def _annotate(document: PubTatorDocument, line: str, number: int, at: At) -> None:
    document_id, *cells = (cell.strip() for cell in line.split("\t"))
    if document_id == document.id and len(cells) >= 3:
        if not cells[0].isdecimal():
            relation, head, tail = cells[:3]
            document.relations.append(PubTatorRelation(relation, head, tail, number))
            return
        if cells[1].isdecimal():
            start, end, name, kind, concepts = [*cells, "", ""][:5]
            document.mentions.append(PubTatorMention(int(start), int(end), name, kind, _concepts(concepts), number))
            return
    raise UserError(
        f"{at(number)}: expected the abstract, a mention or a relation of the PubTator document {document.id}. "
        "A mention is that id, a start, an end, a name, a type and a concept, with tabs between them."
    )


def _concepts(cell: str) -> tuple[str, ...]:
    parts = [cell] if _VARIANT.search(cell) else map(str.strip, _BETWEEN_CONCEPTS.split(cell))
    return tuple(dict.fromkeys(part for part in parts if part not in _NO_CONCEPT))
