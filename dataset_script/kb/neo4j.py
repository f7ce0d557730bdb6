"""Neo4j's CSV files: those for `neo4j-admin import`, and APOC's export, which has nodes and relationships in one."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...common.delimited import Row
from ...common.errors import UserError
from ...common.tables import tidy
from .headers import column_key
from .settings import Named
from .sheets import Record, Sheet

# Such as `personId:ID(Person)`, in which Person is an ID space: ids count anew in each.
_FIELD = re.compile(r"[^:]*:(ID|LABEL|START_ID|END_ID|TYPE)\s*(?:\(([^)]*)\))?\s*(?:\{.*\})?", re.IGNORECASE)
_APOC_FIELDS = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}
_NAMES = ("name", "title", "label")
_ALIASES = ("alias", "aliases", "synonyms")


class Neo4jHeader:
    def __init__(self, header: Sequence[str], named: Named) -> None:
        self._fields: dict[str, list[int]] = {}
        self._spaces: dict[str, str] = {}
        for place, cell in enumerate(map(tidy, header)):
            if field := _FIELD.fullmatch(cell):
                self._fields.setdefault(field[1].upper(), []).append(place)
                self._spaces[field[1].upper()] = field[2]
            elif cell in _APOC_FIELDS:
                self._fields[_APOC_FIELDS[cell]] = [place]

        labels = self._fields.get("LABEL", [])
        properties = {column_key(cell.partition(":")[0]): n for n, cell in enumerate(header) if n not in labels}

        def places(role: str, known: Sequence[str]) -> list[int]:
            keys = (column_key(name.partition(":")[0]) for name in (*named.get(role, ()), *known))
            return [properties[key] for key in keys if key and key in properties]

        self._names, self._aliases = places("name", _NAMES), places("alias", _ALIASES)
        self._relations = self._fields.get("TYPE") or places("relation", ("relation", "type"))
        self.has_facts = self._fields.keys() >= {"START_ID", "END_ID"} and bool(self._relations)
        # MongoDB's exports also have an `_id`.
        self.has_nodes = "ID" in self._spaces or self._fields.keys() >= {"ID", "LABEL"}

    def records(self, rows: Iterable[Row], sheet: Sheet) -> Iterator[Record]:
        for line, written in rows:
            cells = list(map(tidy, written))
            if self.has_facts and (self._written_id("START_ID", cells) or not self.has_nodes):
                ends = self._end("head", "START_ID", cells) | self._end("tail", "END_ID", cells)
                yield line, ends | {"relation": cells[self._relations[0]]}
            else:
                yield line, self._node(cells, sheet)

    def _node(self, cells: list[str], sheet: Sheet) -> dict[str, str]:
        written = self._written_id("ID", cells)
        if written.isdecimal() and not self._names:
            raise UserError(
                f"{sheet.name} has no column called name, title or label. Say which holds the nodes' names, with "
                "--kb-columns name=COLUMN."
            )
        name = next((cells[place] for place in self._names if cells[place]), "" if written.isdecimal() else written)
        labels = (cells[place].replace(":", ";") for place in self._fields.get("LABEL", ()))
        aliases = (cells[place] for place in self._aliases)
        described = {"name": name, "type": ";".join(labels), "alias": ";".join(aliases)}
        return described | {"entity": self._id("ID", cells), "is_id": "true"}

    def _end(self, side: str, field: str, cells: list[str]) -> dict[str, str]:
        """An id that is no number is also the name, unless a file of nodes gives one."""
        written = self._written_id(field, cells)
        if not self._spaces.get(field):
            return {f"{side}_id": written}
        return {f"{side}_id": self._id(field, cells), side: "" if written.isdecimal() else written}

    def _id(self, field: str, cells: list[str]) -> str:
        written, space = self._written_id(field, cells), self._spaces.get(field)
        return f"{space}:{written}" if space and written and "://" not in written else written

    def _written_id(self, field: str, cells: list[str]) -> str:
        """Several columns may make one id."""
        return "".join(cells[place] for place in self._fields[field])
