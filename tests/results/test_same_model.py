"""Analyses that need runs of one model, or of different ones, check that they have them."""

import shutil

import spokenqa
from support import ROOT, first_judge, load, opening_words, refusal, report, run, save

STORED = ROOT / "tests/format_1"


def span_run(name, revision):
    """A span model's run with its record, as if from this commit of the model."""
    shutil.copy(STORED / "tuned.json", f"{name}.json")
    save(f"{name}.run.json", load(STORED / "tuned.run.json") | {"revision": revision})
    answers = load(STORED / "tuned.json")["predictions"]
    save(f"{name}.spans.json", {key: {"best": answer, "no_answer": -1} for key, answer in answers.items()})
    return f"{name}.json"


def test_a_threshold_comes_from_a_run_of_the_same_model():
    command = ["score", "sample-typed", span_run("test", "a" * 40), "--threshold-from"]
    assert "The threshold" in run(*command, span_run("same", "a" * 40)).stderr
    assert "holds only for the model" in refusal(*command, span_run("other", "b" * 40))


def test_the_cost_of_errors_takes_one_models_runs():
    def opening(question):
        return question["context"][:20]

    def ending(question):
        return question["context"][-20:]

    spokenqa.run("sample-typed", opening, "typed.json")
    spokenqa.run("sample-spoken", opening, "same.json")
    spokenqa.run("sample-spoken", ending, "other.json")
    assert "errors" in report("compare", "sample-spoken", "typed.json", "same.json", "--errors")
    assert "Give one model's runs" in refusal("compare", "sample-spoken", "typed.json", "other.json", "--errors")


def test_a_copy_of_a_run_is_not_a_second_seed():
    answers = opening_words("sample-typed", 5)
    save("a.json", answers)
    save("copy.json", {key: f" {text.upper()}" for key, text in answers.items()})
    save("b.json", first_judge("sample-typed"))
    assert "one run twice" in refusal("compare", "sample-typed", "mine=a.json,b.json,copy.json", "no-answer")
    assert report("compare", "sample-typed", "mine=a.json,b.json", "no-answer")["systems"][0]["seeds"] == 2
    alike = f"mine={span_run('one', 'a' * 40)},{span_run('two', 'b' * 40)}"
    assert report("compare", "sample-typed", alike, "no-answer")["systems"][0]["seeds"] == 2
