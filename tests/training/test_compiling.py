"""The GPU's path, on the CPU: fixed sizes, compiled code, CUDA graphs and flash attention."""

import contextlib
import functools
import logging

import pytest
import torch
from card import cuda_graphs, flash_kernel
from learning import difference, gradients, new_learner
from torch._dynamo.testing import CompileCounterWithBackend

from disrex.common.errors import UserError
from disrex.training.filling import Size

pytestmark = pytest.mark.slow

_STILL = {"head_dropout": 0.0, "learning_rate": 0.0, "head_learning_rate": 0.0, "max_grad_norm": 0.0, "epochs": 1}


@pytest.fixture
def learner_with(dataset, encoders):
    def make(model_type="bert", encoder=None, **settings):
        return new_learner(dataset, encoder or encoders(model_type), **_STILL | {"batch_size": 16} | settings)

    return make


@pytest.fixture
def compile_with(monkeypatch):
    def choose(backend):
        counter = CompileCounterWithBackend(backend)
        monkeypatch.setattr(torch, "compile", functools.partial(torch.compile, backend=counter))
        return counter

    torch.compiler.reset()
    return choose


@pytest.mark.parametrize(
    "settings", [{"passages": True}, {}, {"head": "att"}], ids=["pairs on passages", "pairs on bags", "att"]
)
def test_the_whole_model_compiles_to_at_most_four_graphs_in_an_epoch(learner_with, compile_with, settings):
    counter = compile_with("eager")
    plain, learner = learner_with(**settings), learner_with(**settings, compile=True)
    learner.model.compile(fullgraph=True, dynamic=False)
    steps = range(plain.schedule.steps_per_epoch)
    used = {Size.of(batch.inputs) for step in steps for batch in learner.micro_batches(step)}
    for step in steps:
        torch.testing.assert_close(gradients(learner, step), gradients(plain, step), atol=1e-5, rtol=1e-3)
    assert len(used) > 4 and 1 <= counter.frame_count <= 4


@pytest.mark.parametrize(("model_type", "head"), [("xlm-roberta", "att"), ("distilbert", "mnre")])
def test_all_layers_share_their_compiled_code_and_validation_compiles_none(
    learner_with, compile_with, rows, model_type, head
):
    counter = compile_with("aot_eager")
    plain, learner = (learner_with(model_type, head=head, compile=compile) for compile in (False, True))
    torch.testing.assert_close(gradients(learner), gradients(plain), atol=1e-5, rtol=1e-3)
    bags = plain.model.tokenize(rows[:9])
    assert learner.score(bags) == pytest.approx(plain.score(bags))
    assert counter.frame_count == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"passages": True},
        {"passages": True, "lora": 2},
        *({"head": head} for head in ("pairs", "spans", "att", "avg", "one", "pare")),
        {"head": "att", "encoder": "pcnn"},
    ],
    ids=str,
)
def test_replayed_graphs_give_the_plain_gradients(learner_with, settings):
    with cuda_graphs() as graphs:
        plain, learner = (learner_with(**settings, token_budget=300, compile=compile) for compile in (False, True))
        for own in (plain, learner):
            own.model.encoder.eval()  # a PCNN always has dropout
        for step, has_gaps in enumerate([True, True, False]):
            plain.schedule.has_gaps = learner.schedule.has_gaps = has_gaps
            torch.testing.assert_close(gradients(learner, step), gradients(plain, step), atol=1e-5, rtol=1e-3)
        assert float(learner.step(3)) == pytest.approx(float(plain.step(3)), rel=1e-5)
    assert 0 < len(graphs) < sum(1 for step in range(4) for _ in learner.micro_batches(step))


def test_what_fits_no_size_is_learnt_from_all_the_same(learner_with):
    with cuda_graphs() as graphs:
        plain, learner = (learner_with(head="att", token_budget=10, compile=compile) for compile in (False, True))
        torch.testing.assert_close(gradients(learner), gradients(plain), atol=1e-5, rtol=1e-3)
    assert not graphs


