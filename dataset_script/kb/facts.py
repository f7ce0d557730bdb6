"""The knowledge base's facts between fused entities, completed by symmetric and inverse relations."""

import difflib
import logging
from collections.abc import Sequence

from ...common.errors import UserError
from ..jobs.database import Database
from .iris import predicate_in, with_http
from .relation_names import is_iri, local_name, short_names, spelling_key, usual_spellings
from .statements import EmptyKbError

logger = logging.getLogger(__name__)

# DBpedia's and Wikidata's dumps declare none of these, and often store them one way only.
_KNOWN_SYMMETRIC = ("spouse", "sibling", "relative", "neighboringMunicipality", "twinTown", "P26", "P47", "P3373")
_KNOWN_INVERSES = (
    *((name, name) for name in _KNOWN_SYMMETRIC),
    ("predecessor", "successor"),
    ("previousWork", "subsequentWork"),
    ("influenced", "influencedBy"),
    ("parent", "child"),
    ("P155", "P156"),
    ("broader", "narrower"),
)
_SKOS_RELATED = "http://www.w3.org/2004/02/skos/core#related"
# Two relations are evidently inverse when this share of each one's facts is stored reversed under the other.
EVIDENT_SHARE = 0.5
EVIDENT_FACTS = 5


def collect_facts(db: Database) -> list[tuple[str, str]]:
    """Create `facts(head, tail, predicate)` and `predicates(predicate, is_relation)`; return the inverse pairs."""
    _name_predicates(db)
    db.execute("""
        -- One join at a time, since a query's joins compete for its memory.
        CREATE TABLE with_head AS
        SELECT entity AS head, object, n.predicate FROM statements s JOIN resources ON resource = subject
        JOIN spelled n ON n.written = s.predicate WHERE kind IN ('fact', 'raw');
        CREATE TABLE with_both AS
        SELECT head, entity AS tail, predicate FROM with_head JOIN resources ON resource = object WHERE head != entity;
        CREATE TABLE facts AS SELECT DISTINCT * FROM with_both;
        DROP TABLE with_head;
        DROP TABLE with_both;

        CREATE TABLE predicates AS SELECT predicate, bool_or(is_relation) AS is_relation FROM spelled GROUP BY ALL;
    """)
    relations = [
        predicate for (predicate,) in db.execute("SELECT predicate FROM predicates WHERE is_relation").fetchall()
    ]
    if not db.execute("SELECT 1 FROM facts LIMIT 1").fetchall():
        raise EmptyKbError("The knowledge base has no facts between entities. Add them to --kb.")
    declared, one_way = _declarations(db)
    if _SKOS_RELATED in relations:
        declared.add((_SKOS_RELATED, _SKOS_RELATED))
    guessed = {*_known_inverses(relations), *_evident_inverses(db)}
    pairs = declared | (guessed - {(predicate, predicate) for predicate in one_way})
    db.execute("CREATE TABLE one_way AS SELECT unnest($1::TEXT[]) AS predicate", [sorted(one_way)])
    inverses = sorted(pairs | {(second, first) for first, second in pairs})
    db.execute(
        "CREATE TABLE inverses AS SELECT unnest($1::TEXT[]) AS predicate, unnest($2::TEXT[]) AS inverse",
        [[first for first, _ in inverses], [second for _, second in inverses]],
    )
    db.execute("""
        INSERT INTO facts SELECT tail, head, inverse FROM facts JOIN inverses USING (predicate)
        EXCEPT FROM facts SEMI JOIN inverses USING (predicate);
        INSERT INTO predicates SELECT inverse, bool_or(is_relation) FROM inverses JOIN predicates USING (predicate)
        WHERE inverse NOT IN (SELECT predicate FROM predicates) GROUP BY inverse;
    """)
    return [(first, second) for first, second in inverses if first <= second]


def relation_labels(db: Database) -> dict[str, str]:
    """The names that tables give to predicates, such as `place of birth` to Wikidata's P19."""
    query = "SELECT subject, min(object) FROM statements WHERE kind = 'relation' GROUP BY subject"
    return dict(db.execute(query).fetchall())


