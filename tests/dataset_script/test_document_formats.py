import gzip
import io
import sys
import zipfile
import zlib

import pytest
from typeset import column, pdf, word

from disrex.common.errors import UserError
from disrex.dataset_script.documents import read_sentences
from disrex.dataset_script.readers import confined, web_pages
from disrex.dataset_script.readers.pubtator import parse_pubtator

PUBTATOR = """
12|t|Aspirin and asthma
12|a|It harms the liver and kidney. A | B.
12\t0\t7\tAspirin\tChemical\tD1\t
12\t32\t48\tliver and kidney\tDisease\tD2|D3\tliver|kidney
12\t50\t51\tA\tVariant\tp|SUB|V|66|M
12\t54\t55\tB\tGene\t-1
12\tCID\tD1\tD2\tNovel
13|t|No abstract.
"""


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [sentence.text for sentence in read_sentences(tmp_path / name, "en")]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize("content", [PUBTATOR, "\ufeff" + PUBTATOR.replace("\n", "\r\n")])
def test_pubtator_gives_its_text_alone(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content.encode())
    assert list(read_sentences(tmp_path / "a.txt", "en")) == [
        ("Aspirin and asthma", "12"), ("It harms the liver and kidney.", "12"), ("A | B.", "12"), ("No abstract.", "13")
    ]  # fmt: skip


def test_pubtators_mentions_and_relations():
    first, second = parse_pubtator(PUBTATOR.splitlines(), str)
    assert [(first.text[m.start : m.end], m.type, m.concepts) for m in first.mentions] == [
        ("Aspirin", "Chemical", ("D1",)),
        ("liver and kidney", "Disease", ("D2", "D3")),
        ("A", "Variant", ("p|SUB|V|66|M",)),
        ("B", "Gene", ()),
    ]
    assert first.relations == [("CID", "D1", "D2", 8)] and second.mentions == []


def test_word_gives_what_its_reader_sees(tmp_path):
    box = f"<w:txbxContent><w:p>{run('A box.')}</w:p></w:txbxContent>"
    body = f"""
        <w:p>
          {run("Ul")}{run("m is ", "<w:b/>")}<w:del>{run("not ")}</w:del><w:ins>{run("in ")}</w:ins>
          {run("secret ", "<w:vanish/>")}<w:moveFrom>{run("moved ")}</w:moveFrom>
          <w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>
          <w:r><w:instrText>REF a</w:instrText></w:r><w:smartTag>{run("Germany.", '<w:vanish w:val="0"/>')}</w:smartTag>
        </w:p>
        <w:tbl><w:tr><w:tc><w:p>{run("One cell")}</w:p></w:tc><w:tc><w:p>{run("another")}</w:p></w:tc></w:tr></w:tbl>
    """
    assert read(tmp_path, "a.docx", word(body)) == ["Ulm is in Germany.", "A box.", "One cell", "another"]


def test_html_gives_what_its_reader_sees(tmp_path):
    page = """<!DOCTYPE html><title>Towns</title><style>p {}</style>
        <nav>Go to Bonn</nav><ul><li><a href="/">Home</a> | <a href="/kiel">Kiel</a></ul>
        <form><h1>Ulm</h1><p><b>U</b>lm is in
        <a href="https://example.org/?key=1">Germany</a><sup><a href="#1">[1]</a></sup> &amp; old.<p hidden>Hidden.
        <table><tr><td>One cell<td>another</table><!-- A note. --><script>let a = "<p>b"</script>
        <p><ruby>東京<rt>とうきょう</rt></ruby>にある。<pre>A long\nline.\n\nthe next</pre></form><footer>By us</footer>
    """
    expected = ["Ulm", "Ulm is in Germany & old.", "One cell", "another", "東京にある。", "A long line.", "the next"]
    assert read(tmp_path, "page", page) == expected


@pytest.mark.parametrize(
    "content",
    ["<p>Москва".encode(), "<p>Москва".encode("utf-16"), '<meta charset="windows-1251"><p>Москва'.encode("cp1251")],
)
def test_html_is_read_in_the_encoding_that_it_declares(tmp_path, content):
    assert read(tmp_path, "a.htm", content) == ["Москва"]


def test_a_pdf_is_known_without_its_suffix_and_compressed(tmp_path):
    assert read(tmp_path, "2104.08655.gz", gzip.compress(pdf(column(["Ulm is old."])))) == ["Ulm is old."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", PUBTATOR.replace("\t", " "), "a.txt, line 4: expected"),
        ("a.txt", PUBTATOR.replace("12|a|", "14|a|"), "a.txt, line 3: expected"),
        ("a.pubtator", "12|a|No title.", "starts with a title"),
        ("a.html", "<p>Köln".encode("latin-1"), "a.html is not UTF-8"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "a.docx has a password"),
        ("a.docx", b"PK\x03\x04", "a.docx is damaged"),
        ("a.pdf", b"", "a.pdf is damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, name, content)


def test_a_file_over_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(web_pages, "_LIMITS", confined.Limits(confined.MIB, 1))
    with pytest.raises(UserError, match="larger than 1 MiB"):
        read(tmp_path, "a.html.gz", gzip.compress(b" " * 2 * confined.MIB))


def swelling_word_file():
    file = io.BytesIO(word(""))
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(copy := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name) + b" " * 2**27 * (name == "word/document.xml"))
    return copy.getvalue()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the limits")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", swelling_word_file),
        ("a.pdf", lambda: pdf(zlib.compress(b"BT /F 9 Tf (a) Tj ET\n" * 2**22, 1))),
        ("a.html", lambda: "<div>" * 200_000),
    ],
)
def test_a_file_that_swells_is_refused_and_the_next_is_read(tmp_path, monkeypatch, name, content):
    refusal = f"{name} .*(limits|Can't parse HTML)"  # which is all that the HTML parser says when its memory runs out
    with monkeypatch.context() as patched, pytest.raises(UserError, match=refusal):
        patched.setattr(confined, "_MEMORY", 128 * confined.MIB)
        patched.setattr(confined, "_SECONDS", 1)
        read(tmp_path, name, content())
    assert read(tmp_path, "b.html", "<p>Ulm is old.") == ["Ulm is old."]
