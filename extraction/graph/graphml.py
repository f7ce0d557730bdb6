"""Facts as GraphML, for networkx, Gephi and Neo4j.

Neo4j takes a node's labels and an edge's type from the XML attributes `labels` and `label`. The latter also keeps
Gephi from merging two relations of one pair. networkx reads only the `data` elements.
"""

import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from typing import Any, TextIO
from xml.sax.saxutils import escape, quoteattr

from ...modeling.facts import Fact
from .nodes import Node, Nodes, further_values

_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<!-- Facts that disrex extracted from text -->
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
"""
_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graphml(file: TextIO, facts: Iterable[Fact]) -> None:
    """A node for each entity and an edge for each fact. The edges wait on disk, since readers want the nodes first."""
    nodes, node_keys, edge_keys = Nodes(), _Keys("node"), _Keys("edge")
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as edges:
        for number, fact in enumerate(facts):
            head, tail = nodes.ends_of(fact)
            attributes = {"id": f"e{number}", "source": head.key, "target": tail.key, "label": fact["relation"]}
            edges.write(_element("edge", attributes, edge_keys.data(_edge_values(fact))))
        node_elements = [_node_element(node, node_keys) for node in nodes]

        file.write(_OPENING + node_keys.declarations() + edge_keys.declarations())
        file.write('<graph edgedefault="directed">\n')
        file.writelines(node_elements)
        edges.seek(0)
        shutil.copyfileobj(edges, file)
        file.write("</graph>\n</graphml>\n")


class _Keys:
    """The attributes that nodes or edges have had, each of which the file must declare."""

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._types: dict[str, str] = {}

    def data(self, values: Mapping[str, Any]) -> str:
        elements = []
        for name, value in values.items():
            if value is None:
                continue
            self._types[name] = _TYPES[type(value)]
            text = str(value).lower() if isinstance(value, bool) else escape(str(value))
            elements.append(f'<data key="{self._id(name)}">{text}</data>')
        return "".join(elements)

    def declarations(self) -> str:
        return "".join(
            _element("key", {"id": self._id(name), "for": self._owner, "attr.name": name, "attr.type": kind})
            for name, kind in self._types.items()
        )

    def _id(self, name: str) -> str:
        """Nodes and edges both have a label, and Gephi knows these two ids for them."""
        return f"{self._owner}label" if name == "label" else name


def _node_element(node: Node, keys: _Keys) -> str:
    labels = ":Entity" + (f":{node.type.replace(':', '_')}" if node.type else "")
    values = {"label": node.name, "type": node.type, "kb_id": node.kb_id}
    return _element("node", {"id": node.key, "labels": labels}, keys.data(values))


def _edge_values(fact: Fact) -> dict[str, Any]:
    """With the best evidence. Its source goes by another name, since that of an edge is its head."""
    best = fact["evidence"][0]
    values = {"label": fact["relation"], "relation": fact["relation"], "score": fact["score"], "known": fact["known"]}
    values |= {"evidence": best["text"], "language": best["language"], "document": best.get("source")}
    for end in ("head", "tail"):
        values[f"{end}_start"], values[f"{end}_end"] = best[end]
    return values | further_values(fact)


def _element(name: str, attributes: Mapping[str, str], content: str = "") -> str:
    written = " ".join(f"{key}={quoteattr(value)}" for key, value in attributes.items())
    return _NOT_IN_XML.sub("\ufffd", f"<{name} {written}>{content}</{name}>\n")
