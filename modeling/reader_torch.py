"""Running a model over windows of raw text in torch, several to a pack."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch

from .hardware import largest_pack, using_threads
from .inputs import Inputs, as_array, to_device
from .packs import Pack, cost
from .ragged import Ragged, cut, offsets_of
from .reader import Encoded, Paired, Reader, Scored
from .windows import Window

_PACKS_AT_ONCE = 4
_NO_MENTIONS, _NO_PAIRS, _NO_BAGS = (np.empty(shape, dtype=np.int64) for shape in ((0, 3), (0, 2), 0))


class TorchReader(Reader):
    def __init__(self, model: Any) -> None:
        self.model, self.config, self.tokenizer = model, model.config, model.processor.text_tokenizer
        self._pack_size = largest_pack(model.device)
        self.tokens_at_once = _PACKS_AT_ONCE * self._pack_size

    def on_cores(self, cores: int) -> AbstractContextManager[None]:
        return using_threads(cores)

    def predict(self, rows: Iterable[Any], threshold: float) -> list[dict[str, Any]]:
        return self.model.predict(rows, threshold, whole_words=False)  # a name may stand inside a word

    def encode(self, windows: Sequence[Window]) -> Iterator[Encoded]:
        lengths = np.array([len(window.ids) for window in windows])
        for run in cut(lengths, self._pack_size):
            pack, _ = self._pack([Paired(windows[n], None, _NO_MENTIONS, _NO_PAIRS, _NO_BAGS) for n in run])
            with self.model.scoring():
                states = self.model.encode(pack)
                logits = self.model.head.tagger(states, pack)
            tags, types = (Ragged(as_array(own), offsets_of(lengths[run])).lists() for own in logits)
            yield from map(Encoded, states.split(lengths[run].tolist()), tags, types)

    def score(self, windows: Sequence[Paired]) -> Iterator[Scored]:
        sizes = np.array([(len(paired.window.ids), len(paired.pairs)) for paired in windows]).reshape(-1, 2)
        for run in cut(cost(*sizes.T), self._pack_size):
            own, head = [windows[number] for number in run], self.model.head
            pack, bags = self._pack(own)
            with self.model.scoring():
                features = head.read(torch.cat([paired.states for paired in own]), pack)
                batch = self.model.batch(to_device(bags.values, self.model.device), int(bags.offsets[-1]))
                scores, weights = map(as_array, head.score(features, batch))
            by_pair = Ragged(weights, offsets_of(sizes[run, 1]))
            yield from map(Scored, Ragged(scores, bags.offsets).lists(), by_pair.lists())

    def _pack(self, windows: Sequence[Paired]) -> tuple[Pack, Ragged]:
        """Also each pair's bag in the pack, with the offsets at which each window's bags start."""
        first_bags = offsets_of([paired.bags.max(initial=-1) + 1 for paired in windows])
        inputs = Inputs(
            tokens=Ragged.from_arrays([paired.window.ids for paired in windows]),
            sentence_starts=np.concatenate([paired.window.sentence_starts for paired in windows]),
            mentions=Ragged.from_arrays([paired.mentions for paired in windows]),
            pairs=Ragged.from_arrays([paired.pairs for paired in windows]),
            bags=np.concatenate([paired.bags + first for paired, first in zip(windows, first_bags, strict=False)]),
            shape=(first_bags[-1],),
        )
        [pack] = self.model.packs(**inputs.tensors(self.model.device))
        return pack, Ragged(inputs.bags, first_bags)
