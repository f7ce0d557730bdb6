"""Reading Word documents as they stand with their tracked changes accepted."""

import io
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...common.errors import UserError
from .confined import MIB, Limits, parse_confined
from .document import Document
from .pieces import Format, Piece

_LIMITS = Limits(512 * MIB, seconds_a_mib=10)
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"  # the container of Word 97, in which later versions keep an encrypted file
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Deleted text, the old place of moved text, a guide to pronunciation, and the second copy of a text box.
_UNREAD = (f"{_W}del", f"{_W}moveFrom", f"{_W}rt", "{*}Fallback")


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Document]:
    yield Document(parse_confined(_text, piece, _LIMITS), piece.file.name)


WORD = Format(_read, None)


def _text(content: bytes) -> str:
    """The body with its tables and text boxes, and then the notes. Not the headers, footers and comments."""
    import docx
    from docx.oxml import parse_xml

    if content.startswith(_OLD_OR_LOCKED):
        raise UserError("has a password, or the format of Word 97. Save it as a Word Document (.docx) without one.")
    try:
        document = docx.Document(io.BytesIO(content))
    except (KeyError, ValueError):
        raise UserError("is no ordinary Word file. Open it, and save it as a Word Document (.docx).") from None
    links = document.part.rels.values()
    notes = [parse_xml(link.target_part.blob) for link in links if link.reltype.endswith(("/footnotes", "/endnotes"))]
    return "\n".join(paragraph for part in (document.element, *notes) for paragraph in _paragraphs(part))


def _paragraphs(part: Any) -> Iterator[str]:
    """python-docx's own text of a paragraph lacks the runs in insertions, fields and content controls."""
    for element in list(part.iter(*_UNREAD)):
        element.getparent().remove(element)
    for paragraph in part.iter(f"{_W}p"):
        runs = (run for run in paragraph.iter(f"{_W}r") if next(run.iterancestors(f"{_W}p")) is paragraph)
        yield "".join(run.text for run in runs if not _is_hidden(run))


def _is_hidden(run: Any) -> bool:
    hidden = run.find(f"{_W}rPr/{_W}vanish")
    return hidden is not None and hidden.val
