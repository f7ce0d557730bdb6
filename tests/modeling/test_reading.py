"""From raw text to windows, mentions, entities and the bags of their pairs."""

import itertools
import random
import re

import numpy as np
import pytest
import torch
from tiny import RELATIONS, sentence, tensors
from transformers import AutoTokenizer

from disrex.modeling import BagRelationModel, RelationCollator
from disrex.modeling.facts import Finding, SplitText, pool_findings
from disrex.modeling.finding import find
from disrex.modeling.merging import fullest_name, merge, name_key
from disrex.modeling.reader_torch import TorchReader
from disrex.modeling.sentences import split_text
from disrex.modeling.spans import UNLINKED, Mention
from disrex.modeling.tag_spans import tagged_spans
from disrex.modeling.tagging import tag_loss
from disrex.modeling.tokens import TextTokenizer
from disrex.modeling.windows import windows_of

TEXT = "Ulm is in Germany. Bonn is a town. Germany has Ulm and Paris."
PASSAGE = {
    "text": TEXT,
    "sentences": [[0, 18], [19, 34], [35, 61]],
    "entities": [
        {"id": "ulm", "mentions": [[0, 3], [47, 50]]},
        {"id": "germany", "mentions": [[10, 17], [35, 42]]},
        {"id": "bonn", "mentions": [[19, 23]]},
        {"id": None, "mentions": [[55, 60]]},
    ],
    "facts": [{"head": 0, "relation": 3, "tail": 1}, {"head": 2, "relation": 3, "tail": 1}],
    "unlabelled": [[1, 2]],
    "unsure": [[29, 33]],
}


@pytest.fixture(scope="module")
def model(encoders):
    model = BagRelationModel.from_encoder(encoders("bert"), RELATIONS, finds_entities=True)
    model.precision = torch.float32
    return model


@pytest.mark.parametrize("seed", range(5))
def test_windows_hold_every_word_within_their_length_and_overlap(model, seed):
    rng = random.Random(seed)
    lengths = [rng.choice([2, 3, 4, 5, 90]) for _ in range(60)]
    text, sentences = split_text(" ".join("Ulm" + " in" * (n - 2) + "." for n in lengths), "en")
    windows = list(windows_of(text, sentences, model.processor.text_tokenizer, 32))
    assert all(len(window.ids) <= 32 and window.sentence_starts.sum() == len(window.sentences) for window in windows)
    read = [{(start, end) for start, end in window.places.tolist() if start < end} for window in windows]
    assert "".join(text[start:end] for start, end in sorted(set().union(*read))) == text.replace(" ", "")
    assert all(one & other for one, other in itertools.pairwise(read))


def test_every_pair_of_a_passage_has_its_label_in_its_place(model):
    batch = RelationCollator(model)(
        [PASSAGE, PASSAGE | {"entities": PASSAGE["entities"][:2], "facts": [], "unlabelled": []}]
    )
    labels = batch["labels"][0].view(4, 4, 5)
    stated = {(h, t): labels[h, t].argmax().item() for h in range(4) for t in range(4) if labels[h, t, 0] != -100}
    assert stated == {(0, 1): 3, (2, 1): 3, (1, 0): 0, (0, 2): 0, (2, 0): 0}
    assert batch["bag_sizes"][0].view(4, 4).tolist() == [[0, 4, 2, 2], [4, 0, 2, 2], [2, 2, 0, 1], [2, 2, 1, 0]]
    assert batch["bag_sizes"][1, :4].tolist() == [0, 4, 4, 0]
    assert batch["tags"][:11, 0].tolist() == [0, 1, 0, 0, 1, 0, 1, 0, 0, -100, 0]
    output = model(**batch)
    assert output.logits.shape == batch["labels"].shape and output.loss.isfinite()


def test_a_passage_without_a_pair_still_teaches_its_names(model):
    alone = PASSAGE | {"entities": PASSAGE["entities"][:1], "facts": [], "unlabelled": []}
    loss = model(**tensors(model, model.processor.passages([alone]))).loss
    assert torch.autograd.grad(loss, model.head.tagger.tags.bias)[0].abs().sum() > 0


@torch.no_grad()
def test_extraction_scores_a_passage_as_training_does_and_encodes_it_once(model):
    logits = model(**RelationCollator(model)([PASSAGE])).logits.view(4, 4, 5)
    names = {tuple(span): None for entity in PASSAGE["entities"] for span in entity["mentions"]}
    encoded = []
    with model.encoder.register_forward_hook(lambda _, __, states: encoded.append(len(states))):
        findings = [
            finding for _, finding in find(TorchReader(model), [SplitText(TEXT, PASSAGE["sentences"], names=names)], 0)
        ]
    assert encoded == [18] and len(findings) == 12 * 4
    places = ["Ulm", "Germany", "Bonn", "Paris"]
    for finding in findings:
        cell = places.index(finding.head[1]), places.index(finding.tail[1]), RELATIONS.index(finding.relation)
        assert finding.score == pytest.approx(logits[cell].sigmoid().item(), rel=1e-4)
        for evidence in finding.evidence:
            assert TEXT[evidence["start"] :].startswith(evidence["text"]) and evidence["text"].endswith(".")
            assert [evidence["text"][slice(*evidence[end])] for end in ("head", "tail")] == [
                finding.head[1],
                finding.tail[1],
            ]


