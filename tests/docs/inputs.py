"""The files that the examples take for granted. Most are the demo's sample under another name."""

import bz2
import gzip
import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

from corpus import dump, page
from processes import CHECKOUT
from releases import write_split_release

ANSWERS = "item,worker,answer\nq1,a,yes\nq1,b,yes\nq2,a,no\nq2,b,no\nq3,a,yes\nq3,b,no\n"
PAPER_RECIPE = (CHECKOUT / "dataset_script" / "paper.toml").read_text(encoding="utf-8")


def write(path, content):
    content = content.encode() if isinstance(content, str) else content
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


class Sample:
    def __init__(self, settings):
        sources = dict(source.split("=", 1) for source in settings["text"])
        self.text = {language: Path(path).read_text(encoding="utf-8") for language, path in sources.items()}
        self.triples = settings["kb"][0].read_text(encoding="utf-8")

    def table(self):
        """The knowledge base as a CSV file, with the translated names as aliases."""
        triples = unquote(re.sub(r"<[^>]*[/#]", "<", self.triples)).replace("_", " ")
        rows = re.findall(r'<(.*?)> <(.*?)> [<"](.*?)[>"]', triples.replace("<label>", "<alias>"))
        return "head,relation,tail\n" + "".join(f"{','.join(row)}\n" for row in dict.fromkeys(rows))


def web_files(sample):
    """What the stand-in for all web servers holds, by host and path."""
    files = {"/example.org/more.jsonl.gz": gzip.compress(json.dumps({"text": "Ulm liegt in Deutschland."}).encode())}
    for path in re.findall(r'"https:/(/.*)"', PAPER_RECIPE):
        wiki = re.search(r"/(\w\w)wiki/", path)
        content = dump([page("Sample", sample.text[wiki[1]])]) if wiki else sample.triples
        files[path] = bz2.compress(content.encode())
    return files


def write_inputs(folder, sample, dataset, model, web):
    english, german = sample.text["en"], sample.text["de"]
    ulm = {"text": "Ulm is in Germany.", "h": {"pos": [0, 3]}, "t": {"pos": [10, 17]}, "relation": "country"}
    files = {
        # text
        "text/en/a.txt": english,
        "text/de/a.txt": german,
        "wiki/en/a.txt": english,
        "wiki/de/a.bz2": bz2.compress(german.encode()),
        "abstracts/a.txt": english,
        "leaflets/a.txt": german,
        "news/a.txt": english,
        "nachrichten/a.txt": german,
        # knowledge bases and recipes
        "dbpedia/sample.nt": sample.triples,
        "facts.csv": sample.table(),
        "aliases.csv": "entity,alias\nGermany,BRD\n",
        "paper.toml": PAPER_RECIPE.replace("https://", f"{web}/"),
        # labelled sentences
        **dict.fromkeys(["train.txt", "val.txt", "test.txt"], json.dumps(ulm)),
        # judgments and word pairs
        "answers.csv": ANSWERS,
        "known.csv": "item,label\nq3,yes\n",
        "phrase_pair_entailment.csv": "text,hypothesis,majority_label\noak,tree,hyponym\nloaf,bread,synonym\n",
        "en-hi.txt": "tree\tपेड़\nbread\tरोटी\n",
    }
    for name, content in files.items():
        write(folder / name, content)
    for name in ("disrex", "wiki4", "my-dataset"):
        shutil.copytree(dataset, folder / name)
    for name in ("runs/model", "runs/att"):
        shutil.copytree(model, folder / name)
    release = write_split_release(folder / "release")
    for name in ("release", "disrex_dataset"):
        shutil.make_archive(str(folder / name), "zip", release)
