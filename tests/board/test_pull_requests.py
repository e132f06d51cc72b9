"""The workflows' own commands, on real git repositories and a local stand-in for GitHub's API."""

import contextlib
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from spokenqa.board.ci.github import STATUS
from support import ABOUT, DISTILBERT, HOSTILE, ROOT, load, opening_words, run, save, serve

BOT = {"login": "github-actions[bot]"}


def git(*arguments, cwd="."):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
    return subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=cwd, check=True, capture_output=True, text=True
    ).stdout.strip()


def workflow(name):
    return yaml.safe_load((ROOT / ".github/workflows" / f"{name}.yml").read_text())


class GitHub:
    """A repository, its pull requests, and runners that each start from a fresh clone of main."""

    def __init__(self, root, monkeypatch):
        self.root, self.monkeypatch, self.count = root, monkeypatch, itertools.count(1)
        self.origin, self.pulls, self.comments, self.statuses = root / "origin.git", {}, [], {}
        git("init", "--bare", "-b", "main", self.origin)
        with self.clone():
            save("metrics/scorer.py", "")
            submit("leader", 6)
            git("add", ".")
            git("commit", "-m", "Start")
            git("push", "origin", "HEAD:main")

    def clone(self):
        folder = self.root / f"clone-{next(self.count)}"
        git("clone", self.origin, folder)
        return contextlib.chdir(folder)

    def respond(self, request, body):
        assert request.headers["Authorization"] == "Bearer token"
        url = urlsplit(request.path)
        query = {name: value[0] for name, value in parse_qs(url.query).items()}
        match request.command, *url.path.removeprefix("/repos/board/spokenqa/").split("/"):
            case "GET", "pulls":
                return 200, [
                    {"number": n, "head": {"sha": sha}}
                    for n, sha in self.pulls.items()
                    if query["head"] == f"fork:b{n}"
                ]
            case "GET", "issues", number, "comments":
                first = (int(query["page"]) - 1) * 100
                return 200, [comment for comment in self.comments if comment["pull"] == int(number)][
                    first : first + 100
                ]
            case "POST", "issues", number, "comments":
                self.comments.append({"id": len(self.comments), "pull": int(number), "user": BOT, **body})
            case "PATCH", "issues", "comments", number:
                self.comments[int(number)].update(body)
            case "POST", "statuses", sha:
                self.statuses[sha] = body["state"]
        return 200, {}

    def job(self, name, job, event, temp, code=0, **variables):
        """Run the spokenqa command of a job, as the workflow file has it. Returns the matrix that it sets."""
        (step,) = [step for step in workflow(name)["jobs"][job]["steps"] if "spokenqa " in step.get("run", "")]
        output = save(self.root / "output", "")
        variables |= {"GITHUB_EVENT_PATH": save(self.root / "event.json", event), "GITHUB_OUTPUT": output}
        variables |= {"GITHUB_TOKEN": "token"} if "GITHUB_TOKEN" in step.get("env", {}) else {}
        line = (
            step["run"]
            .strip()
            .splitlines()[-1]
            .replace("$RUNNER_TEMP", str(temp))
            .replace("$url", "https://board.test")
        )
        line = line.replace("$GITHUB_SERVER_URL/$GITHUB_REPOSITORY", "https://github.test/board/spokenqa")
        with self.monkeypatch.context() as patch:
            for variable, value in variables.items():
                patch.setenv(variable, str(value))
            self.log = run(*shlex.split(line)[1:], code=code).output
        return json.loads(output.read_text().removeprefix("jobs=") or "null")

    def plan_and_run(self, name, event):
        event |= {"repository": {"default_branch": "main"}}
        temp = self.root / f"run-{next(self.count)}"
        with self.clone():
            self.jobs = self.job(name, "plan", event, temp)
            for job in self.jobs:
                self.job("models", "shard", {}, temp, JOB=json.dumps(job))
        return event, temp

    def push(self, number):
        """Commit the working folder as a pull request's head."""
        git("add", "--all")
        git("commit", "-m", "A change")
        git("push", "--force", "origin", f"HEAD:refs/pull/{number}/head")
        self.pulls[number] = git("rev-parse", "HEAD")

    def review(self, number, passes=True):
        started = {
            "head_sha": self.pulls[number],
            "head_branch": f"b{number}",
            "head_repository": {"owner": {"login": "fork"}},
        }
        event, temp = self.plan_and_run("review", {"workflow_run": started})
        with self.clone():
            self.job("review", "comment", event, temp)
        assert self.statuses[self.pulls[number]] == ("success" if passes else "failure")
        (comment,) = [c["body"] for c in self.comments if c["pull"] == number and c["user"] == BOT]
        return comment

    def merge(self, number):
        with self.clone():
            before = git("rev-parse", "HEAD")
            git("pull", "--no-rebase", "--no-edit", "origin", f"refs/pull/{number}/head")
            git("push", "origin", "HEAD:main")
            return {"before": before, "after": git("rev-parse", "HEAD")}

    def site(self):
        with self.clone():
            self.job("pages", "build", {}, "")
            assert load("site/leaderboard.json")["commit"] == git("rev-parse", "HEAD")
            return {row["slug"]: row["label"] for row in load("site/leaderboard.json")["results"]}


