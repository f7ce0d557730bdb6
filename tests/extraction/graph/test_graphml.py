import io
from xml.etree import ElementTree

import networkx as nx
import pytest
from made_facts import MARKUP, fact

from disrex.extraction import ExtractSettings, extract, extract_to_file
from disrex.extraction.graph.graphml import write_graphml


def written(*facts):
    file = io.StringIO()
    write_graphml(file, facts)
    return file.getvalue().encode()


def read(*facts):
    return nx.read_graphml(io.BytesIO(written(*facts)), force_multigraph=True)


def test_networkx_reads_types_scores_and_evidence():
    graph = read(
        fact("Berlin", "country", "Germany", 0.75, known=False, tail_id="Q183", entailment=0.5),
        fact("Berlin", "capital", "BRD", known=True, tail_id="Q183", head_type="City", tail_type="Country"),
    )
    assert graph.is_directed() and dict(graph.nodes(data=True)) == {
        "Berlin": {"label": "Berlin", "type": "City"},
        "Germany": {"label": "Germany", "type": "Country", "kb_id": "Q183"},
    }
    first, second = graph["Berlin"]["Germany"].values()
    assert (first["relation"], first["score"], first["known"], first["entailment"]) == ("country", 0.75, False, 0.5)
    assert first["evidence"][first["tail_start"] : first["tail_end"]] == "Germany" and first["document"] == "news.txt"
    assert (second["relation"], second["known"]) == ("capital", True)


def test_namesakes_stay_apart():
    graph = read(
        fact("Paris", "country", "France", head_id="Q90"),
        fact("Paris (2)", "country", "France"),
        fact("Paris", "state", "Texas", head_id="Q830149"),
    )
    assert [graph.nodes[head]["label"] for head in graph.predecessors("Texas")] == ["Paris"] and len(graph) == 5


def test_text_stays_text_and_keeps_its_offsets():
    name = f"'{MARKUP}\n😀"
    [(head, _, edge)] = read(fact(name, MARKUP, "Ulm", before="\x0b\uffff")).edges(data=True)
    assert head == name == edge["evidence"][edge["head_start"] : edge["head_end"]] and edge["relation"] == MARKUP


def test_neo4j_finds_labels_and_types_and_the_nodes_before_the_edges():
    root = ElementTree.fromstring(written(fact("Ulm", "country", "Germany", head_type="dbo:City"), fact("a", "b", "c")))
    *keys, graph = root
    assert len({key.get("id") for key in keys}) == len(keys)
    labels = [element.get("labels") or element.get("label") for element in graph]
    assert labels == [":Entity:dbo_City", ":Entity", ":Entity", ":Entity", "country", "b"]


def test_no_facts_are_an_empty_graph():
    assert len(read()) == 0


@pytest.mark.parametrize("suffix", ["graphml", "html"])
def test_the_command_writes_every_fact_and_keeps_a_file_in_the_way(reading, tmp_path, suffix):
    (text := tmp_path / "news.txt").write_text("Ulm is a town in Germany.\n\nKarl Marx died in London.\n")
    settings = ExtractSettings(reading, text=f"en={text}", out=(out := tmp_path / f"found.{suffix}"))
    extract_to_file(settings)
    extract_to_file(settings)
    evidence = [found["evidence"][0]["text"] for found in extract(ExtractSettings(reading, text=f"en={text}"))]
    assert len(evidence) == 2 and all(sentence in out.read_text(encoding="utf-8") for sentence in evidence)
    assert {path.name for path in tmp_path.iterdir()} == {"news.txt", out.name}

    out.write_text("<html>My own</html>")
    extract_to_file(settings)
    assert (tmp_path / f"found.earlier-1.{suffix}").read_text() == "<html>My own</html>"
