"""Which column is which, in CSV files, workbooks, JSON and Neo4j's files."""

import json
import zipfile

import openpyxl
import pytest
from corpus import facts, write_lines
from small_kbs import kb_facts, kb_names, query_kb

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.dataset_script import StoredDataset
from disrex.dataset_script.kb import KbSettings, excel
from disrex.evaluation.gold_files import read_gold

BORN = {("Ana", "born in", "Bath"), ("Ivo", "born in", "Leeds")}
IN_ORDER = "Ana,born in,Bath\nIvo,born in,Leeds\n"
RELATION_LAST = "Ana,Bath,born in\nIvo,Leeds,born in\n"
ASKS = "does not show which column is which"


@pytest.mark.parametrize(
    "table",
    [
        *(f"{header}\n{IN_ORDER}" for header in ("s,p,o", "?s,?p,?o", "h,r,t", "node1,label,node2", "sLabel,p,oLabel")),
        *(
            f"{header}\n{IN_ORDER}"
            for header in ("Entity 1,Relationship,Entity 2", "head_name,relation_name,tail_name")
        ),
        *(f"{header}\n{RELATION_LAST}" for header in ("from,to,type", "Source,Target,Label", "src,dst,rel_type")),
        *(f"{header}\n{RELATION_LAST}" for header in (":START_ID,:END_ID,:TYPE", "start_id,end_id,type")),
        "edge_id,source,target,type,p\n1,Ana,Bath,born in,0.1\n2,Ivo,Leeds,born in,0.2\n",
        "source,source_label,relation,target\nAna,Person,born in,Bath\nIvo,Person,born in,Leeds\n",
        "head,head_name,relation,tail\nP7,Ana,born in,Bath\nP8,Ivo,born in,Leeds\n",
        "subject_id,subject_label,predicate,object\nex:1,Ana,born in,Bath\nex:2,Ivo,born in,Leeds\n",
        f"from_node,type,to_node\n{IN_ORDER}",
        f"source,destination,type\n{RELATION_LAST}",
        f":START_ID,:END_ID,:TYPE\n{RELATION_LAST}".replace(",", "|"),
    ],
)
def test_a_table_that_shows_its_columns(tmp_path, table):
    assert kb_facts(tmp_path, {"kb.csv": table}) == BORN


def test_a_table_without_a_header_says_how_it_was_read(tmp_path, caplog):
    assert kb_facts(tmp_path, {"kb.csv": IN_ORDER}) == BORN
    assert "kb.csv has no header" in caplog.text


@pytest.mark.parametrize(
    "table",
    [
        f"Person,Beziehung,Ort\n{IN_ORDER}",
        f"Person,Beziehung,Ort\n{IN_ORDER}" * 2,
        f"Person,Place,Link\n{RELATION_LAST}",
        f"0,1,2\n{IN_ORDER}",
        RELATION_LAST,
        f"{RELATION_LAST}Eva,Bath,born in\n",
        "born in,Ana,Bath\nborn in,Ana,Leeds\nborn in,Ivo,York\n",
        "Ana,born in,Bath\n",
        "Source,Target,Type,Weight\nAna,Bath,Directed,1\n",
        "head,tail,label\nAna,Bath,1\nAna,Leeds,0\n",
        "person,relation,company,from,to\nAna,works at,Acme,2001,2004\n",
        "id,name,relation,city\n1,Ana,born in,Bath\n",
        "entity,label\nAna,PER\n",
    ],
)
def test_any_other_table_is_asked_about(tmp_path, table):
    with pytest.raises(UserError, match=ASKS) as asked:
        kb_facts(tmp_path, {"kb.csv": table})
    assert table.partition("\n")[0].replace(",", " | ") in str(asked.value) and "--kb-columns" in str(asked.value)


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (f"Our facts\nPerson,Place,Link\n{RELATION_LAST}", {"head": "person", "relation": "Link", "tail": "Place"}),
        (f"who,relation,where\n{IN_ORDER}", ["head=who", "tail=where"]),
        ("Source,Target,Type,Label\nAna,Bath,Directed,born in\nIvo,Leeds,Directed,born in\n", "relation=Label"),
        (RELATION_LAST, {"head": "1", "relation": "3", "tail": "2"}),
        ("name,age,born in\nAna,3,Bath\nIvo,4,Leeds\nEva,5,\n", ["head=name", "property=born in"]),
    ],
)
def test_the_user_names_the_columns(tmp_path, table, columns):
    aliases = "entity,alias\nAna,Annie\n"
    assert kb_facts(tmp_path, {"kb.csv": table, "aliases.csv": aliases}, kb_columns=columns) == BORN


