"""Every architecture of both papers, with small random weights, through train and run."""

from pathlib import Path

import pytest
import torch
import transformers

from spokenqa.systems.devices import open_device
from spokenqa.systems.fast.layers import has_bf16, pack_linears
from support import MINILM, ROBERTA, load, report, run

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
SMALL["initializer_range"] = 0.2  # With smaller weights, two copies of a word get the same logits, and spans tie.
DEBERTA = {"relative_attention": True, "pos_att_type": ["c2p", "p2c"], "position_biased_input": False}


@pytest.mark.parametrize(
    ("model_type", "tokenizer", "options"),
    [
        ("bert", MINILM, {}),
        ("albert", MINILM, {"embedding_size": 16}),
        ("roberta", ROBERTA, {"max_position_embeddings": 514, "type_vocab_size": 1}),
        ("deberta", ROBERTA, DEBERTA),
        ("deberta-v2", MINILM, DEBERTA | {"position_buckets": 64}),
    ],
)
def test_an_encoder_trains_and_runs_in_either_precision(
    data, bf16_products, monkeypatch, model_type, tokenizer, options
):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer)
    config = transformers.AutoConfig.for_model(model_type, vocab_size=len(tokenizer), **SMALL, **options)
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained("encoder")
    tokenizer.save_pretrained("encoder")
    Path("reader").mkdir()
    run("train", "sample-meetings", "encoder", "--split", "dev", "--epochs", 1, "-o", "reader")
    command = ("run", "meeqa", "reader", "--limit", 32, "--max-tokens", 128, "--no-abstain")
    monkeypatch.setattr("spokenqa.systems.span.runner.packing_helps_encoders", lambda: True)
    run(*command, "-o", "fast.json")
    monkeypatch.setattr("spokenqa.systems.span.runner.pack_linears", lambda *_: None)
    run(*command, "--precision", "fp32", "-o", "plain.json")
    record = load("fast.run.json")
    if model_type == "deberta":  # It masks its attention with a number that bf16 cannot hold.
        assert record["settings"]["precision"] == "fp32"
    else:
        assert (record["settings"]["precision"], bool(bf16_products)) == ("bf16, close calls in fp32", True)
        assert record["close_calls"]["redone"] < 24
    assert report("score", "meeqa", "fast.json")["abstained"] < 25
    assert len({str(answer) for answer in load("fast.json")["predictions"].values()}) > 16
    assert load("fast.json") == load("plain.json")


@pytest.mark.parametrize("gone", ["torch.cpu._is_avx512_bf16_supported", "torch.ops.mkldnn._linear_pointwise"])
def test_without_torchs_private_operators_there_is_no_bf16(monkeypatch, capsys, gone):
    monkeypatch.setattr("torch.cpu._is_avx512_bf16_supported", lambda: True)
    monkeypatch.setattr("torch.ops.mkldnn._is_mkldnn_bf16_supported", lambda: True)
    monkeypatch.setattr(gone, None)
    assert not has_bf16(open_device("cpu"))
    assert "fp32, which is slower" in capsys.readouterr().err


def test_a_model_that_reaches_into_its_layers_keeps_them(capsys):
    model, values = torch.nn.Sequential(torch.nn.LayerNorm(3), torch.nn.Linear(3, 5)), torch.rand(2, 3)
    before = model(values)
    pack_linears(model, trial=lambda: model[1].weight.chunk(2))
    assert type(model[1]) is torch.nn.Linear
    assert torch.equal(model(values), before)
    assert "packed layers fail in this model" in capsys.readouterr().err
