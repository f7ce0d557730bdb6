import re
import shlex

import pytest
from corpus import build_from, dump, labels, page, triple, write_lines

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, build

pytestmark = pytest.mark.slow

KB = [*labels("Ulm Bonn Rome Germany Danube"), triple("Ulm", "country", "Germany"), triple("Danube", "city", "Ulm")]


def test_every_step_less_what_is_skipped_gives_the_next(tmp_path):
    kb = [*KB, triple("Bonn", "country", "Germany")]
    text = [
        *["Ulm is in Germany. So is Bonn."] * 2, "Bonn is in Germany.", "The Danube passes Ulm.",
        "Ulm, Bonn and Rome.", "Ulm " * 600,
    ]  # fmt: skip
    funnel = build_from(
        tmp_path, kb, text, relations=["country"], max_bags=1, max_entities=2, na_share=0.5
    ).record.funnel
    assert list(funnel["en"].items()) == [
        ("aliases", 5), ("files", 1), ("documents", 6), ("sentences", 8),
        ("skipped: too long", 1), ("skipped: fewer than two aliases", 2),
        ("sentences with two aliases", 5), ("skipped: repeated", 1), ("skipped: too many entities", 1),
        ("linked sentences", 3), ("bags", 6),
        ("skipped: relation left out", 1), ("skipped: relation over its cap", 1), ("skipped: NA over its share", 2),
        ("bags kept", 2), ("passages with two aliases", 4), ("passages kept", 3),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "options", "blamed"),
    [
        ("Ulm is in Germany.", "", "--min-bags 1"),
        ("Ulm, like Bonn, is in Germany.", "--min-bags 1 --max-entities 2", "--max-entities 3"),
        ("The Danube passes Ulm.", "--min-bags 1 --relations country", "--relations city"),
    ],
)
def test_an_empty_build_names_a_value_that_keeps_something(tmp_path, monkeypatch, capsys, text, options, blamed):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "kb.nt", KB)
    write_lines(tmp_path / "en.txt", [text])
    command = shlex.split(f"build --text en=en.txt --kb kb.nt --ner none --workers 1 {options}")
    assert main(command) == 1 and not (tmp_path / "disrex").exists()
    assert f"{blamed} would keep" in capsys.readouterr().err
    assert main([*command, *blamed.split()]) == 0
    assert re.search(
        r"documents +1\nsentences +1\n.*linked sentences +1\nbags .*bags kept", capsys.readouterr().out, re.S
    )


def test_a_file_without_articles_is_named(tmp_path, caplog):
    talk = write_lines(tmp_path / "talk.xml", [dump([page("Talk:Ulm", "Ulm is in Germany.", namespace=1)])])
    settings = {"kb": write_lines(tmp_path / "kb.nt", KB), "ner": "none", "min_bags": 0, "out": tmp_path / "disrex"}
    with pytest.raises(UserError, match=r"no articles .*talk\.xml\. 1 skipped: not an article"):
        build(BuildSettings(text=[f"en={talk}"], **settings))
    build(BuildSettings(text=[f"en={talk}", f"en={write_lines(tmp_path / 'a', ['Ulm is in Germany.'])}"], **settings))
    assert re.search(r"no articles .*talk\.xml\.", caplog.text)


def test_a_folder_that_load_dataset_could_not_open_is_refused(tmp_path):
    with pytest.raises(UserError, match="'::' in its path"):
        build_from(tmp_path, KB, ["Ulm is in Germany."], out=tmp_path / "a::b")
    assert not (tmp_path / "a::b").exists()


def test_relations_that_are_too_rare_are_named(tmp_path, caplog):
    kb = [*KB, triple("Bonn", "country", "Germany")]
    build_from(tmp_path, kb, ["Ulm and Bonn are in Germany.", "The Danube passes Ulm."], min_bags=2)
    assert "--min-bags 2: city (1)." in caplog.text
