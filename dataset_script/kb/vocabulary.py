"""What a triple says, by its predicate, whichever format it was read from."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode, Quad

from ...modeling.sentences import clean
from . import counted
from .iris import predicate_of, resource_of, with_http
from .statements import Statement, primary_language

Meaning = Statement | str  # or the reason to skip the triple, from `counted`

_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_FOAF_NAME = "http://xmlns.com/foaf/0.1/name"
_KINDS = {
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": "type",
    "http://dbpedia.org/ontology/wikiPageRedirects": "redirect",
    "http://dbpedia.org/property/redirect": "redirect",  # in old releases
    "http://dbpedia.org/ontology/wikiPageDisambiguates": "ambiguous",
    "http://dbpedia.org/property/disambiguates": "ambiguous",
    "http://www.w3.org/2000/01/rdf-schema#subClassOf": "subclass",
    f"{_SKOS}prefLabel": "label",
    f"{_SKOS}altLabel": "alias",
    f"{_SKOS}hiddenLabel": "alias",
    f"{_SKOS}exactMatch": "same",
    **{_SKOS + name: "borrowed" for name in ("broader", "narrower", "related")},
    **{_SKOS + name: "raw" for name in ("broaderTransitive", "narrowerTransitive")},
    **{f"{_SKOS}{name}Match": "raw" for name in ("broad", "narrow", "related", "close")},
    "http://schema.org/name": "label",
    "http://schema.org/alternateName": "alias",
    "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym": "alias",
    _FOAF_NAME: "label",
    f"{_OWL}inverseOf": "inverse",
}
_BOOKKEEPING = re.compile(
    r"https?://(www\.w3\.org/(1999|2000|2002|2004|ns/prov)|purl\.org/dc/terms/subject)"
    r"|.*dbpedia\.org/\w+/(wikiPage|wikilink|thumbnail)|http://xmlns\.com/foaf/0\.1/(isP|p)rimaryTopic"
)
_SCHEMA_TYPE = re.compile(r"http://www\.w3\.org/.*#\w*(Class|Property|Ontology)")
_DBPEDIA = re.compile(r"https?://([\w-]+\.)?dbpedia\.org/")
_SAME = re.compile(r".*[/#]same_?as", re.IGNORECASE)
# DBpedia borrows these to describe its resources, not to relate them.
_VOCABULARY = re.compile(r"https?://(www\.)?(purl\.org|xmlns\.com|w3\.org|ontologydesignpatterns\.org|georss\.org)/")
# DBpedia repeats its own classes in these, and Place as Location.
_REPEATED_CLASS = re.compile(
    r"https?://(www\.)?(schema\.org|wikidata\.org|wikidata\.dbpedia\.org|umbel\.org|opengis\.net)/"
    r"|http://dbpedia\.org/(class/yago/|ontology/(Location$|Wikidata:))"
)
_DBPEDIA_CLASS = "http://dbpedia.org/ontology/"


def statements_of(triples: Iterable[Quad], tally: Counter[str]) -> Iterator[Statement]:
    for triple in triples:
        tally[counted.TRIPLES] += 1
        meaning = _meaning(triple)
        if isinstance(meaning, str):
            tally[meaning] += 1
        else:
            yield meaning


def literal_meaning(subject: str, predicate: str, text: str, language: str | None) -> Meaning:
    """Of a triple whose object is text."""
    kind, predicate = _kind(predicate)
    if kind is None:
        return counted.BOOKKEEPING
    resource = resource_of(subject)
    is_infobox_text = predicate == _FOAF_NAME and _DBPEDIA.match(resource)
    if kind not in ("label", "alias") or is_infobox_text:
        return counted.LITERAL_VALUE
    name = clean(text)
    return (kind, resource, primary_language(language), name) if name else counted.EMPTY_LABEL


def link_meaning(subject: str, predicate: str, target: str) -> Meaning:
    """Of a triple of three IRIs."""
    kind, predicate = _kind(predicate)
    if kind is None:
        return counted.BOOKKEEPING
    if kind in ("label", "alias"):
        return counted.EMPTY_LABEL
    if kind == "inverse":
        return kind, predicate_of(subject), "", predicate_of(target)
    subject, target = resource_of(subject), resource_of(target)
    if kind == "type":
        return _typing(subject, target)
    if kind == "subclass":
        # Other ontologies lead up to classes so wide that they would make all entities alike.
        is_followed = subject.startswith(_DBPEDIA_CLASS) and target.startswith(_DBPEDIA_CLASS)
        return (kind, subject, "", target) if is_followed else ("schema", subject, "", "")
    if kind == "borrowed":
        kind = "raw" if _DBPEDIA.match(subject) else "fact"
    return kind, subject, predicate, target


def _meaning(triple: Quad) -> Meaning:
    predicate = triple.predicate.value
    if _kind(predicate)[0] is None:
        return counted.BOOKKEEPING
    subject, value = triple.subject, triple.object
    if isinstance(subject, NamedNode) and isinstance(value, NamedNode):
        return link_meaning(subject.value, predicate, value.value)
    if isinstance(subject, NamedNode) and isinstance(value, Literal):
        return literal_meaning(subject.value, predicate, value.value, value.language)
    return counted.BLANK_NODE


def _typing(subject: str, class_iri: str) -> Meaning:
    if class_iri == f"{_OWL}SymmetricProperty":
        return "inverse", subject, "", subject
    if class_iri == f"{_OWL}AsymmetricProperty":
        return "one-way", subject, "", ""
    if _SCHEMA_TYPE.fullmatch(class_iri):
        return "schema", subject, "", ""
    if _DBPEDIA.match(subject) and (_REPEATED_CLASS.match(class_iri) or _VOCABULARY.match(class_iri)):
        return counted.BORROWED_TYPE
    return "instance", subject, "", class_iri


@functools.cache
def _kind(written: str) -> tuple[str | None, str]:
    """The kind of statement that a predicate makes, or None for bookkeeping, and the predicate's usual spelling."""
    predicate = predicate_of(written)
    if with_http(predicate) in _KINDS:
        return _KINDS[with_http(predicate)], predicate
    if _SAME.fullmatch(predicate):
        return "same", predicate
    if _BOOKKEEPING.match(predicate):
        return None, predicate
    if _DBPEDIA.match(predicate):
        return "fact" if "/ontology/" in predicate else "raw", predicate
    return "borrowed" if _VOCABULARY.match(predicate) else "fact", predicate
