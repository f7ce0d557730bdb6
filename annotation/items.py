"""An item is one true-or-false statement, with the sentences by which it is judged."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from ..common.files import fingerprint
from ..common.tables import tidy
from ..dataset_script.importers import TAGS, parse_tags


class MarkedSentence(NamedTuple):
    text: str
    head: Sequence[int]
    tail: Sequence[int]
    source: str | None = None

    @classmethod
    def of(cls, sentence: dict[str, Any]) -> Self:
        """From a dataset's sentence or a fact's evidence."""
        text, head, tail = sentence["text"], [*map(int, sentence["head"])], [*map(int, sentence["tail"])]
        if not all(0 <= start < end <= len(text) for start, end in (head, tail)):
            raise ValueError("an entity lies outside its sentence")
        return cls(text, head, tail, sentence.get("source"))

    @classmethod
    def from_marked(cls, marked: str) -> Self:
        return cls(*parse_tags(marked))

    def marked(self) -> str:
        """On one line, with SemEval's tags around the entities."""
        text = self.text
        for place, tag in sorted(zip((*self.head, *self.tail), TAGS, strict=True), reverse=True):
            text = text[:place] + tag + text[place:]
        return " ".join(text.split())


@dataclass(frozen=True)
class Item:
    language: str
    head: str
    relation: str
    tail: str
    sentences: Sequence[MarkedSentence] = ()
    origin: dict[str, Any] = field(default_factory=dict)  # what the export needs, and no annotator sees

    @property
    def key(self) -> str:
        """The same for items that read the same."""
        shown = (self.language, self.head, self.relation, self.tail, *(sentence.text for sentence in self.sentences))
        return fingerprint(map(tidy, shown))

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"sentences": [MarkedSentence(*sentence) for sentence in fields["sentences"]]})


class Draw(NamedTuple):
    """A sample of some source."""

    kind: str  # "bags", "facts" or "pairs"
    items: list[Item]  # in the order in which they are to be asked
    spare: list[Item]  # not in the sample, for the organiser to turn into gold
    relations: list[str]
    source: dict[str, Any]  # what the export needs


def choose_language(
    sentences: Sequence[dict[str, Any]], languages: Sequence[str], chance: random.Random
) -> tuple[str, list[MarkedSentence]]:
    """One of the wanted languages that the sentences are in, at random, and those in it."""
    present = sorted({sentence["language"] for sentence in sentences})
    language = chance.choice([code for code in present if code in languages or not languages])
    return language, [MarkedSentence.of(sentence) for sentence in sentences if sentence["language"] == language]
