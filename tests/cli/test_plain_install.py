"""The commands that need no model, as whole processes. Windows and macOS run this file alone."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import ABOUT, SPOKENQA, load


def shell(*arguments):
    """Redirected, and with the code page that Windows would choose."""
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*SPOKENQA, *arguments], capture_output=True, stdin=subprocess.DEVNULL, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


@pytest.mark.heavy
def test_from_a_run_to_a_site():
    shell("run", "sample-meetings", "next-speaker", "-o", "answers.json")
    shell("score", "sample-meetings", "answers.json", "--csv", "all.csv", "--html", "all.html")
    assert len(list(csv.DictReader(Path("all.csv").read_text("utf-8").splitlines()))) == 12
    assert "against the first" in shell("compare", "sample-meetings", "no-answer", "answers.json")
    assert "\r\r" not in shell("compare", "sample-meetings", "no-answer", "answers.json", "--format", "csv")
    printed = shell("submit", "mine", "--benchmark", "sample-meetings", "--predictions", "answers.json", *ABOUT)
    assert ('-m "Add mine"' if sys.platform == "win32" else "-m 'Add mine'") in printed
    shell("check"), shell("build"), shell("build"), shell("demo", "-o", "demo")
    assert {row["slug"] for row in load("site/leaderboard.json")["results"]} == {"mine"}