def test_a_sentence_that_several_bags_share_is_encoded_once(model):
    text = "Ulm is in Germany, like Bonn."
    rows = [{"sentences": [sentence(text, *pair)]} for pair in itertools.permutations(["Ulm", "Germany", "Bonn"], 2)]
    assert tensors(model, model.tokenize(rows))["sizes"].tolist() == [[10, 12, 6]]
    for together, row in zip(model.predict(rows), rows, strict=True):
        assert together["scores"] == pytest.approx(model.predict([row])[0]["scores"], rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        (
            "Zwickauer Mulde, Ulm. Bonn",
            {"Zwi": 1, "Mul": 2, "Ulm": 1, ".": 2, "Bonn": 2},
            ["Zwickauer Mulde", "Ulm.", "Bonn"],
        ),
        ("Jose\u0301 Marti\u0301 ging.", {"Jos": 1, "Mar": 2}, ["Jose\u0301 Marti\u0301"]),
        ("日本のセガがメガドライブを", {"日本": 1, "メ": 1}, ["日本", "メガドライブ"]),
    ],
)
def test_mentions_are_whole_words_within_a_sentence(text, tagged, expected):
    tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    sentences = [match.span() for match in re.finditer(r"\S[^.]*\.?", text)]
    [window] = windows_of(text, sentences, TextTokenizer(tokenizer.backend_tokenizer, "original"), 512)
    words = [text[start:end] for start, end in window.places]
    tags = [next((tag for key, tag in tagged.items() if word and key[0] == word[0]), 0) for word in words]
    logits = 20 * np.eye(3)[np.column_stack([tags, np.zeros_like(tags)])]
    assert [text[start:end] for start, end in tagged_spans(text, window, logits)] == expected


def test_a_names_probability_is_that_of_all_the_taggings_that_have_it(model):
    text, rng, checked = "Ulm is in Germany", np.random.default_rng(0), 0
    [window] = windows_of(text, [(0, len(text))], model.processor.text_tokenizer, 32)
    places = window.places[1:-1].tolist()
    for _ in range(20):
        logits = 3 * rng.normal(size=(6, 2, 3))
        logits[:, 1, 0], logits[1, 0, 2] = 99, -99
        weights = {
            "".join("OBI"[tag] for tag in tags): np.exp(logits[range(1, 5), 0, tags].sum() / 1.5)
            for tags in itertools.product(range(3), repeat=4)
        }
        valid = {tags: weight for tags, weight in weights.items() if "OI" not in f"O{tags}"}
        for span, probability in tagged_spans(text, window, logits).items():
            holding = [
                weight
                for tags, weight in valid.items()
                if span in [(places[name.start()][0], places[name.end() - 1][1]) for name in re.finditer("BI*", tags)]
            ]
            assert probability == pytest.approx(sum(holding) / sum(valid.values()))
            checked += 1
    assert checked > 20


def test_a_name_inside_another_is_learnt_and_found_in_the_second_layer(model):
    text = "Ulm in Germany is a town."
    entities = [{"id": "a", "mentions": [[0, 14]]}, {"id": "b", "mentions": [[7, 14]]}]
    tags = RelationCollator(model)([{"text": text, "sentences": [[0, 25]], "entities": entities, "facts": []}])["tags"]
    assert tags[:5].T.tolist() == [[0, 1, 2, 2, 0], [0, 0, 0, 1, 0]]
    [window] = windows_of(text, [(0, 25)], model.processor.text_tokenizer, 32)
    assert tagged_spans(text, window, 20 * np.eye(3)[tags]).keys() == {(0, 14), (7, 14)}


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("[The U.S. Navy] sails. [US NAVY] rests.", [["The U.S. Navy", "US NAVY"]]),
        ("[New Mexico] is not [Mexico].", [["New Mexico"], ["Mexico"]]),
        ("[Houston] ([US]), [United Airlines] ([USA])", [["Houston"], ["US"], ["United Airlines"], ["USA"]]),
        ("[Bank of England] ([BoE])", [["Bank of England", "BoE"]]),
        ("[राम], [रोम], [C++], [C#]", [["राम"], ["रोम"], ["C++"], ["C#"]]),
        ("[Нигерия], с [Нигером], в [Нигере]", [["Нигерия"], ["Нигером", "Нигере"]]),
        ("[lithium] ([Li2]), [acute renal failure] ([ARF])", [["lithium"], ["Li2"], ["acute renal failure", "ARF"]]),
        ("[Fits], [fit], [fits], [Roberts], [Robert]", [["Fits", "fit", "fits"], ["Roberts"], ["Robert"]]),
        ("[Москва], в [Москве], [Иран] и [Ирак]", [["Москва", "Москве"], ["Иран"], ["Ирак"]]),
        ("[Viotti] is [Marcello Viotti].", [["Viotti", "Marcello Viotti"]]),
        ("[Ana M. Brel], [Ana K. Brel], [Ana Brel]", [["Ana M. Brel", "Ana Brel"], ["Ana K. Brel"]]),
        ("[FC Barcelona] in [Barcelona]", [["FC Barcelona"], ["Barcelona"]]),
        ("[Ana Brel], [Eva Brel], [Brel]", [["Ana Brel"], ["Eva Brel"], ["Brel"]]),
        ("[Анна Брелева] и [Брелевой]", [["Анна Брелева", "Брелевой"]]),
        ("[アナ・ブレル]と[ブレル]", [["アナ・ブレル", "ブレル"]]),
        ("[دمشق] [بدمشق]", [["دمشق", "بدمشق"]]),
    ],
)
def test_names_of_one_entity_are_merged(text, entities):
    parts = text.replace("]", "[").split("[")
    ends = list(itertools.accumulate(map(len, parts)))
    mentions = {Mention(start, end, UNLINKED): None for start, end in zip(ends[::2], ends[1::2], strict=False)}
    merged = merge("".join(parts), mentions, "")
    assert [["".join(parts)[m.start : m.end] for m in sorted(own)] for own in merged] == entities


