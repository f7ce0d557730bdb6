import functools
import gzip
import hashlib
import io
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus import dump, facts, labels, page, triple, write_lines
from hub_server import Hub, Repository
from processes import DISREX, run

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.dataset_script import StoredDataset
from disrex.dataset_script.jobs.sources import sources_by_language
from disrex.dataset_script.recipes import read_recipe

pytestmark = pytest.mark.slow

KB = [*labels("Ulm Bonn Germany"), triple("Ulm", "country", "Germany"), triple("Bonn", "country", "Germany")]


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_recipe_with_urls_and_its_own_paths_gives_way_to_options(site, tmp_path, capsys):
    (tmp_path / "site/en.xml.gz").write_bytes(gzip.compress(dump([page("Ulm", "[[Ulm]] is in Germany.")]).encode()))
    checksum = hashlib.sha256(write_lines(tmp_path / "site/kb_lang=en.ttl", KB).read_bytes()).hexdigest()
    write_lines(tmp_path / "de.csv", ["title;body", 'Bonn;"Bonn liegt; ja,\nin Germany. Bonn ist in Germany."'])
    recipe = f"""
        kb = "{site}/kb_lang=en.ttl#sha256={checksum}"
        min-bags = 9
        na_share = 0
        out = "built"
        text_column = "body"
        ner = "none"
        [text]
        en = "{site}/en.xml.gz"
        german = ["de.csv"]
    """
    command = ["build", "--recipe", str(write_lines(tmp_path / "a.toml", [recipe])), "--min-bags", "1"]
    assert main(command) == 0
    assert set(facts(StoredDataset(tmp_path / "built"))) == {("Ulm", "Germany"), ("Bonn", "Germany")}
    assert "127.0.0.1" not in (tmp_path / "built/disrex_dataset.json").read_text()

    assert main([*command, "--kb", f"{site}/kb_lang=en.ttl#sha256={checksum[::-1]}"]) == 1
    assert "kb_lang=en.ttl is damaged or has changed" in capsys.readouterr().err


def test_the_shipped_recipe_has_the_papers_settings_and_each_languages_sources():
    settings = read_recipe("paper")
    assert (settings.min_bags, settings.max_bags, settings.na_share) == (50, 10_000, 0.7)
    sources = sources_by_language(settings.text)
    assert list(sources) == ["de", "en", "es", "fr"]
    for language, [url] in sources.items():
        assert url.endswith(f"/{language}wiki-latest-pages-articles-multistream.xml.bz2")
        assert sum(f"_lang={language}" in source for source in settings.kb) == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("minbags = 3", "Did you mean min_bags"),
        ('min_bags = "3"', "must be a whole number"),
        ("kb = [1]", "list of strings"),
        ('[text]\nen = "a"\nkb = "b"', r"kb stands inside \[text\]"),
        ("[ner]\nde = false", r"de in \[ner\] must be a name"),
        ("kb = a.nt", r"a\.toml: .*line 1"),
        ('kb = "a.nt"', "needs --text"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read_recipe(write_lines(tmp_path / "a.toml", [content]))


def test_a_hub_dataset_gives_the_folder_of_its_language(tmp_path):
    def parquet(text):
        pq.write_table(pa.table({"url": ["https://example.org/1"], "text": [text]}), file := io.BytesIO())
        return file.getvalue()

    with Hub() as hub:
        repository = hub.repositories["dataset", "someone/wikipedia"] = Repository(private=False)
        repository.files = {
            "README.md": b"Bonn is in Germany.",
            "20231101.en/train-00000-of-00001.parquet": parquet("Ulm is in Germany."),
            "20231101.nl/train-00000-of-00001.parquet": parquet("Bonn is in Germany."),
        }
        options = ["--kb", write_lines(tmp_path / "kb.nt", KB), "--ner", "none", "--min-bags", 1, "--na-share", 0]
        text = "en=hf://datasets/someone/wikipedia"
        run(*DISREX, "build", "--text", text, *options, cwd=tmp_path, env=hub.environment(tmp_path / "home"))
        hub.shutdown()
    assert set(facts(StoredDataset(tmp_path / "disrex"))) == {("Ulm", "Germany")}
