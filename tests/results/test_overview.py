"""`spokenqa table`: many runs in one table, laid out by what the files say of themselves."""

import io
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import spokenqa
from conftest import unavailable
from support import HOSTILE, chat_server, doors, refusal, report, run, save, sheet


def run_model(model, right, output, *options, gold="faq.csv"):
    """Run a model that knows the colour of the first `right` doors."""

    def reply(prompt):
        return "mauve" if any(f"door {i}?" in prompt for i in range(right)) else "teal"

    with chat_server(reply) as (url, _):
        run("run", gold, model, "--endpoint", url, "-o", output, *options)


@pytest.fixture
def files():
    """Two models with the passage, where one is far better, and without it, where they are close."""
    sheet("faq.csv", doors(40))
    run_model("lab/large", 38, "a.json")
    run_model("small", 10, "b.json")
    run_model("lab/large", 21, "c.json", "--closed-book")
    run_model("small", 20, "d.json", "--closed-book")
    return ["--benchmark", "faq.csv", *sorted(Path().glob("*.json"))]


def test_rows_and_columns_come_from_the_files_and_only_a_clear_winner_is_best(files):
    table = report("table", *files)
    assert table["systems"] == ["large", "small"]
    assert [(column["condition"], column["metric"]) for column in table["columns"]] == [
        ("typed", "f1"),
        ("typed, closed book", "correct"),
    ]
    cells = [[(cell["score"], cell["mark"]) for cell in column["scores"].values()] for column in table["columns"]]
    assert cells == [[(95, "best"), (25, None)], [(52.5, "tied"), (50, "tied")]]
    assert table["columns"][0]["scores"]["small"]["ci"] == report("score", "faq.csv", "b.json")["f1_ci"]


def test_each_format_has_the_same_figures_and_keeps_names_as_text(files):
    named = ["--benchmark", "faq.csv", "x_1 & 5% |=a.json,c.json", "b.json"]
    shown = {style: run("table", *named, "--format", style).stdout for style in ("markdown", "csv", "latex")}
    assert "| `x_1 & 5% \\|` | **95.0 (" in shown["markdown"]
    assert shown["markdown"].splitlines()[3].endswith("| – |")
    assert r"x\_1 \& 5\% \textbar{}" in shown["latex"]
    frame = pd.read_csv(io.StringIO(shown["csv"]))
    assert frame["faq.csv, typed (F1)"].tolist() == [95, 25]
    assert "95.0 (" in run("table", *named).stdout


@pytest.mark.heavy
def test_the_latex_compiles_within_the_page(files):
    if not shutil.which("pdflatex"):
        unavailable("pdflatex is not on the PATH")
    results = [spokenqa.score("faq.csv", "a.json", ids=[f"q{i}" for i in range(size)]) for size in range(20, 40)]
    table = spokenqa.table({HOSTILE: results, "β 模型": "b.json"}, benchmark="faq.csv").to_latex()
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    save("paper.tex", "\n".join([start, table, r"\end{document}"]))
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, text=True)
    assert (done.returncode, "Overfull" in done.stdout) == (0, False)


def test_benchmarks_and_subsets_get_columns_of_their_own():
    run("run", "sample-meetings", "no-answer", "-o", "a.json")
    run("run", "sample-meetings", "next-speaker", "--limit", 6, "-o", "b.json")
    run("run", "sample-typed", "no-answer", "-o", "c.json")
    table = report("table", "a.json", "b.json", "c.json")
    assert [(column["questions"], list(column["scores"])) for column in table["columns"]] == [
        (12, ["no-answer"]),
        (6, ["next-speaker"]),
        (12, ["no-answer"]),
    ]


@pytest.mark.heavy
def test_two_runs_for_one_cell_are_averaged_only_when_the_user_says_so(files):
    run_model("small", 20, "e.json")
    assert "old=b.json new=e.json" in refusal("table", "--benchmark", "faq.csv", "b.json", "e.json")
    (column,) = report("table", "--benchmark", "faq.csv", "small=b.json,e.json")["columns"]
    assert column["scores"]["small"]["score"] == 37.5


@pytest.mark.heavy
def test_a_file_that_cannot_be_placed_is_named(files):
    assert "a.json answers a gold file or card of your own. Name it with --benchmark" in refusal("table", "a.json")
    assert "plain.json does not say what it answers" in refusal("table", save("plain.json", {"q0": "mauve"}))
    other = sheet("other.csv", [row | {"question": "Why?"} for row in doors(40)])
    assert "another question or passage" in refusal("table", "a.json", "--benchmark", other)
