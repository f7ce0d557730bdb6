"""A command gives for a pipe what it gives for a file."""

import bz2
import io
import json
import os
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from corpus import all_rows, facts
from openpyxl import Workbook
from processes import DISREX
from typeset import column, pdf

from disrex.annotation import read_judgments
from disrex.cli.main import main
from disrex.common import pipes
from disrex.common.errors import UserError
from disrex.common.files import find_files
from disrex.dataset_script import StoredDataset

pytestmark = pytest.mark.slow

ANSWERS = "item,worker,label\n" + "".join(f"q{n},{worker},{n % 3}\n" for n in range(8_000) for worker in "abc")
FACTS = "head,relation,tail\nUlm,country,Germany\n"
TEXT = "Ulm is in Germany.\n"


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """It must be empty again at the end, since a copy holds the user's text."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(folder.glob("disrex-*"))


def fifo(name, content):
    os.mkfifo(name)
    content = content if isinstance(content, bytes) else content.encode()
    threading.Thread(target=Path(name).write_bytes, args=[content], daemon=True).start()
    return name


def shell(command):
    result = subprocess.run(["bash", "-c", command, *DISREX], capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("command", ["cat a.csv | $0 mace /dev/stdin", "$0 mace <(cat a.csv)"])
def test_mace_reads_all_of_a_pipe(command):
    Path("a.csv").write_text(ANSWERS)
    rows = shell(f"{command} --restarts 1").splitlines()[1:]
    assert sorted(row.split(",")[:2] for row in rows) == sorted([f"q{n}", str(n % 3)] for n in range(8_000))


def test_workers_read_what_only_the_command_was_given():
    Path("facts").write_text(FACTS)
    Path("text").write_text(TEXT)
    shell(
        "$0 build --text en=/dev/fd/7 de=<(cat text) --kb /dev/stdin --ner none --min-bags 1 --workers 2 7<text <facts"
    )
    for language in ("de", "en"):
        assert facts(StoredDataset("disrex", language))["Ulm", "Germany"] == ["country"]


def test_a_recipe_and_its_files_may_be_named_pipes():
    fifo("facts.csv.bz2", bz2.compress(FACTS.encode()))
    fifo("notes.txt", TEXT)
    Path("recipes").mkdir()
    recipe = 'text = {en = "notes.txt"}\nkb = "facts.csv.bz2"\nner = "none"\nmin_bags = 1\nout = "built"\nworkers = 1'
    assert main(["build", "--recipe", fifo("recipes/own.toml", recipe)]) == 0
    rows = all_rows(StoredDataset("built"))
    assert {sentence["source"] for row in rows for sentence in row["sentences"]} == {"notes.txt"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("csv", f"id,text\n1,{TEXT}"),
        ("csv", f'"Id";"Text"\r\n1;{TEXT}'),
        ("csv", f"text\tyear\n{TEXT.strip()}\t2020\n"),
        ("csv", f'text\n"{TEXT.strip()}"\n'),
        ("markdown", "Ulm is in [Germany](germany.md).\n"),
        ("markdown", "# Towns\n\n_Ulm_ is in Germany.\n"),
        ("html", "<p>Ulm is in <b>Germany</b>.</p>"),
    ],
)
def test_piped_text_that_may_not_be_prose_needs_its_format(capsys, name, content):
    command = ["build", "--kb", "facts.csv", "--ner", "none", "--min-bags", "1", "--workers", "1", "--text"]
    Path("facts.csv").write_text(FACTS)
    assert main([*command, f"en={fifo('first', content)}"]) == 1
    message = capsys.readouterr().err
    assert "--text-format" in message and name in message and "temporary" not in message
    assert main([*command, f"en={fifo('second', content)}", "--format", name]) == 0
    assert {s["text"] for row in all_rows(StoredDataset("disrex")) for s in row["sentences"]} == {TEXT.strip()}


@pytest.mark.parametrize("text", ["Ulm, a town of 126,000, is in Germany.", "All 126,000 in Ulm live in Germany."])
def test_piped_prose_needs_no_format(text):
    Path("facts.csv").write_text(FACTS)
    assert main(["build", "--text", f"en={fifo('text', text)}", "--kb", "facts.csv", "--ner=none", "--min-bags=1"]) == 0
    assert {s["text"] for row in all_rows(StoredDataset("disrex")) for s in row["sentences"]} == {text}


def test_formats_that_are_read_by_seeking_may_be_pipes():
    workbook, saved = Workbook(), io.BytesIO()
    for line in FACTS.splitlines():
        workbook.active.append(line.split(","))
    workbook.save(saved)
    text, kb = fifo("notes.pdf", pdf(column([TEXT.strip()]))), fifo("facts.xlsx", saved.getvalue())
    assert main(["build", "--text", f"en={text}", "--kb", kb, "--ner", "none", "--min-bags", "1"]) == 0
    assert facts(StoredDataset("disrex"))["Ulm", "Germany"] == ["country"]


@pytest.mark.parametrize(
    ("gold", "options"),
    [
        ("1|t|Ulm is in Germany.\n1\t0\t3\tUlm\tCity\tU\n1\t10\t17\tGermany\tLand\tG\n1\tcountry\tU\tG\n", []),
        (f"Town,relation,Land,text\nUlm,country,Germany,{TEXT}", ["--kb-columns", "head=Town", "tail=Land"]),
    ],
    ids=["labelled text", "named columns"],
)
def test_gold_of_either_kind_may_be_a_pipe(capsys, gold, options):
    found = json.dumps({"head": "Ulm", "relation": "country", "tail": "Germany"})
    assert main(["evaluate", fifo("found", found), "--gold", fifo("gold", gold), "--json", *options]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 1


def test_facts_are_scored_from_pipes(capsys):
    found = json.dumps({"head": "Ulm", "relation": "country", "tail": "Germany"})
    assert main(["evaluate", fifo("found", found), "--gold", fifo("gold", FACTS), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 1


def test_a_message_names_the_pipe_and_not_its_copy(capsys):
    assert main(["import", fifo("lines", b"\xff\n")]) == 1
    message = capsys.readouterr().err
    assert str(Path("lines").absolute()) in message and "temporary" not in message and "no suffix" in message


def test_a_pipe_past_the_limit_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(pipes, "MAX_PIPE_BYTES", 100)
    assert main(["mace", fifo("answers", ANSWERS[:1_000])]) == 1
    assert "the limit for a pipe" in capsys.readouterr().err


def test_a_pipe_is_refused_where_it_could_not_be_read_whole(monkeypatch, capsys):
    os.mkfifo("answers")
    with pytest.raises(UserError, match="answers is a pipe"):
        read_judgments(Path("answers"))
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert main(["mace", "answers"]) == 1 and "each process would get a part" in capsys.readouterr().err


def test_nothing_waits_for_a_pipe_that_lies_in_a_folder(tmp_path, caplog):
    os.mkfifo("stray")
    Path("a.txt").touch()
    assert find_files([tmp_path]) == [tmp_path / "a.txt"] and "stray" in caplog.text
