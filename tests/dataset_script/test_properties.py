"""Offsets and splits, on seeded random input."""

import json
import random
import unicodedata

import pytest
from corpus import all_rows, build_from, label, mentions, triple, write_lines

from disrex.dataset_script import ExportSettings, ImportSettings, StoredDataset, export_dataset, import_dataset
from disrex.modeling.sentences import clean, split_sentences

pytestmark = pytest.mark.slow

NAMES = ["Köln", "São Paulo", "İzmir", "𝔘lm", "北京", "Straße", "Ελλάδα", "Việt Nam", "O'Hare", "서울", "A+B", "दिल्ली"]
FILLERS = ["und", "é", "😀", "👩‍👩‍👧", "ﬁn", "שלום", "(so)", "3,5", "—", "«x»"]
SPACES = [" ", " ", "  ", "\xa0", "\u202f", "\t", " \u200b"]


def saved(text, rng):
    """As some other program might have written it."""
    return unicodedata.normalize(rng.choice(["NFC", "NFD"]), text).replace(" ", rng.choice([" ", "\xa0"]))


def parts(rng, names):
    """Words around the names, each of which is a part of its own."""
    return [part for name in names for part in (f"{rng.choice(FILLERS)} ", name, f" {rng.choice(FILLERS)} ")]


def plain(text):
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


@pytest.mark.parametrize("language", ["en", "de", "fr", "zh"])
def test_splitting_loses_nothing_but_white_space(language):
    rng, words = random.Random(0), [*NAMES, *FILLERS, "Dr.", "3.", "end.", '"Go!"', "…", "。", "» ", "\n", "\r\n", "?"]
    for _ in range(300):
        text = "".join(saved(rng.choice(words), rng) + rng.choice([*SPACES, ""]) for _ in range(rng.randrange(30)))
        sentences = list(split_sentences(text, language))
        assert all(sentence and sentence == clean(sentence) for sentence in sentences)
        assert "".join(sentences).replace(" ", "") == clean(text).replace(" ", "")


def test_built_mentions_are_their_entities_names(tmp_path):
    rng = random.Random(0)
    pairs = [rng.sample(NAMES, 2) for _ in range(200)]
    text = [saved("".join(parts(rng, pair)), rng).replace(" ", rng.choice(SPACES)) for pair in pairs]
    kb = [label(f"E{number}", saved(name, rng)) for number, name in enumerate(NAMES)]
    kb += [triple(f"E{NAMES.index(head)}", "near", f"E{NAMES.index(tail)}") for head, tail in pairs]
    rows = all_rows(build_from(tmp_path, kb, text))
    assert {(row["head_name"], row["tail_name"]) for row in rows} == {(*p[::step],) for p in pairs for step in (1, -1)}
    assert all(set(mentions(row)) == {(row["head_name"], row["tail_name"])} for row in rows)


@pytest.mark.parametrize("form", ["text", "tokens", "tags"])
def test_imported_and_exported_mentions_are_those_that_were_marked(tmp_path, form):
    rng, lines, expected = random.Random(0), [], []
    for number in range(200):
        pieces = [saved(part, rng) for part in parts(rng, rng.sample(NAMES, 2))]
        head, tail = rng.sample([1, 4], 2)
        expected.append([(plain(pieces[head]), plain(pieces[tail]))])
        spans = [[len("".join(pieces[:end])) for end in (place, place + 1)] for place in (head, tail)]
        if form == "tags":
            pieces[head], pieces[tail] = f"<e1>{pieces[head]}</e1>", f"<e2>{pieces[tail]}</e2>"
        line = {"token": pieces} if form == "tokens" else {"text": "".join(pieces)}
        if form != "tags":
            spans = [[head, head + 1], [tail, tail + 1]] if form == "tokens" else spans
            line |= {key: {"id": f"{key}{number}", "pos": span} for key, span in zip("ht", spans, strict=True)}
        lines.append(json.dumps(line | {"relation": "near"}, ensure_ascii=rng.random() < 0.5))
    import_dataset(ImportSettings(train=write_lines(tmp_path / "a.jsonl", lines), language="en", out=tmp_path / "a"))
    export_dataset(ExportSettings(tmp_path / "a", out=tmp_path / "lines", tokens=form == "tokens"))
    import_dataset(ImportSettings(source=tmp_path / "lines", out=tmp_path / "b"))
    for name in "ab":
        assert [*map(mentions, all_rows(StoredDataset(tmp_path / name)))] == expected


def test_a_pair_has_one_split_in_every_direction_language_seed_and_subset(tmp_path):
    rng, names = random.Random(0), [f"Town{number}" for number in range(60)]
    pairs = [rng.sample(names, 2) for _ in range(1_000)]
    kb = [*map(label, names), *(triple(head, "near", tail) for head, tail in pairs[::2])]
    splits = {}
    for seed in range(2):
        text = {language: [" and ".join(pair) for pair in rng.sample(pairs, 600)] for language in ("de", "en")}
        for row in all_rows(build_from(tmp_path, kb, text, seed=seed, na_share=0.5)):
            assert splits.setdefault(frozenset((row["head_id"], row["tail_id"])), row["split"]) == row["split"]
    shares = [list(splits.values()).count(split) / len(splits) for split in ("train", "validation", "test")]
    assert shares == pytest.approx([0.7, 0.1, 0.2], abs=0.05)
