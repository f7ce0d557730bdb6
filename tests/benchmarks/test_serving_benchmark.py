import sys

from processes import CHECKOUT, run


def test_the_server_and_the_command_find_the_same_facts(reading, tmp_path):
    (text := tmp_path / "news.txt").write_text("Ulm is a town in Germany.\n\nKarl Marx died in London.\n\n" * 20)
    printed = run(sys.executable, "-m", "benchmarks.serving", reading, text, cwd=CHECKOUT).stdout
    assert "with 20 clients" in printed and "Of 2 facts, both found 2, and 2 score the same." in printed
