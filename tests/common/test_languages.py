import pytest

from disrex.common.errors import UserError
from disrex.common.languages import language_code


@pytest.mark.parametrize("name", ["de", "DE", " de-AT", "de_DE", "deu", "ger", "german", "Deutsch"])
def test_spellings_of_a_language(name):
    assert language_code(name) == "de"


def test_accents_may_be_decomposed_or_missing():
    assert [*map(language_code, ["Franc\u0327ais", "espanol", "cestina", "iw"])] == ["fr", "es", "cs", "he"]


@pytest.mark.parametrize("name", ["all", "", "ge", "sp", "../en", "klingonish"])
def test_what_is_no_language_is_refused(name):
    with pytest.raises(UserError, match="not a language"):
        language_code(name)
