import pytest

from disrex.common.errors import UserError
from disrex.common.statements import as_claim, statements_for, usual_statement


@pytest.mark.parametrize(
    ("relation", "claim"),
    [
        ("birthPlace", "A was born in B."),
        ("induces", "A induces B."),
        ("WORKS_FOR", "A works for B."),
        ("part_of", "A is part of B."),
        ("foundedBy", "A is founded by B."),
        ("has part", "A has part B."),
        ("org:parent_company", "The parent company of A is B."),
        ("status", "The status of A is B."),
    ],
)
def test_a_relations_name_gives_a_statement(relation, claim):
    assert as_claim(usual_statement(relation), "A", "B") == claim


def test_names_stay_text():
    assert as_claim("{head} likes {tail} {0}", "{tail}", r"\1") == r"{tail} likes \1 {0}."


def test_the_users_statements_win_over_the_saved_ones(tmp_path, caplog):
    path = tmp_path / "words.toml"
    path.write_text('treats = "{head} cures {tail}"\r\ntypo = "{head} x {tail}"\r\n', encoding="utf-8-sig")
    saved = {"treats": "{head} helps {tail}", "causes": "{head} brings {tail}"}
    found = statements_for(["treats", "causes", "binds"], saved, path)
    assert list(found.values()) == ["{head} cures {tail}", "{head} brings {tail}", "{head} binds {tail}"]
    assert "typo" in caplog.text


@pytest.mark.parametrize("line", ['treats = "{head} cures {head}"', "treats = 3", "treats: {head} cures {tail}"])
def test_a_bad_file_shows_a_good_line(tmp_path, line):
    (tmp_path / "words.toml").write_text(line)
    with pytest.raises(UserError, match="is used to treat"):
        statements_for(["treats"], {}, tmp_path / "words.toml")
