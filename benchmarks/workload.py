"""A dataset with the shape of DiS-ReX (the paper's tables 10 to 13), made of real sentences under random labels."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from disrex.dataset_script import ImportSettings, StoredDataset, import_dataset

LANGUAGES = ("en", "fr", "es", "de")
SENTENCES_PER_BAG = 2.38
NA_SHARE = 0.68
RELATIONS = 36

Sentence = dict[str, Any]  # text, language, head, tail


def read_relx(folder: Path) -> list[Sentence]:
    """The sentences of RELX (Köksal and Özgür 2020), in which both tags hold an entity."""
    tagged = re.compile(r'^\d+\t"(.*)<e1>(.*\S.*)</e1>(.*)<e2>(.*\S.*)</e2>(.*)"\s*$', re.MULTILINE)
    sentences = []
    for language in LANGUAGES:
        for parts in tagged.findall((folder / f"RELX_{language}.txt").read_text(encoding="utf-8")):
            text, spans = "", []
            for part in map(str.strip, parts):
                spans.append([len(text), len(text) + len(part)])
                text += f"{part} "
            sentences.append({"text": text, "language": language, "head": spans[1], "tail": spans[3]})
    return sentences


def make_dataset(sentences: Sequence[Sentence], sizes: Sequence[int], folder: Path) -> StoredDataset:
    """Import a train split with bags of these sizes, as users import theirs."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "train.txt").open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(line)}\n" for line in _lines(sentences, sizes))
    import_dataset(ImportSettings(train=folder / "train.txt", out=folder / "dataset"))
    return StoredDataset(folder / "dataset")


def bag_sizes(bags: int) -> list[int]:
    """Geometric, with the mean of DiS-ReX."""
    rng, sizes = random.Random(0), [1] * bags
    for bag in range(bags):
        while rng.random() > 1 / SENTENCES_PER_BAG:
            sizes[bag] += 1
    return sizes


def _lines(sentences: Sequence[Sentence], sizes: Sequence[int]) -> Iterator[dict[str, Any]]:
    rng = random.Random(0)
    for bag, size in enumerate(sizes):
        relation = "NA" if rng.random() < NA_SHARE else f"relation{rng.randrange(RELATIONS)}"
        for sentence in rng.sample(sentences, size):
            head, tail = {"id": f"h{bag}", "pos": sentence["head"]}, {"id": f"t{bag}", "pos": sentence["tail"]}
            yield {
                "text": sentence["text"],
                "language": sentence["language"],
                "h": head,
                "t": tail,
                "relation": relation,
            }
