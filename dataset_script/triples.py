"""Reading N-Triples into the statements that a build needs."""

import functools
import itertools
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from ..common.errors import UserError
from ..common.files import open_text
from .sentences import clean
from .shards import Counts

logger = logging.getLogger(__name__)

# kind        subject    predicate   object
# label       resource   language    its name       (the language is empty where the KB gives none)
# alias       resource   language    another name
# same        resource               resource
# redirect    resource               its target
# fact        resource   predicate   resource
# raw         resource   predicate   resource       (a fact whose predicate is no relation by default)
# inverse     predicate              predicate      (a symmetric one is its own inverse)
# schema      a class or predicate
STATEMENTS = pa.schema([(name, pa.string()) for name in ("kind", "subject", "predicate", "object")])
Statement = tuple[str, str, str, str]

_BLOCK_LINES = 256
_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_KINDS = {
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": "type",
    "http://dbpedia.org/ontology/wikiPageRedirects": "redirect",
    f"{_SKOS}prefLabel": "label",
    f"{_SKOS}altLabel": "alias",
    f"{_OWL}sameAs": "same",
    f"{_OWL}inverseOf": "inverse",
}
_BOOKKEEPING = re.compile(
    r"https?://(www\.w3\.org/(1999|2000|2002|2004|ns/prov)|purl\.org/dc/terms/subject)"
    r"|.*dbpedia\.org/\w+/(wikiPage|thumbnail)|http://xmlns\.com/foaf/0\.1/(isP|p)rimaryTopic"
)
_SCHEMA_TYPE = re.compile(r"http://www\.w3\.org/.*#\w*(Class|Property|Ontology)")
_DBPEDIA = re.compile(r"https?://([\w-]+\.)?dbpedia\.org/")
_WIKIDATA = re.compile(r"https?://(?:(?:www\.)?wikidata\.org/(?:entity|wiki)|wikidata\.dbpedia\.org/resource)/(Q\d+)")


def read_statements(files: Sequence[Path], counts: Counts) -> Iterator[Statement]:
    for path in files:
        yield from filter(None, map(_statement, _read_triples(path, counts)))


def _read_triples(path: Path, counts: Counts) -> Iterator[Quad]:
    """Published dumps hold a few broken lines, so those are counted and skipped, unless they are the rule."""
    read, broken = 0, []
    with open_text(path) as file:
        lines = ((number, line) for number, line in enumerate(file, start=1) if line.lstrip()[:1] not in ("", "#"))
        while len(broken) <= read and (block := dict(itertools.islice(lines, _BLOCK_LINES))):
            triples = _parse(block.values())
            if not triples:
                singly = {number: _parse([line]) for number, line in block.items()}
                broken += [number for number, parsed in singly.items() if not parsed]
                triples = [parsed[0] for parsed in singly.values() if parsed]
            read += len(triples)
            yield from triples
    if len(broken) > read:
        raise UserError(f"{path}, line {broken[0]}: this is not N-Triples, `<subject> <predicate> <object> .` a line.")
    counts["kb", "triples"] += read
    if broken:
        counts["kb", "skipped: syntax error"] += len(broken)
        logger.warning("%s: skipped %d lines that are not triples, from line %d on.", path, len(broken), broken[0])


def _parse(lines: Collection[str]) -> list[Quad]:
    """One triple for each line, or none at all: leniency lets an unclosed IRI swallow the next line silently."""
    try:
        triples = list(parse("".join(lines), RdfFormat.N_TRIPLES, lenient=True))
    except SyntaxError:
        return []
    return triples if len(triples) == len(lines) else []


def _statement(triple: Quad) -> Statement | None:
    subject, predicate, value = triple.subject, triple.predicate.value, triple.object
    kind = _kind(predicate)
    if kind is None or not isinstance(subject, NamedNode):
        return None
    if kind in ("label", "alias"):
        if isinstance(value, Literal) and (name := clean(value.value)):
            return kind, _resource(subject.value), (value.language or "").partition("-")[0].lower(), name
        return None
    if not isinstance(value, NamedNode):
        return None
    if kind == "type":
        if value.value == f"{_OWL}SymmetricProperty":
            return "inverse", subject.value, "", subject.value
        return ("schema", subject.value, "", "") if _SCHEMA_TYPE.fullmatch(value.value) else None
    if kind == "inverse":
        return kind, subject.value, "", value.value
    if kind == "foreign":
        kind = "raw" if _DBPEDIA.match(subject.value) else "fact"
    return kind, _resource(subject.value), predicate, _resource(value.value)


@functools.cache
def _kind(predicate: str) -> str | None:
    if predicate in _KINDS:
        return _KINDS[predicate]
    if _BOOKKEEPING.match(predicate):
        return None
    if _DBPEDIA.match(predicate):
        return "fact" if "/ontology/" in predicate else "raw"
    return "foreign"  # a relation in the user's own KB, but not in DBpedia


def _resource(iri: str) -> str:
    """One spelling for each resource: a bare Wikidata id, or the IRI without percent escapes."""
    if "wikidata" in iri and (item := _WIKIDATA.fullmatch(iri)):
        return item[1]
    return unquote(iri, errors="backslashreplace") if "%" in iri else iri
