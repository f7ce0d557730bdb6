import pytest
from corpus import build_from, labels, triple, write_lines

from disrex.common.errors import UserError
from disrex.common.statements import usual_statement
from disrex.dataset_script import ImportSettings, StoredDataset, import_dataset
from disrex.dataset_script.recipes import read_recipe


def built(folder, statements):
    kb = [*labels("Ulm Bonn Germany"), triple("Ulm", "country", "Germany"), triple("Ulm", "twinOf", "Bonn")]
    return build_from(folder, kb, ["Ulm is in Germany.", "Ulm is like Bonn."], statements=statements)


def imported(folder, statements):
    lines = ["<e1>Ulm</e1> is in <e2>Germany</e2>.", "country", "<e1>Ulm</e1> is like <e2>Bonn</e2>.", "twinOf"]
    source = write_lines(folder / "train.txt", lines)
    import_dataset(ImportSettings(source=source, out=folder / "disrex", statements=statements))
    return StoredDataset(folder / "disrex")


@pytest.mark.parametrize("make", [built, imported])
def test_a_dataset_has_a_statement_for_each_relation_and_no_path(make, tmp_path):
    dataset = make(tmp_path, write_lines(tmp_path / "secret.toml", ['twinOf = "{head} | <b> {tail}"']))
    assert dataset.record.statements == {"country": usual_statement("country"), "twinOf": "{head} | <b> {tail}"}
    card = (dataset.folder / "README.md").read_text()
    assert r"| twinOf | {head} \| \<b\> {tail} |" in card
    assert "secret" not in card + (dataset.folder / "disrex_dataset.json").read_text()


@pytest.mark.parametrize("make", [built, imported])
def test_a_faulty_file_stops_the_command_before_it_reads_anything(make, tmp_path):
    (tmp_path / "disrex").write_text("The command would stumble on this first of all.")
    with pytest.raises(UserError, match="the statement of twinOf must hold"):
        make(tmp_path, write_lines(tmp_path / "s.toml", ['twinOf = "twins"']))


def test_a_recipes_statements_are_beside_it(tmp_path):
    recipe = write_lines(tmp_path / "recipe.toml", ['kb = "kb.csv"', 'text.en = "en.txt"', 'statements = "s.toml"'])
    assert read_recipe(recipe).statements == str(tmp_path / "s.toml")