def test_a_mistyped_column_is_not_passed_over(tmp_path):
    table = "source,type,target,link\nAna,person,Bath,born in\n"
    with pytest.raises(UserError, match="'lnk', which no table has"):
        kb_facts(tmp_path, {"kb.csv": table}, kb_columns="relation=lnk")


@pytest.mark.parametrize("columns", ["Person", "head=", "hed=Person", "head=a,tail=b"])
def test_columns_are_named_by_role(columns):
    with pytest.raises(UserError, match="ROLE=COLUMN"):
        KbSettings(kb_columns=columns)


def test_the_options_reach_build_and_evaluate_and_no_stale_cache_answers(tmp_path, capsys):
    table = write_lines(tmp_path / "kb.dat", ["#who,Place,Link", "Ana,Bath,origin"])
    text = write_lines(tmp_path / "en.txt", ["Ana was born in Bath."])
    build = ["build", "--text", f"en={text}", "--kb", str(table), "--ner", "none", "--min-bags", "1", "--na-share", "0"]
    for head, tail, pair in (("#who", "Place", ("Ana", "Bath")), ("Place", "#who", ("Bath", "Ana"))):
        options = ["--kb-format", "table", "--kb-columns", f"head={head}", "relation=Link", f"tail={tail}"]
        assert main([*build, *options, "--out", str(tmp_path / "out")]) == 0
        assert facts(StoredDataset(tmp_path / "out")) == {pair: ["origin"]}
    found = write_lines(tmp_path / "found.csv", ["head,relation,tail", "Bath,origin,Ana"])
    capsys.readouterr()
    assert main(["evaluate", str(found), "--gold", str(table), "--json", *options]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 1


RECORDS = [
    {"subject": "Ana", "predicate": "born in", "object": "Bath"},
    {"subject": "Ivo", "predicate": "born in", "object": "Leeds", "subject_aliases": ["Ivan", "Ivy"]},
]


@pytest.mark.parametrize("content", [json.dumps(RECORDS, indent=1), "\n".join(map(json.dumps, RECORDS))])
def test_json_records_are_a_table(tmp_path, content):
    assert kb_facts(tmp_path, {"kb.json": content}) == BORN
    assert {"Ivan", "Ivy"} < kb_names(tmp_path, {"kb.json": content})


def test_true_facts_in_json_lines_take_named_columns(tmp_path):
    lines = write_lines(tmp_path / "gold.jsonl", [json.dumps({"who": "Ana", "how": "born in", "where": "Bath"})])
    [fact] = read_gold(lines, KbSettings(kb_columns=["head=who", "relation=how", "tail=where"])).facts.values()
    assert (fact.head.names, fact.relation, fact.tail.names) == (["Ana"], "born in", ["Bath"])


NEO4J = {
    "import": {
        "people.csv": "personId:ID(Person),name:string,:LABEL\n1,Ana,Person\n2,Ivo,Person\n",
        "towns.csv": ":ID(Town){id-type:int},title,:LABEL\n1,Bath,Town\nt2,Leeds,Town\n",
        "born.csv": ":START_ID(Person),year:int,:END_ID(Town),:TYPE\n1,1901,1,born in\n2,1902,t2,born in\n",
    },
    "apoc": {
        "all.csv": '"_id","_labels","name","title","_start","_end","_type"\n"0",":Person","Ana","",,,\n'
        '"1",":Person","Ivo","",,,\n"2",":Town","","Bath",,,\n"3",":Town","","Leeds",,,\n'
        ',,,,"0","2","born in"\n,,,,"1","3","born in"\n'
    },
    "nodes and edges": {
        "nodes.csv": "id,label,type\n1,Ana,Person\n2,Ivo,Person\nA3,Bath,Town\n4,Leeds,Town\n",
        "edges.csv": "from,to,type\n1,A3,born in\n2,4,born in\n",
    },
}


@pytest.mark.parametrize("files", NEO4J.values(), ids=NEO4J)
def test_nodes_name_the_ids_of_relationships(tmp_path, files):
    assert kb_facts(tmp_path, files) == BORN
    assert kb_names(tmp_path, files) == {"Ana", "Ivo", "Bath", "Leeds"}
    assert {("Ana", "Person"), ("Bath", "Town")} < query_kb(tmp_path, files, "SELECT name, type FROM entities")


def test_nodes_without_a_column_of_names_are_asked_about(tmp_path):
    files = NEO4J["import"] | {"towns.csv": ":ID(Town),town\n1,Bath\nt2,Leeds\n"}
    with pytest.raises(UserError, match="--kb-columns name=COLUMN"):
        kb_facts(tmp_path, files)
    assert kb_facts(tmp_path, files, kb_columns="name=town") == BORN


def test_two_tables_that_both_count_from_one_are_refused(tmp_path):
    files = {"a.csv": "id,name\n1,Ana\n", "b.csv": "id,name\n1,Bath\n2,Leeds\n", "c.csv": "from,to,type\n1,2,in\n"}
    with pytest.raises(UserError, match="id 1 is given to both 'Ana' and 'Bath'"):
        kb_facts(tmp_path, files)


def save_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook["Sheet"]["XFD1000"] = "a stray cell"
    workbook.save(path)
    return {path.name: None}


def test_every_sheet_of_a_workbook_is_a_table(tmp_path):
    files = save_workbook(
        tmp_path / "kb.xlsx",
        notes=[["Checked in", "May"]],
        facts=[
            ["Births"],
            [],
            [None, "tail", "head_id", "head", "relation"],
            [None, "Bath", 7.0, "Ana", "born in", "?"],
        ],
        more=[["Ivo", "born in", "Leeds"], ["Eva", "born in", 1066]],
        aliases=[["id", "alias"], [7, "Annie"]],
        hidden=[["a", "b", "c"]],
    )
    assert kb_facts(tmp_path, files) == {*BORN, ("Eva", "born in", "1066")}
    assert "Annie" in kb_names(tmp_path, files)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Person", "Link", "Place"], ["Ana", "born in", "Bath"]], f"sheet 'births' {ASKS}"),
        ([["Ana", "born in", "Bath"], ["head", "relation", "tail"]], "sheet 'births', row 1: this row stands above"),
    ],
)
def test_a_doubtful_sheet_is_named(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        kb_facts(tmp_path, save_workbook(tmp_path / "kb.xlsx", births=rows))


def test_a_damaged_or_huge_workbook_is_refused(tmp_path, monkeypatch):
    files = save_workbook(tmp_path / "kb.xlsx", facts=[["head", "relation", "tail"], *BORN])
    with zipfile.ZipFile(tmp_path / "kb.xlsx") as whole, zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name).partition(b"</sheetData>")[0])
    for damaged in ({"cut.xlsx": None}, {"text.xlsx": IN_ORDER}):
        with pytest.raises(UserError, match="is damaged"):
            kb_facts(tmp_path, damaged)
    monkeypatch.setattr(excel, "_MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(UserError, match="which is the limit"):
        kb_facts(tmp_path, files)
