"""Choosing the passages that a dataset keeps, and giving each its mentions and facts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ...common.progress import progress_bar
from ...modeling.facts import Names
from ...modeling.merging import fullest_name, merge, usual_type
from ...modeling.spans import UNLINKED, Mention
from ..jobs.database import Database, scalar
from ..kb.knowledge_base import KnowledgeBase
from ..settings import BuildSettings
from ..storage.configs import passage_features
from ..storage.record import SPLITS
from ..text.document_names import longest
from ..text.mentions import MentionFinder
from .passage_mentions import PassageMentions, could_be_name, weigh_against_ner, with_inner_names
from .reading import stored_aliases, stored_names

# Passages without a fact are kept up to this share of those with one, or up to this number, in each language.
_WITHOUT_FACT_SHARE, _WITHOUT_FACT = 0.25, 200
_AT_ONCE = 512

Row = dict[str, Any]


def assemble_passages(
    db: Database, kb: KnowledgeBase, labels: Mapping[str, int], with_ner: Sequence[str], settings: BuildSettings
) -> None:
    """Create the `passages` that the writer reads. `with_ner` are the languages in which NER has read `linked`."""
    _find_facts(db, labels, settings.split == "pairs")
    _sample(db, settings.max_bags, settings.seed)
    _gather(db, with_ner)
    schema = passage_features(["NA", *labels]).arrow_schema.append(pa.field("split", pa.string()))
    schema = schema.append(pa.field("passage", pa.int64()))
    db.from_arrow(schema.empty_table()).create("passages")
    total = scalar(db, "SELECT count(*) FROM gathered")
    with progress_bar("Labelling", total, "passages") as bar:
        for first in range(1, total + 1, _AT_ONCE):
            chosen = "FROM gathered WHERE passage >= $1 AND passage < $2"
            rows = db.sql(chosen, params=[first, first + _AT_ONCE]).to_arrow_table().to_pylist()
            db.from_arrow(pa.Table.from_pylist(list(_labelled(rows, kb, with_ner)), schema)).insert_into("passages")
            bar.update(len(rows))
    if settings.split == "pairs":
        _hide_later_pairs(db)


def _find_facts(db: Database, labels: Mapping[str, int], by_pairs: bool) -> None:
    """Create `passage_facts`. Where pairs are split, a passage knows none of a later split than its own."""
    db.execute(
        """
        CREATE TABLE passage_facts AS
        WITH labels AS (SELECT unnest($1::TEXT[]) AS predicate, unnest($2::INTEGER[]) AS label)
        SELECT passage, head, tail, label
        FROM passage_entities a JOIN passage_entities b USING (passage)
        JOIN facts ON head = a.entity AND tail = b.entity
        JOIN entities h ON h.entity = head JOIN entities t ON t.entity = tail LEFT JOIN labels USING (predicate)
        WHERE NOT $3 OR list_position($4, pair_split(h.id, t.id)) - 1 <= a.split
        """,
        [list(labels), list(labels.values()), by_pairs, list(SPLITS)],
    )


def _sample(db: Database, cap: int, seed: int) -> None:
    """Create `kept_passages(passage, weight)`, where the weight is 1 over the passage's chance to be kept."""
    db.execute(
        """
        CREATE TABLE kept_passages AS
        WITH labelled AS (
            SELECT DISTINCT passage, language, label FROM passage_facts JOIN found_passages USING (passage)
            WHERE label IS NOT NULL
        ), with_fact AS (
            SELECT passage, max(chance) AS chance
            FROM (SELECT passage, least(1, $1 / count(*) OVER (PARTITION BY language, label)) AS chance FROM labelled)
            GROUP BY passage
        ), without_fact AS (
            SELECT language, greatest($2 * round(sum(chance)), $3) / greatest(1, count(*) - count(chance)) AS chance
            FROM found_passages LEFT JOIN with_fact USING (passage) GROUP BY language
        )
        SELECT passage, 1 / least(1, coalesce(w.chance, o.chance)) AS weight
        FROM found_passages LEFT JOIN with_fact w USING (passage) JOIN without_fact o USING (language)
        WHERE md5_number_lower($4 || text) / pow(2, 64) < coalesce(w.chance, o.chance)
        """,
        [cap, _WITHOUT_FACT_SHARE, _WITHOUT_FACT, str(seed)],
    )


