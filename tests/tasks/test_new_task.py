"""A third task, written wholly in this file, works from scoring to the site."""

from dataclasses import replace
from pathlib import Path

import pytest

import spokenqa
from spokenqa import benchmarks
from spokenqa.benchmarks import sample
from spokenqa.benchmarks.benchmark import Benchmark, SplitFile
from spokenqa.conditions.source import Source
from spokenqa.tasks.question import Question
from spokenqa.tasks.task import AnswerForm, Scoring, Task
from spokenqa_leaderboard.dataset import Dataset
from spokenqa_metrics.answers import span_text
from spokenqa_metrics.meeting import Paper
from spokenqa_metrics.scorer import Metric, Scorer
from support import ABOUT, first_judge, load, report, run, save

RECALL = Metric("recall", "Recall")


class Items(Scorer):
    metrics, main = (RECALL,), RECALL

    def form(self, answer):
        return frozenset(span_text(self.context, span) for span in answer)

    def compare(self, answer, judge):
        return (len(answer & judge) / len(judge),)


LISTS = Task(
    name="lists",
    groups="calls",
    scoring=Scoring(protocols={"items": Items}),
    answers=AnswerForm(multi_span=True),
    baselines={"first-word": lambda question: (question.context.split()[0],)},
)
QUESTIONS = [
    Question(
        f"q{i}",
        "What is ordered?",
        "tea jam and ink",
        f"call {i // 3}",
        (("tea", "jam", "ink"), ("tea", "jam", "ink", "and")),
        {"long": "no"},
    )
    for i in range(36)
]
ORDERS = Benchmark(
    name="orders",
    dataset=Dataset("orders", "Orders", open_text=True),
    task=LISTS,
    read=lambda split, representation: SplitFile(QUESTIONS, "0" * 8),
    source=Source(name="transcript"),
)


def test_a_task_with_its_own_metric_is_scored_compared_submitted_and_published(monkeypatch):
    monkeypatch.setitem(benchmarks.BENCHMARKS, "orders", ORDERS)
    save("p.json", {question.id: ["tea", "jam"] for question in QUESTIONS})

    result = spokenqa.score("orders", "p.json")
    assert result.recall == pytest.approx(100 * (2 / 3 + 2 / 4) / 2) == result.to_pandas().recall.mean()
    assert spokenqa.human("orders").recall == 100 * (3 / 4 + 1) / 2
    assert (
        report("score", "orders", "p.json", "--html", "report.html")["slices"]["long"]["no"]["recall"] == result.recall
    )
    (pair,) = report("compare", "orders", "p.json", "first-word")["pairs"]
    assert pair["recall"]["mean"] == pytest.approx(result.recall / 2)

    run("run", "orders", "first-word", "-o", "first.json")
    run("submit", "first", "--benchmark", "orders", "--predictions", "first.json", *ABOUT)
    submitted = run("submit", "mine", "--benchmark", "orders", "--predictions", "p.json", *ABOUT).stdout
    assert "1 of 2 (1)" in submitted
    run(
        "submit",
        "mine",
        "--benchmark",
        "sample-typed",
        "--predictions",
        save("t.json", first_judge("sample-typed")),
        *ABOUT,
    )
    run("check")
    run("build")
    rows = load("site/leaderboard.json")["results"]
    assert [(row["slug"], round(row["recall"], 1)) for row in rows if "recall" in row] == [
        ("mine", 58.3),
        ("first", 29.2),
    ]

    printed = [str(result), run("compare", "orders", "p.json", "first").stdout, submitted]
    for text in (*printed, *(Path(name).read_text() for name in ("site/orders.html", "site/entries/first/badge.svg"))):
        assert "Recall" in text
        assert "F1" not in text


def test_a_copy_of_the_meeting_task_keeps_its_behaviour():
    task = replace(sample.MEETINGS.task, scoring=Scoring(protocols={"old": Paper}))
    answers = first_judge("sample-meetings") | {"invented-m1-q1": ["Behind the compost bins,", "Only until March."]}
    result = spokenqa.score(replace(sample.MEETINGS, task=task), answers)
    assert result.to_pandas().f1.mean() == spokenqa.score("sample-meetings", answers, protocol="paper").f1
