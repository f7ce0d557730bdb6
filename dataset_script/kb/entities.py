"""Fusing a knowledge base's editions into entities."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...common.errors import UserError
from ..jobs.database import Database, scalar
from .entity_types import choose_types, collect_types
from .identifiers import PREFIX_IDS
from .namesakes import join_namesakes
from .statements import EmptyKbError


def fuse_entities(db: Database, languages: Sequence[str]) -> None:
    """From `statements`, create `resources(resource, entity)`, `labels` and `entities(entity, id, name, type)`."""
    _check_keys(db)
    collect_types(db)
    # Nodes are numbered from the best id to the worst, so the smallest node of a group names it.
    db.execute("""
        CREATE TABLE nodes AS
        SELECT resource, is_item, is_redirect, row_number() OVER (
            ORDER BY NOT is_item, is_redirect, CASE WHEN is_item THEN length(resource) END,
                NOT starts_with(resource, 'http://dbpedia.org/'), NOT contains(resource, 'dbpedia.org/'), resource
        )::INTEGER - 1 AS node
        FROM (
            SELECT resource, regexp_full_match(resource, 'Q[0-9]+') AS is_item, bool_or(is_redirect) AS is_redirect
            FROM (
                SELECT subject AS resource, kind = 'redirect' AS is_redirect FROM statements
                WHERE kind NOT IN ('inverse', 'one-way', 'type', 'instance', 'subclass', 'relation')
                UNION ALL
                -- Wikidata links an item to hundreds of editions. Those that the KB says nothing else of are no nodes.
                SELECT object, false FROM statements WHERE kind IN ('redirect', 'fact', 'raw') OR kind = 'same'
                    AND (NOT regexp_full_match(subject, 'Q[0-9]+') OR regexp_full_match(object, 'Q[0-9]+'))
            ) GROUP BY resource
        )
    """)
    links = db.execute("""
        SELECT a.node AS a, b.node AS b FROM statements
        JOIN nodes a ON a.resource = subject JOIN nodes b ON b.resource = object
        WHERE kind IN ('same', 'redirect')
    """).fetchnumpy()
    nodes, items = db.execute("SELECT count(*), count(*) FILTER (is_item) FROM nodes").fetchall()[0]
    entity = _fuse(nodes, items, np.asarray(links["a"]), np.asarray(links["b"]))
    db.register("fused", pa.table({"node": np.arange(nodes, dtype=np.int32), "entity": entity}))
    db.execute("CREATE TABLE resources AS SELECT resource, entity, is_redirect FROM nodes JOIN fused USING (node)")
    join_namesakes(db)
    db.execute("""
        CREATE TABLE labels AS
        SELECT entity, predicate AS language, object AS label,
            is_redirect OR kind = 'alias' OR resource IN (FROM respelled) AS is_secondary
        FROM statements JOIN resources ON resource = subject WHERE kind IN ('label', 'alias') AND subject NOT IN (
            -- An ontology labels its predicates and classes too, but those are no entities unless they have facts.
            (
                SELECT subject FROM statements WHERE kind IN ('schema', 'inverse', 'one-way', 'subclass')
                UNION SELECT object FROM statements WHERE kind IN ('instance', 'subclass')
                UNION SELECT predicate FROM statements
            )
            EXCEPT SELECT unnest([subject, object]) FROM statements WHERE kind = 'fact'
        );
        -- A table of facts cannot tell `D1` from a name. A table of entities has since shown that it is an id.
        DELETE FROM labels USING (
            SELECT entity, subject AS key, list(object) AS names FROM statements JOIN resources ON resource = subject
            WHERE kind = 'key' GROUP BY ALL
        ) keys WHERE labels.entity = keys.entity AND label NOT IN names AND (label = key OR suffix(key, ':' || label));
        -- A table of aliases gives no label for the spelling in its first column.
        INSERT INTO labels SELECT entity, '', name, true FROM (
            SELECT name FROM bare_names SEMI JOIN respelled ON resource = name WHERE NOT has_label
        ) JOIN resources ON resource = name WHERE entity IN (SELECT entity FROM labels WHERE NOT is_secondary);

        CREATE TABLE disambiguations AS
        SELECT entity FROM statements JOIN resources ON resource = subject WHERE kind = 'ambiguous' AND NOT is_redirect;
    """)
    db.unregister("fused")
    if not scalar(db, "SELECT count(*) FROM labels"):
        raise EmptyKbError(
            f"The knowledge base has no rdfs:label or other name in {', '.join(languages)} or in English, so nothing "
            "can be linked. Add its labels to --kb. In RDF, an entity also needs an IRI, which is `@id` in JSON-LD."
        )
    choose_types(db)
    db.execute(
        """
        CREATE TABLE entities AS
        SELECT entity, resource AS id, name, type FROM nodes JOIN (
            SELECT entity,
                min((is_secondary, NOT list_contains($1, language), language != 'en', language, label))[5] AS name
            FROM labels GROUP BY entity
        ) ON entity = node LEFT JOIN chosen_types USING (entity)
        """,
        [list(languages)],
    )


def _check_keys(db: Database) -> None:
    """Two tables of a database both number their rows from 1, which would merge entities."""
    clash = db.execute("""
        SELECT subject, min(object), max(object) FROM statements
        WHERE kind = 'key' AND regexp_full_match(subject, '\\d+')
        GROUP BY subject HAVING count(DISTINCT lower(object)) > 1 ORDER BY subject
    """).fetchone()
    if clash:
        number, one, other = clash
        raise UserError(f"The id {number} is given to both {one!r} and {other!r}. {PREFIX_IDS}")


def _fuse(nodes: int, items: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Each node's entity, given the links a-b. The first `items` nodes are Wikidata items.

    One wrong link between editions would merge two entities, and at scale such links chain. So a node that is linked
    straight to an item belongs to that item, whatever else it is linked to.
    """
    a, b = np.concatenate([a, b]), np.concatenate([b, a])
    entity = np.arange(nodes, dtype=np.int32)
    to_item = b < items
    merged = to_item & (a < items)  # Wikidata links an item that was merged to its successor
    entity = _smallest_in_group(entity, _groups(nodes, a[merged], b[merged]))
    np.minimum.at(entity, a[to_item], entity[b[to_item]])
    free = entity >= items
    inner, border = free[a] & free[b], free[a] & ~free[b]
    group = _groups(nodes, a[inner], b[inner])
    np.minimum.at(entity, a[border], entity[b[border]])
    return _smallest_in_group(entity, group)


def _groups(nodes: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    from scipy.sparse import coo_array  # which extraction without a knowledge base need not wait for
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(a), dtype=bool), (a, b)), shape=(nodes, nodes))
    return connected_components(graph, directed=False)[1]


def _smallest_in_group(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    smallest = np.full_like(values, len(values))
    np.minimum.at(smallest, group, values)
    return smallest[group]


def drop_stray_aliases(db: Database) -> list[str]:
    """Delete and return the aliases of entities with no label and no fact. A mistyped one would give false NA."""
    stray = db.execute("""
        DELETE FROM labels WHERE entity IN (
            SELECT entity FROM (SELECT entity FROM labels GROUP BY entity HAVING bool_and(is_secondary))
            ANTI JOIN facts ON entity = head ANTI JOIN facts AS other ON entity = other.tail
        ) RETURNING label
    """)
    return sorted(label for (label,) in stray.fetchall())
