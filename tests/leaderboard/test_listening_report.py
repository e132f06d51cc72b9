"""The reports of `score --html` and `compare --html`: from each question's clip to its verdict."""

import base64
import importlib.util
import shutil
from pathlib import Path
from urllib.parse import unquote

from playwright.sync_api import expect

import spokenqa
from support import HOSTILE, card_file, chat_server, doors, load, pinned, refusal, run, save, serve, sheet, tones, visit

IDS = ["q0", "q1", "q2"]
LONG = "Well, let me think about that door.\n" * 40 + f"{HOSTILE} It was painted in Łódź.\nAnswer: teal"


def played(page, label):
    """The bytes of a clip that the open question offers, once the browser has shown that it can play them."""
    player = page.get_by_label(label)
    assert player.evaluate("(a) => new Promise((ok) => { a.onloadedmetadata = () => ok(a.duration); a.load(); })") > 0
    return Path(unquote(player.get_attribute("src"))).read_bytes()


def spoken_run(*options, output="p.json"):
    """Run a server that speaks its replies on the sheet's clips. Returns each clip that it got, and its own."""
    sheet("faq.csv", doors(3))
    tones("clips", IDS)
    reply, heard = (tones("own", ["reply"], pitch=880) / "reply.wav").read_bytes(), []

    def respond(_, body):
        parts = [part for part in body["messages"][-1]["content"] if part["type"] == "input_audio"]
        heard.append(base64.b64decode(parts[0]["input_audio"]["data"]))
        audio = {"id": "a", "expires_at": 0, "data": base64.b64encode(reply).decode(), "transcript": LONG}
        return 200, {"choices": [{"index": 0, "message": {"role": "assistant", "content": None, "audio": audio}}]}

    with serve(respond) as url:
        run("run", "faq.csv", "m", "--endpoint", url, "--audio", "clips", "--concurrency", 1, *options, "-o", output)
    return heard, reply


def test_a_question_has_its_clip_as_heard_its_reply_and_its_verdict(page):
    heard, reply = spoken_run("--reverb", 0.3, "--noise", 5, "--phone")
    run("score", "faq.csv", "p.json", "--audio", "clips", "--html", "my #1.html")
    visit(page, ".", "my%20%231.html")
    expect(page.locator(".lede")).to_contain_text("at the 95th percentile, with 1 at a time")
    clips = []
    for button in page.locator("#questions button").all():
        button.click()
        expect(page.locator(".asked")).to_have_text(button.inner_text())
        clips.append(played(page, "The question as it was heard"))
    assert sorted(clips) == sorted(set(heard))
    assert played(page, "The spoken reply") == reply
    expect(page.locator("#question dt")).to_have_text(["Gold", "Clip", "Reply", "Answer", "Verdict"])
    reason = spokenqa.score("faq.csv", "p.json").reasons[2]
    expect(page.locator("#question dd")).to_have_text(["mauve", "", LONG, "teal", f"Not correct: {reason}"])
    assert page.locator("#question dd").evaluate_all("(all) => all.every((dd) => dd.scrollHeight <= dd.clientHeight)")
    for text in ("lodz", "mauve"):
        page.get_by_label("Search").fill(text)
        expect(page.locator("#status")).to_contain_text("3 of 3")


def test_a_report_opens_without_its_clips_and_says_how_to_get_them(browser):
    tones("street", ["traffic"], pitch=90)
    spoken_run("--noise", 5, "--noise-from", "street")
    scoring, noise = ("score", "faq.csv", "p.json", "--html", "r.html"), ("--noise", 5, "--noise-from", "street")
    tones("others", IDS, pitch=500)
    for options, remedy in [
        ((), "--noise-from"),
        (noise, "Name it with --audio"),
        ((*noise, "--audio", "others"), "not those that were heard"),
        ((*noise, "--audio", "nowhere"), "not a folder"),
    ]:
        assert remedy in run(*scoring, *options).stderr
        assert remedy in Path("r.html").read_text()
        assert not list(Path("r.clips").glob("question*"))
    shutil.rmtree("p.audio")
    save("r.clips/notes.txt", "mine")
    assert "3 of them are no longer" in run(*scoring, *noise, "--audio", "clips").stderr
    assert sorted(path.name[:5] for path in Path("r.clips").iterdir()) == ["notes", *["quest"] * 3]

    shutil.rmtree("r.clips")
    page = browser.new_page()
    visit(page, ".", "r.html")
    expect(page.locator("#question")).to_contain_text("is not beside this report")
    page.close()


