"""The formats of `disrex extract`. `--kb` reads CSV and N-Triples back."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TextIO

from pyoxigraph import Literal, NamedNode, Triple

from ..common.tables import write_table
from ..dataset_script.kb import entity_iri, relation_iri
from ..modeling.facts import Fact
from .graph import graphml, page

_COLUMNS = ("head", "relation", "tail", "score", "known", "head_id", "tail_id")
_TYPE_COLUMNS = ("head_type", "tail_type")
_EVIDENCE_COLUMNS = ("evidence", "language", "source", "weight", "head_start", "head_end", "tail_start", "tail_end")
_COMMENT = "# Facts that disrex extracted from text"
_LABEL = NamedNode("http://www.w3.org/2000/01/rdf-schema#label")


def _write_json_lines(file: TextIO, facts: Iterable[Fact], relation_iris: Mapping[str, str]) -> None:
    file.writelines(json.dumps(fact, ensure_ascii=False) + "\n" for fact in facts)


def _write_csv(file: TextIO, facts: Iterable[Fact], relation_iris: Mapping[str, str]) -> None:
    """With each fact's best sentence."""

    def row(fact: Fact) -> list[object]:
        best = fact["evidence"][0]
        cells = [*map(fact.get, _COLUMNS), *map(best.get, ("text", "language", "source", "weight"))]
        cells += [*best["head"], *best["tail"], *map(fact.get, _TYPE_COLUMNS)]
        return [round(cell, 4) if isinstance(cell, float) else cell for cell in cells]

    write_table(file, _COLUMNS + _EVIDENCE_COLUMNS + _TYPE_COLUMNS, map(row, facts))


def _write_triples(file: TextIO, facts: Iterable[Fact], relation_iris: Mapping[str, str]) -> None:
    """With the entities' names, but without scores or evidence, for which a triple has no place."""
    file.write(_COMMENT + "\n")
    for fact in facts:
        head, tail = (entity_iri(fact[f"{end}_id"], fact[end]) for end in ("head", "tail"))
        relation = relation_iri(relation_iris.get(fact["relation"], fact["relation"]))
        triples = [(head, relation, tail), (head, _LABEL, Literal(fact["head"])), (tail, _LABEL, Literal(fact["tail"]))]
        file.writelines(f"{Triple(*triple)} .\n" for triple in triples)


class Writer(NamedTuple):
    write: Callable[[TextIO, Iterable[Fact], Mapping[str, str]], None]
    encoding: str


WRITERS = {
    "jsonl": Writer(_write_json_lines, "utf-8"),
    "csv": Writer(_write_csv, "utf-8-sig"),  # the mark is for Excel
    "nt": Writer(_write_triples, "utf-8"),
    "graphml": Writer(lambda file, facts, _: graphml.write_graphml(file, facts), "utf-8"),
    "html": Writer(lambda file, facts, _: page.write_page(file, facts), "utf-8"),
}
