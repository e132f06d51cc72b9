"""The docs' examples. `sh` and `python` blocks are run as written. Slow `bash` blocks must at least parse."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from spokenqa.cli import cli
from support import ROOT, chat_server, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    return re.findall(rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name)
def test_quick_examples_run(page, data):
    shutil.copytree(ROOT / "submissions", "submissions")
    shutil.copytree(ROOT / "docs/ferry", "docs/ferry")
    shutil.copy(ROOT / ".gitignore", ".")
    subprocess.run(["git", "init", "-q"], check=True)
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with chat_server(lambda _: "We sell soup.") as (environment["URL"], _):
        for language, code in blocks(page, "sh", "python"):
            command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
            done = subprocess.run(command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
            assert done.returncode == 0, code + done.stderr
    added = subprocess.run(["git", "ls-files", "-o", "--exclude-standard"], capture_output=True, text=True, check=True)
    assert not [name for name in added.stdout.splitlines() if re.search(rb"SPEAKER_\d", Path(name).read_bytes())]


def test_the_readme_shows_real_output(data):
    [(_, shown)] = blocks(ROOT / "README.md", "console")
    command, _, output = shown.partition("\n")
    start, end = output.split("...\n")
    printed = run(*shlex.split(command.removeprefix("$ spokenqa"))).stdout
    assert printed.startswith(start)
    assert printed.endswith(end)


def test_slow_examples_parse():
    text = "".join(code for page in PAGES for _, code in blocks(page, "bash")).replace("\\\n", "")
    commands = [shlex.split(line, comments=True) for line in re.findall(r"(?:^|-m )spokenqa (.*)", text, re.MULTILINE)]
    assert len(commands) > 15
    for name, *arguments in commands:
        assert cli.commands[name].make_context(name, arguments, click.Context(cli)).params


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], anchor
