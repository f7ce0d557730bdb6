import pytest
from corpus import build_from, facts, label, triple

from disrex.common.errors import UserError
from disrex.common.languages import language_code
from disrex.dataset_script.jobs.sources import sources_by_language


@pytest.mark.parametrize("name", ["de", "DE", " de-AT", "de_DE", "deu", "ger", "german", "Deutsch"])
def test_spellings_of_a_language(name):
    assert language_code(name) == "de"


def test_accents_may_be_decomposed_or_missing():
    assert [*map(language_code, ["Franc\u0327ais", "espanol", "cestina", "iw"])] == ["fr", "es", "cs", "he"]


@pytest.mark.parametrize("name", ["all", "", "ge", "sp", "../en", "klingonish"])
def test_what_is_no_language_is_refused(name):
    with pytest.raises(UserError, match="not a language"):
        language_code(name)


def test_a_wikipedias_code_gives_its_language():
    editions = ["simple", "als", "zh-yue", "zh_min_nan", "zh-classical", "be-x-old", "bat-smg", "bh", "nds-nl", "no"]
    assert [*map(language_code, editions)] == ["en", "gsw", "yue", "nan", "lzh", "be", "sgs", "bho", "nds", "no"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edition", "tag", "other"),
    [("no", "nb", "nn"), ("nb", "no", "nn"), ("als", "gsw", "sq"), ("als", "als", "sq"), ("zh", "zh-TW", "zh-yue")],
)
def test_an_editions_text_is_linked_by_its_own_labels_alone(tmp_path, edition, tag, other):
    kb = [label("Ulm", "Ulm", tag), label("Germany", "Tyskland", tag), label("Spain", "Spania", other)]
    kb += [triple("Ulm", "country", country) for country in ("Germany", "Spain")]
    dataset = build_from(tmp_path, kb, {edition: ["Ulm er i Tyskland.", "Ulm er i Spania."]})
    assert {pair for pair, relations in facts(dataset).items() if relations != ["NA"]} == {("Ulm", "Tyskland")}


def test_an_edition_never_gets_the_hub_folder_of_another():
    with pytest.raises(UserError, match="Name the folder of the edition simple"):
        sources_by_language(["simple=hf://datasets/wikimedia/wikipedia"])
    assert list(sources_by_language(["simple=hf://datasets/wikimedia/wikipedia/20231101.simple"])) == ["en"]