def _name_predicates(db: Database) -> None:
    """Create `spelled(written, predicate, is_relation)`. A table's `birthPlace` is the relation of that name."""
    rows = db.execute(
        "SELECT predicate, bool_or(kind = 'fact'), count(*) FROM statements WHERE kind IN ('fact', 'raw') GROUP BY ALL"
    ).fetchall()
    is_relation = {written: default for written, default, _ in rows}
    usual = usual_spellings({written: uses for written, _, uses in rows})
    relations = [written for written in is_relation if is_relation[written] and is_iri(written)]
    names = sorted([*short_names(relations).items(), *short_names(relations, relation_labels(db)).items()])
    iris = {spelling_key(name): iri for iri, name in names} | {name: iri for iri, name in names}
    predicates = [iris.get(written) or iris.get(spelling_key(written)) or usual[written] for written in is_relation]
    db.execute(
        """
        CREATE TABLE spelled AS
        SELECT unnest($1::TEXT[]) AS written, unnest($2::TEXT[]) AS predicate, unnest($3::BOOL[]) AS is_relation
        """,
        [list(is_relation), predicates, list(is_relation.values())],
    )


def _declarations(db: Database) -> tuple[set[tuple[str, str]], set[str]]:
    """The pairs that are declared inverse, and the predicates that are declared not to be symmetric."""
    spelled: dict[str, str] = dict(db.execute("SELECT written, predicate FROM spelled").fetchall())
    inverses: set[tuple[str, str]] = set()
    one_way: set[str] = set()
    query = "SELECT kind, subject, object FROM statements WHERE kind IN ('inverse', 'one-way')"
    for kind, first, second in db.execute(query).fetchall():
        if kind == "inverse":
            inverses.add((spelled.get(first) or first, spelled.get(second) or second))
        else:
            one_way.add(spelled.get(first) or first)
    for predicate in sorted(one_way):
        if (predicate, predicate) in inverses:
            logger.warning("%r is declared both symmetric and not. It is taken for symmetric.", local_name(predicate))
    return inverses, one_way


def _known_inverses(relations: Sequence[str]) -> list[tuple[str, str]]:
    """Within one namespace."""
    named = {}
    for predicate in sorted(relations):
        name = local_name(predicate)
        named[predicate.removesuffix(name), spelling_key(name)] = predicate
    known = {spelling_key(first): spelling_key(second) for first, second in _KNOWN_INVERSES}
    return [
        (predicate, named[namespace, known[key]])
        for (namespace, key), predicate in named.items()
        if (namespace, known.get(key)) in named
    ]


def _evident_inverses(db: Database) -> list[tuple[str, str]]:
    """The share must hold both ways: every capital has a country, but `country` is not the inverse of `capital`."""
    return db.execute(
        """
        WITH sizes AS (
            SELECT predicate, is_relation, count(*) AS size FROM facts JOIN predicates USING (predicate) GROUP BY ALL
        ), reversed AS (
            SELECT a.predicate AS one, b.predicate AS other, count(*) AS size
            FROM facts a JOIN facts b ON a.head = b.tail AND a.tail = b.head GROUP BY ALL
        )
        SELECT one, other FROM reversed JOIN sizes a ON a.predicate = one JOIN sizes b ON b.predicate = other
        WHERE reversed.size >= greatest($1, $2 * a.size, $2 * b.size) AND a.is_relation = b.is_relation
        """,
        [EVIDENT_FACTS, EVIDENT_SHARE],
    ).fetchall()


def choose_predicates(db: Database, wanted: Sequence[str]) -> list[str]:
    """The predicates that `--relations` names, or else all that are relations by default."""
    is_relation: dict[str, bool] = dict(db.execute("FROM predicates").fetchall())
    if not wanted:
        return [predicate for predicate, default in is_relation.items() if default]
    labels = relation_labels(db)
    names = {predicate: (local_name(predicate), labels.get(predicate, predicate)) for predicate in is_relation}
    chosen: list[str] = []
    for name in wanted:
        iri = with_http(predicate_in(name))
        matches = [p for p in is_relation if iri == with_http(p) or name in names[p]]
        matches = matches or [p for p in is_relation if spelling_key(name) in map(spelling_key, names[p])]
        if not matches:
            close = difflib.get_close_matches(name, {labels.get(p) or local_name(p) for p in is_relation})
            hint = f" Did you mean {' or '.join(close)}?" if close else ""
            raise UserError(f"The knowledge base has no relation {name!r}.{hint}")
        chosen += [predicate for predicate in matches if is_relation[predicate]] or matches
    return chosen
