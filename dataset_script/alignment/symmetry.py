"""Finding the relations that the text shows both ways, though the knowledge base stores each of their facts one way.

The evidence is the phrase between a fact's two entities. `A interacts with B` is written whichever of them is the
head, while `A treats B` always starts with the head. A wrong guess gives false facts, so every test is strict.
"""

import logging
import re

from ..jobs.database import Database
from ..kb.relation_names import local_name

logger = logging.getLogger(__name__)

_LONGEST_PHRASE = 40  # characters
_FEWEST_LETTERS = 6  # "and", "sowie" and a comma stand both ways between anything
_TELLING_SHARE = 0.5  # of all the pairs that a phrase joins, those in the relation
_RARER_ORDER_SHARE = 0.2  # of a phrase's facts
_FACTS_EACH_WAY = 2
_COVERED_SHARE = 0.1  # of a relation's facts in the text, those in phrases that stand both ways
_FEW_FACTS = 4  # so few may all name the tail first by chance
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_LONGEST_PREPOSITION = 4


def complete_symmetric(db: Database) -> list[tuple[str, str]]:
    """Add the reverse of these relations' facts to `facts`, and return each relation as its own inverse."""
    _find_phrases(db)
    found = sorted(_shown_by_phrases(db) | _shown_by_name(db))
    db.execute(
        """
        INSERT INTO facts SELECT tail, head, predicate FROM facts WHERE predicate IN $1::TEXT[]
        EXCEPT FROM facts WHERE predicate IN $1::TEXT[]
        """,
        [found],
    )
    if found:
        logger.warning(
            "Taken for symmetric, since the text shows them both ways: %s. To overrule that, give the table of facts "
            "a column symmetric, with false in one of the relation's rows.",
            ", ".join(repr(local_name(predicate)) for predicate in found),
        )
    return [(predicate, predicate) for predicate in found]


def _find_phrases(db: Database) -> None:
    """Create `stated`: each fact that holds one way, with each phrase that stands between its entities."""
    db.execute(f"""
        CREATE VIEW phrases AS
        SELECT head, tail, head_start < tail_start AS is_forward,
            trim(lower(text[least(head_end, tail_end) + 1 : greatest(head_start, tail_start)])) AS phrase,
            least(head_start, tail_start) = 0 AND greatest(head_end, tail_end) + 1 >= length(text) AS is_whole_sentence
        FROM occurrences JOIN sentences USING (sentence)
        WHERE greatest(head_start, tail_start) - least(head_end, tail_end) <= {_LONGEST_PHRASE};

        CREATE TABLE undecided_facts AS
        FROM facts SEMI JOIN pairs USING (head, tail) WHERE predicate IN (
            SELECT predicate FROM predicates WHERE is_relation EXCEPT SELECT predicate FROM inverses EXCEPT FROM one_way
        );
        CREATE TABLE stated AS
        SELECT DISTINCT * FROM (FROM undecided_facts EXCEPT SELECT tail, head, predicate FROM undecided_facts)
        JOIN phrases USING (head, tail);
        CREATE TABLE stated_sizes AS SELECT predicate, count(DISTINCT (head, tail)) AS facts FROM stated GROUP BY ALL;
    """)


def _shown_by_phrases(db: Database) -> set[str]:
    """The relations whose telling phrases mostly stand both ways."""
    query = r"""
        WITH orders AS (
            SELECT predicate, phrase, count(DISTINCT (head, tail)) FILTER (is_forward) AS forward,
                count(DISTINCT (head, tail)) FILTER (NOT is_forward) AS backward, forward + backward AS size
            FROM stated GROUP BY predicate, phrase HAVING size > 1
        ), uses AS (
            SELECT phrase, count(DISTINCT (head, tail)) AS uses FROM phrases SEMI JOIN orders USING (phrase)
            WHERE is_forward GROUP BY phrase
        ), telling AS (
            -- A Chinese character says as much as two letters.
            SELECT *, least(forward, backward) >= $rarer_share * size AND length(
                regexp_replace(regexp_replace(phrase, '[^\pL\pM]', '', 'g'), '\p{Han}', 'xx', 'g')
            ) >= $letters AS is_two_way
            FROM orders JOIN uses USING (phrase) WHERE size >= $telling_share * uses
        )
        SELECT predicate FROM telling JOIN stated_sizes USING (predicate) GROUP BY predicate, facts
        HAVING sum(least(forward, backward)) FILTER (is_two_way) >= $each_way
            AND sum(size) FILTER (is_two_way) > greatest(sum(size) / 2, $covered_share * facts)
    """
    limits = {
        "rarer_share": _RARER_ORDER_SHARE,
        "letters": _FEWEST_LETTERS,
        "telling_share": _TELLING_SHARE,
        "each_way": _FACTS_EACH_WAY,
        "covered_share": _COVERED_SHARE,
    }
    return {predicate for (predicate,) in db.execute(query, limits).fetchall()}


def _shown_by_name(db: Database) -> set[str]:
    """The relations whose own name leads from a tail to its head, as the fact itself leads from head to tail.

    A noun does that without being symmetric: `Apple CEO Tim Cook said`. So a name counts only where it is the verb,
    which is when it ends in a preposition or makes a whole sentence with the two entities.
    """
    predicates = [predicate for (predicate,) in db.execute("SELECT predicate FROM stated_sizes").fetchall()]
    words = [_WORD_BREAK.sub(" ", local_name(predicate)).lower().split() for predicate in predicates]
    query = """
        WITH names AS (
            SELECT unnest($predicates::TEXT[]) AS predicate, unnest($names::TEXT[]) AS name,
                unnest($prepositional::BOOL[]) AS is_prepositional
        )
        SELECT predicate, facts, count(DISTINCT (head, tail)) FILTER (is_forward),
            count(DISTINCT (head, tail)) FILTER (NOT is_forward), coalesce(bool_or(h.type != t.type), false)
        FROM stated JOIN names n USING (predicate) JOIN stated_sizes USING (predicate)
        JOIN entities h ON h.entity = head JOIN entities t ON t.entity = tail
        WHERE CASE WHEN is_prepositional THEN ends_with(' ' || phrase, ' ' || n.name)
                AND (is_forward OR regexp_full_match(replace(phrase, n.name, ''), '(\\pL{1,4} )?'))
            ELSE phrase = n.name AND (is_forward OR is_whole_sentence) END
        GROUP BY predicate, facts
    """
    names = {
        "predicates": predicates,
        "names": [" ".join(own) for own in words],
        "prepositional": [len(own) > 1 and len(own[-1]) <= _LONGEST_PREPOSITION for own in words],
    }
    return {predicate for predicate, *evidence in db.execute(query, names).fetchall() if _is_two_way(*evidence)}


def _is_two_way(facts: int, forward: int, backward: int, joins_two_types: bool) -> bool:
    """Where the name only ever stands backward, the table may just have its heads and tails the other way round."""
    if forward + backward < _COVERED_SHARE * facts:
        return False
    if not forward:
        return backward <= _FEW_FACTS and not joins_two_types
    return min(forward, backward) >= _RARER_ORDER_SHARE * (forward + backward)
