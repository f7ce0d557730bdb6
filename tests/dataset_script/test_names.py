"""Which words of a text a build links: across case and inflection, shared names and short ones, with their types."""

import json

import pytest
from corpus import all_rows, mentions, write_lines

from disrex.dataset_script import BuildSettings, StoredDataset, build

pytestmark = pytest.mark.slow


def built(folder, table, documents, language="en", **settings):
    records = (json.dumps(own if isinstance(own, dict) else {"text": own}) for own in documents)
    text, kb = write_lines(folder / "text.jsonl", list(records)), write_lines(folder / "kb.csv", table)
    usual = {"ner": "none", "min_bags": 0, "na_share": 0.99, "split": "pairs", "workers": 1, "out": folder / "disrex"}
    build(BuildSettings(text=f"{language}={text}", kb=kb, **usual | settings))
    return StoredDataset(folder / "disrex")


def related(dataset):
    return {(row["head_id"], row["tail_id"]): mentions(row) for row in all_rows(dataset) if row["relations"] != [0]}


def linked(dataset):
    return {pair[0] for row in all_rows(dataset) for pair in mentions(row)}


def entities(dataset):
    rows = (row for split in ("train", "validation", "test") for row in dataset.passages(split))
    return [
        (e["id"], e["type"], [row["text"][slice(*m)] for m in e["mentions"]]) for row in rows for e in row["entities"]
    ]


@pytest.mark.parametrize(
    ("language", "fact", "text", "names"),
    [
        ("en", "Clonidine,Hypotension", "We saw clonidine cause hypotension.", ("clonidine", "hypotension")),
        ("en", "lidocaine,seizure", "LIDOCAINE caused seizures.", ("LIDOCAINE", "seizures")),
        ("en", "ASPIRIN,Kidney Injuries", "Then aspirin caused kidney injury.", ("aspirin", "kidney injury")),
        ("ru", "Чехов,Нижний Новгород", "Дом Чехова стоит в Нижнем Новгороде.", ("Чехова", "Нижнем Новгороде")),
        ("ar", "نزار قباني,القاهرة", "عاش نزار قباني بالقاهرة.", ("نزار قباني", "بالقاهرة")),
        ("de", "Goethe,Weimar", "Goethes Haus ist Weimars Stolz.", ("Goethes", "Weimars")),
        ("de", "Aspirin,Kopfschmerz", "Man nimmt Aspirin gegen Kopfschmerzen.", ("Aspirin", "Kopfschmerzen")),
        ("fi", "Nokia,Tampere", "Nokian tehdas on Tampereella.", ("Nokian", "Tampereella")),
        ("ru", "Газпром,Уфа", "Офис Газпрома в Уфе.", ("Газпрома", "Уфе")),
        ("uk", "Львів,Україна", "Львів є містом України.", ("Львів", "України")),
        ("zh", "老舍,北京", "老舍生于北京市。", ("老舍", "北京")),
        ("en", "Beta-Blocker,Psychoses", "A beta blocker caused psychosis.", ("beta blocker", "psychosis")),
        ("en", "Ringo Starr,The Beatles", "Ringo Starr joined the Beatles.", ("Ringo Starr", "the Beatles")),
        ("es", "Ibuprofeno,Úlcera", "El ibuprofeno causa úlceras.", ("ibuprofeno", "úlceras")),
    ],
)
def test_names_match_across_case_and_inflection(tmp_path, language, fact, text, names):
    head, tail = fact.split(",")
    dataset = built(tmp_path, ["head,relation,tail", f"{head},r,{tail}"], [text], language)
    assert related(dataset) == {(head, tail): [names]}


def test_a_proper_name_or_an_acronym_is_not_the_ordinary_word(tmp_path):
    table = ["head,relation,tail", "Ana Brel,born in,Bath", "Clonidine,sold in,US", "Clonidine,induces,Hypotension"]
    text = [
        "Ana Brel was born in Bath.",
        "Ana Brel took a bath, and the Baths closed.",
        "They gave us clonidine, which caused hypotension.",
        "They sell clonidine in the US.",
    ]
    assert linked(built(tmp_path, table, text)) == {"Ana Brel", "Bath", "clonidine", "hypotension", "US"}


@pytest.mark.parametrize(
    ("language", "fact", "texts"),
    [
        ("en", "Sting,The Police", ["Sting joined the Police.", "The police met Sting, who called the police."]),
        ("ar", "أوتاوا,كندا", ["تقع أوتاوا في كندا.", "أوتاوا ليست في بولندا."]),
        ("ko", "한강,부산", ["한강은 부산에서 태어났다.", "한강은 일부 산업을 보았다."]),
        ("de", "Andrea Müller,Ulm", ["Andrea Müller lebt in Ulm.", "Andreas Müller lebt in Ulm."]),
        ("en", "Pierre Curie,Paris", ["Pierre Curie of Paris.", "Marie Curie met Pierre Curie. Curie left Paris."]),
        ("en", "Brian May,London", ["Brian May of London.", "Brian May sings. London was warm last May."]),
        ("en", "Dresden,Saxony", ["Dresden is in Saxony.", "Dresden (DE) is old (Ⅲ-Ⅳ). Saxony (Ⅲ-Ⅳ) is in DE."]),
    ],
)
def test_a_likeness_is_no_name(tmp_path, language, fact, texts):
    dataset = built(tmp_path, ["head,relation,tail", fact.replace(",", ",r,")], texts, language)
    assert {sentence["text"] for row in all_rows(dataset) for sentence in row["sentences"]} == {texts[0]}


