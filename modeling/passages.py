"""Tokenised passages with their mentions and facts, in flat arrays that can be memory-mapped."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .bags import Row
from .errors import ModelInputError
from .inputs import UNKNOWN, Inputs
from .packs import cost
from .pairing import all_pairs
from .ragged import Ragged, offsets_of, owners, ranges
from .tag_spans import BEGINS, INSIDE, LAYERS, OUTSIDE
from .tokens import TextTokenizer
from .windows import Window, windows_of

_COLUMNS = {"text", "sentences", "entities", "facts"}


@dataclass(frozen=True)
class TokenizedPassages:
    """A passage is read in one window or several. Entities go by their places in its row."""

    windows: Ragged  # for each window, its tokens: id, whether it starts a sentence, and a tag in each layer
    mentions: Ragged  # for each window: first token, token after the last, and entity
    offsets: np.ndarray  # [passages + 1], into the windows
    entities: Ragged  # for each passage: whether the knowledge base has each entity, and its type or UNKNOWN
    facts: Ragged  # for each passage: head, tail, and a relation or UNKNOWN
    lessons: Ragged  # for each passage: head, tail, relation, and a label that overrules the facts: 1, 0 or UNKNOWN

    @classmethod
    def from_rows(
        cls, rows: Sequence[Row], tokenizer: TextTokenizer, max_tokens: int, types: Sequence[str]
    ) -> "TokenizedPassages":
        windows, mentions, counts, entities, facts = [], [], [], [], []
        for row in rows:
            if missing := _COLUMNS - row.keys():
                raise ModelInputError(f"A passage needs the column {min(missing)}. Got {row!r:.300}")
            spans = [(*span, number) for number, entity in enumerate(row["entities"]) for span in entity["mentions"]]
            spans = np.array(sorted(spans), dtype=np.int64).reshape(-1, 3)
            unsure = np.array(row.get("unsure", ()), dtype=np.int64).reshape(-1, 2)
            own = list(windows_of(row["text"], row["sentences"], tokenizer, max_tokens))
            for window in own:
                held = spans[window.holds(spans)]
                tokens = window.tokens_of(held)
                tags = _tags(window, held[:, :2], unsure)
                windows.append(np.column_stack([window.ids, window.sentence_starts, tags]))
                mentions.append(np.column_stack([tokens, held[:, 2]]))
            counts.append(len(own))
            entities.append(np.reshape([_described(entity, types) for entity in row["entities"]], (-1, 2)))
            stated = [(fact["head"], fact["tail"], fact["relation"]) for fact in row["facts"]]
            unlabelled = [(head, tail, UNKNOWN) for head, tail in row.get("unlabelled", ())]
            facts.append(np.array(stated + unlabelled).reshape(-1, 3))
        return cls(
            windows=Ragged.from_arrays(windows),
            mentions=Ragged.from_arrays(mentions),
            offsets=offsets_of(counts),
            entities=Ragged.from_arrays(entities),
            facts=Ragged.from_arrays(facts),
            lessons=Ragged.from_arrays([np.reshape(row.get("lessons", ()), (-1, 4)) for row in rows]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def tokens(self) -> Ragged:
        return Ragged(self.windows.values[:, 0], self.windows.offsets)

    def token_counts(self) -> np.ndarray:
        """What each passage takes of a token budget."""
        return np.diff(offsets_of(cost(self.windows.lengths(), self.mentions.lengths() ** 2))[self.offsets])

    def loss_terms(self) -> int:
        """What the model's loss is the mean of."""
        return int(self.offsets[-1])

    def take(self, passages: np.ndarray) -> "TokenizedPassages":
        counts = self.offsets[passages + 1] - self.offsets[passages]
        windows = ranges(self.offsets[passages], counts)
        return TokenizedPassages(
            windows=self.windows.take(windows),
            mentions=self.mentions.take(windows),
            offsets=offsets_of(counts),
            entities=self.entities.take(passages),
            facts=self.facts.take(passages),
            lessons=self.lessons.take(passages),
        )

    def entities_of_mentions(self) -> np.ndarray:
        """Places in `entities.values`."""
        passage = owners(np.diff(self.mentions.offsets[self.offsets]))
        return self.entities.offsets[passage] + self.mentions.values[:, 2]

    def without_names(self, mask_id: int, chosen: np.ndarray) -> "TokenizedPassages":
        """Mask every token of a name in the chosen passages, from which no tag is then learnt."""
        tokens = self.windows.values.copy()
        is_chosen = chosen[owners(np.diff(self.windows.offsets[self.offsets]))]
        tokens[is_chosen & (tokens[:, 2] > OUTSIDE), 0] = mask_id
        tokens[is_chosen, 2:] = UNKNOWN
        return dataclasses.replace(self, windows=Ragged(tokens, self.windows.offsets))

    def inputs(self, relations: int, *, by_passage: bool = False) -> Inputs:
        """A bag is an ordered pair of a passage's entities.

        `by_passage` gives each passage a row of the bags, in which a pair stands at head x entities + tail.
        """
        mentions, pairs, keys = all_pairs(self.mentions)
        sizes = self.entities.lengths()
        width = max(1, int(sizes.max()) ** 2)
        passage, head, tail = owners(np.diff(self.offsets))[keys[:, 0]], keys[:, 1], keys[:, 2]
        cells, first, bags = np.unique(passage * width + head * sizes[passage] + tail, True, True)

        def bags_of(table: Ragged) -> tuple[np.ndarray, np.ndarray]:
            """For each row that starts with a head and a tail: their bag, and whether they have one."""
            owner = owners(table.lengths())
            wanted = owner * width + table.values[:, 0] * sizes[owner] + table.values[:, 1]
            return np.searchsorted(cells, wanted), np.isin(wanted, cells)

        labels = np.zeros((len(cells), relations), dtype=np.float32)
        bag, has_bag = bags_of(self.facts)
        relation = self.facts.values[:, 2]
        is_fact = has_bag & (relation != UNKNOWN)
        labels[bag[is_fact], relation[is_fact]] = 1
        labels[:, 0] = ~labels.any(axis=1)
        labels[bag[has_bag & ~is_fact]] = UNKNOWN
        first_entity = self.entities.offsets[passage[first]]
        is_linked, types = self.entities.values.T
        are_linked = is_linked[first_entity + head[first]] & is_linked[first_entity + tail[first]]
        labels[are_linked == 0] = UNKNOWN  # a knowledge base says nothing of an entity that it lacks

        bag, has_bag = bags_of(self.lessons)
        _, _, relation, label = self.lessons.values[has_bag].T
        is_changed = labels[bag[has_bag], relation] != label
        labels[bag[has_bag], relation] = label
        labels[bag[has_bag][is_changed], 0] = UNKNOWN

        if by_passage:
            table = np.full((len(self) * width, relations), UNKNOWN, dtype=np.float32)
            table[cells] = labels
            bags, labels = cells[bags], table.reshape(len(self), width, relations)
        return Inputs(
            tokens=self.tokens,
            sentence_starts=self.windows.values[:, 1],
            mentions=mentions,
            pairs=pairs,
            bags=bags,
            shape=labels.shape[:-1],
            labels=labels,
            tags=self.windows.values[:, 2:],
            types=types[self.entities_of_mentions()],
        )


