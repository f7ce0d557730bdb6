"""Files that could be misread without a word."""

import bz2

import pytest

from disrex.common.errors import UserError
from disrex.common.files import find_files, open_text
from disrex.dataset_script.documents import read_sentences
from disrex.dataset_script.kb.knowledge_base import open_knowledge_base
from disrex.dataset_script.readers.document import GAP
from disrex.dataset_script.readers.wikitext import render_wikitext


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "kb.csv",
            "head_id,head,relation,tail_id,tail\n1,aspirin,treats,2,gout\n2,heparin,treats,3,stroke\n",
            "id 2 is",
        ),
        ("kb.csv", "drug,relation,disease\naspirin,treats,migraine\n", "which column"),
        ("kb.csv", "\n\nDrug,Disease,Effect\naspirin,migraine,treats\n", "which column"),
        ("kb.csv", "Source,Target,Type,Label\naspirin,gout,Directed,treats\n", "which column"),
        ("kb.csv", "aspirin,treats,gout\nhead,relation,tail\nzinc,treats,colds\n", "line 1: this row stands above"),
        ("kb.csv", "entity,language\naspirin,en\n", "for aliases: entity, alias"),
        ("kb.json", '[{"head": "aspirin"}]', "which column"),
        ("kb.nt.gz", "", "kb.nt.gz is damaged"),
    ],
)
def test_a_doubtful_kb_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message), open_knowledge_base([tmp_path / name], ["en"]):
        pass


@pytest.mark.parametrize(
    "content",
    [
        "subject,type,relationship,object\naspirin,drug,treats,gout\n",
        "source,target,type\naspirin,gout,treats\n",
        "Our facts, as of May, unchecked\nhead,relation,tail\naspirin,treats,gout\n",
    ],
)
def test_the_relation_is_read_from_its_own_column(tmp_path, content):
    (tmp_path / "kb.csv").write_text(content)
    with open_knowledge_base([tmp_path], ["en"]) as kb:
        assert kb.relations == ["treats"]


def test_a_table_of_aliases_can_name_the_entities(tmp_path):
    (tmp_path / "facts.csv").write_text("head,relation,tail\nD1,treats,migraine\n")
    (tmp_path / "names.csv").write_text("id,name,synonyms\nD1,aspirin,ASA\n")
    with open_knowledge_base([tmp_path], ["en"]) as kb:
        assert len(set(kb.aliases["en"].find(["aspirin or ASA"]).entity)) == 1
        assert len(set(kb.aliases["en"].find(["aspirin for migraine"]).entity)) == 2


@pytest.mark.parametrize("second", [b"XX" + bz2.compress(b"two\n")[2:], bytes(100)], ids=["header", "zeros"])
def test_a_lost_bz2_stream_is_not_the_end_of_the_file(tmp_path, second):
    (path := tmp_path / "text.bz2").write_bytes(bz2.compress(b"one\n") + second)
    with pytest.raises(UserError, match="is damaged"), open_text(path) as text:
        text.read()


def test_a_dumps_index_is_not_prose(tmp_path):
    for name in ("enwiki-multistream-index.txt", "text.txt"):
        (tmp_path / name).write_text("600:12:Paris and France\n")
    assert [path.name for path in find_files([tmp_path])] == ["text.txt"]
    with pytest.raises(UserError, match="is not plain"):
        list(read_sentences(tmp_path / "text.txt", "en"))


@pytest.mark.parametrize(
    ("wikitext", "language", "text"),
    [
        ("The {{Unknown ship\n|Victory}} sank.", "en", f"The {GAP} sank."),
        ('They sang "{{foo|x}} now".', "en", f'They sang "{GAP} now".'),
        ("It is 3{{frac|1|2}} miles.", "en", "It is 3 1/2 miles."),
        ("Né le {{1er|janvier|1900}}.", "fr", "Né le 1er janvier 1900."),
    ],
)
def test_a_template_leaves_no_hidden_hole(wikitext, language, text):
    assert render_wikitext(wikitext, language) == text
