"""A local stand-in for the Hugging Face Hub, and Parquet files laid out as the Hub's are."""

import hashlib
import io
import os
import re
import subprocess
import sys
import wave
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

COMMIT = "a" * 40
WITHOUT_EXTRAS = (
    "import sys; sys.modules.update(dict.fromkeys(['datasets', 'torch'])); import spokenqa.cli as c; c.main()"
)


def blob(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def clip(seed, samples=1600):
    """A WAV file of noise that no other seed gives."""
    random = np.random.default_rng(list(str(seed).encode()))
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, 16000, 0, "NONE", ""))
        writer.writeframes(random.bytes(2 * samples))
    return file.getvalue()


def parquet(rows, **options):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO(), **options)
    return file.getvalue()


class StandInHub:
    """Serves `files` as every repository. Calling it runs Python with only this Hub in reach."""

    def __init__(self, folder):
        self.files, self.info, self.sent = {"model.safetensors": b""}, {}, {}
        self.variables = {"HF_HOME": str(folder / "hub"), "SPOKENQA_CACHE": str(folder / "cache")}
        self.url, self.is_down = None, False

    def respond(self, request, _):
        if self.is_down:
            return 404, b""
        path = unquote(urlsplit(request.path).path)
        if "/tree/" in path:
            folder = path.partition("/tree/")[2].partition("/")[2]
            files = [{"type": "file", "path": n, "size": len(c), "oid": blob(c)} for n, c in self.files.items()]
            inside = [file for file in files if file["path"].rpartition("/")[0] == folder]
            return 200, inside or [{"type": "directory", "path": "data", "oid": COMMIT}]
        if path.startswith("/api/"):
            siblings = [self._sibling(name, content) for name, content in self.files.items()]
            return 200, {"id": "owner/name", "sha": COMMIT, "siblings": siblings, **self.info}
        if (name := path.split("/resolve/")[1].partition("/")[2]) not in self.files:
            return 404, b"", {"X-Error-Code": "EntryNotFound"}
        first, last = map(int, re.findall(r"\d+", request.headers.get("Range") or f"0-{len(self.files[name])}"))
        content = self.files[name][first : last + 1]
        if request.command == "GET":
            self.sent[name] = self.sent.get(name, 0) + len(content)
        headers = {"X-Repo-Commit": self.info.get("sha", COMMIT), "ETag": blob(content)}
        return 200 if "Range" not in request.headers else 206, content, headers

    def _sibling(self, name, content):
        sibling = {"rfilename": name, "blobId": blob(content), "size": len(content)}
        if name.endswith((".parquet", ".wav")):
            sibling["lfs"] = {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
        return sibling

    def __call__(self, code, *arguments):
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        own = {"HF_ENDPOINT": self.url, "HF_HUB_DISABLE_TELEMETRY": "1"}
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, env=kept | own | self.variables, capture_output=True, text=True)

    def command(self, *arguments, code=0):
        done = self(WITHOUT_EXTRAS, *arguments)
        assert done.returncode == code, done.stderr
        return done
