"""From a labelled document to its passages, and to the sentences of its bags."""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...common.errors import UserError
from ...modeling.sentences import bounded
from ...modeling.spans import Span, closest
from ..alignment.reading import MAX_PASSAGE_CHARACTERS
from ..documents import MAX_SENTENCE_CHARACTERS, split_document
from ..readers.document import Document
from ..readers.given_names import moved_names
from ..storage.record import NA
from . import counted
from .instances import Instance, MarkedEntity
from .labelled_documents import LabelledDocument

MAX_SENTENCE_MENTIONS = 200  # each two of a sentence's entities make two bags

_Mentions = Mapping[int, Sequence[Span]]  # by their entity's place in the document


class Passage(NamedTuple):
    text: str
    labels: dict[str, Any]  # its sentences, entities, facts and unsure spans


class CleanDocument:
    """A document in the clean text and the sentences in which a model will meet new ones."""

    def __init__(self, document: LabelledDocument, language: str) -> None:
        self._entities = document.entities
        spans = sorted({span for entity in document.entities for span in entity.mentions})
        # Each span travels with its number, by which it is found again in the clean text.
        numbered = Document(document.text, "", {span: str(number) for number, span in enumerate(spans)})
        split = split_document(numbered, language, Counter())
        moved = {spans[int(str(number))]: span for span, number in (split.names or {}).items()}

        def in_clean_text(own: Sequence[Span]) -> list[Span]:
            size = len(document.text)
            inside = dict.fromkeys((start, end) for start, end in own if 0 <= start < end <= size)
            return list(moved_names(inside, document.text, split.text)) if inside else []

        self.text, self._unsure = split.text, in_clean_text(document.mismarked)
        sentences = in_clean_text(document.sentences) if document.sentences else split.sentences
        self._sentences = [part for own in sentences for part in bounded(self.text, own, MAX_SENTENCE_CHARACTERS)]
        self._mentions = sorted(
            (*moved[span], place) for place, own in enumerate(self._entities) for span in own.mentions if span in moved
        )
        self._linked = {(moved.get(head), moved.get(tail)) for head, tail in document.linked}
        self._relations: dict[int, dict[int, list[str]]] = {}
        for head, relation, tail in document.facts:
            self._relations.setdefault(head, {}).setdefault(tail, []).append(relation)
        if any(len(self._starting_in(*sentence)) > MAX_SENTENCE_MENTIONS for sentence in self._sentences):
            raise UserError(f"one of its sentences has more than {MAX_SENTENCE_MENTIONS} mentions, which is the limit")

    def passages(self, left_out: Counter[str]) -> Iterator[Passage]:
        """Those with two entities or more. Counts the facts that none of them holds."""
        unseen = {(head, tail) for head, tails in self._relations.items() for tail in tails}
        for sentences in self._runs():
            start, end = sentences[0][0], sentences[-1][1]
            mentions = self._within(start, end)
            if len(mentions) < 2:
                continue
            places = {entity: place for place, entity in enumerate(mentions)}
            pairs = [(head, tail) for head in places for tail in self._relations.get(head, ()) if tail in places]
            unseen.difference_update(pairs)
            facts = [
                {"head": places[head], "relation": relation, "tail": places[tail]}
                for head, tail in pairs
                for relation in self._relations[head][tail]
            ]
            unsure = [
                (max(first, start), min(stop, end)) for first, stop in self._unsure if first < end and start < stop
            ]
            labels = {
                "sentences": _shifted(sentences, start),
                "entities": [self._described(entity, _shifted(spans, start)) for entity, spans in mentions.items()],
                "facts": facts,
                "unsure": _shifted(unsure, start),
            }
            yield Passage(self.text[start:end], labels)
        left_out[counted.FACTS_ACROSS_PASSAGES] += sum(len(self._relations[h][t]) for h, t in unseen)

    def instances(self) -> Iterator[Instance]:
        """Each sentence, once for each ordered pair of its entities and each of their relations."""
        for start, end in self._sentences:
            text, mentions = self.text[start:end], self._within(start, end)
            for head, tail in itertools.permutations(mentions, 2):
                spans = self._speaking_for(mentions[head], mentions[tail])
                if not spans:
                    continue
                head_span, tail_span = _shifted(spans, start)
                ends = self._marked(head, head_span), self._marked(tail, tail_span)
                for relation in self._relations.get(head, {}).get(tail, [NA]):
                    yield Instance(text, relation, *ends, bag=f"{head} {tail}")

    def _marked(self, place: int, span: Span) -> MarkedEntity:
        entity = self._entities[place]
        return MarkedEntity(entity.id, entity.names[0], *span)

    def _speaking_for(self, heads: Sequence[Span], tails: Sequence[Span]) -> tuple[Span, Span] | None:
        """The two mentions between which a relation was drawn, or else the closest, or else one inside the other."""
        pairs = [(head, tail) for head, tail in itertools.product(heads, tails) if head != tail]
        drawn = next((pair for pair in pairs if pair in self._linked), None)
        return drawn or closest(heads, tails) or min(pairs, default=None)

    def _runs(self) -> Iterator[list[Span]]:
        """Consecutive sentences, as many as a passage holds."""
        run: list[Span] = []
        for sentence in self._sentences:
            if run and sentence[1] - run[0][0] > MAX_PASSAGE_CHARACTERS:
                yield run
                run = []
            run.append(sentence)
        if run:
            yield run

    def _starting_in(self, start: int, end: int) -> list[tuple[int, int, int]]:
        first, stop = (bisect.bisect_left(self._mentions, (offset,)) for offset in (start, end))
        return self._mentions[first:stop]

    def _within(self, start: int, end: int) -> _Mentions:
        mentions: dict[int, list[Span]] = {}
        for first, stop, entity in self._starting_in(start, end):
            if stop <= end:
                mentions.setdefault(entity, []).append((first, stop))
        return mentions

    def _described(self, place: int, mentions: Sequence[Span]) -> dict[str, Any]:
        """The name stands in for a missing id, since nothing is learnt of an entity that has none."""
        entity = self._entities[place]
        name = entity.names[0]
        return {"id": entity.id or name, "name": name, "type": entity.type, "mentions": mentions}


def _shifted(spans: Sequence[Span], start: int) -> list[Span]:
    return [(first - start, stop - start) for first, stop in spans]
