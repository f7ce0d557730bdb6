"""Each head against a slow, literal form of its equations, one bag at a time."""

import numpy as np
import pytest
import torch
from tiny import RELATIONS, sentence, tensors
from torch.nn.functional import gelu

from disrex.modeling import BagRelationModel, ModelInputError, register_head, softmax_head
from disrex.modeling.heads import HEADS, head_class

GOLD = [[0], [1, 4], [2], [1, 2, 3], [3]]
LANGUAGES = [["en"], ["de", "de"], ["en", "fr", "en"], ["fr", "xx", "de", "fr", "en"], ["xx"]]
LABELS = range(len(RELATIONS))


def att(head, x, **_):
    matrix, bias = head.classifier.weight, head.classifier.bias
    alphas = [(x @ matrix[r]).softmax(0) for r in LABELS]
    return [(matrix @ (alphas[r] @ x) + bias).softmax(0)[r] for r in LABELS], torch.stack(alphas, dim=1)


def mnre(head, x, languages, **_):
    scores = []
    for r in LABELS:
        total = 0
        for j in set(languages):
            own = x[[language == j for language in languages]]
            for relations_k in head.queries.weight.view(3, len(RELATIONS), -1):
                s_jk = (own @ relations_k[r]).softmax(0) @ own
                total = total + (relations_k + head.classifier.weight) @ s_jk + head.classifier.bias
        scores.append(total.softmax(0)[r])
    return scores, None


def avg(head, x, **_):
    return head.classifier(x.mean(0)).softmax(0), torch.full((len(x), len(RELATIONS)), 1 / len(x))


def one(head, x, **_):
    return [max(head.classifier(vector).softmax(0)[r] for vector in x) for r in LABELS], None


def pare(head, tokens, **_):
    passage = torch.cat(tokens)
    alphas = [(passage @ query).softmax(0) for query in head.queries.weight]
    shares = [[part.sum() for part in alpha.split([len(states) for states in tokens])] for alpha in alphas]
    return [head.classifier(alpha @ passage).sigmoid()[0] for alpha in alphas], torch.tensor(shares).T


def spans(head, tokens, markers, **_):
    z = []
    for states, (a, a_end, b, b_end) in zip(tokens, markers, strict=True):
        pieces = [states[a:a_end], states[b:b_end], states[min(a_end, b_end) : max(a, b)]]
        z.append(gelu(head.hidden(torch.cat([piece.sum(0) / max(1, len(piece)) for piece in pieces]))))
    alphas = head.attention(torch.stack(z)).softmax(0)
    return (alphas * (head.classifier(torch.stack(z)) - 4)).sum(0).sigmoid(), alphas


def pairs(head, tokens, markers, **_):
    def step(scale, number):
        size = abs(number)
        return scale.weight[16 + int(np.sign(number)) * (size if size < 4 else min(16, int(2 * np.log2(size))))]

    def mention(states, start, end):
        own = gelu(head.mention(torch.cat([states[start:end].mean(0), states[start - 1], states[end]])))
        vector = own + head.entity(own) + step(head.frequency, 1) + step(head.first_place, start)
        direct = torch.cat([head.names(states[start:end].mean(0)), torch.zeros(2 * 384)])
        return (head.roles(head.mention_norm(vector)) + direct).chunk(4)

    z = []
    for states, (a, a_end, b, b_end) in zip(tokens, markers.tolist(), strict=True):
        first, second, between = (
            mention(states, a, a_end),
            mention(states, b, b_end),
            states[min(a_end, b_end) : max(a, b)],
        )
        pair = first[0] + second[1] + 0.1 * first[2] * second[3] + head.between(between).sum(0) / max(1, len(between))
        distances = step(head.token_distance, (len(between) + 1) * np.sign(b - a)) + step(head.sentence_distance, 0)
        z.append(gelu(head.pair_norm(pair + distances)))
    alphas = head.attention(torch.stack(z)).softmax(0)
    return (alphas * (head.classifier(torch.stack(z)) + torch.tensor([4, -4, -4, -4, -4]))).sum(0).sigmoid(), alphas