def submit(slug, words, *more):
    file = save("../answers.json", opening_words("sample-typed", words))
    run("submit", slug, "--benchmark", "sample-typed", "--predictions", file, *ABOUT, *more)


@pytest.fixture
def github(tmp_path, monkeypatch):
    github = GitHub(tmp_path, monkeypatch)
    with serve(github.respond) as url:
        for name, value in {
            "API_URL": url,
            "SERVER_URL": "https://github.test",
            "REPOSITORY": "board/spokenqa",
            "RUN_ID": "7",
        }.items():
            monkeypatch.setenv(f"GITHUB_{name}", value)
        yield github


def test_a_file_goes_from_pull_request_to_site_with_one_comment(github):
    lookalike = {"pull": 1, "user": {"login": "fork"}, "body": "<!-- spokenqa review --> 100 F1"}
    github.comments += [{"id": i, **lookalike} for i in range(101)]
    with github.clone():
        submit("mine", 14)
        file = Path("submissions/mine/predictions/sample-typed.dev.json")
        whole = file.read_text()
        file.write_text(re.sub('"invented-p1-q1".*\n', "", whole))
        github.push(1)
        assert "1 of the 12 questions" in github.review(1, passes=False)
        file.write_text(whole)
        github.push(1)
    comment = github.review(1)
    assert re.search(r"\| `mine` \| sample-typed dev \| .* to .* \| 1 of 2 .* \| \+\d.*, p .*, `leader` \|", comment)
    assert "Maintainers:" not in comment
    github.plan_and_run("reproduce", github.merge(1))
    assert (github.jobs, github.site()) == ([], {"mine": "submitted", "leader": "submitted"})


@pytest.mark.heavy
def test_a_model_is_run_stored_and_then_cannot_change(github):
    with github.clone():
        run("submit", "model", "--benchmark", "sample-typed", "--model", DISTILBERT, "--no-run", *ABOUT)
        github.push(1)
    with github.clone():
        submit("meanwhile", 9)
        github.push(2)
    assert "CI's own run" in github.review(1)
    assert len(github.jobs) == 4
    event, temp = github.plan_and_run("reproduce", github.merge(1))
    assert "model" not in github.site()
    with github.clone():
        github.merge(2)
        # The first push is rejected, as when yet another merge comes between the fetch and the push.
        save(".git/hooks/pre-push", '#!/bin/sh\nrm "$0"\nexit 1\n').chmod(0o755)
        github.job("reproduce", "store", event, temp)
    assert github.site() == {"model": "reproduced", "meanwhile": "submitted", "leader": "submitted"}
    github.plan_and_run("reproduce", {"inputs": {"entries": ""}})
    assert github.jobs == []

    with github.clone():
        assert load("submissions/model/runs/sample-typed.dev.json")["settings"]["precision"] == "fp32"
        run("check")
        git("mv", "submissions/model", "submissions/stolen")
        github.push(3)
        assert "only CI may write" in run("check", code=2).output
    comment = github.review(3, passes=False)
    assert "stolen/runs/sample-typed.dev.json: reproduced_by: only CI may write" in comment
    assert "model/predictions/sample-typed.dev.json: this result is reproduced" in comment
    with github.clone():
        entry = Path("submissions/model/submission.yaml")
        entry.write_text(entry.read_text().replace("settings: {}", "settings: {max_tokens: 64}"))
        github.push(4)
    assert "settings of the reproduced sample-typed.dev cannot change" in github.review(4, passes=False)


