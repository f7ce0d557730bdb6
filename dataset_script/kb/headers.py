"""Which column of a table is which: by a well-known header, or as the user says."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...common.tables import tidy
from .settings import Named

# Headers are compared by `column_key`, and the earliest match counts.
# A head's and a tail's header, and a relation's that is understood only beside them: elsewhere `p` is a p-value.
_FACT_HEADERS = (
    *((head, tail, "") for head in ("head", "subject", "source") for tail in ("tail", "object", "target")),
    ("s", "o", "p"),
    ("h", "t", "r"),
    ("sub", "obj", "pred"),
    ("subj", "obj", "pred"),
    ("item", "value", "prop"),
    ("headentity", "tailentity", ""),
    ("entity1", "entity2", ""),
    ("e1", "e2", "r"),
    ("node1", "node2", ""),
    ("sourcenode", "targetnode", ""),
    ("startnode", "endnode", ""),
    ("fromnode", "tonode", ""),
    ("source", "destination", ""),
    ("src", "dst", ""),
    ("from", "to", ""),
    ("start", "end", ""),
)
_RELATIONS = (
    *("relation", "predicate", "relationship", "rel", "relationtype", "property"),
    *("relationshiptype", "reltype", "edgetype", "edgelabel", "metaedge", "interaction", "predicateid"),
)
_VAGUE_RELATIONS = ("type", "label")
_VAGUE_HEADS = ("source", "from", "start")  # past the third column, these tell where or when a fact holds
_END_DETAILS = {"id": ("id",), "label": ("label",), "aliases": ("aliases", "alias"), "type": ("type",)}
_ENTITY_DETAILS = {
    "alias": ("alias", "aliases", "synonym", "synonyms"),
    "type": ("type", "entitytype", "types"),
    "language": ("language", "lang"),
}

Places = dict[str, int]  # from a role to its column


class RowLayout(NamedTuple):
    """How a row gives a fact, or describes an entity."""

    places: Places
    fixed: Mapping[str, str] = {}  # what holds for all rows, by role
    is_vague: bool = False  # whether the relation's header, such as `type`, often means something else

    @property
    def last_required(self) -> int:
        required = [self.places[role] for role in ("head", "relation", "tail", "entity") if role in self.places]
        return max(required, default=0)


def column_key(name: str) -> str:
    """The same for `?subjectLabel`, `subject_label` and `Subject label`."""
    return re.sub(r"^[?$]|[\s_-]", "", tidy(name).casefold())


def layouts_of(header: Sequence[str], named: Named) -> list[RowLayout]:
    """Empty unless the header says which column is which; several where each of some columns is a relation."""
    columns = _Columns(header, named)
    if "property" in columns.chosen and "head" in columns.chosen:
        return [columns.property_layout(key) for key in map(column_key, named["property"]) if key in columns.keys]
    layout = None if "entity" in columns.chosen else columns.fact_layout()
    layout = layout or columns.entity_layout()
    return [layout] if layout else []


def numbered_layout(named: Named) -> RowLayout | None:
    """For a table without a header, whose columns the user gave by their numbers."""
    places = {role: int(name) - 1 for role, names in named.items() for name in names if name.isdecimal()}
    is_whole = "entity" in places or places.keys() >= {"head", "relation", "tail"}
    return RowLayout(places) if is_whole and min(places.values()) >= 0 else None


class _Columns:
    def __init__(self, header: Sequence[str], named: Named) -> None:
        self.header = header
        self.keys = [column_key(cell) for cell in header]
        self.chosen = self.find({role: map(column_key, names) for role, names in named.items()})

    def find(self, wanted: Mapping[str, Iterable[str]]) -> Places:
        """For each role, the column of the first of its keys that the header has."""
        places = {}
        for role, keys in wanted.items():
            present = [key for key in keys if key and key in self.keys]
            if present:
                places[role] = self.keys.index(present[0])
        return places

    def fact_layout(self) -> RowLayout | None:
        for known_head, known_tail, known_relation in _FACT_HEADERS:
            head = self._end("head", self._chosen_key("head") or known_head)
            tail = self._end("tail", self._chosen_key("tail") or known_tail)
            if not (head and tail):
                continue
            if known_head in _VAGUE_HEADS and "head" not in self.chosen and min(head.values()) > 2:
                continue
            places = head | tail | self.find({"symmetric": ("symmetric", "issymmetric")}) | self._chosen_details()
            relation = self._relation([self._chosen_key("relation"), *_RELATIONS, known_relation])
            if relation:
                return RowLayout(places | relation)
            vague = [self.keys.index(key) for key in _VAGUE_RELATIONS if key in self.keys]
            if len(vague) == 1:
                return RowLayout(places | {"relation": vague[0]}, is_vague=True)
        return None

    def property_layout(self, key: str) -> RowLayout:
        """The column's header is the relation, and its cells are the tails."""
        places = self._end("head", self._chosen_key("head")) | self._end("tail", key) | self._chosen_details()
        written = self.header[self.keys.index(key)]
        return RowLayout(places, {"relation": tidy(written).removeprefix("?")})

    def entity_layout(self) -> RowLayout | None:
        chosen_details = {role: place for role, place in self.chosen.items() if role in _ENTITY_DETAILS}
        details = self.find(_ENTITY_DETAILS) | chosen_details
        known = ["entity", "id", "name", "head"] if "alias" in details else ["entity", "id", "name"]
        key = self._chosen_key("entity") or next((key for key in known if key in self.keys), "")
        if not key:
            return None
        names = [name for name in (self._chosen_key("name"), "name", "label", f"{key}label") if name != key]
        places = details | self.find({"entity": [key], "name": names})
        is_id = key not in ("entity", "name", "head")
        describes = "type" in places or (is_id and "name" in places)
        may_hold_facts = any(key in self.keys for key in (*_RELATIONS, "tail", "object", "target"))
        if "alias" in places or "entity" in self.chosen or (describes and not may_hold_facts):
            return RowLayout(places, {"is_id": "true"} if is_id else {})
        return None

    def _end(self, side: str, key: str) -> Places:
        """The columns of a head or a tail, such as `subject`, `subject_id` and `subjectLabel`."""
        prefixes = (key, side, "subject" if side == "head" else "object")
        wanted = {}
        for detail, endings in _END_DETAILS.items():
            wanted[f"{side}_{detail}"] = [prefix + ending for prefix in prefixes for ending in endings]
        places = self.find(wanted)
        own = self.find({"plain": [key], "name": [f"{key}name"], "id": [f"{key}id"], "label": [f"{key}label"]})
        if "plain" in own and "name" in own and f"{side}_id" not in places:
            return places | {side: own["name"], f"{side}_id": own["plain"]}
        if not own:
            return {}
        best = next(iter(own))
        return places if best == "id" else places | {side: own[best]}

    def _relation(self, keys: Sequence[str]) -> Places:
        for key in filter(None, keys):
            label = f"{key.removesuffix('id')}label"
            places = self.find({"relation": [key, f"{key}name", label], "relation_label": [label]})
            if places:
                return places
        return {}

    def _chosen_key(self, role: str) -> str:
        return self.keys[self.chosen[role]] if role in self.chosen else ""

    def _chosen_details(self) -> Places:
        return {role: place for role, place in self.chosen.items() if role.startswith(("head_", "tail_", "symmetric"))}
