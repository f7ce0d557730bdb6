"""Telling mentions from aliases: a name that NER finds links when its text, less a leading article, is an alias."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...modeling.facts import Names
from ...modeling.spans import UNLINKED, Mention, Span
from .document_names import longest
from .ner import Recognizer

_ARTICLES = {
    language: re.compile(pattern, re.IGNORECASE)
    for language, pattern in {
        "en": "(the|an?) ",
        "de": "(der|die|das|des|dem|den) ",
        "fr": "(le|la|les) |l['’] ?",
        "es": "(el|la|los|las) ",
        "it": "(il|lo|la|i|gli|le) |l['’] ?",
        "pt": "(os?|as?) ",
        "nl": "(de|het) ",
    }.items()
}


class Found(NamedTuple):
    """What stands in one text, from left to right."""

    mentions: dict[Mention, str | None]  # with the type that NER gave each
    rejected: list[Mention]  # the aliases that would have linked without NER


class MentionFinder:
    """One language's mentions. Without a pipeline they are the longest aliases."""

    def __init__(self, language: str, pipeline: str | None) -> None:
        self._article = _ARTICLES.get(language)
        self._recognizer = Recognizer(pipeline) if pipeline else None

    def find(
        self, texts: Sequence[str], aliases: Sequence[Sequence[Mention]], given: Sequence[Names | None] | None = None
    ) -> Iterator[Found]:
        """For a batch of cleaned sentences with their sorted aliases. A sentence's `given` names replace NER's."""
        names = list(given or [None] * len(texts))
        if self._recognizer:
            unread = [number for number, own in enumerate(names) if own is None]
            for number, own in zip(unread, self._recognizer.find([texts[n] for n in unread]), strict=True):
                names[number] = own
        return map(self.among, texts, aliases, names)

    def among(self, text: str, aliases: Sequence[Mention], names: Names | None) -> Found:
        """The mentions, where the names are known already or no NER reads the text."""
        if names is None:
            return Found(dict.fromkeys(longest(aliases)), [])
        entities = {(start, end): entity for start, end, entity in aliases}
        mentions = {self.link(text, *span, entities): kind for span, kind in sorted(names.items())}
        linked = [mention for mention in mentions if mention.entity != UNLINKED]
        rejected = [alias for alias in longest(aliases) if alias.entity != UNLINKED and not overlaps(alias, linked)]
        return Found(mentions, rejected)

    def link(self, text: str, start: int, end: int, entities: Mapping[Span, int]) -> Mention:
        """A span that NER found, without its article. `entities` are those of the text's aliases, by span."""
        leading = self._article and self._article.match(text, start, end - 1)
        if leading and (start, end) not in entities:
            # In an unknown name, a capital inside the sentence shows that the article belongs to it: "Los Gatos".
            is_in_name = start > 0 and text[start].isupper() and (leading.end(), end) not in entities
            start = start if is_in_name else leading.end()
        return Mention(start, end, entities.get((start, end), UNLINKED))


def overlaps(match: Mention, others: Sequence[Mention]) -> bool:
    return any(other.start < match.end and match.start < other.end for other in others)
