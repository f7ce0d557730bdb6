"""Writing verified bags as a dataset."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...common.formats import DATASET
from ...common.output import claim
from ...dataset_script import DatasetRecord
from ...dataset_script.jobs import open_database
from ...dataset_script.storage import write_dataset
from ..project.results import VerifiedBag


def write_verified_dataset(
    bags: Sequence[VerifiedBag],
    source: dict[str, Any],
    settings: dict[str, Any],
    statements: dict[str, str],
    folder: Path,
) -> None:
    """`relations` holds the accepted labels and `judged` all that were asked about.

    The sentences and the statements are those that were shown.
    """
    record = DatasetRecord(**source["record"])
    labels = {name: label for label, name in enumerate(record.relations)}
    rows, sentences = [], []
    for bag, (item, verdicts) in enumerate(bags, start=1):
        rows.append(
            {"bag": bag, "split": source["split"], "head_name": item.head, "tail_name": item.tail}
            | {name: item.origin[name] for name in ("head_id", "tail_id")}
            | {"relations": sorted(labels[verdict.item.relation] for verdict in verdicts if verdict.holds) or [0]}
            | {"judged": sorted(labels[verdict.item.relation] for verdict in verdicts)}
        )
        sentences += [
            {"bag": bag, "position": position, "text": text, "language": item.language, "source": origin or ""}
            | {"head_start": head[0], "head_end": head[1], "tail_start": tail[0], "tail_end": tail[1]}
            for position, (text, head, tail, origin) in enumerate(item.sentences)
        ]
    record = dataclasses.replace(
        record,
        origin="verified",
        statements=statements,
        settings=record.settings | settings,  # with the licence and credit, since the text is still the source's
        input_fingerprint=record.content_hash,
        funnel={},
    )
    with claim(folder, DATASET) as output, open_database(output.scratch, threads=1) as db:
        db.from_arrow(pa.Table.from_pylist(rows)).create("bags")
        db.from_arrow(pa.Table.from_pylist(sentences)).create("bag_sentences")
        write_dataset(db, record, output)
