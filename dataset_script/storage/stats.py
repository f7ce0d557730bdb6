"""`disrex stats`: a dataset's statistics (the paper's section 4.1, appendix B and tables 10 to 13).

As in the paper, a bag is one ordered pair in one language. A pair is a row of the config `all`.
"""

import itertools
import math
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...common.machine import available_cores
from ..jobs.database import Database, open_database, scalar
from ..kb.facts import EVIDENT_FACTS, EVIDENT_SHARE
from .loading import StoredDataset
from .record import ALL_LANGUAGES, SPLITS, DatasetRecord

_PAPERS_INVERSES = (("associatedBand", "bandMember"), ("influenced", "influencedBy"), ("predecessor", "successor"))
_OVERLAP_KEYS = {
    "pairs": "SELECT split, (head_id, tail_id) AS key FROM bags",
    "unordered_pairs": "SELECT split, (least(head_id, tail_id), greatest(head_id, tail_id)) AS key FROM bags",
    "sentences": "SELECT split, md5_number(text) AS key FROM bags JOIN bag_sentences USING (bag)",
    "entities": "SELECT split, unnest([head_id, tail_id]) AS key FROM bags",
}


@dataclass(kw_only=True)
class Statistics:
    relations: int  # that have a bag, without NA
    pairs: int
    sentences: int
    bags: int
    positive_bags: int
    multi_label_bags: int
    na_share: float
    average_bag_size: float
    efficiency: float | None  # None with fewer than two relations
    largest_relation: str | None
    largest_relation_share: float | None  # of all the labels but NA
    inverse_relations: list[dict[str, Any]]  # a symmetric relation is paired with itself
    languages: dict[str, dict[str, Any]]  # table 10
    pairs_by_languages: dict[int, int]  # table 11
    bags_by_relation: dict[str, dict[str, int]]  # table 12: relation -> language or `all` -> how many
    sentences_by_relation: dict[str, dict[str, int]]  # table 13
    splits: dict[str, dict[str, int]]
    split_overlap: list[dict[str, Any]]


def dataset_statistics(name: str | Path) -> Statistics:
    """Count a dataset's bags, sentences and relations, as `disrex stats` does.

    Args:
        name: the dataset's folder, or its id on the Hub.

    Returns:
        The totals, and the tables by language, relation and split.

    Example:
        >>> statistics = dataset_statistics("disrex")
        >>> statistics.bags, statistics.na_share, statistics.largest_relation
        (2, 0.5, 'country')
    """
    dataset = StoredDataset(name)
    with tempfile.TemporaryDirectory() as scratch, open_database(Path(scratch), available_cores()) as db:
        db.execute("""
            CREATE TABLE bags (bag BIGINT, split TEXT, head_id TEXT, tail_id TEXT, relations INTEGER[]);
            CREATE TABLE bag_sentences (bag BIGINT, language TEXT, text TEXT);
        """)
        for split in dataset.splits:
            for batch in dataset.arrow_batches(split, bags=2**15):
                first = scalar(db, "SELECT count(*) FROM bags")
                db.register("batch", batch.append_column("bag", pa.arange(first, first + len(batch))))
                db.execute("INSERT INTO bags SELECT bag, $1, head_id, tail_id, relations FROM batch", [split])
                db.execute("""
                    INSERT INTO bag_sentences
                    SELECT bag, s.language, s.text FROM (SELECT bag, unnest(sentences) AS s FROM batch)
                """)
        return measure(db, dataset.record)


def measure(db: Database, record: DatasetRecord) -> Statistics:
    """The statistics of the tables `bags` and `bag_sentences`."""
    db.execute("""
        CREATE OR REPLACE TEMP TABLE language_bags AS SELECT bag, language, size, relations
        FROM (SELECT bag, language, count(*) AS size FROM bag_sentences GROUP BY ALL) JOIN bags USING (bag)
    """)
    languages = _by_language(db)
    total = languages.pop(ALL_LANGUAGES)
    bags, sentences = _by_relation(db, record.relations, [*languages, ALL_LANGUAGES])
    sizes = {name: size for name in record.relations[1:] if (size := bags[name][ALL_LANGUAGES])}
    largest = max(sizes, key=sizes.__getitem__, default=None)
    shared = "SELECT n, count(*) FROM (SELECT count(*) AS n FROM language_bags GROUP BY bag) GROUP BY n"
    splits = record.counts[ALL_LANGUAGES]
    return Statistics(
        **total,
        relations=len(sizes),
        pairs=scalar(db, "SELECT count(*) FROM bags"),
        efficiency=efficiency(sizes.values()),
        largest_relation=largest,
        largest_relation_share=sizes[largest] / sum(sizes.values()) if largest else None,
        inverse_relations=_inverses(db, record),
        languages=languages,
        pairs_by_languages=dict.fromkeys(range(1, len(languages) + 1), 0) | dict(db.execute(shared).fetchall()),
        bags_by_relation=bags,
        sentences_by_relation=sentences,
        splits=splits,
        split_overlap=_overlap(db, [split for split in SPLITS if split in splits]),
    )


