"""Grouping linked sentences into bags."""

from collections.abc import Mapping

from ..jobs.database import Database
from ..jobs.shards import Counts
from ..settings import BuildSettings
from ..storage.record import SPLITS
from ..tallies import Skipped


def find_pairs(db: Database, settings: BuildSettings) -> Counts:
    """Create `pairs` from `occurrences`, numbered in a seeded order."""
    by_documents = settings.split == "documents"
    counts = _keep_earliest_split(db) if by_documents else Counts()
    db.execute(
        """
        CREATE TABLE pairs AS
        SELECT row_number() OVER (ORDER BY pair_hash($1, h.id, t.id), h.id, t.id) AS pair,
            head, tail, languages, CASE WHEN $2 THEN ($3::TEXT[])[split + 1] ELSE pair_split(h.id, t.id) END AS split
        FROM (
            SELECT head, tail, list(DISTINCT language) AS languages, min(split) AS split FROM occurrences GROUP BY ALL
        )
        JOIN entities h ON h.entity = head JOIN entities t ON t.entity = tail
        """,
        [str(settings.seed), by_documents, list(SPLITS)],
    )
    return counts


def _keep_earliest_split(db: Database) -> Counts:
    """A pair keeps only its sentences in the first split in which its entities meet. Counts the lost bags."""
    sizes = "SELECT language, count(DISTINCT (head, tail)) FROM occurrences GROUP BY language"
    before = dict(db.execute(sizes).fetchall())
    db.execute("""
        CREATE TABLE held_out AS SELECT DISTINCT head, tail FROM occurrences WHERE split > 0;
        CREATE TABLE earliest AS
        WITH named AS (FROM passage_entities WHERE split < 2 AND entity IN (SELECT head FROM held_out))
        SELECT head, tail, min(split) AS split FROM (
            SELECT head, tail, split FROM occurrences UNION ALL
            SELECT a.entity, b.entity, a.split FROM named a JOIN named b USING (passage)
        ) SEMI JOIN held_out USING (head, tail) GROUP BY ALL;
        DELETE FROM occurrences o USING earliest e WHERE o.head = e.head AND o.tail = e.tail AND o.split > e.split;
    """)
    after = dict(db.execute(sizes).fetchall())
    return Counts(
        {(language, Skipped.IN_EARLIER_SPLIT): bags - after.get(language, 0) for language, bags in before.items()}
    )


def assemble_bags(db: Database, labels: Mapping[str, int], max_sentences: int, seed: int) -> None:
    """Create the `bags` and `bag_sentences` that the writer reads, from the pairs in `kept`."""
    db.execute(
        """
        CREATE TABLE bags AS
        WITH labels AS (SELECT unnest($1::TEXT[]) AS predicate, unnest($2::INTEGER[]) AS label),
        labelled AS (
            SELECT pair, head, tail, split, list_sort(list(label) FILTER (label IS NOT NULL)) AS relations
            FROM kept JOIN pairs USING (pair) LEFT JOIN facts USING (head, tail) LEFT JOIN labels USING (predicate)
            GROUP BY ALL
        )
        -- Not in the order of `pair`, in which the NA bags that were sampled all come first.
        SELECT row_number() OVER (ORDER BY pair_hash('order', h.id, t.id), h.id, t.id) AS bag, head, tail,
            split, h.id AS head_id, t.id AS tail_id, h.name AS head_name, t.name AS tail_name,
            coalesce(relations, [0]) AS relations
        FROM labelled JOIN entities h ON h.entity = head JOIN entities t ON t.entity = tail
        """,
        [list(labels), list(labels.values())],
    )
    db.execute(
        """
        CREATE TABLE bag_sentences AS
        SELECT bag, row_number() OVER (PARTITION BY bag, s.language ORDER BY md5($1 || text), text) AS position,
            text, s.language, source, head_start, head_end, tail_start, tail_end
        FROM bags JOIN occurrences USING (head, tail) JOIN sentences s USING (sentence)
        QUALIFY position <= $2 ORDER BY bag
        """,
        [str(seed), max_sentences],
    )
