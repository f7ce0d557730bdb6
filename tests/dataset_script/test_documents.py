import json
import textwrap
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from disrex.common.errors import UserError
from disrex.dataset_script.documents import read_documents, read_sentences
from disrex.modeling.sentences import split_sentences

DOC = """<doc id="1" url="https://example.org/1" title="A &amp; B">
A & B

Ulm<br>is old.<ref>A book</ref> So is Bonn.
</doc>
"""


def read(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    documents = read_documents(tmp_path / name)
    return [(sentence, document.source) for document in documents for sentence in split_sentences(document.text, "en")]


def test_wikiextractor_loses_its_title_line_and_tags(tmp_path):
    source = "https://example.org/1"
    assert read(tmp_path, "wiki_00", DOC) == [("Ulm is old.", source), ("So is Bonn.", source)]


@pytest.mark.parametrize("name", ["articles.jsonl", "wiki_00"])
def test_json_lines(tmp_path, name):
    content = '\n{"Title": "Ulm", "Text": "One.\\nTwo."}\n\n{"text": null}\n{"text": "Three."}'
    assert read(tmp_path, name, content) == [("One.", "Ulm"), ("Two.", "Ulm"), ("Three.", name)]


def test_wrapped_plain_text_gives_whole_sentences(tmp_path):
    sentences = [
        f"Albert Einstein, who was born in the city of Ulm, left it for Munich in {year}." for year in range(9)
    ]
    content = "Early life\n" + textwrap.fill(" ".join(sentences), 60)
    assert [text for text, _ in read(tmp_path, "a.txt", content)] == ["Early life", *sentences]


def test_wrapping_is_undone_after_an_abbreviation_and_before_a_colon(tmp_path):
    content = (
        "The prize that was founded in Ulm went to Dr.\nEinstein, who was living in Berlin then, for\nthese papers:"
    )
    assert [text for text, _ in read(tmp_path, "a.txt", content)] == [content.replace("\n", " ")]


def test_headings_and_lists_are_not_joined_to_the_next_sentence(tmp_path):
    lines = [*(f"A heading number {i} about the city of Ulm in Germany" for i in range(500)), "Paris is in France."]
    assert [text for text, _ in read(tmp_path, "a.txt", "\n".join(lines))] == lines


def test_json_from_wikiextractor_is_unescaped_and_no_source_is_a_path(tmp_path):
    content = '{"id": "/home/me/a.txt", "revid": "1", "text": "AT&amp;T"}'
    assert read(tmp_path, "wiki_00", content) == [("AT&T", "a.txt")]


def test_unpunctuated_lines_stay_apart(tmp_path):
    lines = [
        "albert einstein was born in the city of ulm in 1879",
        "marie curie was born in the city of warsaw in 1867",
    ]
    assert [text for text, _ in read(tmp_path, "a.txt", "\n".join(lines))] == lines


def test_csv_and_parquet_give_their_text_and_source(tmp_path):
    expected = [("One, two.", "Ulm"), ("Three.", "Ulm")]
    assert read(tmp_path, "a.csv", '\ufeffid,Title,text\r\n1,Ulm,"One, two.\nThree."\r\n2,Bonn,\r\n') == expected
    pq.write_table(pa.table({"title": ["Ulm", "Bonn"], "text": ["One, two.\nThree.", None]}), tmp_path / "a.parquet")
    assert list(read_sentences(tmp_path / "a.parquet", "en")) == expected


def test_a_json_array_reads_as_its_lines_do(tmp_path):
    array = read(tmp_path, "a.json", '[\n {"Text": "One."},\n {"text": "Two.", "id": 2}\n]')
    assert array == [("One.", "a.json"), ("Two.", "2")]


def test_markdown_gives_its_prose(tmp_path):
    page = """
        ---
        title: Ulm
        ---
        # Ulm

        **Ulm** is in [Germany](https://example.org/a_(b)),
        on the _Danube_ &amp; the `Blau`.![a map](map.png)

        - It is <b>old</b>.

        | Ulm | Bonn |
        | --- | --- |
        | 1 | 2 |

        ```
        print("Ulm")
        ```
    """
    sentences = [text for text, _ in read(tmp_path, "a.md", textwrap.dedent(page).lstrip())]
    assert sentences == ["Ulm is in Germany, on the Danube & the Blau.", "It is old."]


def test_real_wikiextractor_json(shared):
    tally = Counter()
    documents = list(read_documents(shared / "formats/wikiextractor-json-en/AA/wiki_00.bz2", "en", tally))
    assert tally.total() == 424 and all(document.source.startswith("http") for document in documents)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "One."}\n{"text": "Tw', "a.jsonl, line 2"),
        ("a.jsonl", '{"body": "One."}', '"text"'),
        ("a.json", '[\n{"text": "One."},\n{"body": "Two."}]', 'line 3: .*"text"'),
        ("wiki_00", DOC.removesuffix("</doc>\n"), "cut off"),
        ("a.jsonl", '{"text": ' + "[" * 100_000, "nested too deeply"),
        ("a.txt", "{\\rtf1 Ulm}", "not plain"),
        ("a.parquet", "PAR1", "a.parquet is damaged"),
        ("a.csv", "id,body", "needs a header row with the columns text"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_read_whole_is_refused(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    "page",
    [
        '<img src="a.png">\nUlm is old. So is Bonn.',
        "<div><p>Ulm is old.</p><p>So is Bonn.</p></div>\n\n<!-- A note. -->\n<script>a = 1</script>",
        "\n--- \n# mine\ndate created: 2024\ntags:\n- town\n---\nUlm is old. So is Bonn.",
        "---\ntitle: Ulm\n...\nUlm is old.\n\n---\n\nSo is Bonn.",
        "#\xa0Towns\nUlm is old.[^1] So is Bonn.",
    ],
)
def test_markdown_as_editors_write_it(tmp_path, page):
    assert [text for text, _ in read(tmp_path, "a.md", page)] == ["Ulm is old.", "So is Bonn."]


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://ana:s3cret@intranet.example/a/b?token=abc#key", "https://intranet.example/a/b"),
        ("FTP://ana:s3@c?r#et@example.org:21/a;jsessionid=abc", "FTP://example.org:21/a"),
        ("www.example.org/a?token=abc", "www.example.org/a"),
        ("https://example.org/@ana/notes", "https://example.org/@ana/notes"),
        ("https://en.wikipedia.org/wiki?curid=12", "https://en.wikipedia.org/wiki?curid=12"),
        ("https://en.wikipedia.org/wiki?curid=12&token=abc", "https://en.wikipedia.org/wiki"),
        ("https://ana:s3/cret@example.org/@ana", "https://example.org/@ana"),
        ("https://example.org?mail=ana@example.com&token=abc", "https://example.org"),
        ("https://ana:s3cret@example.org:8080?mail=ana@example.com&token=abc", "https://example.org:8080"),
        ("https://example.org:8080/@ana", "https://example.org:8080/@ana"),
        ("https://t0ken@[::1]/a?abc", "https://[::1]/a"),
        ("https://example.org/2020/https://ana:s3cret@example.com/a", "https://example.org/2020/https://example.com/a"),
        ("ana:s3cret@example.org/a?abc", "example.org/a"),
        ("//ana:s3cret@example.org", "example.org"),
        ("/files/a?token=ab/c", "a"),
        ("intranet/a?token=abc", "intranet/a"),
        ("See <https://ana:s3cret@example.org/a?abc>", "See <https://example.org/a"),
        ("Re: ana@example.org", "Re: ana@example.org"),
        ("Who? What; and why", "Who? What; and why"),
    ],
)
def test_a_source_holds_no_secret_of_its_url(tmp_path, url, source):
    assert read(tmp_path, "a.jsonl", json.dumps({"text": "Ulm is old.", "url": url})) == [("Ulm is old.", source)]
