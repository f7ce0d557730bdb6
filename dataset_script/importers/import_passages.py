"""Making the table of passages from those of imported documents."""

from collections.abc import Sequence

from ..alignment.relation_types import frequent_types, relation_types
from ..jobs.database import Database


def assemble_passages(db: Database) -> None:
    """Create the `passages` that the writer reads, in an order that favours none. People labelled every pair."""
    db.execute("""
        CREATE TABLE passages AS
        WITH numbers AS (SELECT map(list(relation), list(label)) AS label_of FROM labels)
        SELECT row_number() OVER (ORDER BY md5('order' || text), position) AS passage, split, text, language, source,
            r.passage.sentences AS sentences, r.passage.entities AS entities,
            list_sort(list_distinct([
                {head: fact.head, relation: label_of[fact.relation], tail: fact.tail} FOR fact IN r.passage.facts
            ])) AS facts,
            []::INTEGER[][] AS unlabelled, r.passage.unsure AS unsure, 1::FLOAT AS weight
        FROM imported r, numbers WHERE r.passage IS NOT NULL
    """)


def entity_types(db: Database, relations: Sequence[str]) -> tuple[list[str], dict[str, list[list[str]]]]:
    """The types that a model is to learn, and those of each relation's heads and tails. `relations` starts with NA."""
    types = frequent_types(db)
    by_label = relation_types(db, {name: label for label, name in enumerate(relations)}, types, from_kb=False)
    return types, {relations[label]: own for label, own in by_label.items()}
