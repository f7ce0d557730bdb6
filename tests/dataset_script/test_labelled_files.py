import json
import re

import pytest

from disrex.common import files
from disrex.common.errors import UserError
from disrex.dataset_script.dataset_settings import IMPORT_FORMATS
from disrex.dataset_script.importers import records
from disrex.dataset_script.importers.labelled_files import FORMATS, format_of, read_labelled

TAGGED = '"<e1>Ulm</e1>" is in <e2>Germany</e2>, I think.'
DISTANT = {"sentence": "Ulm is in Germany", "entity1": "Q3012", "entity2": "Q183", "relation": "P17"}
DISTANT |= {"entity1_indices": [0, 3], "entity2_indices": [10, 17], "category": "P17_P131"}


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.txt"):
        (tmp_path / name).write_bytes(content.encode())
        found = read_labelled(tmp_path / name, format_of(tmp_path / name))
        return [(int(re.search(r", line (\d+)", where)[1]), labelled) for where, labelled in found]

    return read


def marked(instance):
    return [instance.text[entity.start : entity.end] for entity in (instance.head, instance.tail)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f'7\t"{TAGGED}"\nin(e1,e2)\n\n\n'),
        ("a.txt", f'\ufeff7\t"{TAGGED}"\r\nin(e1,e2)\r\nComment: <e1> is a town\r\n\r\n'),
        ("a.txt", f"{TAGGED}\nin(e1,e2)"),
        ("a.jsonl", json.dumps({"id": "7", "text": TAGGED, "relation": "in(e1,e2) "})),
        ("a.json", json.dumps([{"sentence": TAGGED, "label": "in(e1,e2)"}], indent=2)),
        ("a.tsv", f"in(e1,e2)\t{TAGGED}\n"),
        ("a.csv", '"in(e1,e2)","' + TAGGED.replace('"', '""') + '"\n'),
        ("a.csv", 'Label;Sentence\nin(e1,e2);"' + TAGGED.replace('"', '""') + '"\n'),
    ],
)
def test_every_form_of_a_tagged_sentence_reads_alike(read, name, content):
    [(_, instance)] = read(content, name)
    assert (instance.text, instance.relation) == ('"Ulm" is in Germany, I think.', "in(e1,e2)")
    assert marked(instance) == ["Ulm", "Germany"]


@pytest.mark.parametrize(
    ("tagged", "text", "mentions"),
    [
        (" <e1> Ulm </e1> is in <e2> Germany </e2> . ", "Ulm is in Germany .", ["Ulm", "Germany"]),
        ("in<e2> Ulm </e2><e1> Germany </e1>, say", "in Ulm Germany, say", ["Germany", "Ulm"]),
        ("<e2>japan</e2>ische <e1>Nikon</e1>", "japanische Nikon", ["Nikon", "japan"]),
        ("<e1>Fest di <e2>Karlovy </e1>Vary</e2>", "Fest di Karlovy Vary", ["Fest di Karlovy", "Karlovy Vary"]),
        ("<e1><e2>Ulm</e2> Minster</e1>", "Ulm Minster", ["Ulm Minster", "Ulm"]),
        ("<e1> 林小河 </e1>是<e2> 周远山 </e2>的妻子", "林小河是周远山的妻子", ["林小河", "周远山"]),
        ("<e1> </e1> left <e2> Ulm </e2>", "  left Ulm", [" ", "Ulm"]),
    ],
)
def test_tags_become_offsets(read, tagged, text, mentions):
    [(_, instance)] = read(f'1\t"{tagged}"\nOther\n')
    assert (instance.text, marked(instance), instance.relation) == (text, mentions, "NA")


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('1\t"<e1>a</e1> <e2>b"\nr', "expected </e2> once"),
        ('1\t"<e1>a</e1> <e1>a</e1> <e2>b</e2>"\nr', "found it 2 times"),
        ('1\t"</e1>a<e1> <e2>b</e2>"\nr', "closes before"),
        ('1\t"no tags"\nr', "expected <e1> and <e2> tags"),
        (f'1\t"{TAGGED}"', "label on the next line"),
        ("a title", "expected a sentence"),
    ],
)
def test_a_faulty_record_does_not_shift_the_next_label(read, record, message):
    (line, error), (_, instance) = read(f'{record}\n\n2\t"{TAGGED}"\nright\n')
    assert line == 1 and message in str(error) and instance.relation == "right"


