"""The formats of a knowledge base, and how each is recognised."""

import functools
import re
from pathlib import Path

from ...common.files import open_bytes, plain_suffix
from ..readers.pieces import Format, first_line
from .excel import excel_sheets
from .json_ld import JSON_LD
from .json_rows import json_sheets
from .rdf_xml import RDF_XML
from .settings import KbSettings
from .sheet_reading import read_delimited, sheet_format
from .sparql_results import json_results, tsv_results, xml_results
from .statements import Statement
from .triples import N_TRIPLES
from .turtle import TURTLE
from .wikidata import WIKIDATA

_GRAPHS = {"n-triples": N_TRIPLES, "turtle": TURTLE, "rdf-xml": RDF_XML, "json-ld": JSON_LD, "wikidata": WIKIDATA}
_SHEETS = {
    "excel": excel_sheets,
    "json": json_sheets,
    "sparql-tsv": tsv_results,
    "sparql-json": json_results,
    "sparql-xml": xml_results,
}

_START_BYTES = 2**16
_XML = r"\A<([?!]|[\w:.-]+\s+xml)"
_JSON = r"\A[\[{]"
# DBpedia's .ttl files are N-Triples, which many workers can read at once. So Turtle is known by what N-Triples lacks.
_TURTLE = r"""(?imx)
    ^[ \t]*@?(prefix\s+\S*:|base)\s*<       # a directive
    | ^<\S*>\s+a\s                          # the word `a`
    | ^<\S*>\s+<\S*>\s+<\S*>\s*[;,]          # a list of objects or predicates
    | ^[<\ \t].*;[ \t\r]*\n                 # a statement that goes on
    | ^<[^\s>]*>[ \t\r]*\n[ \t]+<            # a subject on a line of its own
"""
# The first pattern that the start of a file holds gives its format.
_SIGNS = {
    "sparql-tsv": r"\A\?\w+\t\?",
    "sparql-xml": rf"\A(?={_XML})(?s:.*)<(\w+:)?sparql\s",
    "rdf-xml": _XML,
    "json-ld": rf'{_JSON}(?s:.*)"@(context|graph|id)"\s*:',
    "sparql-json": rf'{_JSON}(?s:.*)"(vars|bindings)"\s*:\s*\[',
    "wikidata": rf'{_JSON}(?s:.*)"(labels|claims|lemmas)"\s*:\s*\{{',
    "json": _JSON,
    "turtle": _TURTLE,
    "n-triples": r"\A([<#_]|\Z)",
}


def kb_format(path: Path, settings: KbSettings) -> Format[Statement]:
    name = settings.kb_format or _recognise(path)
    if name in _GRAPHS:
        return _GRAPHS[name]
    named = settings.named_columns()
    if name in _SHEETS:
        return sheet_format(_SHEETS[name], named)
    return Format(functools.partial(read_delimited, named=named), None)


def start_of(path: Path) -> str:
    """The start of a file, for its signs. XML may be in any encoding, so only its reader can refuse the bytes."""
    with open_bytes(path) as file:
        return file.read(_START_BYTES).decode("utf-8-sig", "replace").lstrip()


def _recognise(path: Path) -> str:
    suffix = plain_suffix(path)
    if suffix in (".xlsx", ".xlsm"):
        return "excel"
    start = start_of(path)
    name = next((name for name, sign in _SIGNS.items() if re.search(sign, start)), "table")
    if suffix in (".csv", ".tsv") and name != "sparql-tsv":
        return "table"
    if name == "table":
        first_line(path)  # refuses an archive
        return {".nt": "n-triples", ".ttl": "turtle"}.get(suffix, name)
    return name
