"""The words in which annotators are told the task."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from babel import Locale

from ...common.statements import NAMES
from ..items import Item, MarkedSentence


class Example(NamedTuple):
    item: Item
    holds: bool
    why: str


class Instructions:
    """A table as in `instructions_pairs.toml`, with an entry for each of the project's relations."""

    def __init__(self, table: dict[str, Any]) -> None:
        self.table = table

    def overview(self, language: str) -> dict[str, str]:
        return _in_english_and(language, self.table["overview"])

    def meaning(self, relation: str, language: str = "en") -> dict[str, str]:
        return _in_english_and(language, self.table["relations"][relation].get("meaning", {}))

    def explained(self) -> list[str]:
        """The relations to explain: in place of one that is made of `parts`, those, and of those worded alike, one."""
        entries = self.table["relations"]
        return list(
            {repr(entry) if entry else name: name for name, entry in entries.items() if "parts" not in entry}.values()
        )

    def wording(self, relation: str) -> str | None:
        """Its statement. Only a project that disrex 0.1.0 created can lack one."""
        entry = self.table["relations"][relation]
        return entry.get("statement") or entry.get("usual_statement")

    def statement(self, item: Item) -> list[tuple[str, str]]:
        """In runs like those of `highlighted`."""
        names = {"{head}": (item.head, "head"), "{tail}": (item.tail, "tail")}
        parts = NAMES.split(self.wording(item.relation) or _earlier_wording(item.relation))
        return [names.get(part, (part, "")) for part in parts if part]

    def plain_statement(self, item: Item) -> str:
        return "".join(text for text, _ in self.statement(item))

    def worded_alike(self) -> dict[str, list[str]]:
        """For each relation, all that have its statement, itself included."""
        groups: dict[str, list[str]] = {}
        for name in self.table["relations"]:
            groups.setdefault(self.plain_statement(Item("", "{head}", name, "{tail}")), []).append(name)
        return {name: group for group in groups.values() for name in group}

    def examples(self, relation: str, language: str) -> Iterator[Example]:
        """In the language where there are any, else in English."""
        entry = self.table["relations"][relation]
        for verdict, example in ((verdict, entry[verdict]) for verdict in ("holds", "fails") if verdict in entry):
            code = language if language in example else "en"
            if code not in example:
                continue
            if "head" in example:
                item = Item(code, example["head"], relation, example[code])
            else:
                sentence = MarkedSentence.from_marked(example[code])
                head, tail = (sentence.text[start:end] for start, end in (sentence.head, sentence.tail))
                item = Item(code, head, relation, tail, [sentence])
            yield Example(item, verdict == "holds", example.get("why", ""))


def language_name(code: str) -> str:
    return Locale("en").languages.get(code, code)


def _earlier_wording(relation: str) -> str:
    """What the annotators of such a project have judged so far."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", relation).lower()
    return f"{{head}} has the relation “{words}” to {{tail}}"


def _in_english_and(language: str, texts: dict[str, str]) -> dict[str, str]:
    return {code: texts[code] for code in ("en", language) if code in texts}