def test_a_comma_in_an_unnumbered_sentence_makes_no_label(read):
    [(_, instance)] = read("Well, <e1>Ulm</e1> is in <e2>Germany</e2>.\nin(e1,e2)\n")
    assert (instance.text, instance.relation) == ("Well, Ulm is in Germany.", "in(e1,e2)")


def test_an_array_is_read_in_pieces_and_takes_the_category(read, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD", 400)
    content = json.dumps([DISTANT] * 30, indent=4)
    lines, instances = zip(*read(content), strict=True)
    assert lines == tuple(number for number, line in enumerate(content.splitlines(), 1) if line.strip() == "{")
    assert {(i.relation, i.head.id, i.tail.id, *marked(i)) for i in instances} == {
        ("P17_P131", "Q3012", "Q183", "Ulm", "Germany")
    }


@pytest.mark.parametrize("end", ["", ",", ', {"sent', "] []"])
def test_a_cut_or_damaged_array_is_an_error(read, end):
    with pytest.raises(UserError, match=r"a\.txt, line 1: the JSON array is cut off or damaged"):
        read(f"[{json.dumps(DISTANT)}{end}")


@pytest.mark.parametrize(
    ("item", "message"),
    [(json.dumps("x" * 2_500_000), "longer than 1,000,000"), ("[" * 5_000, "nested too deeply")],
    ids=["long", "deep"],
)
def test_an_item_past_a_limit_stops_an_array(read, item, message):
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        read(f"[{json.dumps(DISTANT)},\n{item}]")


def test_an_array_on_one_line_may_be_longer_than_any_other_line(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_RECORD_BYTES", 100_000)
    assert len(read(json.dumps([DISTANT] * 2_000))) == 2_000


def test_an_array_may_hold_the_nan_that_python_writes(read):
    [(_, instance)] = read(json.dumps([DISTANT | {"entity1": float("nan")}]))
    assert (instance.head.id, instance.tail.id) == (None, "Q183")


@pytest.mark.parametrize(
    ("line", "message"),
    [("x" * 2_500_000, "longer than 1,000,000"), ("[" * 5_000, "nested too deeply"), ("1" * 5_000, "JSON object")],
    ids=["long", "deep", "number"],
)
def test_a_line_past_a_limit_is_one_invalid_line(read, line, message):
    _, (number, error), (_, instance) = read("\n".join([json.dumps(DISTANT), line, json.dumps(DISTANT)]))
    assert number == 2 and message in str(error) and instance.head.name == "Ulm"


@pytest.mark.parametrize("tail", [[10, 17], [11, 18]], ids=["composed", "decomposed"])
def test_decomposed_accents_are_composed_whichever_the_offsets_count(read, tail):
    [(_, instance)] = read(json.dumps([DISTANT | {"sentence": "Ulm is i\u0308n\xa0Germany", "entity2_indices": tail}]))
    assert (instance.text, marked(instance)) == ("Ulm is ïn Germany", ["Ulm", "Germany"])


def test_ids_and_keys_as_pandas_and_people_write_them(read):
    entities = {"H": {"id": 7.0, "pos": [0, 1]}, "T": {"id": float("nan"), "pos": [1, 2]}}
    fields = {"Token": ["Ulm", "Germany"], "Sentence": "Ulm, Germany", "Label": "No relation", "Lang": "German"}
    [(_, instance)] = read(json.dumps(entities | fields))
    assert (instance.head.id, instance.tail.id, instance.relation, instance.language) == ("7", None, "NA", "de")
    assert marked(instance) == ["Ulm", "Germany"]


def test_redfm_has_one_faulty_row(shared):
    rows = list(read_labelled(shared / "labelled/redfm-test/test.en.jsonl.gz", "tagged-json"))
    assert len(rows) == 1_235 and sum(isinstance(instance, UserError) for _, instance in rows) == 1


def opennre(head, tail, **fields):
    entities = {"h": {"name": "New York", "pos": head}, "t": {"name": "America", "pos": tail}}
    return json.dumps(entities | fields | {"relation": "country"})


TEXT, TOKENS = "Yesterday, New York was in America.", ["Yesterday", ",", "New", "York", "was", "in", "America", "."]


@pytest.mark.parametrize("spans", [([2, 4], [6, 7]), ([11, 19], [27, 34])], ids=["tokens", "characters"])
def test_with_text_and_tokens_the_names_tell_what_is_counted(read, spans):
    [(_, instance)] = read(opennre(*spans, text=TEXT, token=TOKENS))
    assert marked(instance) == ["New York", "America"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (opennre([2, 4], [6, 7], text=TEXT), "not tokens, bytes"),
        (opennre([3, 5], [7, 8], token=TOKENS), "marks 'York was', which is not its name 'New York'"),
        (opennre([2, 3], [6, 7], token=TOKENS), "marks 'New'"),
        (opennre([2, 4], [6, 8], token=TOKENS), "the tail marks 'America .'"),
        (opennre([0, 9], [27, 34], text=TEXT), "marks 'Yesterday'"),
        (opennre([11, 19], [11, 19], text=TEXT), "not its name 'America'"),
        (opennre([11, 19], [11, 19], text=TEXT).replace('"name": "America", ', ""), "the same mention"),
        (opennre([2, 4], [6, 7], text=TEXT).replace('"name": "New York", ', ""), "not whole words"),
    ],
)
def test_offsets_that_miss_the_names_are_refused(read, line, message):
    assert message in str(read(line)[0][1])


@pytest.mark.parametrize("missing", ["NULL", "<NA>", "#NV", "none", float("nan"), None])
def test_a_placeholder_is_no_id(read, missing):
    entities = {"h": {"id": missing, "name": float("nan"), "pos": [2, 4]}, "t": {"id": "7.0", "pos": [6, 7]}}
    [(_, instance)] = read(json.dumps(entities | {"token": TOKENS, "relation": "country"}))
    assert (instance.head.id, instance.head.name, instance.tail.id) == (None, "New York", "7")


@pytest.mark.parametrize("name", ["new york", "New_York", "NewYork", " Ｎew\xa0York"])
def test_a_name_may_differ_in_case_and_spacing(read, name):
    [(_, instance)] = read(opennre([10, 19], [27, 34], text=TEXT).replace('"New York"', json.dumps(name)))
    assert marked(instance) == ["New York", "America"]


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("林 河 于 2 0 1 3 年 加 入 I B M 。", "林河于2013年加入IBM。"),
        ("東京 と New York の 間 。", "東京とNew Yorkの間。"),
        ("สมชาย เกิด ที่ ตาก", "สมชายเกิดที่ตาก"),
        ("Tokyo ( 東 京 ) is the capital .", "Tokyo ( 東京 ) is the capital ."),
        ("서울은 한국의 수도이다", "서울은 한국의 수도이다"),
    ],
)
def test_unspaced_scripts_gain_no_spaces(read, tokens, text):
    tokens = tokens.split()
    [(_, instance)] = read(json.dumps({"token": tokens, "h": {"pos": [0, 1]}, "t": {"pos": [2, 3]}, "relation": "r"}))
    assert (instance.text, marked(instance)) == (text, [tokens[0], tokens[2]])


