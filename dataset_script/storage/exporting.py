"""`disrex export`: from a dataset to OpenNRE lines."""

import bisect
import contextlib
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...common.earlier import keep_file
from ...common.errors import UserError
from ...common.formats import kind_at
from ...common.output import replacing
from ...common.progress import progress_bar
from ..dataset_settings import ExportSettings
from .loading import StoredDataset

EXPORTED_FILES = {"train": "train.txt", "validation": "val.txt", "test": "test.txt"}
_LABELS = "rel2id.json"
_ROLES = {"h": "head", "t": "tail"}


def export_dataset(settings: ExportSettings) -> dict[Path, int]:
    """Write a dataset as OpenNRE lines, as `disrex export` does: a file for each split, and `rel2id.json`.

    Args:
        settings: the dataset, the folder to write, and the form of the lines.

    Returns:
        Each split's file, with its number of lines.

    Example:
        >>> files = export_dataset(ExportSettings("disrex", out="opennre"))
        >>> {file.name: lines for file, lines in files.items()}
        {'train.txt': 2}
    """
    dataset, folder = StoredDataset(settings.dataset, settings.language), Path(settings.out)
    if folder.is_file() or kind_at(folder):
        raise UserError(f"{folder} is a file, a dataset or a model. Choose another folder.")

    record = dataset.record
    labels = [record.relation_iris.get(name, name) for name in record.relations]
    written = dict.fromkeys((folder / EXPORTED_FILES[split] for split in dataset.splits), 0)
    # No file takes its place until all are written.
    with (
        contextlib.ExitStack() as files,
        progress_bar("Writing", sum(map(dataset.size, dataset.splits)), "bags") as bar,
    ):
        for split, path in zip(dataset.splits, written, strict=True):
            partial = files.enter_context(replacing(path, keep_earlier=True))
            with partial.open("w", encoding="utf-8", newline="\n") as file:
                for number, row in enumerate(dataset.rows(split)):
                    # Where the source had no ids, names stand in for them, and must not join its rows into bags.
                    named = (row["head_id"], row["tail_id"]) == (row["head_name"], row["tail_name"])
                    alone = named and record.settings.get("sentence_level")
                    for line in _lines(row, number if alone else None, settings.tokens):
                        # In ASCII, since OpenNRE opens its files in the machine's default encoding.
                        file.writelines(json.dumps(line | {"relation": labels[i]}) + "\n" for i in row["relations"])
                        written[path] += len(row["relations"])
                    bar.update()
        ids = json.dumps({label: number for number, label in enumerate(labels)}, indent=2)
        files.enter_context(replacing(folder / _LABELS, keep_earlier=True)).write_text(ids + "\n", encoding="utf-8")
    for split, name in EXPORTED_FILES.items():
        if split not in dataset.splits and (folder / name).is_file():  # it would pass for a part of this export
            keep_file(folder / name)
            (folder / name).unlink(missing_ok=True)
    return written


def _lines(row: Mapping[str, Any], bag: int | None, tokens: bool) -> Iterator[dict[str, Any]]:
    for sentence in row["sentences"]:
        line = (
            _as_tokens(sentence) if tokens else {"text": sentence["text"], "h": sentence["head"], "t": sentence["tail"]}
        )
        for key, role in _ROLES.items():
            identity = {"id": row[f"{role}_id"]} if bag is None else {}
            mention, name = sentence["text"][slice(*sentence[role])], row[f"{role}_name"]
            names = {"name": mention} | ({} if name == mention else {"entity_name": name})
            line[key] = identity | names | {"pos": line[key]}
        yield (
            line
            | {"language": sentence["language"], "source": sentence["source"]}
            | ({} if bag is None else {"bag": bag})
        )


def _as_tokens(sentence: Mapping[str, Any]) -> dict[str, Any]:
    """Split at white space and at each end of a mention. A mention of nothing but white space is a token."""
    text, spans = sentence["text"], {key: sentence[role] for key, role in _ROLES.items()}
    cuts = sorted({0, len(text), *spans["h"], *spans["t"]})
    tokens: list[tuple[int, str]] = []
    for start, end in itertools.pairwise(cuts):
        words = [(start + word.start(), word[0]) for word in re.finditer(r"\S+", text[start:end])]
        tokens += words or ([(start, " ")] if [start, end] in spans.values() else [])
    starts = [start for start, _ in tokens]
    positions = {key: [bisect.bisect_left(starts, offset) for offset in span] for key, span in spans.items()}
    return {"token": [token for _, token in tokens]} | positions
