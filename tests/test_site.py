"""The real board's site, in Chromium."""

import csv
import itertools
import mimetypes
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from conftest import unavailable
from spokenqa import benchmarks
from spokenqa_metrics.differences import paired_difference
from spokenqa_metrics.uncertainty import Groups
from support import HOSTILE, ROOT, SPOKENQA, load, opening_words, report, run, save, serve, squad_file

pytestmark = pytest.mark.xdist_group("site")
PAGES = [
    "index",
    "meeqa-test",
    "meeqa-dev",
    "heysquad",
    "compare",
    "browse",
    "method",
    "entries/distilbert-squad/index",
]


@pytest.fixture(scope="module")
def site(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("the site")
    run("build", "--submissions", ROOT / "submissions", "-o", folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        unavailable("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """Any console error, dialog or request to another host fails the test."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:", "http://127.0.0.1")) or problems.append(r.url))
    yield page
    page.close()
    assert problems == []


def visit(page, folder, address):
    page.goto(f"{Path(folder).resolve().as_uri()}/{address}")


def names(page):
    return page.locator("table.board tbody:not(.fixed) tr:visible th > a:first-child").all_inner_texts()


@pytest.mark.parametrize("name", PAGES)
def test_pages_are_accessible_in_both_themes_and_fit_a_phone(page, site, name):
    for scheme, width in (("light", 1280), ("dark", 375)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        visit(page, site, f"{name}.html")
        if name in ("compare", "browse"):
            expect(page.locator("#status")).not_to_be_empty()
        violations = Axe().run(page, options={"preload": False}).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_no_link_is_broken_and_tables_are_small(site):
    links = 0
    for path in site.rglob("*.html"):
        for address in re.findall(r'(?:href|src)="([^"]*)"', path.read_text()):
            parts = urlsplit(address)
            if not parts.scheme:
                target = (path.parent / unquote(parts.path)) if parts.path else path
                assert target.is_file(), (path, address)
                assert not parts.fragment or f'id="{parts.fragment}"' in target.read_text(), (path, address)
                links += 1
        assert path.stat().st_size < 150_000
    assert links > 200


def test_tables_read_without_javascript(browser, site):
    page = browser.new_page(java_script_enabled=False)
    visit(page, site, "meeqa-test.html")
    expect(page.locator("#corrected tr", has_text="Next Speaker")).to_contain_text("65.0")
    expect(page.locator("#paper tr", has_text="Next Speaker")).to_contain_text("66.6")
    expect(page.locator("#corrected tr", has_text="MiniLM-L6, FHL")).to_contain_text("trained on meeqa.dev")
    expect(page.locator("#filters")).to_be_hidden()
    page.close()


def test_sorting_filters_and_protocol_live_in_the_url(page, site):
    visit(page, site, "meeqa-test.html")
    expect(page.get_by_text("Reported in the paper")).to_be_hidden()
    page.locator("#corrected [data-sort=NoAns-f1] button").press("Enter")
    assert names(page)[0] == "No Answer"
    page.keyboard.press("Enter")
    assert names(page)[-1] == "No Answer"
    page.get_by_label("Search").fill("NEXT")
    page.get_by_role("link", name="paper", exact=True).click()
    page.reload()
    assert names(page) == ["Next Speaker"]
    assert "sort=NoAns-f1" in page.url
    page.get_by_label("Search").fill("")
    page.get_by_label("Label").select_option("reported")
    assert names(page) == []
    expect(page.locator("tr:visible", has_text="No-HA")).to_contain_text("54.1")

    visit(page, site, "heysquad.html?size=under+100M&input=typed")
    assert [name.split()[0] for name in names(page)] == ["DistilBERT"]


def test_the_compare_page_agrees_with_the_command_under_a_sub_path(page, site):
    def respond(request, _):
        path = site / urlsplit(request.path).path.removeprefix("/board/")
        return 200, path.read_bytes(), {"Content-Type": mimetypes.guess_type(path)[0]}

    found = report("compare", "meeqa", "next-speaker", "first-utterance", "--split", "test")["pairs"][0]["f1"]
    with serve(respond) as url:
        page.goto(f"{url}/board/compare.html")
        page.get_by_label("Entry A").select_option(label="Next Speaker")
        page.get_by_label("Entry B").select_option(label="First Utterance")
        page.reload()
        expect(page.locator("#status")).to_contain_text(
            f"Next Speaker is ahead of First Utterance by {found['mean']:.1f}"
        )
        expect(page.locator("#result")).to_contain_text("{:+.1f} to {:+.1f}".format(*found["ci"]))
        expect(page.locator("#result tr", has_text="F1").first).to_contain_text("<0.001")
        row = page.locator("tr", has_text="All questions")
        expect(row.locator("td")).to_have_text(
            ["2821", f"{found['mean']:+.1f}", str(found["wins"]), "", str(found["losses"])]
        )


def test_the_pages_test_equals_pythons(page, site):
    visit(page, site, "compare.html")
    random = np.random.default_rng(0)
    for count in (5, 6, 7, 12, 69, 3000):
        group_of = np.repeat(np.arange(count), random.integers(1, 9, count) ** 2 if count < 99 else 1)
        gaps = random.normal(2, 30, len(group_of)) + random.normal(0, 5, count)[group_of]
        theirs = page.evaluate("(data) => spokenqa.difference(...data)", [gaps.tolist(), group_of.tolist()])
        ours = paired_difference(gaps, 0 * gaps, Groups(list(map(str, group_of))))
        assert list(theirs.values()) == pytest.approx([ours.mean, *ours.ci, ours.p] if ours.ci else [ours.mean])


def test_the_verdict_agrees_with_the_rank_ranges(page, site):
    rows = [
        r for r in load(site / "leaderboard.json")["results"] if (r["split"], r["protocol"]) == ("test", "corrected")
    ]
    beaten_by = Counter()
    for a, b in itertools.combinations([row["slug"] for row in rows], 2):
        visit(page, site, f"compare.html?table=meeqa-test&a=meeqa.test/{a}&b=meeqa.test/{b}")
        expect(page.locator("#status")).not_to_be_empty()
        beaten_by[b] += bool(re.search(r"is ahead of .* F1\.$", page.locator("#status").inner_text()))
    assert [1 + beaten_by[row["slug"]] for row in rows] == [row["rank_range"][0] for row in rows]


def test_browsing_loads_on_demand_and_filters(page, site):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    visit(page, site, "browse.html?a=roberta-base-squad2")
    expect(page.locator("#status")).to_have_text("1,002 of 1,002 questions")
    assert sum("/text/" in url for url in loaded) == 1
    expect(page.locator("#question ins").first).to_be_visible()
    expect(page.locator(".context mark.gold.by-a").first).to_be_visible()
    page.get_by_label("Slice").select_option("question_type=why")
    expect(page.locator("#status")).to_have_text("19 of 1,002 questions")
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator("#questions li")).to_have_count(7)
    page.get_by_label("Slice").select_option("")
    page.get_by_label("System B").select_option("distilbert-squad")
    page.get_by_label("Who got it right").select_option("only-a")
    expect(page.locator("#status")).to_have_text(re.compile(r"^\d{2,3} of"))


