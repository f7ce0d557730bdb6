import io

import pytest

from disrex.common.errors import UserError
from disrex.common.tables import read_table, write_table

COLUMNS = {"head": ("subject",), "tail": (), "note": ()}


def read(path, content, **options):
    path.write_bytes(content.encode())
    return [row for _, row in read_table(path, COLUMNS, optional=["note"], **options)]


@pytest.mark.parametrize(
    "content",
    [
        "head,tail\nKöln,a b\n",
        "\ufeffMy facts\r\n\r\nTAIL; Subject\r\na\xa0b ;Ko\u0308ln\r\n;\r\n",
        "Köln\ta b",
        "\t\nKöln\ta b\t\n",
        "head,tail\nKöln,a b\nhead,tail\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert read(tmp_path / "t.csv", content, headerless=True) == [{"head": "Köln", "tail": "a b"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n", "needs a header"),
        ("head,tail\na,b\nc,d,e\n", "line 3: expected 2"),
        ('head,tail\n"a,b\n', "line 2: a quot"),
    ],
)
def test_a_fault_names_its_line(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path / "t.csv", content)


def test_formulas_are_guarded_and_come_back_as_they_were(tmp_path):
    cells, file = ["=1+1", "-1", "-1+1", "'@x", "'tis"], io.StringIO()
    write_table(file, ["head", "tail"], [[cell, -2] for cell in cells])
    assert file.getvalue().split()[1:] == ["'=1+1,-2", "-1,-2", "'-1+1,-2", "''@x,-2", "'tis,-2"]
    assert [row["head"] for row in read(tmp_path / "t.csv", file.getvalue())] == cells


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ('"Weird Al" Y\t"We won," he said\n', [['"Weird Al" Y', '"We won," he said']]),
        ('a\t"Heroes\nb\tc\nd\tpipe 12"\n', [["a", '"Heroes'], ["b", "c"], ["d", 'pipe 12"']]),
        (
            '"two\nlines"\t"say ""hi"""\n"a\tb"\tc\nd\t"open',
            [["two\nlines", 'say "hi"'], ["a\tb", "c"], ["d", '"open']],
        ),
    ],
)
def test_tsv_may_be_quoted_or_not(tmp_path, content, cells):
    assert [[*row.values()] for row in read(tmp_path / "t.tsv", f"head\ttail\n{content}", verbatim=True)] == cells
