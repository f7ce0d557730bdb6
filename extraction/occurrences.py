"""The pairs of entities that stand together in a sentence, for a model that learnt from bags."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..dataset_script.documents import MAX_SENTENCE_CHARACTERS, SourcedSentence, batches_of
from ..dataset_script.tallies import Counted, Skipped
from ..dataset_script.text import AliasIndex, MentionFinder, could_give_pair, pair_entities
from ..modeling.facts import Key, SplitText
from ..modeling.spans import UNLINKED, Span
from .naming import aliases_by_sentence, mentions_by_sentence, with_aliases
from .settings import ExtractorSettings


class Occurrence(NamedTuple):
    """Two entities in a sentence. Sorting these brings a pair's sentences together, in an order that favours none."""

    first: int
    first_name: str
    second: int
    second_name: str
    language: str
    shuffle: int
    text: str
    source: str
    first_start: int
    first_end: int
    second_start: int
    second_end: int


def find_occurrences(
    documents: Iterable[SplitText],
    finder: MentionFinder,
    aliases: AliasIndex | None,
    settings: ExtractorSettings,
    tally: Counter[str],
) -> Iterator[Occurrence]:
    for batch in batches_of(documents):
        batch = [_for_bags(document, settings.linked_only, tally) for document in with_aliases(batch, aliases)]
        for number, span, found in mentions_by_sentence(batch, finder):
            document = batch[number]
            sentence = SourcedSentence(document.text[slice(*span)], document.source or "")
            mentions = [
                ((entity, sentence.text[start:end] if entity == UNLINKED else ""), (start, end))
                for start, end, entity in found
                if entity != UNLINKED or not settings.linked_only
            ]
            yield from pair_up(mentions, sentence, str(document.language), settings.max_entities, tally)


def _for_bags(document: SplitText, linked_only: bool, tally: Counter[str]) -> SplitText:
    """With the sentences that can stand in a bag. Where only linked pairs count, no other needs NER."""
    short = [(start, end) for start, end in document.sentences if end - start <= MAX_SENTENCE_CHARACTERS]
    tally[Skipped.TOO_LONG] += len(document.sentences) - len(short)
    document = document._replace(sentences=short)
    if not linked_only:
        return document
    paired = [sentence for sentence, aliases in aliases_by_sentence(document) if could_give_pair(aliases)]
    tally[Skipped.FEW_ALIASES] += len(short) - len(paired)
    return document._replace(sentences=paired)


def pair_up(
    mentions: Iterable[tuple[Key, Span]],
    sentence: SourcedSentence,
    language: str,
    max_entities: int,
    tally: Counter[str],
) -> Iterator[Occurrence]:
    """Each unordered pair of a sentence's entities."""
    spans: dict[Key, list[Span]] = {}
    for key, span in mentions:
        if any(map(str.isalnum, sentence.text[slice(*span)])):  # NER sometimes marks stray punctuation
            spans.setdefault(key, []).append(span)
    if len(spans) > max_entities:
        tally[Skipped.MANY_ENTITIES] += 1
        return
    tally[Counted.PAIRED_SENTENCES] += len(spans) > 1
    shuffle = zlib.crc32(sentence.text.encode(errors="replace"))
    for first, second, first_span, second_span in pair_entities(spans):
        yield Occurrence(*first, *second, language, shuffle, *sentence, *first_span, *second_span)
