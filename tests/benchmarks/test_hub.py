"""What is asked of the Hugging Face Hub, on a local stand-in for it."""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spokenqa.benchmarks.hub import HUMAN_SPEECH
from support import ABOUT, serve

COMMIT = "a" * 40
WITHOUT_EXTRAS = (
    "import sys; sys.modules.update(dict.fromkeys(['datasets', 'torch'])); import spokenqa.cli as c; c.main()"
)


def blob(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@pytest.fixture
def hub(tmp_path):
    """Serves `hub.files` as every repository, and calls Python with only that Hub in reach."""

    def respond(request, _):
        path = unquote(urlsplit(request.path).path)
        if "/tree/" in path:
            folder = path.partition("/tree/")[2].partition("/")[2]
            files = [{"type": "file", "path": n, "size": len(c), "oid": blob(c)} for n, c in hub.files.items()]
            inside = [file for file in files if file["path"].rpartition("/")[0] == folder]
            return 200, inside or [{"type": "directory", "path": "data", "oid": COMMIT}]
        if path.startswith("/api/"):
            return 200, {
                "id": "owner/name",
                "sha": COMMIT,
                "siblings": [{"rfilename": n} for n in hub.files],
                **hub.info,
            }
        if (name := path.split("/resolve/")[1].partition("/")[2]) not in hub.files:
            return 404, b"", {"X-Error-Code": "EntryNotFound"}
        first, last = map(int, re.findall(r"\d+", request.headers.get("Range") or f"0-{len(hub.files[name])}"))
        content = hub.files[name][first : last + 1]
        hub.sent[name] = hub.sent.get(name, 0) + len(content)
        return 200 if "Range" not in request.headers else 206, content, {"X-Repo-Commit": COMMIT, "ETag": blob(content)}

    def hub(code, *arguments):
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        own = {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, env=kept | own | hub.variables, capture_output=True, text=True)

    hub.files, hub.info, hub.sent, hub.variables = {"model.safetensors": b""}, {}, {}, {}
    with serve(respond) as url:
        yield hub


@pytest.mark.heavy
def test_the_full_split_needs_the_plain_install_and_none_of_the_audio(hub, tmp_path):
    random, row = np.random.default_rng(0), {"question": "Who?", "transcription": "who", "context": "Nobody."}
    rows = [
        {"audio": {"bytes": random.bytes(5000)}, "id": str(i), **row, "is_impossible": True, "answers": []}
        for i in range(4158)
    ]
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO(), row_group_size=500)
    hub.files, hub.variables = {"data/validation-0.parquet": file.getvalue()}, {"SPOKENQA_CACHE": str(tmp_path)}
    hub.info = {"sha": HUMAN_SPEECH.revision}
    done = hub(WITHOUT_EXTRAS, "score", "heysquad-human-full", "no-answer", "--json")
    assert json.loads(done.stdout or "{}").get("NoAns_total") == 4158, done.stderr
    assert sum(hub.sent.values()) < file.tell() / 20


@pytest.mark.parametrize(
    ("benchmark", "architecture", "millions", "gated", "refusal"),
    [
        ("heysquad-human", "LlamaForCausalLM", 135, "manual", "gated or private"),
        ("meeqa", "LlamaForCausalLM", 999, False, "hours a job on meeqa"),
        ("meeqa", "LlamaForCausalLM", 135, False, None),
        ("meeqa", "BertForQuestionAnswering", 999, False, None),
        ("heysquad-human", "LlamaForCausalLM", 999, False, None),
    ],
)
def test_a_run_that_ci_cannot_finish_is_refused_at_once(hub, data, benchmark, architecture, millions, gated, refusal):
    size = {"total": millions * 10**6, "parameters": {}}
    hub.info = {"gated": gated, "config": {"architectures": [architecture]}, "safetensors": size}
    done = hub(WITHOUT_EXTRAS, "submit", "mine", "--benchmark", benchmark, "--model", "owner/name", "--no-run", *ABOUT)
    assert (done.returncode, (refusal or "") in done.stderr) == (2 if refusal else 0, True), done.stderr
    if not refusal:
        hub.info["gated"] = "auto"
        assert "gated or private" in hub(WITHOUT_EXTRAS, "check").stdout


@pytest.mark.heavy
def test_only_one_copy_of_the_weights_is_fetched(hub):
    code = "from spokenqa.systems.model_files import resolve; print(resolve('owner/name').weights)"
    shards = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
    others = {"config.json": b"{}", "model.fp32-00001-of-00002.safetensors": b"large", "pytorch_model.bin": b"pickle"}
    hub.files = others
    assert "--revision refs/pr/N" in hub(code).stderr
    index = json.dumps({"weight_map": dict(zip("ab", shards, strict=True))}).encode()
    hub.files = others | dict.fromkeys(shards, b"small") | {"model.safetensors.index.json": index}
    hub.variables = {"HF_HOME": "another cache"}
    assert shards[1] in hub(code).stdout
    assert {name for name in hub.sent if not name.endswith(".json")} == set(shards)