def efficiency(class_sizes: Iterable[int]) -> float | None:
    """The normalised entropy of the classes: 1 where all have the same size."""
    sizes = [size for size in class_sizes if size]
    if len(sizes) < 2:
        return None
    total = sum(sizes)
    return -sum(size / total * math.log(size / total) for size in sizes) / math.log(len(sizes))


def _by_language(db: Database) -> dict[str, dict[str, Any]]:
    rows = db.execute(
        """
        SELECT coalesce(language, $1), sum(size), count(*), count(*) FILTER (relations != [0]),
            count(*) FILTER (len(relations) > 1)
        FROM language_bags GROUP BY ROLLUP (language) ORDER BY language
        """,
        [ALL_LANGUAGES],
    ).fetchall()
    return {
        language: {
            "sentences": sentences,
            "bags": bags,
            "positive_bags": positive,
            "multi_label_bags": multi_label,
            "na_share": (bags - positive) / bags,
            "average_bag_size": sentences / bags,
        }
        for language, sentences, bags, positive, multi_label in rows
    }


def _by_relation(db: Database, relations: list[str], columns: list[str]) -> list[dict[str, dict[str, int]]]:
    """The bags, and the sentences. A bag counts under each of its relations."""
    bags, sentences = ({relation: dict.fromkeys(columns, 0) for relation in relations} for _ in range(2))
    for label, language, bag_count, sentence_count in db.execute(
        """
        SELECT label, coalesce(language, $1), count(*), sum(size)
        FROM (SELECT unnest(relations) AS label, language, size FROM language_bags) GROUP BY label, ROLLUP (language)
        """,
        [ALL_LANGUAGES],
    ).fetchall():
        bags[relations[label]][language], sentences[relations[label]][language] = bag_count, sentence_count
    return [bags, sentences]


def _inverses(db: Database, record: DatasetRecord) -> list[dict[str, Any]]:
    """Those that the record or the paper names, and those that the bags show, with the pairs that hold both."""
    rows = db.execute("""
        WITH facts AS (
            SELECT DISTINCT * FROM (SELECT head_id, tail_id, unnest(relations) AS label FROM bags)
            WHERE label > 0 AND head_id != tail_id
        ), sizes AS (SELECT label, count(*) AS size FROM facts GROUP BY label)
        SELECT a.label, b.label, count(*), max(greatest(x.size, y.size))
        FROM facts a JOIN facts b ON a.head_id = b.tail_id AND a.tail_id = b.head_id
        JOIN sizes x ON x.label = a.label JOIN sizes y ON y.label = b.label GROUP BY ALL
    """).fetchall()
    names = record.relations
    reversed_pairs = {(names[a], names[b]): count for a, b, count, _ in rows}
    evident = [(names[a], names[b]) for a, b, count, size in rows if count >= max(EVIDENT_FACTS, EVIDENT_SHARE * size)]
    named = [pair for pair in (*record.inverse_relations, *_PAPERS_INVERSES) if set(pair) <= set(names)]
    return [
        {"relation": one, "inverse": other, "reversed_pairs": reversed_pairs.get((one, other), 0)}
        for one, other in sorted({(min(pair), max(pair)) for pair in (*named, *evident)})
    ]


def _overlap(db: Database, splits: list[str]) -> list[dict[str, Any]]:
    """How many distinct pairs, sentences and entities each two splits share."""
    by_mask = {
        what: db.execute(
            f"""
            SELECT mask, count(*)
            FROM (SELECT bit_or(1 << (list_position($1, split) - 1)) AS mask FROM ({keys}) GROUP BY key) GROUP BY mask
            """,
            [splits],
        ).fetchall()
        for what, keys in _OVERLAP_KEYS.items()
    }
    return [
        {"splits": [splits[a], splits[b]]}
        | {what: sum(n for mask, n in counts if mask >> a & mask >> b & 1) for what, counts in by_mask.items()}
        for a, b in itertools.combinations(range(len(splits)), 2)
    ]
