"""Reading the results of a SPARQL query as a table. As CSV they are one already.

Oxigraph's parser of results is not used, since it refuses the invalid IRIs that DBpedia returns.
"""

from collections.abc import Iterator
from xml.etree import ElementTree

from pyoxigraph import Literal, RdfFormat, parse

from ...common.delimited import Row
from ...common.errors import UserError
from ...common.files import open_bytes
from ..readers.pieces import Piece
from .json_rows import load_json
from .sheets import CellInLanguage, Sheet

_RESULTS = "{http://www.w3.org/2005/sparql-results#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def tsv_results(piece: Piece) -> Iterator[Sheet]:
    yield Sheet(str(piece.path), "line", _tsv_rows(piece))


def json_results(piece: Piece) -> Iterator[Sheet]:
    yield Sheet(str(piece.path), "result", _json_rows(piece))


def xml_results(piece: Piece) -> Iterator[Sheet]:
    yield Sheet(str(piece.path), "result", _xml_rows(piece))


def _cell(kind: str, value: str, language: str | None) -> str:
    if kind == "bnode":
        return ""
    return CellInLanguage(value, language) if language else value


def _tsv_rows(piece: Piece) -> Iterator[Row]:
    width = 0
    with piece.open() as lines:
        for number, line in enumerate(lines, start=1):
            if line.isspace():
                continue
            terms = [term.strip() for term in line.split("\t")]
            width = width or len(terms)
            if len(terms) != width:
                raise UserError(f"{piece.at(number)}: expected {width} columns, but found {len(terms)}.")
            try:
                yield number, list(map(_tsv_cell, terms))
            except SyntaxError:
                raise UserError(f"{piece.at(number)}: an IRI or a text in quotation marks is not closed.") from None


def _tsv_cell(term: str) -> str:
    """Terms are written as in Turtle."""
    if term.startswith("<") and not term.endswith(">"):
        raise SyntaxError
    if not term.startswith('"'):
        return "" if term.startswith("_:") else term
    text = next(parse(f"<a:> <a:> {term} .", RdfFormat.TURTLE, lenient=True)).object
    assert isinstance(text, Literal)
    return _cell("literal", text.value, text.language)


def _json_rows(piece: Piece) -> Iterator[Row]:
    document = load_json(piece)
    try:
        variables = list(map(str, document["head"]["vars"]))
        yield 0, variables
        for number, result in enumerate(document["results"]["bindings"], start=1):
            cells = {name: _cell(t["type"], str(t["value"]), t.get("xml:lang")) for name, t in result.items()}
            yield number, [cells.get(name, "") for name in variables]
    except (LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{piece.path} does not hold the results of a SELECT query ({error!r}).") from None


def _xml_rows(piece: Piece) -> Iterator[Row]:
    """ElementTree opens no external entity, and limits what the file's own expand to."""
    variables: list[str] = []
    number = 0
    with open_bytes(piece.path) as file:
        try:
            for _, element in ElementTree.iterparse(file):
                if element.tag == f"{_RESULTS}head":
                    variables = [variable.get("name", "") for variable in element.iter(f"{_RESULTS}variable")]
                    yield 0, variables
                elif element.tag == f"{_RESULTS}result":
                    cells = {binding.get("name"): _xml_cell(term) for binding in element for term in binding}
                    number += 1
                    yield number, [cells.get(name, "") for name in variables]
                    element.clear()
        except (ElementTree.ParseError, LookupError) as error:  # the second for an unknown encoding
            raise UserError(f"{piece.path} is damaged or cut off, or is not XML: {error}") from None
    if not variables:
        raise UserError(f"{piece.path} does not hold the results of a SELECT query.")
    piece.file.check_unchanged()


def _xml_cell(term: ElementTree.Element) -> str:
    return _cell(term.tag.removeprefix(_RESULTS), term.text or "", term.get(_LANGUAGE))
