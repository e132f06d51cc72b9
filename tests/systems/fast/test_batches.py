"""Batches and placement. No GPU is needed: a device's memory is stated, and running out of it is provoked."""

import pytest
import torch
import transformers as t
from hypothesis import given
from hypothesis import strategies as st

import spokenqa
from spokenqa import benchmarks
from spokenqa.common.errors import InputError
from spokenqa.systems import devices, open_system
from spokenqa.systems.batches import BatchBudget, is_out_of_memory, token_bytes
from spokenqa.systems.request import Request
from support import MINILM, SMOLLM, load, squad_file

pytestmark = pytest.mark.heavy
GB = 2**30


@given(st.lists(st.integers(1, 60), max_size=40), st.integers(1, 400), st.integers(1, 200), st.integers(1, 20))
def test_every_row_is_done_once_whatever_the_memory(lengths, tokens, memory, shortest):
    budget = BatchBudget(tokens, shortest)

    def work(rows):
        held = len(rows) * max(lengths[row] for row in rows)
        assert len(rows) == 1 or held <= budget.tokens
        if held > memory:
            raise torch.OutOfMemoryError
        return [-row for row in rows]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gc.collect", lambda: 0)
        done = [pair for batch in budget.run(dict(enumerate(lengths)), work, "too large") for pair in batch.items()]
    assert sorted(done) == [(row, "too large" if length > memory else -row) for row, length in enumerate(lengths)]
    assert [lengths[row] for row, _ in done] == sorted(lengths, reverse=True)


def test_only_a_lack_of_memory_halves_a_batch():
    with pytest.raises(RuntimeError) as real:
        torch.empty(2**60, dtype=torch.uint8)
    assert is_out_of_memory(real.value)
    budget = BatchBudget(tokens=8)
    with pytest.raises(RuntimeError, match="shapes"):
        list(budget.run({"a": 1, "b": 1}, lambda rows: torch.ones(1, 2) @ torch.ones(3, 1)))
    assert budget.tokens == 8
    with pytest.raises(InputError, match="a batch of one"):
        list(budget.run({"a": 1}, lambda rows: torch.empty(2**60, dtype=torch.uint8)))


def test_the_budget_follows_the_free_memory_of_gpus(monkeypatch):
    with torch.device("meta"):
        model = t.AutoModelForCausalLM.from_config(t.LlamaConfig(num_hidden_layers=4), dtype=torch.bfloat16)

    def tokens(*free):
        monkeypatch.setattr(devices, "accelerators_of", lambda model: range(len(free)))
        monkeypatch.setattr(devices, "free_memory", free.__getitem__)
        return BatchBudget.of(model, on_cpu=4096, most=65_536).tokens

    assert (tokens(), tokens(0), tokens(500 * GB)) == (4096, 1, 65_536)
    assert tokens(3 * GB) * token_bytes(model) == 1.5 * GB
    assert tokens(6 * GB) == 2 * tokens(3 * GB) == tokens(3 * GB, 40 * GB)


@pytest.mark.parametrize(
    ("name", "launched", "places"),
    [(None, False, [0, 1, 2, "cpu"]), ("cuda:1", False, [1, "cpu"]), (None, True, [1, "cpu"])],
)
def test_a_model_is_spread_only_if_too_large_and_only_over_its_own_gpus(name, launched, places, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(devices, "free_memory", lambda device: 24 * GB)
    if launched:
        monkeypatch.setenv("LOCAL_RANK", "1")
    gpu = torch.device("cuda", 1)
    assert devices.placement(gpu, name, weight_bytes=16 * GB) == {"device_map": gpu}
    assert list(devices.placement(gpu, name, weight_bytes=60 * GB)["max_memory"]) == places


def chat_model(kind):
    """A model that shares passages if it is a Llama, and does not if it is a Gemma 2."""
    t.set_seed(0)
    tokenizer = t.AutoTokenizer.from_pretrained(SMOLLM)
    tokenizer.save_pretrained("model")
    sizes = {"hidden_size": 16, "intermediate_size": 2048, "num_hidden_layers": 4, "head_dim": 8}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1}
    config = t.AutoConfig.for_model(kind, vocab_size=len(tokenizer), initializer_range=0.3, **sizes, **heads)
    t.AutoModelForCausalLM.from_config(config).save_pretrained("model")


def doors_of_many_lengths():
    rows = [(f"q{i}", f"Which door, {i}?", "The door is red." + " Yes." * (i // 2), ["red"]) for i in range(12)]
    return benchmarks.load(squad_file("gold.json", [*rows, ("long", "Which?", "It is red. " * 100, ["red"])]))


def responses_of(system, gold):
    batches = system.work([question.item() for question in gold.questions])
    pairs = [pair for batch in batches for pair in batch.items()]
    assert len(pairs) == len(gold.questions)
    return dict(pairs)


def run_out_above(model, tokens):
    """Make the model fail when it is given more than so many tokens at once. The list grows with each failure."""
    failures = []

    def check(module, arguments):
        if arguments[0].numel() > tokens:
            failures.append(arguments[0].numel())
            raise torch.OutOfMemoryError("CUDA out of memory.")

    model.get_input_embeddings().register_forward_pre_hook(check)
    return failures


@pytest.mark.parametrize(("kind", "shares"), [("llama", True), ("gemma2", False)])
def test_a_chat_model_loses_only_the_question_that_cannot_fit_alone(kind, shares):
    chat_model(kind)
    gold = doors_of_many_lengths()
    system = open_system(Request.of("model", max_answer_tokens=3), gold)
    expected = responses_of(system, gold)
    failures = run_out_above(system.generation.model, tokens=200)
    found = responses_of(system, gold)
    assert (system.shares, len(failures) > 1) == (shares, True)
    assert "memory ran out" in found.pop("long").failure.reason
    assert found == {key: response for key, response in expected.items() if key != "long"}


def test_a_span_model_loses_nothing_when_memory_runs_out(tiny_encoder):
    t.set_seed(0)
    t.AutoModelForQuestionAnswering.from_pretrained(tiny_encoder).save_pretrained("model")
    t.AutoTokenizer.from_pretrained(MINILM).save_pretrained("model")
    gold = doors_of_many_lengths()
    system = open_system(Request.of("model", max_tokens=64, precision="fp32"), gold)
    expected = {key: response.answer for key, response in responses_of(system, gold).items()}
    failures = run_out_above(system.model, tokens=150)
    assert {key: response.answer for key, response in responses_of(system, gold).items()} == expected
    assert len(failures) == 3


@pytest.mark.parametrize(("megabytes", "places"), [(7.5, "cpu, disk"), (0.1, "disk")])
def test_a_model_too_large_for_memory_gives_the_same_replies_from_the_disk(megabytes, places, monkeypatch):
    chat_model("llama")
    options = {"limit": 3, "max_answer_tokens": 3}
    assert spokenqa.run("sample-typed", "model", "whole.json", **options).record.device == "cpu"
    monkeypatch.setattr(devices, "free_memory", lambda device: megabytes * 2**20)
    assert spokenqa.run("sample-typed", "model", "spread.json", **options).record.device == f"cpu, spread over {places}"
    assert load("spread.raw.json") == load("whole.raw.json")
