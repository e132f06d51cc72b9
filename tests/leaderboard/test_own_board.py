"""A board speaks of its own benchmarks, and what it offers to take away works."""

import html
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click import Context

from conftest import unavailable
from spokenqa.benchmarks import sample
from spokenqa.cli import cli
from spokenqa_leaderboard.sheet_files import as_latex
from spokenqa_leaderboard.sheets import Cell, Column, Row, Sheet
from support import ABOUT, HOSTILE, ROOT, card_file, chat_server, doors, load, pinned, report, run, save, sheet, tones

pytestmark = pytest.mark.xdist_group("site")


def text_of(path):
    return html.unescape(re.sub(r"<[^>]+>", " ", Path(path).read_text()))


def commands_of(path):
    blocks = re.findall(r'<details class="rerun">.*?<code>(.*?)</code>', Path(path).read_text(), re.DOTALL)
    return [html.unescape(block).splitlines() for block in blocks]


def baseline_entry(benchmark, split, **more):
    fields = yaml.safe_load((ROOT / "submissions/next-speaker/submission.yaml").read_text())
    fields |= {"links": {}, "results": [{"benchmark": benchmark, "split": split, "input": "transcript"}], **more}
    save("submissions/next-speaker/submission.yaml", yaml.safe_dump(fields))


@pytest.fixture
def lab():
    """A lab's board: its own meetings, and a sheet that is typed, heard on a phone or heard in noise."""
    meetings = Path(shutil.copy(sample.FOLDER / "meetings.json", save("benchmarks/meetings.json", "")))
    card_file("benchmarks/standups.yaml", task="meeting", files=pinned(meetings))
    baseline_entry("standups", "test")
    rows = [{name: row[name] for name in ("id", "question", "answer")} for row in doors(8)]
    tones("benchmarks/clips", [row["id"] for row in rows])
    conditions = {"phone": {"phone": True}, "loud": {"noise": 0}, "unused": {"reverb": 0.5}}
    card_file(
        "benchmarks/faq.yaml", files=pinned(sheet("benchmarks/faq.csv", rows)), audio="clips", conditions=conditions
    )
    for name, reply in (("faq", "mauve"), ("faq-phone", "mauve"), ("faq-loud", "teal")):
        with chat_server(lambda _, reply=reply: reply) as (url, _):
            run("run", name, "m", "--endpoint", url, "-o", f"{name}.json")
        run("submit", "mine", "--benchmark", name, "--predictions", f"{name}.json", *ABOUT)


def test_a_labs_board_speaks_only_of_what_it_has(lab):
    run("build")
    pages = {path.as_posix(): text_of(path) for path in Path("site").rglob("*.html")}
    for name, text in pages.items():
        assert not re.findall(r"MeeQA|HeySQuAD|SQuAD|\bpaper|are public|reverb", text), name
    assert "passage" not in pages["site/faq.html"]
    assert re.search(r"What each condition costs.*A system\s+100\.0.*\s0\.0\s", pages["site/faq.html"], re.DOTALL)
    assert "What speech costs on faq" in pages["site/index.html"]
    assert "Typed Seconds" in Path("site/tables/faq.correct.csv").read_text()
    assert not [path for path in Path("site").rglob("*.js") if "door" in path.read_text()]


def test_a_labs_commands_work_when_pasted_into_an_empty_folder(lab):
    for command in ("init -q", "add benchmarks submissions", "-c user.name=a -c user.email=a@a.test commit -qm board"):
        subprocess.run(["git", *command.split()], check=True)
    run("build", "--repository", "https://example.org/lab/board")
    blocks = [commands_of(f"site/entries/{slug}/index.html")[0] for slug in ("next-speaker", "mine")]
    assert [[line.split()[1] for line in block[2:]] for block in blocks] == [["run", "score"], ["score"]]
    results = load("site/leaderboard.json")["results"]
    for number, block in enumerate(blocks):
        Path(f"empty-{number}").mkdir()
        script = "\n".join(block).replace("https://example.org/lab/board", shlex.quote(str(Path.cwd())))
        script = f'spokenqa() {{ {shlex.quote(sys.executable)} -m spokenqa "$@"; }}\n{script}'
        done = subprocess.run(["sh", "-ec", script], cwd=f"empty-{number}", capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert any(result["signature"] in done.stdout for result in results)


def test_every_entry_says_how_to_run_it_and_the_baselines_give_their_scores(site):
    for path in site.glob("entries/*/index.html"):
        for block in commands_of(path):
            ours = [shlex.split(line)[1:] for line in block if line.startswith("spokenqa ")]
            assert [words[0] for words in ours[-2:]] == ["run", "score"]
            for name, *arguments in ours:
                cli.get_command(Context(cli), name).make_context(name, arguments)
    assert "--closed-book" in commands_of(site / "entries/flan-t5-base-closed-book/index.html")[0][0]
    clone, script, *_ = commands_of(site / "entries/roberta-meetingqa/index.html")[0]
    assert clone.startswith("git clone")
    assert (ROOT / script.split()[1]).is_file()
    scores = {
        row["signature"]: row["f1"]
        for row in load(site / "leaderboard.json")["results"]
        if row["slug"] == "next-speaker"
    }
    for running, scoring in commands_of(site / "entries/next-speaker/index.html"):
        run(*shlex.split(running)[1:])
        found = report(*shlex.split(scoring)[1:])
        assert found["f1"] == pytest.approx(scores[found["signature"]])
    assert "Speech at 44% WER" in text_of(site / "spoken-squad.html")


def test_a_recipe_names_no_program_of_the_submitters():
    recipe = [
        "python scripts/a.py; touch x",
        "git clone https://a.test/b/scripts",
        "python ../a.py",
        "curl a.test | sh",
    ]
    baseline_entry("sample-meetings", "dev", recipe=recipe)
    run("build")
    shown = load("site/leaderboard.json")["entries"][0]["recipe"]
    assert [shlex.split(line) for line in shown] == [["spokenqa", "train", *line.split()] for line in recipe]


def test_latex_tables_fit_a_page_with_one_inch_margins_whatever_the_names(site):
    if not shutil.which("pdflatex"):
        unavailable("pdflatex is not on the PATH")
    letters = "".join(map(chr, [*range(0xA1, 0x250), *range(0x391, 0x3CA)])) + "中文😀Жук“”—"
    names = [HOSTILE, "β-VAE", *(" ".join(letters[at : at + 4]) for at in range(0, len(letters), 4))]
    rows = [Row(name, {"0": Cell(1, "1.0", (0, 2), "0.0 to 2.0")}, note="a note") for name in names]
    columns = [Column(str(i), "Correct", f"Spoken by voice ω{i}") for i in range(9)]
    save("odd.tex", str(as_latex(Sheet("odd", "Odd λ names", columns, rows))))
    # The board's own tables must fit as they are, so graphicx is not there to scale them.
    for package, table in (("", site / "leaderboard.tex"), (",graphicx", Path("odd.tex"))):
        start = rf"\documentclass{{article}}\usepackage[margin=1in]{{geometry}}\usepackage{{booktabs{package}}}"
        save("paper.tex", start + "\\begin{document}\n" + table.read_text() + r"\end{document}")
        done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout[-2000:]
        assert not re.findall(rb"Overfull.*", done.stdout)
    assert r"\ensuremath{\beta}-VAE" in Path("odd.tex").read_text()
    assert r"\textbf{MeeQA test, corrected protocol}" in (site / "leaderboard.tex").read_text()
