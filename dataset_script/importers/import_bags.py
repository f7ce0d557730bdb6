"""Grouping imported sentences into bags."""

from collections.abc import Sequence
from pathlib import Path

from ...common.errors import UserError
from ..jobs.database import Database, allow_memory, scalar, view_files
from ..kb.relation_names import short_names, usual_spellings
from ..storage.record import NA, SPLITS

MAX_BAG_SENTENCES = 100_000
MAX_RELATIONS = 10_000


def group_instances(db: Database, files: Sequence[Path], pairs_apart: bool) -> dict[str, str]:
    """Create the writer's bags from files of `ROWS`. Returns the relations' short names, in label order.

    With `pairs_apart`, a pair has bags only in the earliest split in which it occurs, as in a build.
    """
    view_files(db, "imported", files)
    db.execute("CREATE VIEW instances AS SELECT * EXCLUDE (passage) FROM imported WHERE relation IS NOT NULL")
    rows = scalar(db, "SELECT count(*) FROM instances")
    if not rows:
        raise UserError("No sentence of these documents mentions two entities, so they give no bag.")
    allow_memory(db, rows=rows)
    names = _label(db)
    _key(db)
    if pairs_apart:
        _keep_earliest_split(db)
    _group(db)
    _check_bags(db)
    return names


def _label(db: Database) -> dict[str, str]:
    """Create `labels(relation, label)`."""
    stated = "SELECT relation FROM instances UNION ALL SELECT unnest(passage.facts).relation FROM imported"
    uses = dict(
        db.execute(f"SELECT relation, count(*) FROM ({stated}) WHERE relation != $1 GROUP BY 1", [NA]).fetchall()
    )
    if len(uses) > MAX_RELATIONS:
        raise UserError(f"The input has {len(uses):,} distinct relations. The limit is {MAX_RELATIONS:,}.")
    usual = usual_spellings(uses) | {NA: NA}
    unsorted = short_names(set(usual.values()) - {NA})
    names = dict(sorted(unsorted.items(), key=lambda item: item[1]))
    labels = {relation: label for label, relation in enumerate([NA, *names])}
    db.execute(
        "CREATE TABLE labels AS SELECT unnest($1::TEXT[]) AS relation, unnest($2::INTEGER[]) AS label",
        [list(usual), [labels[relation] for relation in usual.values()]],
    )
    return names


def _key(db: Database) -> None:
    """Create `keyed`. Names alone do not identify a pair, so without ids a bag stays in its sentence or document."""
    db.execute("""
        CREATE TABLE keyed AS
        SELECT * REPLACE (coalesce(split, pair_split(head_id, tail_id)) AS split) FROM (
            SELECT position, split, label, head_name, tail_name, md5_number(language || ' ' || text) AS sentence,
                coalesce(i.head_id, head_name) AS head_id, coalesce(i.tail_id, tail_name) AS tail_id,
                CASE WHEN i.head_id IS NULL OR i.tail_id IS NULL
                THEN coalesce(own_bag, concat_ws(' ', head_start, tail_start, sentence)) ELSE '' END AS single
            FROM instances i JOIN labels USING (relation)
        )
    """)


def _keep_earliest_split(db: Database) -> None:
    db.execute(
        """
        CREATE OR REPLACE TABLE keyed AS FROM keyed QUALIFY list_position($1, split)
            = min(list_position($1, split)) OVER (PARTITION BY least(head_id, tail_id), greatest(head_id, tail_id))
        """,
        [list(SPLITS)],
    )


def _group(db: Database) -> None:
    """Create `bags` and `bag_sentences`, in the order of the files."""
    db.execute("""
        CREATE TABLE bags AS
        SELECT row_number() OVER (ORDER BY min(position)) AS bag, split, head_id, tail_id, single,
            arg_min(head_name, position) AS head_name, arg_min(tail_name, position) AS tail_name,
            coalesce(list_sort(list_distinct(list(label) FILTER (label > 0))), [0]) AS relations
        FROM keyed GROUP BY split, head_id, tail_id, single;

        CREATE TABLE firsts AS SELECT bag, min(position) AS position
        FROM keyed JOIN bags USING (split, head_id, tail_id, single) GROUP BY bag, sentence;
        DROP TABLE keyed;

        CREATE TABLE bag_sentences AS
        SELECT bag, position, text, language, source, head_start, head_end, tail_start, tail_end
        FROM instances JOIN firsts USING (position) ORDER BY bag;
    """)


def _check_bags(db: Database) -> None:
    largest = "SELECT bag, count(*) AS size FROM bag_sentences GROUP BY bag ORDER BY size DESC LIMIT 1"
    [(head, tail, size)] = db.execute(
        f"SELECT head_id, tail_id, size FROM ({largest}) JOIN bags USING (bag)"
    ).fetchall()
    if size > MAX_BAG_SENTENCES:
        raise UserError(
            f"The pair {head!r}, {tail!r} has {size:,} sentences, and a bag's limit is {MAX_BAG_SENTENCES:,}. "
            "If these ids are placeholders, leave them out."
        )
