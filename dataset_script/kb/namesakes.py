"""Joining the names that a table gives without ids to the entities that they stand for."""

from ..jobs.database import Database

# Short names keep their case: US is not us, and CO is not Co.
_CASELESS = r"""
    CREATE MACRO letters(name) AS length(regexp_replace(name, '\PL', '', 'g'));
    CREATE MACRO caseless(name) AS CASE
        WHEN letters(name) <= 2 OR letters(name) <= 4 AND name = upper(name) AND NOT contains(name, ' ') THEN name
        ELSE replace(lower(name), 'ς', 'σ')
    END
"""


def join_namesakes(db: Database) -> None:
    """Update `resources`, and create `respelled(resource)`: the names that joined another spelling's entity."""
    _join_exact(db)
    _find_bare_names(db)
    _group_spellings(db)
    db.execute("""
        -- An entity with an id leads its group. Else a spelling in a fact does, and not one in capitals if it can.
        CREATE TABLE joined AS
        SELECT entity, first(entity) OVER (
            PARTITION BY key, part ORDER BY NOT has_id, NOT has_label, is_upper, entity
        ) AS leader
        FROM case_groups QUALIFY entity != leader;

        CREATE TABLE respelled AS SELECT resource FROM resources SEMI JOIN joined USING (entity);
        UPDATE resources SET entity = leader FROM joined WHERE joined.entity = resources.entity;
    """)


def _join_exact(db: Database) -> None:
    """A name without an id stands for the one entity that has this name elsewhere in the KB, if there is one."""
    db.execute("""
        UPDATE resources SET entity = namesake FROM (
            SELECT object AS name, min(entity) AS namesake FROM statements JOIN resources ON resource = subject
            WHERE kind = 'label' AND subject != object
                AND object IN (SELECT subject FROM statements WHERE kind = 'named')
                AND object NOT IN (SELECT subject FROM statements WHERE kind = 'key')
            GROUP BY name HAVING min(entity) = max(entity)
        ) WHERE resource = name
    """)


def _find_bare_names(db: Database) -> None:
    """Create `bare_names`, the entities that are no more than a name. A table of aliases may also give ids."""
    db.execute("""
        CREATE TABLE names_without_id AS
        SELECT subject AS resource, bool_or(kind = 'label') AS has_label FROM statements
        WHERE kind IN ('named', 'label', 'id') AND subject IN (SELECT subject FROM statements WHERE kind = 'named')
            AND NOT regexp_matches(subject, '://|^urn:|^Q[0-9]+$')
        GROUP BY subject HAVING NOT bool_or(kind = 'id' OR kind = 'label' AND object != subject);

        CREATE TABLE bare_names AS
        SELECT entity, resource AS name, has_label FROM names_without_id JOIN resources USING (resource)
        WHERE entity NOT IN (SELECT entity FROM resources ANTI JOIN names_without_id USING (resource));
    """)


def _group_spellings(db: Database) -> None:
    """Create `case_groups`, in which the entities with the same `key` and `part` are one."""
    db.execute(_CASELESS)
    db.execute("""
        CREATE TABLE spelled_alike AS
        WITH bare AS (SELECT entity, caseless(name) AS key, has_label, name = upper(name) AS is_upper FROM bare_names),
        -- Where several entities with ids have the name, it stands for none of them.
        identified AS (
            SELECT min(entity) AS entity, caseless(object) AS key FROM statements JOIN resources ON resource = subject
            WHERE kind = 'label' AND lower(object) IN (SELECT lower(name) FROM bare_names)
                AND entity NOT IN (SELECT entity FROM bare_names)
            GROUP BY key HAVING min(entity) = max(entity)
        )
        FROM (SELECT *, false AS has_id FROM bare UNION ALL BY NAME SELECT *, true AS has_id FROM identified)
        QUALIFY count(*) OVER (PARTITION BY key) > 1;

        -- Spellings are one unless they declare types and share none. Then each goes with those of its own types.
        CREATE TABLE case_groups AS
        WITH declared AS (
            SELECT key, entity, list_sort(list(DISTINCT type)) AS own_types
            FROM spelled_alike JOIN resources USING (entity) JOIN typed USING (resource) GROUP BY key, entity
        ), disputed AS (
            SELECT key FROM declared GROUP BY key
            HAVING list_reduce(list(own_types), lambda common, own: list_intersect(common, own)) = []
        )
        SELECT *, CASE WHEN key IN (FROM disputed) THEN own_types END AS part
        FROM spelled_alike LEFT JOIN declared USING (key, entity);
    """)
