"""Between IRIs and the ids and names of entities and relations. All spellings of an IRI become one here."""

import contextlib
import re
import unicodedata
from urllib.parse import quote, unquote

from pyoxigraph import NamedNode

from .relation_names import is_iri

WIKIDATA_PROPERTY = "http://www.wikidata.org/prop/direct/"
ITEM = re.compile(r"Q\d+")

_OWN = "urn:disrex:"  # before an id or a relation that is no IRI
_NEW = f"{_OWN}new:"  # before the name of an entity that has no id
_KEPT = ":/?#@!$&'()*+,;="
_PREFIXES = {
    "wd": "http://www.wikidata.org/entity/",
    "wdt": WIKIDATA_PROPERTY,
    "dbr": "http://dbpedia.org/resource/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}
_PREFIXED = re.compile(rf"({'|'.join(_PREFIXES)}):(\S+)")
_ESCAPE = re.compile(r'\\(["\\])|(?:\\u[0-9A-Fa-f]{4}|\\U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})+')
_ORIGIN = re.compile(r"https?://[^/?#@]*", re.IGNORECASE)
# These publish their IRIs with http, but a browser shows them with https.
_HTTP_ONLY = re.compile(r"https(?=://([\w-]+\.)?(dbpedia\.org|wikidata\.org|w3\.org|purl\.org|xmlns\.com)$)")
_WIKIDATA_ITEM = re.compile(
    r"http://(?:(?:www\.)?wikidata\.org/(?:entity|wiki)|wikidata\.dbpedia\.org/resource)/(Q\d+)"
)
_WIKIDATA_PROPERTY = re.compile(r"http://(?:www\.)?wikidata\.org/(?:entity/|wiki/Property:)(P\d+)")


def iri_in(cell: str) -> str | None:
    """The IRI that a cell holds: bare, in angle brackets, or under a well-known prefix as `wd:Q64` is."""
    if ":" not in cell:
        return None
    if prefixed := _PREFIXED.fullmatch(cell):
        return _PREFIXES[prefixed[1]] + prefixed[2]
    if cell.startswith("<") and cell.endswith(">"):
        cell = cell[1:-1]
    return cell if is_iri(cell) else None


def resource_in(cell: str) -> str:
    """The entity of a cell, which may be an IRI, another id or a name."""
    iri = iri_in(cell)
    return resource_of(iri) if iri else cell


def resource_of(iri: str) -> str:
    """One spelling for each resource: a bare id or name, or the IRI without escapes."""
    if iri.startswith(_NEW):
        return resource_named(unquote(iri.removeprefix(_NEW)))
    if iri.startswith(_OWN):
        return unquote(iri.removeprefix(_OWN), errors="backslashreplace")
    iri = _plain(iri)
    item = "wikidata" in iri and _WIKIDATA_ITEM.fullmatch(iri)
    return item[1] if item else iri


def resource_named(name: str) -> str:
    """An entity that has no id goes by its name, unless that looks like an id: the car Q5 is not Wikidata's Q5."""
    return _NEW + quote(name, "") if is_iri(name) or ITEM.fullmatch(name) else name


def predicate_of(iri: str) -> str:
    predicate = resource_of(iri)
    as_entity = "wikidata" in predicate and _WIKIDATA_PROPERTY.fullmatch(predicate)
    return WIKIDATA_PROPERTY + as_entity[1] if as_entity else predicate


def predicate_in(cell: str) -> str:
    iri = iri_in(cell)
    return predicate_of(iri) if iri else cell


def with_http(iri: str) -> str:
    """For comparing. An id keeps its https, since the user's own graph knows it so."""
    return "http" + iri.removeprefix("https") if iri.startswith("https://") else iri


def entity_iri(entity_id: str | None, name: str) -> NamedNode:
    """What `resource_of` turns back into the same entity."""
    if entity_id is None:
        return NamedNode(_NEW + quote(name, ""))
    return NamedNode(_PREFIXES["wd"] + entity_id) if ITEM.fullmatch(entity_id) else _node(entity_id, _KEPT)


def relation_iri(predicate: str) -> NamedNode:
    return _node(predicate, f"{_KEPT}%")


def _plain(iri: str) -> str:
    """Most IRIs are plain already, so each step is behind a quick test."""
    if "%" in iri:
        iri = unquote(iri, errors="backslashreplace")
    if "\\" in iri:
        iri = _ESCAPE.sub(_unescaped, iri)
    if not iri.isascii():
        iri = unicodedata.normalize("NFC", iri)
    origin = None if iri.startswith("http://dbpedia.org/") else _ORIGIN.match(iri)
    if origin:
        iri = _HTTP_ONLY.sub("http", origin[0].lower()) + iri[origin.end() :]
    return iri.replace("dbpedia.org/page/", "dbpedia.org/resource/", 1)


def _unescaped(escape: re.Match[str]) -> str:
    """Old dumps write a rare character as the two escapes of its UTF-16 surrogates."""
    if escape[1]:
        return escape[1]
    units = escape[0].encode().decode("unicode_escape")
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _node(value: str, kept: str) -> NamedNode:
    if is_iri(value) and not value.startswith(_OWN):
        with contextlib.suppress(ValueError):  # a KB may hold invalid IRIs
            return NamedNode(quote(value, kept))
    return NamedNode(_OWN + quote(value, ""))
