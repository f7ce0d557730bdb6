"""Sentences in which `<e1>…</e1>` marks the head and `<e2>…</e2>` the tail."""

import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...common.delimited import DELIMITERS, first_cells, is_blank, read_cells
from ...common.errors import UserError
from ...common.files import open_text
from ...modeling.sentences import clean
from ...modeling.word_breaks import UNSPACED_LETTER
from .instances import Instance, MarkedEntity, language_of, relation_of
from .records import Records, check_length, numbered_lines, start_of

TAG = re.compile("(</?e[12]>)")
TAGS = ("<e1>", "</e1>", "<e2>", "</e2>")
_NUMBERED = re.compile(r'(?:\S+\t|\d+ +(?="))\s*')
_NO_LABEL = (
    "expected the sentence's label on the next line. If it stands before a tab, pass --format label-first. "
    "Give any other table a header with the columns text and relation"
)


def parse_tags(tagged: str) -> tuple[str, list[int], list[int]]:
    """The text without its tags, and the head's and the tail's `[start, end]` in it.

    >>> parse_tags("<e1> Ulm </e1> is in <e2>Germany</e2>.")
    ('Ulm is in Germany.', [0, 3], [10, 17])
    """
    pieces = TAG.split(tagged)  # text, tag, text, …
    tags = pieces[1::2]
    for tag in TAGS:
        if tags.count(tag) != 1:
            raise UserError(f"expected {tag} once, but found it {tags.count(tag)} times")
    if any(tags.index(f"<{name}>") > tags.index(f"</{name}>") for name in ("e1", "e2")):
        raise UserError("a tag closes before it opens")
    _remove_padding(pieces)
    places = dict(zip(tags, itertools.accumulate(map(len, pieces[::2])), strict=False))
    head, tail = ([places[f"<{name}>"], places[f"</{name}>"]] for name in ("e1", "e2"))
    if head[0] == head[1] or tail[0] == tail[1]:
        raise UserError("a pair of tags marks nothing")
    return "".join(pieces[::2]), head, tail


def from_tagged(fields: Mapping[str, Any]) -> Instance:
    """A row is a bag of its own, and a label such as `founded_by(e2,e1)` stays as it is."""
    check_length(fields["text"])
    if not TAG.search(fields["text"]):
        raise UserError("expected <e1> and <e2> tags in the text")
    text, *spans = parse_tags(fields["text"])
    head, tail = (MarkedEntity(None, clean(text[start:end]), start, end) for start, end in spans)
    relation = relation_of(fields.get("relation"))
    return Instance(text, relation, head, tail, language_of(fields.get("language")), is_alone=True)


def _remove_padding(pieces: list[str]) -> None:
    """Take the spaces out of `<e1> Ulm </e1>`, but keep words apart. An empty mention becomes one space."""
    for i in range(1, len(pieces), 2):
        before, tag, after = pieces[i - 1 : i + 2]
        if tag.startswith("</"):
            pieces[i - 1] = before.rstrip() or (" " if pieces[i - 2] == tag.replace("/", "") else "")
            if before[-1:].isspace() and _is_spaced(after[:1]):
                pieces[i + 1] = f" {after}"
        else:
            pieces[i + 1] = after.lstrip()
            if after[:1].isspace() and _is_spaced(before[-1:]):
                pieces[i - 1] = f"{before} "
    pieces[0], pieces[-1] = pieces[0].lstrip(), pieces[-1].rstrip()


def _is_spaced(neighbour: str) -> bool:
    """Whether a space belongs between a mention and the character beside it, or else another tag."""
    return not neighbour or (neighbour.isalnum() and not re.match(UNSPACED_LETTER, neighbour))


def semeval_records(path: Path) -> Records:
    """The layout of SemEval, KBP37 and RELX: `number<TAB>"sentence"`, then the label, and perhaps a comment."""
    waiting: tuple[int, str] | None = None
    for number, line in itertools.chain(numbered_lines(path), [(0, None)]):
        if isinstance(line, str) and line.startswith("Comment:"):
            continue
        if isinstance(line, str) and not (TAG.search(line) or _NUMBERED.match(line)):
            stray = UserError("expected a sentence with <e1> and <e2> tags")
            yield (waiting[0], {"text": waiting[1], "relation": line}) if waiting else (number, stray)
            waiting = None
            continue
        if waiting:
            yield waiting[0], UserError(_NO_LABEL)
        if isinstance(line, UserError):
            yield number, line
        waiting = (number, _sentence(line)) if isinstance(line, str) else None


def _sentence(line: str) -> str:
    number = _NUMBERED.match(line)
    text = line[number.end() :] if number else line
    return text[1:-1] if text.startswith('"') and text.endswith('"') else text


def has_label_first(lines: Sequence[str]) -> bool:
    """In SemEval's layout a number stands there, or else the next line is a label alone."""
    delimiter = _after_label(lines[0])
    if not delimiter or first_cells(lines, delimiter)[0].strip().isdecimal():
        return False
    return all(_after_label(line) or "\t" in line for line in lines[1:2])


def _after_label(line: str) -> str | None:
    """The delimiter that divides the line into a label and a tagged sentence."""
    for delimiter in DELIMITERS:
        match first_cells([line], delimiter):
            case [label, sentence, *others] if TAG.search(sentence) and not TAG.search(label) and is_blank(others):
                return delimiter
    return None


def label_first_records(path: Path) -> Records:
    """`label<TAB>sentence`, as R-BERT and its successors keep SemEval, or the same as CSV."""
    first_line = start_of(path).partition("\n")[0]
    delimiter = _after_label(first_line) or "\t"
    with open_text(path) as text:
        for line, (label, *others) in read_cells(path, text, delimiter):
            match [cell for cell in others if cell.strip()]:
                case [sentence]:
                    yield line, {"text": sentence, "relation": label}
                case _:
                    yield line, UserError("expected a label and a sentence, with a tab or a comma between")
