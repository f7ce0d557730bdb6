"""A project of word pairs whose truth can be read off them: `word7` is true, because 7 is odd."""

import csv
import json
import re
import subprocess
import time

import pytest
from processes import DISREX

from disrex import annotation
from disrex.annotation.project.database import Project
from disrex.annotation.project.protocol import Idle, next_page, submit
from disrex.cli.main import main


class Crowd:
    def __init__(self, folder, items=27, gold=40, languages=("fr",), **settings):
        self.folder, self.path, self.items = folder, folder / "check.db", items
        annotation.create(annotation.CreateSettings(project=self.path, **self.source(gold, languages, **settings)))
        self.project = Project(self.path)

    def source(self, gold, languages, prefix="word", **rules):
        pairs = [(f"{prefix}{n}", f"term{n}", "synonym") for n in range(self.items)]
        golden = [
            (bool(n % 2), f"{prefix}{n}", "Equivalence", f"mot{n}", language)
            for language in languages
            for n in range(1000, 1000 + gold)
        ]
        self.write("pairs.csv", [("text", "hypothesis", "majority_label"), *pairs])
        self.write("gold.csv", [("answer", "head", "relation", "tail", "language"), *golden])
        words = self.write("words.csv", [(f"term{n}", f"mot{n}") for n in range(self.items)])
        files = {"pairs": self.folder / "pairs.csv", "gold": self.folder / "gold.csv"}
        return files | {"dictionary": [f"{language}={words}" for language in languages]} | rules

    @staticmethod
    def number(word):
        return int(re.search(r"\d+$", word)[0])

    def truth(self, word):
        return self.number(word) % 2 == 1

    def is_gold(self, item):
        return self.number(item.head) >= 1000

    def write(self, name, rows):
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return self.folder / name

    def invite(self, *names, **settings):
        invited = annotation.invite(annotation.InviteSettings(project=self.path, name=names, **settings))
        return [person["link"] for person in invited]

    def page(self, name, language=None):
        return next_page(self.project, self.project.annotator(name), language)

    def answer(self, page, wrong=0, miss_gold=False):
        flips = [place < wrong or (miss_gold and self.is_gold(item)) for place, item in enumerate(page.items)]
        answers = [self.truth(item.head) != flip for item, flip in zip(page.items, flips, strict=True)]
        return submit(self.project, page.key, answers)

    def admit(self, *names, wrong=0, **settings):
        self.invite(*names, **settings)
        for name in names:
            self.answer(self.page(name), wrong)

    def finish(self, *names):
        self.invite(*names)
        for name in names:
            while not isinstance(page := self.page(name), Idle):
                self.answer(page)

    def status(self):
        return annotation.status(annotation.StatusSettings(project=self.path))

    def person(self, name):
        return next(person for person in self.status()["annotators"] if person["name"] == name)

    def export(self, **settings):
        return annotation.export(
            annotation.ProjectExportSettings(project=self.path, out=self.folder / "out", **settings)
        )


class FactCrowd(Crowd):
    """The same with facts: one for each word and relation, with this many sentences."""

    def source(self, gold, languages, relations=("largestCity",), sentences=1, **rules):
        def evidence(word):
            text = f"Ulm is the largest city of {word}, as is written at some length in many an old book and atlas."
            sentence = {"text": text, "language": languages[0], "head": [27, 27 + len(word)], "tail": [0, 3]}
            return [sentence] * sentences

        words = [f"word{n}" for n in range(self.items)]
        facts = [{"head": w, "relation": r, "tail": "Ulm", "evidence": evidence(w)} for w in words for r in relations]
        (self.folder / "facts.jsonl").write_text("\n".join(map(json.dumps, facts)))
        marked = "<e2>Ulm</e2> is the largest city of <e1>word{}</e1>, as is written at some length in an old book.\n"
        golden = [
            (bool(n % 2), f"word{n}", relations[0], "Ulm", marked.format(n) * sentences)
            for n in range(1000, 1000 + gold)
        ]
        sheet = self.write("gold.csv", [("answer", "head", "relation", "tail", "sentences"), *golden])
        return {"facts": self.folder / "facts.jsonl", "gold": sheet if gold else None} | rules


@pytest.fixture
def crowd(tmp_path):
    made = []

    def make(facts=False, **settings):
        made.append((FactCrowd if facts else Crowd)(tmp_path, **settings))
        return made[-1]

    yield make
    for one in made:
        one.project.__exit__()


@pytest.fixture
def wait(monkeypatch):
    def minutes(count):
        later = time.time() + 60 * count
        monkeypatch.setattr(time, "time", lambda: later)

    return minutes


@pytest.fixture
def disrex(tmp_path, monkeypatch, capsys):
    """Run a command in the test's folder. Returns its output, or with `fails` its message."""
    monkeypatch.chdir(tmp_path)

    def run(command, *arguments, fails=False):
        code = main([*command.split(), *map(str, arguments)])
        printed = capsys.readouterr()
        assert code == fails, printed.err
        return printed.err if fails else printed.out

    return run


@pytest.fixture
def rows_of():
    def read(path, **options):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, **options))

    return read


@pytest.fixture
def serve():
    """Start `disrex annotate serve`. Returns the process, its address and the organiser's link."""
    started = []

    def start(project, *options, port=0):
        command = [*DISREX, "annotate", "serve", project, "--port", str(port), *options]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, process.stdout.readline().split()[-1], process.stdout.readline().split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
