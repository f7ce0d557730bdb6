"""Sampling a dataset's bags, and choosing what to ask about each."""

import dataclasses
import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...common.errors import UserError
from ...common.predictions import read_predictions
from ...common.tables import tidy
from ...dataset_script import StoredDataset
from ..items import Draw, Item, choose_language
from ..settings import DEFAULT_SAMPLE, CreateSettings

logger = logging.getLogger(__name__)

_MIXED = 100  # bags whose items are shuffled together


class _Bag(NamedTuple):
    rank: float  # at random
    row: dict[str, Any]
    earlier: dict[str, int]  # by config, the bags of the same pair before it, as a sentence-level dataset has

    @property
    def labels(self) -> set[int]:
        return set(self.row["relations"]) - {0}


def draw_bags(settings: CreateSettings, languages: Sequence[str], spare: int) -> Draw:
    """A uniform sample, each bag in one of its languages, with an item for each distant label and each guess."""
    dataset = StoredDataset(str(settings.dataset))
    missing = [language for language in languages if language not in dataset.languages]
    if missing:
        raise UserError(f"{dataset.name} has no text in {missing[0]}. It has: {', '.join(dataset.languages)}.")
    languages, names = languages or dataset.languages, dataset.record.relations
    chance, size = random.Random(settings.seed), settings.sample or DEFAULT_SAMPLE
    bags = _first(_eligible(dataset, settings.split, languages, chance), size, spare * len(languages))
    shown = [_shown(bag, number, languages, settings.max_sentences, chance) for number, bag in enumerate(bags)]

    asked = [bag.labels for bag in bags]
    for path in settings.predictions:
        for number, guesses in enumerate(_guesses(Path(path), bags[:size], shown, names)):
            asked[number] |= guesses
    unasked = [item.to_json() for item, labels in zip(shown, asked, strict=True) if not labels]
    if unasked and not settings.predictions:
        logger.info("%d sampled bags are NA, and stay so. With --predictions, they are checked too.", len(unasked))

    items: list[Item] = []
    unsampled: list[Item] = []
    for number, (bag, item) in enumerate(zip(bags, shown, strict=True)):
        (items if number < size else unsampled).extend(
            dataclasses.replace(item, relation=names[label], origin=item.origin | {"distant": label in bag.labels})
            for label in sorted(asked[number])
        )
    # On one page, a bag's items would stand out as not being gold. Far apart, they would miss an early export.
    items.sort(key=lambda item: item.origin["bag"] + _MIXED * chance.random())
    record = dataclasses.asdict(dataclasses.replace(dataset.record, files={}, counts={}))
    return Draw("bags", items, unsampled, names[1:], {"record": record, "split": settings.split, "unasked": unasked})


def _eligible(dataset: StoredDataset, split: str, languages: Sequence[str], chance: random.Random) -> Iterator[_Bag]:
    seen: Counter[tuple[str, str, str]] = Counter()
    for row in dataset.rows(split):
        earlier = {}
        for config in {"all", *(sentence["language"] for sentence in row["sentences"])}:
            key = row["head_id"], row["tail_id"], config
            earlier[config] = seen[key]
            seen[key] += 1
        if not earlier.keys().isdisjoint(languages):
            yield _Bag(chance.random(), row, earlier)


def _first(bags: Iterator[_Bag], size: int, spare: int) -> list[_Bag]:
    """By rank, `size` bags and then `spare` more that have labels, without holding all the others."""

    def cut(kept: list[_Bag]) -> list[_Bag]:
        kept.sort(key=lambda bag: bag.rank)
        return kept[:size] + [bag for bag in kept[size:] if bag.labels][:spare]

    kept: list[_Bag] = []
    for bag in bags:
        kept.append(bag)
        if len(kept) > 4 * (size + spare):
            kept = cut(kept)
    return cut(kept)


def _shown(bag: _Bag, number: int, languages: Sequence[str], most: int, chance: random.Random) -> Item:
    """What annotators see of a bag: an item that lacks only its relation."""
    row = bag.row
    language, sentences = choose_language(row["sentences"], languages, chance)
    kept = [sentences[i] for i in sorted(chance.sample(range(len(sentences)), min(len(sentences), most)))]
    origin = {"head_id": row["head_id"], "tail_id": row["tail_id"], "bag": number, "cut": len(kept) < len(sentences)}
    return Item(language, row["head_name"], "", row["tail_name"], kept, origin)


def _guesses(path: Path, bags: Sequence[_Bag], shown: Sequence[Item], relations: Sequence[str]) -> Iterator[set[int]]:
    """For each bag, all that a model predicts from the language shown, and for an NA bag at least its best guess."""
    pairs = [(tidy(bag.row["head_id"]), tidy(bag.row["tail_id"])) for bag in bags]
    found: dict[tuple[str, str], dict[str, list[dict[int, float]]]] = {pair: {} for pair in pairs}
    threshold = 0.5
    for prediction in read_predictions(path, relations):
        threshold = threshold if prediction.threshold is None else prediction.threshold
        if prediction.pair in found:
            repeats = found[prediction.pair].setdefault(prediction.config or "all", [])
            _add_scores(repeats, prediction.scores)

    missing = 0
    for bag, pair, item in zip(bags, pairs, shown, strict=False):
        config = item.language if item.language in found[pair] else "all"
        repeats = found[pair].get(config, [])[bag.earlier[config] :]
        scores = {label: score for label, score in repeats[0].items() if label} if repeats else {}
        missing += not scores
        best = {max(scores, key=scores.__getitem__)} if scores and not bag.labels else set()
        yield best | {label for label, score in scores.items() if score >= threshold}
    if bags and missing == len(bags):
        raise UserError(f"{path} has no scores for the sampled bags. Save predictions for this dataset and split.")
    if missing:
        logger.warning("%s has no scores for %d of the %d sampled bags.", path, missing, len(bags))


def _add_scores(repeats: list[dict[int, float]], scores: dict[int, float]) -> None:
    """Give them to the first of a pair's bags that has none of them yet."""
    for earlier in repeats:
        if earlier.keys().isdisjoint(scores):
            earlier.update(scores)
            return
    repeats.append(dict(scores))