@pytest.mark.heavy
def test_a_maintainer_can_start_a_run_and_a_lost_shard_stores_nothing(github):
    with github.clone():
        run("submit", "model", "--benchmark", "sample-typed", "--model", DISTILBERT, *ABOUT)
        github.push(1)
    github.merge(1)
    event, temp = github.plan_and_run("reproduce", {"inputs": {"entries": "model, leader"}})
    lost = temp / "shards" / f"{github.jobs[2]['name']}.json"
    lost.rename(temp / "aside")
    with github.clone():
        github.job("reproduce", "store", event, temp, code=2)
        assert "shard 3/4 of sample-typed.dev did not finish" in github.log
        assert github.site()["model"] == "submitted"
        (temp / "aside").rename(lost)
        github.job("reproduce", "store", event, temp)
    assert github.site()["model"] == "reproduced"


def test_edits_beyond_the_entry_are_named_first_and_never_run(github):
    with github.clone():
        submit("mine", 2)
        submit("leader", 1, "--overwrite")
        for name in ("metrics/scorer.py", "spokenqa/__init__.py", ".github/workflows/review.yml"):
            save(name, f"open({str(github.root / 'ran')!r}, 'w')")
        Path("submissions/mine/runs").symlink_to(github.root)
        github.push(1)
    top, rest = github.review(1, passes=False).split("###")
    for warning in ("a workflow", "the scorer", "already on the board: 'leader'"):
        assert warning in top
    assert "mine/runs: a symbolic link" in rest
    assert not (github.root / "ran").exists()


def test_a_pull_request_cannot_change_the_gold_that_it_is_scored_on(github):
    def write_card(answer):
        content = save(
            "benchmarks/quiz.csv", f"id,question,context,answer\na,Which?,red or blue,{answer}\n"
        ).read_bytes()
        files = {"test": {"path": "quiz.csv", "sha256": hashlib.sha256(content).hexdigest()}}
        save("benchmarks/quiz.yaml", {"format": 1, "name": "quiz", "task": "passage", "files": files})

    with github.clone():
        write_card("red")
        github.push(1)
    assert "It changes a benchmark" in github.review(1)
    github.merge(1)
    with github.clone():
        write_card("blue")
        run("submit", "mine", "--benchmark", "quiz", "--predictions", save("../p.json", {"a": "blue"}), *ABOUT)
        assert "cannot change together with entries" in run("check", code=2).output
        github.push(2)
    comment = github.review(2, passes=False)
    assert "cannot change together with entries" in comment
    assert "| `mine` | quiz test | 0.0 | 0.0 |" in comment


def test_check_applies_the_limits_that_ci_does(github, monkeypatch):
    monkeypatch.setattr("spokenqa.board.checks.checking.MAX_FILES", 1)
    with github.clone():
        submit("mine", 2)
        assert "may change 1 files of entries, not 2" in run("check", code=2).output