def test_a_report_of_made_speech_opens_without_piper(page, monkeypatch):
    sheet("faq.csv", doors(3))
    spokenqa.run("faq.csv", lambda item: "mauve", "p.json")
    heard = {"input": "audio", "clips": "made", "voice": "en_US-john-medium"}
    save("voiced.json", load("p.json") | heard | {"transcripts": dict.fromkeys(IDS, "what collar is door one")})
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *more: find(name, *more) if name != "piper" else None)
    run("score", "faq.csv", "voiced.json", "--html", "r.html")
    visit(page, ".", "r.html")
    expect(page.locator(".notice")).to_contain_text("piper not found")
    expect(page.locator("#question ins").first).to_have_text("collar")
    assert not Path("r.clips").exists()


def test_a_comparison_has_each_systems_clip_and_the_commands_figures(page):
    tones("benchmarks/clips", IDS)
    tones("benchmarks/street", ["traffic"], pitch=90)
    conditions = {"street": {"noise": 5, "noise_from": "street"}}
    card_file(
        "benchmarks/faq.yaml", files=pinned(sheet("benchmarks/faq.csv", doors(3))), audio="clips", conditions=conditions
    )
    heard = {}
    spokenqa.run("faq-street", lambda item: heard.setdefault(item["id"], item["audio"]) and "teal", "street.json")
    with chat_server(lambda _: "The door is mauve.") as (url, _):
        run("run", "faq", "m", "--endpoint", url, "-o", "typed.json")
    run(
        "compare",
        "faq",
        "typed.json",
        f"{HOSTILE[1:].replace('=', '')}=street.json",
        "--metric",
        "correct",
        "--html",
        "c.html",
    )
    visit(page, ".", "c.html")
    expect(page.locator(".printed")).to_contain_text("<img src")
    expect(page.locator("#status")).to_have_text("3 of 3 questions. On these, A scores 100.0 and B scores 0.0 Correct.")
    expect(page.locator(".system .tag")).to_have_text(["right", "wrong"])
    assert played(page, "The question as it was heard") == heard["q0"]


def test_the_judges_report_lacks_no_prediction(page):
    run("score", "sample-meetings", "--human", "--html", "r.html")
    visit(page, ".", "r.html")
    expect(page.locator("#question")).to_contain_text("scored against the others")
    assert "no prediction" not in page.locator("main").text_content()


def test_a_choice_shows_its_options_and_why_its_pick_is_wrong(page):
    rows = [
        {"id": key, "question": "Which colour?", "choices": ["mauve", "teal", "grey"], "answer": "A"} for key in IDS
    ]
    run("score", save("quiz.json", rows), save("p.json", dict.fromkeys(IDS, "It is (b).")), "--html", "r.html")
    visit(page, ".", "r.html")
    expect(page.locator(".asked")).to_contain_text("B. teal")
    expect(page.locator("#question dd").last).to_have_text("Not correct: picks B by its letter, wants A")
    expect(page.get_by_label("Metric")).to_be_hidden()


def test_a_comparison_opens_on_its_first_two_systems_and_spares_its_inputs(page):
    run("run", "sample-meetings", "no-answer", "-o", "p.json")
    command = ("compare", "sample-meetings", "two=p.json,first-utterance", "next-speaker", "human", "--html")
    assert "one of this command's inputs" in refusal(*command, "p.json")
    run(*command, "c.html")
    visit(page, ".", "c.html")
    expect(page.locator(".system strong")).to_have_text(["two, seed 1", "next-speaker"])
