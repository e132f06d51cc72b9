import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from spokenqa import benchmarks
from support import first_judge, load, refusal, report, run, save, serve, squad_file

KEY = "sk-not-a-real-key"


def completion(text):
    return 200, {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}


def test_failed_requests_are_missing_and_only_they_are_retried(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    names = ["fine", "busy", "broken", "empty", "slow", "garbled", "declined"]
    gold = squad_file(
        "gold.json", [(name, name, "It is blue", [] if name == "declined" else ["blue"]) for name in names]
    )
    save("prompt.txt", "\ufeff{question}\r\n{context} {braces}")
    asked, healthy = Counter(), threading.Event()

    def respond(request, body):
        name = body["messages"][0]["content"].removesuffix("\nIt is blue {braces}")
        asked[name] += 1
        assert (request.headers["Authorization"], body["temperature"]) == (f"Bearer {KEY}", 0)
        if name == "slow":
            healthy.wait(5)
        if healthy.is_set() or name == "fine" or (name == "busy" and asked[name] > 1):
            return completion(" blue\n")
        errors = {"busy": 429, "broken": 500}
        if name in errors:
            return errors[name], {"error": {"message": KEY}}, {"Retry-After-Ms": 1}
        return {"empty": completion(""), "garbled": (200, {}), "declined": completion("Unanswerable.")}[name]

    with serve(respond) as url:
        command = ["run", gold, "some-model", "--endpoint", url, "--prompt", "prompt.txt", "-o", "p.json"]
        first = run(*command, "--retries", 1, "--timeout", 1, code=1)
        assert load("p.json")["predictions"].keys() == {"fine", "busy", "declined"}
        assert load("p.json")["predictions"]["declined"] == ""
        for reason in ("HTTP 500: 'broken'", "empty reply: 'empty'", "timed out: 'slow'"):
            assert reason in first.stderr
        assert "4 of the 7" in refusal("score", gold, "p.json")
        healthy.set()
        run(*command)
    assert (asked["fine"], asked["busy"], asked["broken"]) == (1, 2, 3)
    assert report("score", gold, "p.json")["exact"] == 100
    written = first.output + "".join(path.read_text() for path in Path().glob("p.*"))
    assert KEY not in written
    assert "127.0.0.1" not in written


def test_quotes_are_aligned_and_concurrency_is_bounded():
    right, questions = first_judge("sample-meetings"), benchmarks.load("sample-meetings").questions
    active, seen = set(), []

    def respond(request, body):
        (question,) = [q for q in questions if q.context in body["messages"][0]["content"]]
        active.add(question.id)
        time.sleep(0.05)
        seen.append(len(active))
        active.remove(question.id)
        return completion(right[question.id].replace("the compost", "compost") or "unanswerable")

    with serve(respond) as url:
        run("run", "sample-meetings", "some-model", "--endpoint", url, "--concurrency", 3, "-o", "p.json")
    assert 1 < max(seen) <= 3
    assert (
        report("score", "sample-meetings", "p.json")["f1"]
        == report("score", "sample-meetings", save("r.json", right))["f1"]
    )
    assert "compost" not in Path("p.json").read_text()
    assert load("p.raw.json")["invented-m1-q1"] == "Behind compost bins, under a sheet."
    assert load("p.run.json")["settings"]["prompt"] == "meeting-1"


def test_a_refused_key_stops_the_run():
    with serve(lambda *_: (401, {})) as url:
        assert "Set OPENAI_API_KEY" in refusal("run", "sample-typed", "m", "--endpoint", url, "-o", "p.json")
    assert not Path("p.json").exists()


@pytest.mark.parametrize("model", ["google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_local_generators_answer_and_batching_changes_nothing(model):
    run("run", "sample-typed", model, "--limit", 4, "--max-answer-tokens", 12, "-o", "p.json")
    assert report("score", "sample-typed", "p.json")["f1"] > 15
    save("ids.txt", "invented-p2-q1")
    run("run", "sample-typed", model, "--ids", "ids.txt", "--max-answer-tokens", 12, "-o", "one.json")
    assert load("one.raw.json").items() <= load("p.raw.json").items()


def test_a_long_context_is_cut_and_the_question_is_not():
    gold = squad_file(
        "gold.json", [("a", "What colour is the door?", "The door is red. " + "It rains. " * 900, ["red"])]
    )
    run("run", gold, "google/flan-t5-small", "--max-tokens", 96, "-o", "p.json")
    assert report("score", gold, "p.json")["exact"] == 100