def test_a_graph_draws_the_same_dropout_whenever_it_was_recorded(learner_with, dropping):
    with cuda_graphs():
        whole, resumed = (learner_with(encoder=dropping, compile=True) for _ in range(2))
        for step in range(3):
            whole.step(step)
        torch.testing.assert_close(gradients(resumed, 2), gradients(whole, 2), atol=0, rtol=0)


def test_a_graph_follows_the_scale_of_the_loss_in_fp16(learner_with):
    exact = gradients(learner_with(max_grad_norm=1e9))
    with cuda_graphs():
        learner = learner_with(precision="fp16", max_grad_norm=1e9, compile=True)
        learner.step(0)
        state = learner.state_dict()
        learner.load_state_dict(state | {"scaler": state["scaler"] | {"scale": 256.0}})
        assert 1e-5 < difference(gradients(learner), exact) < 0.05


@pytest.mark.parametrize("compile", [False, True])
def test_flash_attention_gives_the_gradients_of_sdpa(learner_with, compile_with, compile):
    compile_with("aot_eager")
    expected = gradients(learner_with(head="att"))
    with flash_kernel() as rates:
        found = gradients(learner_with(head="att", compile=compile))
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-3)
    assert len(rates) == 4  # two layers, for the check and for the step


def test_flash_attention_is_checked_once_and_without_dropout(learner_with, dropping):
    with flash_kernel() as rates:
        learner = learner_with(encoder=dropping, head="att")
        learner.step(0)
        learner.step(1)
    assert rates == [0, 0] + [0.2] * 4


def test_the_check_leaves_every_weight_its_gradient_under_a_trainers_autocast(learner_with):
    learner = learner_with(precision="bf16")
    tensors = next(learner.micro_batches(0)).inputs.tensors(learner.model.device)
    with flash_kernel():
        with torch.autocast("cpu", torch.bfloat16):
            loss = learner.model(**tensors).loss
        loss.backward()
    assert all(parameter.grad is not None for parameter in learner.model.parameters())


def refuse(output):
    raise RuntimeError("no kernel image is available")


@pytest.mark.parametrize("spoil", [lambda output: output.roll(1, 0), lambda output: output * torch.nan, refuse])
def test_flash_attention_that_fails_its_check_gives_way_to_sdpa(learner_with, caplog, spoil):
    expected = gradients(learner_with(), 1)
    with flash_kernel(spoil), caplog.at_level(logging.WARNING):
        learner = learner_with()
        learner.step(0)
        torch.testing.assert_close(gradients(learner, 1), expected, atol=0, rtol=0)
    assert caplog.text.count("SDPA is used") == 1


@pytest.mark.parametrize("settings", [{"passages": True}, {"head": "att"}], ids=str)
def test_an_uncompiled_step_never_waits_for_the_device(learner_with, monkeypatch, settings):
    """A tensor on the meta device has no values, so reading one fails."""
    learner = learner_with(**settings)
    inputs = next(learner.micro_batches(0)).inputs
    model = learner.model.to("meta")
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())  # which that device lacks
    model.uses_flash[model.device, torch.float32] = True
    model(**inputs.tensors(model.device), most_relations=inputs.most_relations(), output_logits=False).loss.backward()
    assert all(p.grad is not None for p in model.parameters() if p.requires_grad)


def test_the_mnre_head_is_not_recorded_since_it_would_wait(learner_with):
    with cuda_graphs() as graphs:
        learner_with(head="mnre", compile=True).step(0)
    assert not graphs


def test_a_head_that_hides_its_waiting_is_refused(learner_with, monkeypatch):
    monkeypatch.setattr("disrex.modeling.head_mnre.MultilingualHead.fixed_shapes", True)
    with cuda_graphs(), pytest.raises(UserError, match=r"leave out --compile.*unique"):
        learner_with(head="mnre", compile=True).step(0)


def test_what_cannot_be_compiled_is_refused(learner_with, compile_with):
    with pytest.raises(UserError, match="mpnet runs padded"):
        learner_with("mpnet", compile=True)
    compile_with(lambda *_: refuse(None))
    with pytest.raises(UserError, match="leave out --compile"):
        learner_with(compile=True).step(0)
