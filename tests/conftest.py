import os
from pathlib import Path

import pytest
from hypothesis import settings

# Two test processes share the machine, and threads that spin while waiting would starve each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["TOKENIZERS_PARALLELISM"] = "false"
for name in ("GITHUB_TOKEN", "OPENAI_API_KEY"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def unavailable(reason):
    (pytest.fail if os.environ.get("SPOKENQA_NO_SKIP") else pytest.skip)(reason)


def folder_from(variable):
    if not os.environ.get(variable):
        unavailable(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def cases():
    return folder_from("SPOKENQA_CASES")


@pytest.fixture(scope="session")
def papers():
    return folder_from("SPOKENQA_PAPERS")


@pytest.fixture(scope="session")
def data():
    """The real benchmarks, from SPOKENQA_DATA or downloaded."""
    from spokenqa import InputError, benchmarks

    try:
        benchmarks.load("meeqa")
    except InputError as error:
        unavailable(str(error))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder whose name has a space in it."""
    (tmp_path / "my work").mkdir()
    monkeypatch.chdir(tmp_path / "my work")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A two-layer BERT with random weights and a real tokenizer."""
    from transformers import AutoTokenizer, BertConfig, BertModel, set_seed

    from support import MINILM

    folder = tmp_path_factory.mktemp("tiny-encoder")
    set_seed(0)
    config = BertConfig(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64)
    BertModel(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MINILM).save_pretrained(folder)
    return folder