WORDS = ["Ana", "Brel", "was", "born", "in", "Bath", "."]
SENTENCE = " ".join(WORDS)
TACRED = {"relation": "born", "token": WORDS, "subj_start": 0, "subj_end": 1, "obj_start": 5, "obj_end": 5}
FEWREL = {"born": [{"tokens": WORDS, "h": ["ana brel", "Q1", [[0, 1]]], "t": ["bath", "Q2", [[5]]]}]}
OFFSETS = "text,relation,head_start,head_end,tail_start,tail_end"


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        (json.dumps([TACRED]), [None, None]),
        (json.dumps(FEWREL), ["Q1", "Q2"]),
        (json.dumps(FEWREL, indent=2), ["Q1", "Q2"]),
        ("Q1\tQ2\tAna_Brel\tBath\tborn\tAna_Brel was born in Bath . ###END###\n", ["Q1", "Q2"]),
        ('"Q1"\t"Q2"\t"Ana_Brel"\t"Bath"\t"born"\t"Ana_Brel was born in Bath ."\t"###END###"\n', ["Q1", "Q2"]),
        (json.dumps({"born": [dict(reversed(FEWREL["born"][0].items()))]}), ["Q1", "Q2"]),
        ("Q1 Q2 ana_brel bath born Ana_Brel was born in Bath . ###END###\n", ["Q1", "Q2"]),
        ("Q1\tQ2\tAna_Brel\tBath\tborn\tAna_Brel was born in Bath .\n", ["Q1", "Q2"]),
        (f"text,label,subj_start,subj_end,obj_start,obj_end\n{SENTENCE},born,0,8,21,25\n", [None, None]),
        (f"text,label,Entity 1,Entity 2\n{SENTENCE},born,Ana Brel,Bath\n", [None, None]),
        (f"{OFFSETS}\n{SENTENCE},born,0,8.0,21,25\n", [None, None]),
        (f"sentence,relation,head,head_offset,tail,tail_offset\n{SENTENCE},born,Ana Brel,0,Bath,21", [None, None]),
        (f"Subject;Subject ID;Object;Label;Text\nAna Brel;Q1;Bath;born;{SENTENCE}\n", ["Q1", None]),
    ],
)
def test_every_format_of_sentences_reads_alike(read, content, ids):
    [(_, instance)] = read(content)
    assert (instance.text, instance.relation, marked(instance)) == (SENTENCE, "born", ["Ana Brel", "Bath"])
    assert [instance.head.id, instance.tail.id] == ids


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps([TACRED | {"obj_end": 7}]), "no span of 7 tokens"),
        (json.dumps([{"subj_start": 0, "token": WORDS}]), "the key 'subj_end'"),
        (json.dumps(FEWREL).replace("[[5]]", "[[4]]"), "marks 'in'"),
        (json.dumps(FEWREL).replace("[[5]]", "5"), "the layout of the format fewrel"),
        ("Q1\tQ2\tAna\tYork\tborn\tAna was born in Bath . ###END###", "'York' is not in the sentence"),
        (f"{OFFSETS}\n{SENTENCE},born,0,7,21,24\n", "not whole words"),
        (f"{OFFSETS}\n{SENTENCE},born,0,8,x,25\n", "whole number, not 'x'"),
        (f"text,label\n{SENTENCE},born\n", "or the columns head and tail"),
    ],
)
def test_a_faulty_sentence_of_any_format_says_why(read, content, message):
    assert message in str(read(content)[0][1])


def test_a_name_without_offsets_is_not_found_inside_the_other(read):
    [(_, instance)] = read("a\tb\tnew_york\tyork\tr\tnew_york is far from york ###END###")
    assert (instance.text, instance.tail.start) == ("new york is far from york", 21)


def test_tacreds_brackets_are_written_out(read):
    [(_, instance)] = read(json.dumps([TACRED | {"token": ["Ana", "Brel", "-LRB-", "of", "old", "Bath", "-RRB-"]}]))
    assert instance.text == "Ana Brel ( of old Bath )"


def test_the_option_offers_every_format():
    assert sorted(IMPORT_FORMATS) == sorted(FORMATS)
