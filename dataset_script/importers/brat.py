"""brat's standoff files: a document in `NAME.txt`, and its annotations in `NAME.ann`."""

import io
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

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
_RELATION = re.compile(r"R\S*\s+(\S+) ([^\s:]+):(\S+) [^\s:]+:(\S+)(?:\s.*)?")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?: \S+)+)(?:\t.*)?")
_REFERENCE = re.compile(r"N\S*\s+\S+ (\S+) ([^\s:]+):(\S*).*")
_OTHER = re.compile(r"[AEMN#]\S*\s.*")  # attributes, events and notes


class _Mention(NamedTuple):
    type: str
    offsets: list[int]  # each fragment's start and end
    name: str | None


@dataclass
class _Annotations:
    """The lines of one file. Mentions go by their keys, such as T1."""

    mentions: dict[str, _Mention] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    links: list[tuple[str, str, str]] = field(default_factory=list)  # head, relation, tail
    events: int = 0

    def add(self, line: str, number: int) -> None:
        if found := _MENTION.fullmatch(line):
            key, kind, offsets, name = found.groups()
            self.mentions[key] = _Mention(kind, list(map(int, re.findall(r"\d+", offsets))), name)
        elif found := _RELATION.fullmatch(line):
            relation, first_role, head, tail = found.groups()
            if first_role.lower() == "arg2":
                head, tail = tail, head
            self.links.append((head, relation, tail))
        elif found := _EQUIVALENCE.fullmatch(line):
            relation, keys = found.groups()
            pairs = itertools.permutations(keys.split(), 2)
            self.links += [(head, relation, tail) for head, tail in itertools.islice(pairs, MAX_LINKS + 1)]
        elif found := _REFERENCE.fullmatch(line):
            key, database, identifier = found.groups()
            if given_id(identifier):
                self.ids[key] = f"{database}:{identifier}"
        elif _OTHER.fullmatch(line):
            self.events += line.startswith("E")
        elif line:
            raise UserError(f"the annotation on line {number}, {line!r:.80}, is none of brat's")
        if len(self.links) > MAX_LINKS:
            raise UserError(f"it has more than {MAX_LINKS:,} relations")


def is_brat(path: Path) -> bool:
    return plain_suffix(path) == ".ann"


def text_file(annotations: Path) -> Path:
    return annotations.with_name(re.sub(r"(?i)\.ann(?=(\.\w+)?$)", ".txt", annotations.name))


def without_brat_texts(paths: Sequence[Path]) -> list[Path]:
    """A folder of annotations also holds their texts, texts that await theirs, and brat's settings."""
    folders = {path.parent for path in paths if is_brat(path)}
    if not folders:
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
    text, written = record
    check_length(text)
    if len(written) > MAX_ANNOTATIONS:
        raise UserError(f"the annotations are longer than {MAX_ANNOTATIONS:,} characters")
    annotations = _Annotations()
    for number, line in enumerate(written.split("\n"), start=1):
        annotations.add(line.strip(), number)

    outer_marks = [Mark(own.offsets[0], own.offsets[-1], own.name) for own in annotations.mentions.values()]
    text = as_counted(text, outer_marks)
    mentions = {
        key: GivenEntity([_mark(text, own.offsets, own.name)], own.type, annotations.ids.get(key))
        for key, own in annotations.mentions.items()
    }
    links = [link for link in annotations.links if not _joins_an_event(link)]
    document = from_mentions(text, mentions, links)
    document.left_out[counted.EVENTS] = annotations.events + len(annotations.links) - len(links)
    return document


def _joins_an_event(link: tuple[str, str, str]) -> bool:
    head, _, tail = link
    return head.startswith("E") or tail.startswith("E")


def _mark(text: str, offsets: Sequence[int], name: str | None) -> Mark:
    """A mention in several fragments reaches from the first to the last."""
    start, end = min(offsets), max(offsets)
    fragments = " ".join(text[first:stop] for first, stop in zip(offsets[::2], offsets[1::2], strict=True))
    if len(offsets) > 2 and comparable(fragments) == comparable(name or ""):
        name = text[start:end]
    return Mark(start, end, name)
