"""The published figures, and those of independent scorers, on the real data."""

import csv
import random
import re

import pytest

import spokenqa
from spokenqa import benchmarks
from spokenqa_leaderboard.reported import reported_rows
from spokenqa_metrics.answers import answer_text
from spokenqa_metrics.words import Transcript
from support import ROOT, load, refusal, report, run, save

pytestmark = pytest.mark.usefixtures("data")


FIGURES = list(csv.DictReader((ROOT / "tests/meeqa_figures.csv").read_text().splitlines()))
"""From an independent scorer, and under the paper protocol from the MeeQA authors' script."""


def scored(system, split):
    return spokenqa.human("meeqa", split) if system == "human" else spokenqa.score("meeqa", system, split)


@pytest.mark.parametrize("row", FIGURES, ids=lambda row: "-".join(list(row.values())[:3]))
def test_the_judges_and_the_baselines(row):
    found, figures = scored(row["system"], row["split"]).under(row["protocol"]).scores.squad_keys(), list(row)[3:]
    assert [round(found[key], 4) for key in figures] == [float(row[key]) for key in figures]


def test_predictions_in_mixed_forms(cases):
    mixed = [case for case in load(cases / "expected.json")["meeqa"] if case["system"].endswith(".json")]
    assert len(mixed) == 2
    for case in mixed:
        result = scored(cases / case["system"], case["split"])
        for protocol in ("corrected", "paper"):
            found = result.under(protocol).scores.squad_keys()
            assert {key: round(found[key], 4) for key in case[protocol]} == case[protocol], case["system"]


@pytest.mark.parametrize("seed", [0, 1])
def test_squad_scores_equal_torchmetrics_on_generated_answers(seed):
    from torchmetrics.functional.text import squad

    chance, questions, answers = random.Random(seed), benchmarks.load("heysquad-text").questions, {}
    # One gold answer is a full stop. Version 2.0 drops it, and version 1.1 would give an empty answer credit for it.
    golds = {q.id: [text for j in q.judges if (text := answer_text(q.context, j)) != "."] for q in questions}
    for question in questions:
        start = max(0, question.context.find(gold := chance.choice(golds[question.id])) - chance.randrange(12))
        near = question.context[start : start + len(gold) + chance.randrange(25)]
        answers[question.id] = chance.choice([gold, near, f"The {gold.upper()}!", f"{gold} {gold}", f"“{gold}”", ""])
    theirs = squad(
        [{"id": key, "prediction_text": text} for key, text in answers.items()],
        [{"id": key, "answers": {"text": texts, "answer_start": [0] * len(texts)}} for key, texts in golds.items()],
    )
    ours = spokenqa.score("heysquad-text", answers)
    assert (ours.exact, ours.f1) == pytest.approx((theirs["exact_match"].item(), theirs["f1"].item()), abs=1e-3)


@pytest.mark.parametrize("split", ["dev", "test"])
@pytest.mark.parametrize(("system", "row"), [("human", "Human Performance"), ("first-utterance", "First Utterance")])
def test_table_3_to_within_a_tenth(system, row, split):
    found = scored(system, split).under("paper").scores.squad_keys()
    (printed,) = [r for r in reported_rows("meeqa", split) if r.system == row]
    figures = {key.removeprefix("All-").replace("-", "_"): value for key, value in printed.scores.items()}
    assert len(figures) == 6
    assert {key: found[key] for key in figures} == pytest.approx(figures, abs=0.1)


@pytest.mark.parametrize(
    ("split", "sizes"),
    [
        ("dev", [[1225, 1200, 461], [1564, 763, 559], [2663, 72, 151], [1316, 830, 740]]),
        ("test", [[1108, 1287, 426], [1567, 748, 506], [2586, 65, 170], [1415, 846, 560]]),
    ],
)
def test_slice_sizes(split, sizes):
    slices, names = spokenqa.human("meeqa", split).masks, ("yes_no", "self_contained", "comprehensible", "relevant")
    assert [[slices[name][value].sum() for value in ("yes", "no", "disputed")] for name in names] == sizes


@pytest.mark.parametrize(
    ("split", "meetings", "sizes"), [("dev", 61, [513, 878, 718, 777]), ("test", 68, [592, 828, 425, 976])]
)
def test_meetings_and_corpora(split, meetings, sizes):
    human = spokenqa.human("meeqa", split)
    assert human.scores.groups.count == meetings
    assert [human.masks["corpus"][name].sum() for name in ("AMI", "FOMC", "ICSI", "board")] == sizes


