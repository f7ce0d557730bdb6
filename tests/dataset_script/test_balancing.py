import random
from collections import Counter

import pytest
from corpus import all_rows, build_from, label, triple

from disrex.dataset_script import StoredDataset

pytestmark = pytest.mark.slow


def corpus(groups):
    """From (relations, languages, number of pairs). A pair's reverse is always NA."""
    kb, text = [], {"de": [], "en": []}
    pairs = [(relations, languages) for relations, languages, count in groups for _ in range(count)]
    for i, (relations, languages) in enumerate(pairs):
        kb += [label(f"H{i}"), label(f"T{i}"), *(triple(f"H{i}", relation, f"T{i}") for relation in relations.split())]
        for language in languages.split():
            text[language].append(f"H{i} and T{i}.")
    return kb, text


def bags(dataset, language):
    rows = all_rows(StoredDataset(dataset.folder, language))
    return Counter(dataset.record.relations[label] for row in rows for label in row["relations"])


def test_a_relation_needs_the_minimum_in_every_language(tmp_path):
    kb, text = corpus([("both", "de en", 3), ("lopsided", "en", 9), ("lopsided", "de", 2)])
    dataset = build_from(tmp_path, kb, text, min_bags=3)
    assert bags(dataset, "all") == {"both": 3, "NA": 14}


def test_the_cap_spares_multilingual_pairs_and_rare_relations(tmp_path):
    groups = [("big", "en", 200), ("big rare", "en", 2), ("rare", "de", 2), ("big", "de en", 4)]
    dataset = build_from(
        tmp_path, *corpus([*groups, ("wide", "de en", 12), ("wide", "en", 5)]), min_bags=2, max_bags=10, na_share=0
    )
    assert bags(dataset, "en") == {"big": 10, "rare": 2, "wide": 12}
    assert bags(dataset, "de") == {"big": 4, "rare": 2, "wide": 12}
    assert dataset.record.sampling_rates["en"] == {"NA": 0, "big": 10 / 206, "rare": 1, "wide": 12 / 17}


def test_a_relation_that_the_cap_starves_is_dropped(tmp_path):
    kb, text = corpus([("big", "de en", 3), ("big rare", "en", 2), ("rare", "de", 2)])
    assert build_from(tmp_path, kb, text, min_bags=2, max_bags=3).record.relations == ["NA", "big"]


@pytest.mark.parametrize("seed", range(3))
def test_na_reaches_its_share_in_each_language_with_whole_pairs(tmp_path, seed):
    rng = random.Random(seed)
    german, english = 3 * rng.randint(1, 5), 3 * rng.randint(6, 12)
    unrelated = [("", languages, 60) for languages in ("de en", "de", "en")]
    kb, text = corpus([("r", "de", german), ("r", "en", english), *unrelated])
    dataset = build_from(tmp_path, kb, text, na_share=0.7, seed=seed)
    assert bags(dataset, "de") == {"r": german, "NA": german * 7 // 3}
    assert bags(dataset, "en") == {"r": english, "NA": english * 7 // 3}
    for row in all_rows(dataset):
        line = row["sentences"][0]["text"]
        assert [s["language"] for s in row["sentences"]] == [language for language in text if line in text[language]]


def test_splits_follow_the_unordered_pair_whatever_the_seed(tmp_path):
    kb, text = corpus([("r", "de en", 1_000)])
    splits = {}
    for seed in (0, 1):
        for row in all_rows(build_from(tmp_path, kb, text, seed=seed)):
            assert splits.setdefault(frozenset((row["head_id"], row["tail_id"])), row["split"]) == row["split"]
    assert Counter(splits.values()) == pytest.approx({"train": 700, "validation": 100, "test": 200}, abs=40)