@pytest.mark.parametrize("cells_at_once", [2**24, 1])
@pytest.mark.parametrize("name", HEADS)
@torch.no_grad()
def test_scores_weights_and_loss_follow_the_equations(encoders, rows, monkeypatch, name, cells_at_once):
    monkeypatch.setattr(softmax_head, "_CELLS_AT_ONCE", cells_at_once)
    model = BagRelationModel.from_encoder(encoders("bert"), RELATIONS, head=name, languages=["de", "en", "fr"])
    model.precision = torch.float32
    odd = [sentence("The Bank of England", "Bank of England", "England"), sentence("In Ulm, Germany", "Germany", "Ulm")]
    texts = iter([*odd, *(row["sentences"][0] for row in rows)])
    labelled = [
        {"sentences": [next(texts) | {"language": code} for code in codes], "relations": gold}
        for codes, gold in zip(LANGUAGES, GOLD, strict=True)
    ]
    bags = model.tokenize(labelled, labelled=True)
    [(scores, weights)], named = model.score(bags), tensors(model, bags)
    output = model(**named, token_budget=60)
    losses = model.head.loss(
        output.features, model.batch(named["bags"], len(bags), named["languages"], named["labels"])
    )
    np.testing.assert_allclose(output.logits.sigmoid(), scores, rtol=1e-3, atol=1e-6)
    assert output.loss.item() == pytest.approx(losses.mean().item())

    for bag, labels in enumerate(GOLD):
        own = bags.take(np.array([bag]))
        ids, lengths = torch.tensor(own.tokens.values).long(), own.tokens.lengths().tolist()
        sequences = [ids] if name == "pare" else ids.split(lengths)
        tokens = torch.cat([model.encoder.transformer(input_ids=s[None])[0][0] for s in sequences]).split(lengths)
        x = model.encoder.projection(
            torch.stack([t[m[::2]].flatten() for t, m in zip(tokens, own.markers, strict=True)])
        )
        p, alphas = globals()[name](model.head, x=x, tokens=tokens, markers=own.markers, languages=LANGUAGES[bag])
        p, ours = np.array([*map(float, p)]), weights[bags.offsets[bag] : bags.offsets[bag + 1]]
        np.testing.assert_allclose(scores[bag], p, rtol=1e-3)
        np.testing.assert_allclose(ours.sum(axis=0), 1, rtol=1e-5)
        if alphas is not None:
            np.testing.assert_allclose(ours, alphas, rtol=1e-3)
        negatives = np.delete(p, labels) if name in ("pare", "spans", "pairs") else np.zeros(0)
        assert losses[bag].item() == pytest.approx(-np.log(p[labels]).sum() - np.log1p(-negatives).sum(), rel=1e-3)


def test_mnre_encodes_nothing_for_a_language_that_a_bag_lacks(encoders, rows):
    model = BagRelationModel.from_encoder(encoders("bert"), RELATIONS, head="mnre", languages=["de", "en", "es", "fr"])
    encoded = []
    model.encoder.register_forward_hook(lambda _, __, vectors: encoded.append(len(vectors)))
    model.predict([{"sentences": rows[0]["sentences"][:1]}])
    assert encoded == [1]


@pytest.mark.parametrize("model_type", ["bert", "mpnet"])
def test_pare_reads_a_bag_that_is_longer_than_a_passage_whole(encoders, rows, model_type):
    model = BagRelationModel.from_encoder(encoders(model_type), RELATIONS, head="pare")
    bags = model.tokenize([{"sentences": [row["sentences"][0] for row in rows[:100]]}])
    [(_, weights)] = model.score(bags)
    assert len(bags.tokens.values) > 1_024 and weights.shape[0] == 100 and weights.min() > 0


def test_a_registered_head_is_found_and_replaces_none_of_ours(monkeypatch):
    monkeypatch.setattr("disrex.modeling.heads.HEADS", dict(HEADS))
    own = type("Own", (HEADS["avg"],), {})
    register_head("own", own)
    assert head_class("own") is own
    for name, head, message in (("att", own, "own heads"), ("other", dict, "subclass of BagHead")):
        with pytest.raises(ModelInputError, match=message):
            register_head(name, head)
