"""Kills, full disks, damaged caches, commands at once, and input past a limit."""

import hashlib
import os
import resource
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spokenqa import InputError, benchmarks
from spokenqa.benchmarks.cache import cached
from spokenqa.benchmarks.download import Repository
from spokenqa.board.submitting.demo import write_entries
from spokenqa.common.files import exclusive
from spokenqa.tasks.question import Question
from support import ABOUT, SPOKENQA, first_judge, kill_when, load, refusal, run, save, serve

CONTENT = b"benchmark" * 50_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def fetch(monkeypatch):
    """Fetches from a local server, which first gives the replies in `fetch.replies`."""
    monkeypatch.delenv("SPOKENQA_DATA", raising=False)
    monkeypatch.setenv("SPOKENQA_CACHE", str(Path("cache").resolve()))

    def fetch():
        return Repository("owner", "Set", "abc", url).fetch("Data/file.json", SHA256)

    fetch.replies = []
    monkeypatch.setattr("spokenqa.benchmarks.download.WAITS", (0, 0.01))
    with serve(lambda *_: fetch.replies.pop() if fetch.replies else (200, CONTENT)) as url:
        yield fetch


@pytest.mark.parametrize("reply", [(404, b""), (200, b"other"), (200, CONTENT[:999], {"Content-Length": len(CONTENT)})])
def test_a_failed_download_names_the_file_and_leaves_nothing(fetch, reply):
    fetch.replies.append(reply)
    with pytest.raises(InputError, match=r"Could not download .*Data/file\.json.*set SPOKENQA_DATA"):
        fetch()
    assert not [path for path in Path("cache").rglob("*") if path.is_file()]
    assert fetch().read_bytes() == CONTENT


def test_a_rate_limit_is_waited_out_but_not_for_ever(fetch):
    fetch.replies += [(429, b"")] * 4 + [(503, b"")]
    with pytest.raises(InputError, match="HTTP 429"):
        fetch()
    assert fetch().read_bytes() == CONTENT
    assert not fetch.replies


def test_downloads_at_once_and_a_damaged_cache(fetch):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: fetch().read_bytes(), range(4))) == {CONTENT}
    fetch().write_bytes(CONTENT[:-1])
    assert fetch().read_bytes() == CONTENT
    fetch.replies.append((500, b""))
    assert fetch().read_bytes() == CONTENT
    assert fetch.replies


def test_a_damaged_parsed_copy_is_replaced(monkeypatch):
    monkeypatch.setenv("SPOKENQA_CACHE", "cache")
    questions = benchmarks.load("sample-meetings").questions
    assert cached("abc", list[Question], lambda: questions) == cached("abc", list[Question], list) == questions
    copy = Path("cache/parsed/abc.msgpack")
    for damaged in (b"", copy.read_bytes()[:-9], copy.read_bytes().replace(b"compost", b"compass")):
        copy.write_bytes(damaged)
        assert cached("abc", list[Question], lambda: questions) == questions


def test_changed_local_data_is_refused(monkeypatch):
    monkeypatch.setenv("SPOKENQA_DATA", str(Path.cwd()))
    assert "validation_data.json.zip does not exist" in refusal("score", "meeqa", "--human")
    save("MeeQA/Data/1_pre_only_switch_speaker/validation_data.json.zip", "changed")
    assert "does not match its pinned checksum" in refusal("score", "meeqa", "--human")


def limited(kind, limit, *arguments):
    done = subprocess.run(
        [*SPOKENQA, *map(str, arguments)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    return done.stderr


def test_a_write_that_fails_keeps_the_old_file():
    save("q.jsonl", "old")
    assert "Cannot write q.jsonl: File too large" in limited(
        resource.RLIMIT_FSIZE, 100, "export", "sample-typed", "-o", "q.jsonl", "--overwrite"
    )
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"q.jsonl": "old"}
    command = ["run", "sample-meetings", "first-utterance", "-o", "p.json"]
    limited(resource.RLIMIT_FSIZE, 100, *command)
    run(*command)
    assert len(load("p.json")["predictions"]) == 12


@pytest.mark.heavy
def test_input_past_a_limit_is_refused_within_1_gb():
    os.truncate(save("huge.json", "{"), 3_000_000_000)
    with (
        zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("g.json", "w") as file,
    ):
        for _ in range(51):
            file.write(bytes(10_000_000))
    save("spans.json", '{"invented-m1-q1": [' + '{"start":0,"end":1},' * 4_000_000 + '""]}')
    for gold, answers, limit in (
        ("sample-meetings", "huge.json", "200 MB"),
        ("huge.json", "spans.json", "500 MB"),
        ("bomb.zip", "spans.json", "500 MB"),
        ("sample-meetings", "spans.json", "limit of 100"),
    ):
        assert limit in limited(resource.RLIMIT_AS, 1_000_000_000, "score", gold, answers)


def test_two_runs_cannot_share_an_output():
    with exclusive(Path("p.json.partial/1.lock"), Path("p.json")):
        assert "Another command is writing" in refusal("run", "sample-typed", "no-answer", "-o", "p.json")


def test_build_touches_only_its_own_files():
    write_entries(Path("submissions"))
    save("site/index.html", "mine")
    assert "no build wrote: 'index.html'" in refusal("build")
    Path("site/index.html").rename("site/notes.html")
    run("build")
    save("site/entries/no-answer/mine.txt", "mine")
    save("site/entries/no-answer/badge.svg", "edited")
    Path("submissions/no-answer").rename("aside")
    run("build")
    assert sorted(path.name for path in Path("site/entries/no-answer").iterdir()) == ["badge.svg", "mine.txt"]
    assert Path("site/notes.html").read_text() == "mine"

    before = load("site/leaderboard.json")
    save("submissions/new-words/predictions/sample-typed.dev.json", first_judge("sample-typed"))
    assert "new-words/predictions/sample-typed.dev.json" in refusal("build")
    assert load("site/leaderboard.json") == before


def test_a_killed_build_completes_when_run_again():
    write_entries(Path("submissions"))
    kill_when(["build"], Path("site/.spokenqa-site.json").exists)
    run("build")
    run("build", "-o", "clean")
    assert load("site/.spokenqa-site.json") == load("clean/.spokenqa-site.json")


def test_a_build_follows_the_stored_files():
    answers = save("p.json", first_judge("sample-typed"))
    run("submit", "mine", "--benchmark", "sample-typed", "--predictions", answers, *ABOUT)

    def built_f1():
        run("build")
        return load("site/leaderboard.json")["results"][0]["f1"]

    assert built_f1() == 100
    stored = Path("submissions/mine/predictions/sample-typed.dev.json")
    save(stored, load(stored) | {"predictions": dict.fromkeys(load(answers), "")})
    assert built_f1() == 0
    assert Path("site/entries/mine/predictions", stored.name).read_bytes() != stored.read_bytes()
    save(stored, load(stored) | {"predictions": {"invented-p1-q1": ""}})
    assert "have no prediction" in refusal("build")