def _gather(db: Database, with_ner: Sequence[str]) -> None:
    """Create `gathered`: the kept passages, in an order that favours none, with their facts and what NER found."""
    db.execute(
        """
        CREATE TABLE gathered AS
        WITH kept AS (FROM found_passages JOIN kept_passages USING (passage)),
        facts AS (
            SELECT passage, list([head, tail, coalesce(label, 0)]) AS facts
            FROM passage_facts SEMI JOIN kept_passages USING (passage) GROUP BY passage
        ), recognised AS (
            SELECT passage, list({start: span[1], names: mentions || unlinked}) AS recognised
            FROM (SELECT passage, language, text, unnest(sentences) AS span FROM kept WHERE language IN $1::TEXT[]) k
            JOIN linked ON linked.language = k.language AND linked.text = k.text[span[1] + 1 : span[2]]
            GROUP BY passage
        )
        SELECT row_number() OVER (ORDER BY md5('order' || text), language) AS passage,
            language, text, source, split, sentences, aliases, names, weight, facts, recognised
        FROM kept LEFT JOIN facts USING (passage) LEFT JOIN recognised USING (passage) ORDER BY 1
        """,
        [list(with_ner)],
    )


def _labelled(rows: Sequence[Row], kb: KnowledgeBase, with_ner: Sequence[str]) -> Iterator[Row]:
    for row in rows:
        names = _names(row)
        found = _mentions(row, list(names), row["language"] in with_ner)
        types = {name[:2]: kind for name, kind in names.items()}
        typed = {mention: types.get(mention[:2]) for mention in found.mentions}
        unclear = {(alias["start"], alias["stop"]) for alias in row["aliases"] if alias["entity"] == UNLINKED}
        entities = merge(row["text"], typed, row["language"], unclear)
        if len(entities) > 1:
            described = _entities_and_facts(row, entities, types, kb)
            yield row | described | {"unsure": found.unsure, "split": SPLITS[row["split"]]}


def _names(row: Row) -> dict[Mention, str | None]:
    """Those that the document brought, or else those that NER found in the sentences that it read."""
    if row["names"] is not None:
        finder = MentionFinder(row["language"], None)
        return finder.among(row["text"], stored_aliases(row["aliases"]), stored_names(row["names"])).mentions
    return {
        Mention(sentence["start"] + name["start"], sentence["start"] + name["stop"], name["entity"]): name["type"]
        for sentence in row["recognised"] or ()
        for name in sentence["names"]
    }


def _mentions(row: Row, names: Sequence[Mention], has_ner: bool) -> PassageMentions:
    sentences = [(start, end) for start, end in row["sentences"]]
    if row["names"] is not None:
        return PassageMentions(longest(sorted(names, key=lambda name: (name.start, -name.end))), [])
    aliases = [alias for alias in stored_aliases(row["aliases"]) if could_be_name(alias, sentences)]
    related: dict[int, set[int]] = {}
    for head, tail, _ in row["facts"] or ():
        related.setdefault(head, set()).add(tail)
        related.setdefault(tail, set()).add(head)
    found = PassageMentions(longest(aliases), [])
    if has_ner:
        read = {sentence["start"] for sentence in row["recognised"] or ()}
        found = weigh_against_ner(row["text"], found.mentions, names, related)
        found.unsure.extend(span for span in sentences if span[0] not in read)
    return with_inner_names(found, aliases, related)


def _entities_and_facts(row: Row, entities: Sequence[Sequence[Mention]], types: Names, kb: KnowledgeBase) -> Row:
    places = {own[0].entity: place for place, own in enumerate(entities) if own[0].entity != UNLINKED}
    known = kb.entities(places)
    described = []
    for own in entities:
        spans = sorted(mention[:2] for mention in own)
        identifier, name, kind = known.get(own[0].entity) or (
            None,
            fullest_name(row["text"], own, row["language"]),
            None,
        )
        kind = kind if kb.has_types else usual_type(types.get(span) for span in spans)
        described.append({"id": identifier, "name": name, "type": kind, "mentions": spans})
    facts = sorted(
        (places[h], label, places[t]) for h, t, label in row["facts"] or () if label and {h, t} <= places.keys()
    )
    named = [{"head": head, "relation": label, "tail": tail} for head, label, tail in facts]
    return {"entities": described, "facts": named, "unlabelled": []}


def _hide_later_pairs(db: Database) -> None:
    db.execute(
        """
        UPDATE passages SET unlabelled = hidden FROM (
            WITH ids AS (
                SELECT passage, split, unnest(entities).id AS id, unnest(range(len(entities))) AS place FROM passages
            )
            SELECT passage, list_sort(list([h.place, t.place])) AS hidden FROM ids h JOIN ids t USING (passage)
            WHERE h.id != t.id AND list_position($1, pair_split(h.id, t.id)) > list_position($1, h.split)
            GROUP BY passage
        ) later WHERE later.passage = passages.passage
        """,
        [list(SPLITS)],
    )
