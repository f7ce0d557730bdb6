"""brat's standoff files: a document in `NAME.txt`, and its annotations in `NAME.ann`."""

import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from ...common.errors import UserError
from ...common.files import open_text, plain_suffix
from ..kb.identifiers import given_id
from . import counted
from .labelled_documents import GivenEntity, LabelledDocument, from_mentions
from .marks import Mark, as_counted, comparable
from .records import MAX_RECORD, Records, check_length

MAX_ANNOTATIONS = 10_000_000  # characters
MAX_LINKS = 200_000  # a line of n equivalent mentions stands for n x (n - 1)

_MENTION = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:; ?\d+ \d+)*)(?:\s+(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)(?:\s.*)?")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?: \S+)+)(?:\t.*)?")
_REFERENCE = re.compile(r"N\S*\s+\S+ (\S+) ([^\s:]+):(\S*).*")
_OTHER = re.compile(r"[AEMN#]\S*\s.*")  # attributes, events and notes


def is_brat(path: Path) -> bool:
    return plain_suffix(path) == ".ann"


def text_file(annotations: Path) -> Path:
    return annotations.with_name(re.sub(r"(?i)\.ann(?=(\.\w+)?$)", ".txt", annotations.name))


def without_brat_texts(paths: Sequence[Path]) -> list[Path]:
    """A folder of annotations also holds their texts, texts that await theirs, and brat's settings."""
    if not (folders := {path.parent for path in paths if is_brat(path)}):
        return list(paths)
    others = [path for path in paths if plain_suffix(path) != ".conf"]
    return [path for path in others if path.parent not in folders or plain_suffix(path) != ".txt"]


def brat_records(path: Path) -> Records:
    if not (is_brat(path) and text_file(path).is_file()):
        yield 1, UserError("brat's annotations need the name NAME.ann, and their text beside them in NAME.txt")
        return
    with open_text(text_file(path)) as file:
        cast(io.TextIOWrapper, file).reconfigure(encoding="utf-8", newline="")  # brat counts every character
        text = file.read(MAX_RECORD + 1)
    with open_text(path) as file:
        annotations = file.read(MAX_ANNOTATIONS + 1)
    yield 1, (text, annotations)


def from_brat(record: tuple[str, str]) -> LabelledDocument:
    text, annotations = record
    check_length(text)
    if len(annotations) > MAX_ANNOTATIONS:
        raise UserError(f"the annotations are longer than {MAX_ANNOTATIONS:,} characters")
    spans, ids, links, events = {}, {}, [], 0
    for number, line in enumerate(map(str.strip, annotations.split("\n")), start=1):
        if found := _MENTION.fullmatch(line):
            spans[found[1]] = found[2], [*map(int, re.findall(r"\d+", found[3]))], found[4]
        elif found := _RELATION.fullmatch(line):
            links.append((found[2], found[1], found[3]))
        elif found := _EQUIVALENCE.fullmatch(line):
            pairs = itertools.islice(itertools.permutations(found[2].split(), 2), MAX_LINKS + 1)
            links += [(head, found[1], tail) for head, tail in pairs]
        elif found := _REFERENCE.fullmatch(line):
            ids[found[1]] = given_id(found[3]) and f"{found[2]}:{found[3]}"
        elif line and not _OTHER.fullmatch(line):
            raise UserError(f"the annotation on line {number}, {line!r:.80}, is none of brat's")
        events += line.startswith("E")
        if len(links) > MAX_LINKS:
            raise UserError(f"it has more than {MAX_LINKS:,} relations")

    text = as_counted(text, [Mark(offsets[0], offsets[-1], name) for _, offsets, name in spans.values()])
    mentions = {
        key: GivenEntity([_mark(text, offsets, name)], kind, ids.get(key))
        for key, (kind, offsets, name) in spans.items()
    }
    between_mentions = [link for link in links if not (link[0].startswith("E") or link[2].startswith("E"))]
    document = from_mentions(text, mentions, between_mentions)
    document.left_out[counted.EVENTS] = events + len(links) - len(between_mentions)
    return document


def _mark(text: str, offsets: Sequence[int], name: str | None) -> Mark:
    """A mention in several fragments reaches from the first to the last."""
    start, end = min(offsets), max(offsets)
    fragments = " ".join(text[first:stop] for first, stop in zip(offsets[::2], offsets[1::2], strict=True))
    if len(offsets) > 2 and comparable(fragments) == comparable(name or ""):
        name = text[start:end]
    return Mark(start, end, name)
