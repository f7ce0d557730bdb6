from disrex.cli.printing import table


def test_columns_line_up_in_any_script():
    rows = [["relation", "tail"], ["被收购", "上航"], ["ซื้อ", "x"]]
    assert table(rows).splitlines() == ["relation  tail", "被收购    上航", "ซื้อ           x"]