def test_meeqa_text_is_published_only_on_request(page, site):
    question = benchmarks.load("meeqa", "test").questions[0]
    phrase = question.context[13:30].encode()
    assert not [path for path in site.rglob("*") if path.is_file() and phrase in path.read_bytes()]
    assert not list(site.glob("data/meeqa*/[tq]*"))
    shutil.copytree(ROOT / "submissions/next-speaker", "submissions/next-speaker")
    run("build", "--with-text")
    visit(page, "site", "browse.html")
    expect(page.locator(".context mark.by-a").first).to_contain_text(phrase.decode())
    expect(page.locator(".context .speaker").first).to_have_text("Speaker 1")
    run("build")
    assert not list(Path("site").glob("data/meeqa*/[tq]*"))


def test_the_same_inputs_give_the_same_bytes(site):
    command = [*SPOKENQA, "build", "--submissions", ROOT / "submissions"]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONHASHSEED": "7"})
    assert load("site/.spokenqa-site.json") == load(site / ".spokenqa-site.json")


def test_entry_fields_stay_text(page):
    fields = [part for name in ("name", "authors", "training-data", "description") for part in (f"--{name}", HOSTILE)]
    for benchmark in ("sample-meetings", "sample-spoken"):
        answers = save("p.json", opening_words(benchmark, 3) | {"invented-p1-q1": HOSTILE})
        run("submit", "mine", "--benchmark", benchmark, "--predictions", answers, *fields)
    run("build")
    for address in (
        "index.html",
        "sample-meetings.html",
        "sample-passages.html",
        "compare.html",
        "browse.html",
        "entries/mine/index.html",
    ):
        visit(page, "site", address)
        expect(page.locator("main")).to_contain_text(HOSTILE)
        expect(page.locator("img[src=x]")).to_have_count(0)
    card = yaml.safe_load(page.locator("details pre").last.text_content())["model-index"][0]
    assert (card["name"], len(card["results"])) == (HOSTILE, 2)
    assert next(csv.DictReader(Path("site/leaderboard.csv").read_text().splitlines()))["name"] == "'" + HOSTILE
    assert r"\input" not in Path("site/leaderboard.tex").read_text()


def test_the_report_is_one_file_and_marks_the_right_characters(page):
    gold = squad_file("gold.json", [("a", "Which?", "😀 </script><!-- It is blue today", ["blue"])])
    run("score", gold, save("p.json", {"a": "is blue"}), "--html", "alone/report.html")
    visit(page, "alone", "report.html")
    expect(page.locator(".context mark.gold")).to_have_text("blue")
    expect(page.locator(".context")).to_contain_text("</script><!-- It")
    expect(page.locator("table").first).to_contain_text("66.7")
