"""The files in format_1 were written by earlier releases, as users have stored them. Never edit them to pass a test."""

import shutil
from pathlib import Path

import pytest

import spokenqa
from spokenqa.common.files import pretty_json
from spokenqa.systems.model_files import ModelFiles
from spokenqa.systems.record import read_record
from spokenqa.systems.request import ServerOptions
from spokenqa.systems.server.connection import Server
from support import ROOT, chat_server, load, refusal, report, run, save

STORED = ROOT / "tests/format_1"


@pytest.mark.parametrize(("name", "scores"), load(STORED / "scores.json").items())
def test_predictions_keep_their_scores(name, scores):
    file = STORED / f"{name}.json"
    found = report("score", load(file)["benchmark"], file)
    assert {key: found[key] for key in scores} == pytest.approx(scores)


def test_run_records_open_whole():
    for path in STORED.rglob("*.run.json"):
        assert load(save("again.json", pretty_json(read_record(path)))) == load(path)


def test_shards_merge():
    spokenqa.merge([STORED / "part1.json", STORED / "part2.json"], "p.json")
    assert spokenqa.score("sample-meetings", "p.json").f1 == spokenqa.score("sample-meetings", "first-utterance").f1


@pytest.mark.heavy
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


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["reader.json", "reader-fhl.json"])
def test_checkpoint_cards_open_whole(name):
    from spokenqa.systems.span.reader import read_card

    folder = save("model/reader.json", (STORED / name).read_bytes()).parent
    assert load(save("again.json", pretty_json(read_card(ModelFiles("model", folder))))) == load(STORED / name)


@pytest.fixture
def lab():
    """A lab's card, clips, runs and entries, as the last release without digests left them."""
    shutil.copytree(STORED / "cards", ".", dirs_exist_ok=True)
    return load("scores.json")


def test_runs_on_a_card_keep_their_scores_and_their_conditions(lab):
    for name, stored in lab.items():
        found = report("score", stored["benchmark"], f"{name}.json")
        assert [found[key] for key in ("exact", "f1", "correct")] == [stored[key] for key in ("exact", "f1", "correct")]
        before, now = (set(result["signature"].split("|")) for result in (stored, found))
        assert {field for field in before - now if not field.startswith("metric:")} == set()
        assert report("score", stored["benchmark"], f"{name}.raw.json")["signature"] == found["signature"]
    assert spokenqa.score("faq-typed", "sheet.json").f1 == lab["sheet"]["f1"]


def test_a_labs_entries_are_published_whole_but_for_a_key(lab):
    save("benchmarks/faq.yaml", Path("benchmarks/faq.yaml").read_text() + "publish_text: true\n")
    run("check")
    run("build")
    rows = load("site/leaderboard.json")["results"]
    assert {row["slug"]: row["f1"] for row in rows} == pytest.approx(
        {row["slug"]: lab[row["slug"]]["f1"] for row in rows}
    )
    assert len({row["track"] for row in rows}) == 5
    for path in Path("submissions").glob("*/predictions/*.json"):
        assert load(Path("site/entries", *path.parts[1:])) == load(path)
    assert not [path for path in Path("site").rglob("*") if path.is_file() and b"sk-invented" in path.read_bytes()]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("sheet", {}),
        ("typed", {"extra_body": {"seed": 1, "api_key": "sk-invented"}}),
        ("closed", {"closed_book": True}),
        ("noisy", {"audio": "other-clips", "noise": 5}),
        ("cascade", {"questions": "transcripts.json"}),
    ],
)
def test_a_finished_run_is_reused_and_gains_its_digests(lab, name, options):
    replies = load(f"{name}.raw.json")
    with chat_server(lambda _: "other") as (url, prompts):
        record = load(f"{name}.run.json")
        record["settings"]["endpoint"] = Server(ServerOptions(endpoint=url)).address  # The port differs each time.
        save(f"{name}.run.json", record)
        for _ in range(2):
            result = spokenqa.run(lab[name]["benchmark"], "m", f"{name}.json", endpoint=url, **options)
    assert (prompts, result.f1, load(f"{name}.raw.json")) == ([], lab[name]["f1"], replies)
    assert (len(load(f"{name}.json")["digests"]), load(f"{name}.run.json")["usage"]) == (3, record["usage"])


def test_a_run_without_digests_is_doubted_once_its_sheet_has_changed(lab):
    save("faq.csv", Path("benchmarks/faq.csv").read_text().replace("Door 1", "Gate number 1"))
    card = save(
        "faq.yaml",
        {"format": 1, "name": "faq", "task": "passage", "conditions": {"typed": {"files": {"test": "faq.csv"}}}},
    )
    assert "have changed since typed.json was written" in run("score", card, "typed.json").stderr
    assert "another gold file" in refusal("score", "faq.csv", "sheet.json")