def test_an_index_entry_matches_in_its_natural_order_and_a_plural_row_gives_no_false_na(tmp_path):
    table = ["head,relation,tail", 'lidocaine,causes,"Kidney Failure, Acute"', "lidocaine,causes,seizure"]
    text = ["Then lidocaine caused acute kidney failure.", "Then lidocaine caused seizures."]
    dataset = built(tmp_path, [*table, "cocaine,causes,seizures"], text)
    assert related(dataset).keys() == {("lidocaine", "Kidney Failure, Acute"), ("lidocaine", "seizure")}


def test_a_documents_own_abbreviation_comes_before_the_kbs(tmp_path):
    table = ["head,relation,tail,head_aliases", "interferon,treats,multiple sclerosis,", "morphine,treats,pain,MS"]
    dataset = built(tmp_path, table, ["She has multiple sclerosis (MS). We gave interferon for MS."])
    assert related(dataset) == {("interferon", "multiple sclerosis"): [("interferon", "MS")]}


def test_an_unclear_name_has_no_id_in_its_passage_either(tmp_path):
    table = ["head_id,head,relation,tail", "uk,Cambridge,in,England", "us,Cambridge,in,Ohio", "bonn,Bonn,in,Germany"]
    dataset = built(tmp_path, table, ["Cambridge is in England. Cambridge is in Ohio. Cambridge is far from Bonn."])
    assert [id for id, _, names in entities(dataset) if names == ["Cambridge"]] == ["uk", "us", None]


def test_a_shared_name_follows_its_sentence_or_its_document_and_else_gives_no_bag(tmp_path):
    table = ["head_id,head,relation,tail", "uk,Cambridge,in,England", "us,Cambridge,in,Ohio", "us,Cambridge,near,Ulm"]
    table += ["bonn,Bonn,in,Germany"]
    text = [
        "Cambridge is in England. Cambridge is in Ohio.",
        "Ohio is large. Cambridge is not in Germany.",
        "Cambridge is far from Bonn.",
    ]
    bags = {(row["head_id"], row["tail_id"]): row["relations"] != [0] for row in all_rows(built(tmp_path, table, text))}
    assert {pair: own for pair, own in bags.items() if pair[0] in ("uk", "us")} == {
        ("uk", "England"): True, ("us", "Ohio"): True, ("us", "Germany"): False,
    }  # fmt: skip


def test_surnames_and_abbreviations_are_mentions_within_their_document(tmp_path):
    table = ["head,relation,tail", "Ana Brel,born in,Ulm", "Eva Brel,born in,Bonn", "Acme Steel Works,in,New Mexico"]
    text = [
        "Ana Brel sings. Brel was born in Ulm.",
        "Eva Brel paints. But Brel was born in Bonn.",
        "Brel left Ulm.",
        "Ana Brel met Eva Brel. Later, Brel saw Ulm.",
        "The Acme Steel Works (ASW) are old. ASW is in New Mexico. Ulm is not in Mexico.",
    ]
    dataset = built(tmp_path, table, text)
    assert related(dataset) == {
        ("Ana Brel", "Ulm"): [("Brel", "Ulm")],
        ("Eva Brel", "Bonn"): [("Brel", "Bonn")],
        ("Acme Steel Works", "New Mexico"): [("ASW", "New Mexico")],
    }
    assert "Mexico" not in linked(dataset) and ("Ana Brel", None, ["Ana Brel", "Brel"]) in entities(dataset)


def test_types_come_from_the_kb_and_a_place_has_no_surname(tmp_path):
    table = ["head,head_type,relation,tail,tail_type", "Ana Brel,Person,born in,Baja California,Place"]
    dataset = built(tmp_path, table, ["Ana Brel was born in Baja California. Today, Brel lives in California."])
    assert entities(dataset) == [
        ("Ana Brel", "Person", ["Ana Brel", "Brel"]),
        ("Baja California", "Place", ["Baja California"]),
    ]
    assert dataset.record.relation_types == {"born in": [["Person"], ["Place"]]}


@pytest.mark.parametrize("ner", ["auto", "none"])
def test_a_documents_own_spans_are_its_mentions_and_give_the_types(tmp_path, ner):
    spans = [[0, 4, "ORG"], [9, 12, "CITY"], [19, 26, "LAND"]]
    document = {"text": "Acme saw Ulm in in Germany in April.", "spans": spans}
    found = entities(built(tmp_path, ["head,relation,tail", "Ulm,in,Germany", "April,before,May"], [document], ner=ner))
    assert (
        found
        == {
            "auto": [(None, "ORG", ["Acme"]), ("Ulm", "CITY", ["Ulm"]), ("Germany", "LAND", ["Germany"])],
            "none": [(name, None, [name]) for name in ("Ulm", "Germany", "April")],
        }[ner]
    )


def test_a_name_inside_a_related_one_is_a_mention_too(tmp_path):
    table = ["head,relation,tail", "Ulm Zoo,in,Ulm", "Ulm Zoo,in,Germany", "Bonn Times,in,Germany", "Bonn,in,Germany"]
    dataset = built(tmp_path, table, ["The Bonn Times says that Ulm Zoo is in Germany."], split="documents")
    assert [name for name, _, _ in entities(dataset)] == ["Bonn Times", "Ulm", "Ulm Zoo", "Germany"]
