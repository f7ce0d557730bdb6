"""A dataset with the shape of DiS-ReX (the paper's tables 10 to 13), made of real sentences under random labels."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from disrex.dataset_script import ImportSettings, StoredDataset, import_dataset
from disrex.dataset_script.importers.labelled_files import read_sentences

LANGUAGES = ("en", "fr", "es", "de")
SENTENCES_PER_BAG = 2.38
NA_SHARE = 0.68
RELATIONS = 36
_WORDS = ("the", "of", "and", "in", "der", "die", "und", "le", "la", "et", "el", "que", "los", "was", "est", "von")
_LENGTHS = (6, 6.5)  # the shape and the scale of a gamma distribution

Sentence = dict[str, Any]  # text, language, head, tail
Bag = tuple[str, list[Sentence]]  # with its relation


def read_bags(path: Path, language: str) -> Iterator[Bag]:
    """Each labelled sentence of a file that `disrex import` reads, as a bag."""
    for row in read_sentences(path):
        spans = {"head": [row.head.start, row.head.end], "tail": [row.tail.start, row.tail.end]}
        if all(row.text[slice(*span)].strip() for span in spans.values()):
            yield row.relation, [{"text": row.text, "language": language} | spans]


def read_relx(folder: Path) -> list[Sentence]:
    """The sentences of RELX (Köksal and Özgür 2020), in which both tags hold an entity."""
    return [sentence for code in LANGUAGES for _, [sentence] in read_bags(folder / f"RELX_{code}.txt", code)]


def made_up_sentences(count: int = 2_000) -> list[Sentence]:
    """In place of RELX: words of one token each, in sentences of about its lengths."""
    rng, sentences = random.Random(0), []
    for _ in range(count):
        words = rng.choices(_WORDS, k=max(1, round(rng.gammavariate(*_LENGTHS))))
        text = " ".join(["Ulm", *words, "Berlin"])
        ends = {"head": [0, len("Ulm")], "tail": [len(text) - len("Berlin"), len(text)]}
        sentences.append({"text": text, "language": rng.choice(LANGUAGES)} | ends)
    return sentences


def make_dataset(sentences: Sequence[Sentence], sizes: Sequence[int], folder: Path) -> StoredDataset:
    """A train split with bags of these sizes."""
    rng = random.Random(0)
    labels = ("NA" if rng.random() < NA_SHARE else f"relation{rng.randrange(RELATIONS)}" for _ in sizes)
    return import_bags(
        ((label, rng.sample(sentences, size)) for label, size in zip(labels, sizes, strict=True)), folder
    )


def import_bags(bags: Iterable[Bag], folder: Path) -> StoredDataset:
    """Import a train split, as users import theirs."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "train.txt").open("w", encoding="utf-8") as file:
        for number, (relation, sentences) in enumerate(bags):
            for sentence in sentences:
                ends = {end[0]: {"id": f"{end[0]}{number}", "pos": sentence[end]} for end in ("head", "tail")}
                for entity in ends.values():
                    entity["name"] = sentence["text"][slice(*entity["pos"])]
                line = {"text": sentence["text"], "language": sentence["language"], "relation": relation} | ends
                file.write(f"{json.dumps(line)}\n")
    import_dataset(ImportSettings(train=folder / "train.txt", out=folder / "dataset"))
    return StoredDataset(folder / "dataset")


def bag_sizes(bags: int) -> list[int]:
    """Geometric, with the mean of DiS-ReX."""
    rng, sizes = random.Random(0), [1] * bags
    for bag in range(bags):
        while rng.random() > 1 / SENTENCES_PER_BAG:
            sizes[bag] += 1
    return sizes