@pytest.mark.parametrize("representation", ["original", "k0", "k=1", "2_pre_only_switch_speaker"])
def test_human_f1_is_the_same_in_every_representation(representation):
    scores = [spokenqa.human("meeqa", split, representation=representation).f1 for split in ("dev", "test")]
    assert [round(f1, 2) for f1 in scores] == [68.01, 68.57]


def test_a_judges_text_is_placed_at_the_judges_offsets():
    elsewhere = total = 0
    for question in benchmarks.load("meeqa").questions:
        transcript = Transcript(question.context)
        for start, end in {span for judge in question.judges for span in judge}:
            placed = transcript.place((question.context[start:end],))
            words = [list(transcript.covered(span)) for span in placed] or [[]]
            cut = any(at > 0 and question.context[at - 1 : at + 1].isalnum() for at in (start, end))
            elsewhere += words != [list(transcript.covered((start, end)))] and not cut
            total += 1
    assert total > 4000
    assert elsewhere == 0


def test_interval_of_first_utterance():
    result = scored("first-utterance", "test")
    assert result.f1_ci == pytest.approx((48.7, 56.2), abs=0.3)


def test_every_squad_figure(cases):
    for case in load(cases / "expected.json")["heysquad"]:
        found = report("score", "heysquad-human", cases / case.pop("system"), "--allow-missing")
        assert {key: round(found[key], 4) for key in case} == case
        assert found["NoAns_f1"] is None
        assert found["ignored"] > 4000


@pytest.mark.parametrize(
    ("name", "mean", "pooled", "similar", "types"),
    [
        ("heysquad-human", 0.2722, 0.2661, 377, [80, 567, 32, 71, 28, 113, 111]),
        ("heysquad-machine", 0.1961, 0.1821, 440, [82, 622, 27, 68, 18, 114, 71]),
    ],
)
def test_every_transcript_figure(name, mean, pooled, similar, types):
    found = report("wer", name)
    assert (round(found["wer_mean"], 4), round(found["wer_pooled"], 4)) == (mean, pooled)
    assert spokenqa.human(name).masks["similarity"]["similar"].sum() == similar
    assert [rate["total"] for rate in found["by_transcript_type"].values()] == types


def test_the_shipped_similarities_are_what_the_command_makes():
    gold = benchmarks.load("heysquad-human")
    save("ids.txt", "\n".join(list(gold.by_id)[::20]))
    run("similarity", "heysquad-human", "--ids", "ids.txt", "-o", "cosines.csv")
    with open("cosines.csv") as file:  # noqa: PTH123
        similar = [float(row["cosine"]) > 0.9 for row in csv.DictReader(file)]
    assert similar == list(spokenqa.human("heysquad-human").masks["similarity"]["similar"][::20])


def test_other_peoples_files_are_refused_by_name(cases):
    folder = cases / "predictions"
    assert "n-best" in refusal("score", "heysquad-human", folder / "nbest.json")
    assert "fit no other benchmark" in refusal("score", "heysquad-human", folder / "other-ids.csv")
    assert "1 of the 1,002" in refusal("score", "heysquad-text", folder / "squad-logistic-regression.json")
    assert "meeqa --split test" in refusal("score", "meeqa", folder / "meeqa-test-mixed.json")


@pytest.mark.parametrize(("dataset", "splits", "rows"), [("meeqa", ["dev", "test"], 44), ("heysquad", ["dev"], 52)])
def test_reported_rows_are_in_the_papers(papers, dataset, splits, rows):
    """Each row's figures stand together, in order, in the table that it names."""
    tables, lines = {}, []
    for line in (papers / f"{dataset}.txt").read_text().splitlines():
        if caption := re.match(r"Table (\d+):", line):
            tables[caption[1]], lines = lines, []
        elif "\t" in line:
            lines.append(line)
    reported = [row for split in splits for row in reported_rows(dataset, split)]
    assert len(reported) == rows
    for row in reported:
        order = ("exact", "f1") if dataset == "meeqa" else ("f1", "exact")
        figures = r"0*\t".join(re.escape(str(row.scores[f"{group}-{key}"])) for group in row.groups for key in order)
        matching = [line for line in tables[str(row.table)] if re.search(figures, line)]
        letter = row.source.lstrip("0123456789")
        assert any(f"\t{letter}\t" in line for line in matching) if letter else matching, row
