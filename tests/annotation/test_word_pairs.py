import tomllib

import pytest
import tiny_translator
from processes import CHECKOUT

from disrex.annotation.items import Item
from disrex.annotation.project.database import Project
from disrex.annotation.project.instruction_files import new_instructions, revised_instructions
from disrex.annotation.project.instructions import Instructions
from disrex.annotation.sampling.translation import model_translator, read_dictionary
from disrex.common.errors import UserError

PAIRS = """text,hypothesis,majority_label
car,automobile,synonym
car,auto,hyponym
oak,tree,hyponym
fruit,apple,hypernym
hot,cold,antonym
cat,horse,alternation
baker,bread,other-related
baker,tree,independent
cat,untranslatable,synonym
"""
WORDS = (
    "automobile voiture\nauto voiture\ntree arbre\ntree arbuste\napple pomme\ncold froid\nhorse cheval\nbread pain\n"
)


def test_five_relations_are_kept_and_the_right_term_translated(disrex, tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    (tmp_path / "words.txt").write_text(WORDS)
    disrex("annotate create x.db --pairs pairs.csv --dictionary words.txt --language French")
    with Project("x.db") as project:
        items = [Item.from_json(data) for data in project.column("SELECT data FROM items")]
        statements = {project.instructions.plain_statement(item) for item in items}
    assert len(items) == 6 and [item.tail for item in items].count("voiture") == 1
    assert statements > {
        "oak is more specific than, or a kind of, arbre",
        "fruit is more general than, or encompasses, pomme",
        "hot is the exact opposite of, or mutually exclusive with, froid",
        "cat is the exact opposite of, or mutually exclusive with, cheval",
        "baker is related in some other way to pain",
    }
    assert "exists" in disrex("annotate create x.db --pairs pairs.csv --dictionary fr=words.txt", fails=True)
    assert "no gold items in fr" in disrex("annotate serve x.db", fails=True)
    (tmp_path / "pairs.csv").write_text(PAIRS + "a,b,synonim\n")
    assert "line 11: 'synonim'" in disrex(
        "annotate create y.db --pairs pairs.csv --dictionary fr=words.txt", fails=True
    )


@pytest.mark.parametrize("text", ["ice cream\tglace\n", "French;English\nglace;Ice cream\n", "en,fr\nice cream,glace"])
def test_dictionaries(tmp_path, text):
    (tmp_path / "words").write_text(text)
    assert read_dictionary(tmp_path / "words", "fr")(["ice cream", "ice"]) == ["glace", ""]


def test_a_marian_model_translates_into_the_language_asked_for(tmp_path):
    folder, words = str(tiny_translator.write_translator(tmp_path)), tiny_translator.WORDS
    assert model_translator(folder, "fr")(words[:2]) + model_translator(folder, "de")(words[:2]) == words[2:]
    with pytest.raises(UserError, match="translates English into Spanish"):
        model_translator(folder, "es")


@pytest.mark.parametrize(("kind", "count"), [("pairs", 6), ("bags", 34)])
def test_every_relation_is_explained_in_four_languages(kind, count):
    shipped = tomllib.loads((CHECKOUT / "annotation/project" / f"instructions_{kind}.toml").read_text("utf-8"))[
        "relations"
    ]
    names = [name for main, entry in shipped.items() for name in (main, *entry.get("also", ()))]
    instructions = Instructions(new_instructions(kind, names, ["en"], None, {}))
    assert len(instructions.explained()) == count  # those that are worded alike, once
    for language in ("en", "fr", "es", "de"):
        assert language in instructions.overview(language)
        for relation in instructions.explained():
            examples = [(e.item.language, e.holds, bool(e.why)) for e in instructions.examples(relation, language)]
            assert examples == [(language, True, True), (language, False, True)]


def test_a_stored_project_keeps_its_wording():
    stored = {"overview": {"en": "True or false?"}, "relations": {"foundedBy": {}}}
    instructions = Instructions(revised_instructions(stored, ["foundedBy"], ["en"], None))
    assert instructions.plain_statement(Item("en", "A", "foundedBy", "B")) == "A has the relation “founded by” to B"


def test_the_organiser_adds_relations_and_languages(tmp_path, caplog):
    own = tmp_path / "own.toml"
    own.write_text('overview.IT = "Vero o falso?"\n[relations.treats]\nstatement = "{head} treats {tail}"\n')
    instructions = Instructions(new_instructions("bags", ["treats", "foundedBy"], ["it"], own, {}))
    assert list(instructions.overview("it")) == ["en", "it"] and "No instructions explain foundedBy." in caplog.text
    assert [instructions.plain_statement(Item("it", "{tail}", name, "B")) for name in ("treats", "foundedBy")] == [
        "{tail} treats B",
        "{tail} is founded by B",
    ]
    for text, message in {"statement = 'x'": "both", "holds.en = 'x'": "<e1>", "meaning = 'x'": "a table"}.items():
        own.write_text(f"[relations.treats]\n{text}")
        with pytest.raises(UserError, match=message):
            new_instructions("bags", ["treats"], ["en"], own, {})


def test_instructions_can_be_added_to_an_open_project(crowd, disrex, tmp_path):
    job = crowd()
    for text in ('overview.fr = "Vrai ?"', 'relations.Equivalence.statement = "{head} means {tail}"'):
        (tmp_path / "own.toml").write_text(text)
        disrex("annotate import check.db --instructions own.toml")
    assert job.project.instructions.overview("fr")["fr"] == "Vrai ?"
    assert job.project.instructions.plain_statement(Item("fr", "A", "Equivalence", "B")) == "A means B"