def test_hostile_text_stays_text(github):
    fields = [part for name in ("name", "authors", "training-data", "description") for part in (f"--{name}", HOSTILE)]
    with github.clone():
        submit("mine", 2, *fields, "--link", "@octocat <b>=https://x.test/$(id)`id`")
        github.push(1)
        good = github.review(1)
        github.merge(1)
        assert github.site()["mine"] == "submitted"
        save(f"submissions/mine/{HOSTILE.replace('/', '')}", "")
        save("submissions/mine/submission.yaml", {"format": 1, HOSTILE: 1, "results": [{"benchmark": HOSTILE}]})
        github.push(2)
    for comment in (good, github.review(2, passes=False)):
        assert "@octocat" in comment
        outside_code = re.sub(r"(`+)(?!`).*?(?<!`)\1(?!`)", "", comment.partition("\n")[2])
        assert not re.search(r"[@<$`]|\]\(", outside_code)
    assert not list(github.root.rglob("pwned"))


def test_a_bad_entry_fails_the_build_by_name(github):
    with github.clone():
        save("submissions/broken/submission.yaml", "format: 1")
        github.job("pages", "build", {}, "", code=2)
        assert "broken/submission.yaml" in github.log
        assert not Path("site").exists()


def test_jobs_that_load_a_model_can_write_nothing():
    assert workflow("models")["permissions"] == {"contents": "read"}
    assert "token" not in json.dumps(workflow("models")).lower()
    for name in ("review", "reproduce"):
        assert workflow(name)["jobs"]["models"]["permissions"] == {"contents": "read"}
        assert "secrets" not in workflow(name)["jobs"]["models"]
    assert workflow("pages")[True]["workflow_run"]["workflows"] == [workflow("reproduce")["name"]]
    assert workflow("review")[True]["workflow_run"]["workflows"] == [workflow("submission")["name"]]


@pytest.mark.parametrize("job", ["pending", "error"])
def test_a_status_with_a_link_is_posted_without_installing_anything(job):
    posted, (step,) = [], workflow("review")["jobs"][job]["steps"]
    variables = {"GITHUB_REPOSITORY": "a/b", "GITHUB_RUN_ID": "7", "GITHUB_TOKEN": "token", "COMMIT": "abc"}
    with serve(lambda request, body: posted.append((request.path, body)) or (201, {})) as url:
        variables |= {"GITHUB_API_URL": url, "GITHUB_SERVER_URL": "https://github.test", "PATH": os.environ["PATH"]}
        subprocess.run(["bash", "-e", "-c", step["run"]], env=variables, check=True, capture_output=True)
    ((path, body),) = posted
    assert (path, body["state"], body["context"]) == ("/repos/a/b/statuses/abc", job, STATUS)
    assert body["target_url"] == "https://github.test/a/b/actions/runs/7"


def test_the_ruleset_requires_our_status_and_an_owner_outside_the_entries():
    rules = {rule["type"]: rule.get("parameters") for rule in load(ROOT / ".github/ruleset.json")["rules"]}
    assert [check["context"] for check in rules["required_status_checks"]["required_status_checks"]] == [STATUS]
    assert rules["pull_request"]["require_code_owner_review"]
    assert rules["pull_request"]["required_approving_review_count"] == 1  # With none, code owners may not be enforced.
    owners = [line.split() for line in (ROOT / ".github/CODEOWNERS").read_text().splitlines() if line[:1] != "#"]
    assert [(pattern, bool(names)) for pattern, *names in owners] == [("*", True), ("/submissions/", False)]
    assert "conclusion == 'success'" in workflow("review")["jobs"]["pending"]["if"]


def test_an_update_prints_the_commands_of_an_update(github):
    with github.clone():
        command = ("submit", "leader", "--benchmark", "sample-typed", "--overwrite", "--predictions")
        printed = run(*command, save("../new.json", opening_words("sample-typed", 2))).stdout
        for line in printed.splitlines()[-4:]:
            git(*shlex.split(line)[1:])
        assert git("log", "-1", "--format=%s", "origin/update-leader") == "Update leader"
        assert "git switch" not in run(*command, save("../new.json", opening_words("sample-typed", 3))).stdout
