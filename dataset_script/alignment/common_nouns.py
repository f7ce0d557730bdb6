"""Learning from the text which of a knowledge base's names are common nouns.

A thesaurus writes "Hypotension" as it writes "Bath", and only the first is the same thing in lower case. A sentence
that holds both ends of a fact shows how the text writes the things in that fact's roles.
"""

import contextlib
import itertools
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..documents import read_sentences
from ..jobs.database import Database
from ..kb.spellings import OTHER_ROLES, CommonNouns, index_aliases
from ..readers.pieces import InputFile, Piece
from ..text.alias_hashes import Likeness
from ..text.aliases import FIRST_SHARED, AliasIndex

_ENTITIES = 30_000  # those with the most facts
_SENTENCES_AT_ONCE, _MOST_SENTENCES = 4_096, 2**17
_ENOUGH_FACTS = 300
_COMMON_SHARE = 0.3
_LEAST_SHARE = 0.005  # of the facts that were shown; a role with fewer goes by the others

_SHOWN = """
    SELECT predicate, min(h.is_common::INTEGER) AS as_head, min(t.is_common::INTEGER) AS as_tail
    FROM sampled h JOIN sampled t USING (sentence) JOIN facts ON head = h.entity AND tail = t.entity
    GROUP BY head, predicate, tail
"""


def find_common_nouns(
    db: Database, language: str, files: Sequence[InputFile], column: str, scratch: Path
) -> CommonNouns:
    """A role is a common noun's if many of its facts are shown only with the name in lower case or in the plural."""
    db.execute(f"""
        CREATE OR REPLACE TABLE well_known AS SELECT entity FROM (SELECT unnest([head, tail]) AS entity FROM facts)
        GROUP BY entity ORDER BY count(*) DESC, entity LIMIT {_ENTITIES};
        CREATE OR REPLACE TABLE sampled (sentence BIGINT, entity BIGINT, is_common BOOL);
    """)
    aliases = index_aliases(db, language, {OTHER_ROLES: [True, True]}, scratch / f"trial-{language}", "well_known")
    shown, batch = [], []
    with contextlib.closing(_sentences(files, language, column)) as sentences:
        for _ in range(0, _MOST_SENTENCES, _SENTENCES_AT_ONCE):
            batch = list(itertools.islice(sentences, _SENTENCES_AT_ONCE))
            if not batch or len(shown) >= _ENOUGH_FACTS:
                break
            db.execute("DELETE FROM sampled")
            db.from_arrow(_mentions(batch, aliases)).insert_into("sampled")
            shown += db.execute(_SHOWN).fetchall()

    by_role: dict[str, tuple[list[int | None], list[int | None]]] = {}
    for predicate, *ends in shown:
        for evidence, is_common in zip(by_role.setdefault(predicate, ([], [])), ends, strict=True):
            evidence.append(is_common)
    least = _LEAST_SHARE * len(shown)
    overall = _is_common([is_common for _, *ends in shown for is_common in ends], least, False)
    roles = {
        predicate: [_is_common(end, least, overall) for end in ends] for predicate, ends in sorted(by_role.items())
    }
    if not batch:  # no sentence at all shows the other roles
        roles = {predicate: [False, False] for predicate, _ in db.execute("FROM predicates").fetchall()} | roles
    return roles | {OTHER_ROLES: [overall, overall]}


def _is_common(evidence: Sequence[int | None], least: float, otherwise: bool) -> bool:
    telling = [is_common for is_common in evidence if is_common is not None]
    return sum(telling) >= _COMMON_SHARE * len(telling) if len(telling) > least else otherwise


def _sentences(files: Sequence[InputFile], language: str, column: str) -> Generator[str, None, None]:
    """In an order that does not depend on that of the files."""
    for file in sorted(files, key=lambda file: file.digest):
        yield from (sentence.text for sentence in read_sentences(Piece(file), language, Counter(), column))


def _mentions(sentences: Sequence[str], aliases: AliasIndex) -> pa.Table:
    """A capital at the start of a sentence tells nothing."""
    matches = aliases.find(sentences)
    places: Iterable[tuple[int, int, int]] = zip(
        matches.text.tolist(), matches.start.tolist(), matches.end.tolist(), strict=True
    )
    names = [sentences[text][start:end] for text, start, end in places]
    is_capitalised = np.array([name[0].isupper() for name in names], bool)
    is_plural = is_capitalised & (matches.likeness == Likeness.WORD)
    is_common = np.array([name.islower() for name in names], bool) | is_plural
    evidence = pa.array(is_common, mask=~is_common & (matches.start == 0))
    table = pa.table({"sentence": matches.text, "entity": matches.entity, "is_common": evidence})
    return table.filter(matches.entity < FIRST_SHARED)
