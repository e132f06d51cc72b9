"""A real llama-server, with SmolLM2 converted to its format."""

import shutil

import pytest

import spokenqa
from conftest import unavailable
from support import FILES, SMOLLM, doors, load, refusal, served_by, sheet

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("llama")]


def write_gguf(path):
    import gguf
    from safetensors.torch import load_file

    from spokenqa.systems.model_files import resolve

    files = resolve(SMOLLM)
    config, vocabulary = files.config, load(files.folder / "tokenizer.json")
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    special = {token["id"] for token in vocabulary["added_tokens"]}
    tokens = sorted(vocabulary["model"]["vocab"], key=vocabulary["model"]["vocab"].get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(tokens))]
    )
    gguf.SpecialVocab(files.folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in load_file(files.weights[0]).items():
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, where transformers rotates halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    if not shutil.which("llama-server"):
        unavailable("llama-server is not on the PATH")
    write_gguf(model := tmp_path_factory.mktemp("llama") / "smol.gguf")
    options = ["--ctx-size", "1024", "--parallel", "2", "--threads", "1"]
    with served_by("llama-server", "--model", model, *options) as url:
        yield url
    model.unlink()


def test_it_answers_to_any_name_and_the_record_says_who_did(llama):
    gold = sheet("faq.csv", doors(4))
    result = spokenqa.run(gold, "some-large-model", endpoint=llama, max_answer_tokens=12)
    assert result.record.served == ["smol.gguf"]
    assert result.replies == spokenqa.run(gold, SMOLLM, max_answer_tokens=12, precision="fp32").replies


def test_a_model_with_no_audio_stops_the_run(llama):
    command = ["run", FILES / "gold.json", "m", "--endpoint", llama, "--audio", FILES / "silence", "-o", "p.json"]
    assert "audio input is not supported" in refusal(*command)


def test_a_long_prompt_is_proven_whole_and_one_beyond_a_slots_context_fails_alone(llama):
    rows = doors(3)
    rows[0]["context"] += " Characteristically uncomfortable." * 65
    rows[1]["context"] += " It rains." * 400
    result = spokenqa.run(sheet("faq.csv", rows), "m", endpoint=llama, max_answer_tokens=8)
    assert list(result.failures) == ["q1"]
    assert "exceeds the available context size" in result.failures["q1"]
