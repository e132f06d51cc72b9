"""The files in format_1 were written by release 0.1.0, as users have stored them. Never edit them to pass a test."""

import shutil

import pytest

import spokenqa
from spokenqa.common.files import pretty_json
from spokenqa.systems.model_files import ModelFiles
from spokenqa.systems.record import read_record
from spokenqa.systems.span.reader import read_card
from support import ROOT, load, report, run, save

STORED = ROOT / "tests/format_1"


@pytest.mark.parametrize(("name", "scores"), load(STORED / "scores.json").items())
def test_predictions_keep_their_scores(name, scores):
    file = STORED / f"{name}.json"
    found = report("score", load(file)["benchmark"], file)
    assert {key: found[key] for key in scores} == pytest.approx(scores)


def test_run_records_open_whole():
    for path in STORED.glob("*.run.json"):
        assert load(save("again.json", pretty_json(read_record(path)))) == load(path)


def test_shards_merge():
    spokenqa.merge([STORED / "part1.json", STORED / "part2.json"], "p.json")
    assert spokenqa.score("sample-meetings", "p.json").f1 == spokenqa.score("sample-meetings", "first-utterance").f1


def test_entries_pass_and_are_published_whole():
    shutil.copytree(STORED / "submissions", "submissions")
    run("check")
    run("build")
    scores = load(STORED / "scores.json")
    rows = [row for row in load("site/leaderboard.json")["results"] if row["protocol"] != "paper"]
    assert {row["slug"]: row["f1"] for row in rows} == pytest.approx(
        {s: scores[s]["f1"] for s in ("cascade", "generated", "tuned")}
    )
    for path in (STORED / "submissions").glob("*/*/*.json"):
        assert load(f"site/entries/{path.relative_to(STORED / 'submissions')}") == load(path)


@pytest.mark.parametrize("name", ["reader.json", "reader-fhl.json"])
def test_checkpoint_cards_open_whole(name):
    folder = save("model/reader.json", (STORED / name).read_bytes()).parent
    assert load(save("again.json", pretty_json(read_card(ModelFiles("model", folder))))) == load(STORED / name)