@pytest.mark.parametrize(
    ("language", "one", "other", "same"),
    [
        ("ru", "Газпром", "Газпромом", True),
        ("de", "Web", "Weber", False),
        ("fi", "Tampere", "Tampereella", True),
        ("hu", "Budapest", "Budapesten", True),
        ("ru", "Сергей", "Сергея", True),
        ("es", "Julia", "Julio", False),
        ("en", "injury", "injuries", True),
        ("en", "organ", "organization", False),
        ("en", "AIDS", "aid", False),
    ],
)
def test_inflection_follows_the_language(language, one, other, same):
    assert (name_key(one, language) == name_key(other, language)) == same


@pytest.mark.parametrize(
    ("language", "text", "name"),
    [("de", "Goethes Goethe", "Goethe"), ("ru", "Москвой Москва", "Москва"), ("ar", "بدمشق دمشق", "دمشق")],
)
def test_an_entity_goes_by_its_plainest_form(language, text, name):
    [own] = merge(text, {Mention(*word.span(), UNLINKED): None for word in re.finditer(r"\S+", text)}, language)
    assert fullest_name(text, own, language) == name


def test_only_people_go_by_their_last_word():
    for types, entities in ((["PER", "PER"], 1), (["PER", "GPE"], 2), (["City", "City"], 2)):
        mentions = dict(zip([Mention(0, 15, UNLINKED), Mention(17, 27, UNLINKED)], types, strict=True))
        assert len(merge("Baja California, California", mentions, "en")) == entities


def test_a_name_that_holds_another_has_no_surname():
    mentions = dict.fromkeys(Mention(*span, UNLINKED) for span in [(0, 7), (4, 7), (11, 14)])
    assert [len(own) for own in merge("Zoo Ulm in Ulm", mentions, "de")] == [1, 2]


def test_two_entities_of_a_knowledge_base_stay_two():
    mentions = [Mention(0, 8, 1), Mention(10, 14, 2), Mention(16, 20, UNLINKED)]
    merged = merge("Ana Brel, Brel, BREL", dict.fromkeys(mentions), "en")
    assert merged == [[mentions[0]], [mentions[1], Mention(16, 20, 2)]]


def test_a_fact_scores_as_its_best_passage_and_a_repeated_one_counts_once():
    def found(head, score, text):
        return Finding((UNLINKED, head), "country", (7, "BRD"), score, [{"text": text, "weight": 1.0}])

    [fact] = pool_findings([found("ULM", 0.3, "b"), found("Ulm", 0.9, "a"), found("Ulm", 0.9, "a")])
    assert (fact.head[1], fact.score) == ("Ulm", 0.9)
    assert {sentence["text"]: sentence["weight"] for sentence in fact.evidence} == pytest.approx({"a": 0.75, "b": 0.25})


def test_where_labels_have_gaps_a_likely_name_hardly_counts_as_outside():
    logits = torch.tensor([[0.1, 0.9, 0], [0.9, 0.1, 0], [0.9, 0.1, 0]]).clamp(min=1e-9).log()[:, None].repeat(1, 2, 1)
    tags = torch.tensor([[0, -100], [0, -100], [1, -100]])
    plain = -np.log([0.1, 0.9, 0.1])
    assert tag_loss(logits, tags, False).item() == pytest.approx(plain.sum())
    assert tag_loss(logits, tags, True).item() == pytest.approx(plain @ [0.1, 0.9, 1])
