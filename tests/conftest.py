import mimetypes
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

# Two test processes share the machine, and threads that spin while waiting would starve each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["TOKENIZERS_PARALLELISM"] = "false"
for name in ("GITHUB_TOKEN", "OPENAI_API_KEY"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

NEED_MORE_THAN_THE_PLAIN_INSTALL = (
    "systems/span",
    "systems/fast",
    "systems/speech",
    "systems/chat/test_local_models.py",
    "training",
    "leaderboard",
)
SLOW_FIXTURES = {"data", "cases", "papers", "browser", "tiny_encoder"}


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="Only the quick tests that need no torch, browser or network."
    )


def pytest_configure(config):
    if config.getoption("--quick"):  # A test that needs the network after all then fails on every machine.
        os.environ.update(HF_HUB_OFFLINE="1", SPOKENQA_DATA=str(Path(__file__).parent))


def pytest_runtest_teardown(item):
    if item.config.getoption("--quick"):
        assert sys.modules.get("torch") is None, "Mark this test as heavy."


def pytest_ignore_collect(collection_path, config):
    heavy = [Path(__file__).parent / name for name in NEED_MORE_THAN_THE_PLAIN_INSTALL]
    return (config.getoption("--quick") and collection_path in heavy) or None


def pytest_collection_modifyitems(config, items):
    def is_quick(item):
        marks = {mark.name for mark in item.iter_markers()}
        return SLOW_FIXTURES.isdisjoint(item.fixturenames) and "heavy" not in marks

    if config.getoption("--quick"):
        items[:] = filter(is_quick, items)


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


@pytest.fixture
def bf16_products(monkeypatch):
    """Span models take their bf16 path, emulated where the processor has none. The list grows with each product."""
    import torch

    from spokenqa.systems.fast.layers import has_bf16

    products, native, operators = [], has_bf16(torch.device("cpu")), torch.ops.mkldnn
    reorder, multiply = operators._reorder_linear_weight, operators._linear_pointwise

    def reordered(weight, rows):
        return reorder(weight, rows) if native or weight.dtype != torch.bfloat16 else weight

    def product(values, weight, bias, *more):
        if values.dtype == torch.bfloat16:
            products.append(values.shape)
            if not native:
                return torch.nn.functional.linear(
                    values.float(), weight.float(), bias.float() if bias is not None else None
                ).bfloat16()
        return multiply(values, weight, bias, *more)

    monkeypatch.setattr(operators, "_reorder_linear_weight", reordered)
    monkeypatch.setattr(operators, "_linear_pointwise", product)
    monkeypatch.setattr("spokenqa.systems.span.runner.has_bf16", lambda device: True)
    return products


@pytest.fixture(scope="session")
def entries(tmp_path_factory):
    """The board's entries that the site's tests name. A new submission does not join them, so it moves no rank here."""
    from support import ROOT

    folder = tmp_path_factory.mktemp("board") / "submissions"
    for slug in (ROOT / "tests/leaderboard/entries.txt").read_text().split():
        shutil.copytree(ROOT / "submissions" / slug, folder / slug)
    return folder


@pytest.fixture(scope="session")
def site(data, entries, tmp_path_factory):
    from support import run

    folder = tmp_path_factory.mktemp("the site")
    run("build", "--submissions", entries, "-o", folder)
    return folder


@pytest.fixture(scope="session")
def url(site):
    """The site under a sub-path, as GitHub Pages serves it."""
    from support import serve

    def respond(request, _):
        path = site / urlsplit(request.path).path.removeprefix("/board/")
        return 200, path.read_bytes(), {"Content-Type": mimetypes.guess_type(path)[0]}

    with serve(respond) as address:
        yield f"{address}/board"


@pytest.fixture(scope="module")
def browser():
    """Its event loop runs until it is closed, so it must not outlive the tests that use it."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        unavailable("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """Any console error, dialog or request to another host fails the test."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on(
        "request", lambda r: r.url.startswith(("file:", "data:", "blob:", "http://127.0.0.1")) or problems.append(r.url)
    )
    yield page
    page.close()
    assert problems == []
