"""A vector for each pair of names, from one pass of the encoder, by which pairs like the stated ones are found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ...common.hub import split_revision
from ...common.progress import progress_bar
from ...modeling.hardware import best_device
from ...modeling.inputs import as_array
from ...modeling.modeling import BagRelationModel
from ...modeling.ragged import offsets_of, owners
from ...modeling.reader_torch import TorchReader
from ...modeling.windows import Window, windows_of
from .sentences import NamePair, PairedSentence

_WIDTH = 384  # a wider encoder's states are projected to this, to bound the memory
HEAD, TAIL, _BETWEEN, _BEFORE_TAIL = (slice(part * _WIDTH, (part + 1) * _WIDTH) for part in range(4))
_DISTANCES = 7  # on each side, one for each doubling
_COLUMNS = 4 * _WIDTH + 2 * _DISTANCES
_DISTANCE_WEIGHT = 0.5
_AT_ONCE = 1_024


@dataclass(frozen=True)
class Pool:
    """The pairs of all its sentences, numbered in order."""

    sentences: Sequence[PairedSentence]
    pairs: Sequence[NamePair]
    offsets: np.ndarray  # [sentences + 1], into the pairs
    sentence_of: np.ndarray  # [pairs]
    vectors: np.ndarray  # [pairs, columns], centred, and with parts of about unit length

    @classmethod
    def read(cls, sentences: Sequence[PairedSentence], encoder: str | Path) -> "Pool":
        name, revision = split_revision(encoder)
        model = BagRelationModel.from_encoder(name, ["NA"], revision=revision, finds_entities=True)
        torch.nn.Module.to(model, best_device())
        reader = TorchReader(model)
        counts = np.array([len(sentence.pairs) for sentence in sentences])
        offsets = offsets_of(counts)
        vectors = np.zeros((offsets[-1], _COLUMNS), dtype=np.float32)
        projection = _projection(model.encoder.width)
        with progress_bar("Reading sentences", len(sentences), "sentences") as bar:
            for number, window, states in _encoded(reader, sentences):
                own = vectors[offsets[number] : offsets[number + 1]]
                _describe(own, sentences[number].pairs, window, states @ projection)
                bar.update()
        _standardise(vectors)
        pairs = [pair for sentence in sentences for pair in sentence.pairs]
        return cls(sentences, pairs, offsets, owners(counts), vectors)


def _projection(width: int) -> np.ndarray:
    """A random rotation, which keeps as many directions as fit."""
    size = max(width, _WIDTH)
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))
    return rotation[:width, :_WIDTH].astype(np.float32)


def _encoded(reader: TorchReader, sentences: Sequence[PairedSentence]) -> Iterator[tuple[int, Window, np.ndarray]]:
    """Each sentence's place, its first window and that window's token states."""
    for start in range(0, len(sentences), _AT_ONCE):
        windows = {}
        for number, sentence in enumerate(sentences[start : start + _AT_ONCE], start):
            whole = [(0, len(sentence.text))]
            windows[number] = next(windows_of(sentence.text, whole, reader.tokenizer, reader.config.max_tokens), None)
        readable = [(number, window) for number, window in windows.items() if window]
        readable.sort(key=lambda numbered: -len(numbered[1].ids))
        for (number, window), encoded in zip(readable, reader.encode([w for _, w in readable]), strict=True):
            yield number, window, as_array(encoded.states)


def _describe(vectors: np.ndarray, pairs: Sequence[NamePair], window: Window, states: np.ndarray) -> None:
    """Fills in a row for each pair: its two names, the words between them, the word before its tail, and how far."""
    head_start, head_end = window.tokens_of(np.array([pair.head for pair in pairs])).T
    tail_start, tail_end = window.tokens_of(np.array([pair.tail for pair in pairs])).T
    gap_start = np.minimum(head_end, tail_end)
    gap_end = np.maximum(np.maximum(head_start, tail_start), gap_start)
    gap = gap_end - gap_start
    sums = np.concatenate([np.zeros_like(states[:1]), states.cumsum(axis=0)])
    vectors[:, HEAD] = (sums[head_end] - sums[head_start]) / (head_end - head_start)[:, None]
    vectors[:, TAIL] = (sums[tail_end] - sums[tail_start]) / (tail_end - tail_start)[:, None]
    vectors[:, _BETWEEN] = (sums[gap_end] - sums[gap_start]) / np.sqrt(np.maximum(1, gap))[:, None]
    vectors[:, _BEFORE_TAIL] = states[tail_start - 1]
    doublings = np.log2(gap + 1).astype(int).clip(max=_DISTANCES - 1)
    side = (tail_start > head_start) * _DISTANCES
    vectors[np.arange(len(pairs)), _BEFORE_TAIL.stop + side + doublings] = _DISTANCE_WEIGHT


def _standardise(vectors: np.ndarray) -> None:
    vectors -= vectors.mean(axis=0)
    for part in (HEAD, TAIL, _BETWEEN, _BEFORE_TAIL):
        mean_square = np.einsum("ij,ij->", vectors[:, part], vectors[:, part]) / len(vectors)
        vectors[:, part] /= np.sqrt(mean_square) or 1
