import mimetypes
import os
import shutil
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


@pytest.fixture(scope="session")
def site(data, tmp_path_factory):
    from support import ROOT, run

    folder = tmp_path_factory.mktemp("the site")
    run("build", "--submissions", ROOT / "submissions", "-o", folder)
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