def _described(entity: Row, types: Sequence[str]) -> tuple[bool, int]:
    """Type 0 is none of `types`. Of an entity that neither the knowledge base nor NER knows, nothing can be said."""
    is_linked, kind = entity["id"] is not None, entity.get("type")
    if kind in types:
        return is_linked, 1 + types.index(kind)
    return is_linked, 0 if types and (is_linked or kind) else UNKNOWN


def _tags(window: Window, mentions: np.ndarray, unsure: np.ndarray) -> np.ndarray:
    """[tokens, layers]. What lies inside a longer mention belongs to the second layer."""
    tags = np.full((len(window.ids), LAYERS), OUTSIDE)
    starts, ends = window.places.T
    is_unsure = (unsure[:, :1] < ends) & (starts < unsure[:, 1:])
    for own, layer in zip(is_unsure, _layers(unsure, mentions), strict=True):
        tags[own, layer:] = UNKNOWN
    for (first, stop), layer in zip(window.tokens_of(mentions), _layers(mentions, mentions), strict=True):
        tags[first:stop, layer] = INSIDE
        tags[first, layer] = BEGINS
    return tags


def _layers(spans: np.ndarray, mentions: np.ndarray) -> np.ndarray:
    is_within = (mentions[:, 0] <= spans[:, :1]) & (spans[:, 1:] <= mentions[:, 1])
    return (is_within & (np.diff(spans) < np.diff(mentions).T)).any(axis=1).astype(int)
