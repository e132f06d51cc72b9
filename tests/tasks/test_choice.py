"""Multiple choice works through every interface."""

import json
from pathlib import Path

import pytest

import spokenqa
from support import ABOUT, card_file, chat_server, load, pinned, refusal, report, run, save, sheet, tones

COLOURS = ["mauve", "teal", "ochre", "grey"]
LISTED = "\nA. mauve\nB. teal\nC. ochre\nD. grey"
INSTRUCTION = "\nWhat is the answer to the above multiple choice question? Select one of the following: A, B, C, or D."
ROWS = [
    {"id": f"q{i}", "question": f"What colour is door {i}?", "choices": COLOURS, "answer": "ABCD"[i % 4]}
    for i in range(12)
]
IN_QUESTION = [
    {"id": row["id"], "question": row["question"] + LISTED + INSTRUCTION, "answer": row["answer"]} for row in ROWS
]
RIGHT = {row["id"]: f"The answer is {row['answer']}." for row in ROWS}


@pytest.mark.parametrize("rows", [ROWS, IN_QUESTION])
def test_saying_nothing_and_naming_every_option_earn_nothing(rows):
    gold = save("gold.json", rows)
    wrong = {row["id"]: f"The options are A, B, C and D. I pick {'BCDA'[i % 4]}." for i, row in enumerate(ROWS)}
    assert spokenqa.score(gold, RIGHT).correct == 100
    assert spokenqa.score(gold, wrong).correct == 0
    silent = spokenqa.score(gold, dict.fromkeys(RIGHT, ""))
    assert (silent.correct, silent.picked_none, silent.guessing) == (0, 12, 25)


def test_reports_count_replies_that_pick_nothing_and_give_reasons():
    gold = save("gold.json", [*ROWS[:3], {**ROWS[3], "choices": ["yes", "no"], "answer": "B"}])
    replies = save("p.json", {"q0": "Mauve.", "q1": "(c)", "q2": "A or C", "q3": "A door has no opinion."})
    assert "Picked no option, scored 0: 2 (50.0%). Guessing scores 31.2." in run("score", gold, replies).stdout
    found = report("score", gold, replies)
    assert (found["correct"], found["picked_none"], found["guessing"]) == (25, 2, 31.25)
    assert list(spokenqa.score(gold, replies).to_pandas().reason) == [
        "picks A by its text",
        "picks C by its letter, wants B",
        "picks no option: it names A, C and settles on none",
        "picks no option: it names none",
    ]


def test_a_missing_reply_is_not_one_that_picked_nothing():
    result = spokenqa.score(save("gold.json", ROWS), {"q0": "A", "q1": "Hmm."}, allow_missing=True)
    assert (result.missing, result.picked_none) == (10, 1)


def test_other_tasks_report_no_guessing():
    assert not {"guessing", "picked_none"} & report("score", "sample-typed", "no-answer").keys()


def test_a_system_is_compared_with_always_picking_the_first_option():
    (pair,) = report("compare", save("gold.json", ROWS), save("p.json", RIGHT), "first-option")["pairs"]
    assert pair["correct"]["mean"] == 75


@pytest.mark.parametrize("rows", [ROWS, IN_QUESTION])
def test_a_chat_model_is_shown_the_options_once(rows):
    gold = save("gold.json", rows)
    with chat_server(lambda prompt: "<think>A? C?</think>It is teal.") as (url, prompts):
        run("run", gold, "model", "--endpoint", url, "-o", "p.json")
    asked = [prompt for prompt in prompts if "door" in prompt]
    assert len(asked) == 12
    assert all(prompt.count(f"?{LISTED}") == 1 and "letter" in prompt for prompt in asked)
    assert load("p.json")["predictions"]["q0"] == "It is teal."
    assert report("score", gold, "p.json")["correct"] == report("score", gold, "p.raw.json")["correct"] == 25


def test_a_passage_and_worked_examples_come_with_their_options():
    gold = save("gold.json", [{**row, "context": f"Door {row['id']} was painted."} for row in ROWS])
    with chat_server(lambda prompt: "A") as (url, prompts):
        run("run", gold, "model", "--endpoint", url, "--limit", 2, "--shots", 1, "-o", "p.json")
    assert any("was painted." in prompt and prompt.endswith(LISTED) for prompt in prompts)


@pytest.mark.parametrize(("rows", "as_text"), [(ROWS, True), (IN_QUESTION, False)])
def test_options_are_given_as_text_only_if_the_clip_does_not_hold_them(rows, as_text):
    gold, clips = save("gold.json", rows), tones("clips", RIGHT)
    with chat_server(lambda prompt: "B") as (url, prompts):
        run("run", gold, "model", "--endpoint", url, "--audio", clips, "-o", "p.json")
    heard = [prompt for prompt in prompts if "input_audio" in json.dumps(prompt)]
    texts = ["".join(part.get("text", "") for part in prompt) for prompt in heard]
    assert texts
    assert all((LISTED in text) == ("mauve" in text) == as_text and "door" not in text for text in texts)

    given = []
    spokenqa.run(gold, lambda item: given.append(item) or "B", audio=clips)
    assert all(item["question"] == "" and ("choices" in item) == as_text for item in given)


def test_a_function_and_an_export_get_the_options():
    gold = save("gold.json", ROWS)
    assert spokenqa.run(gold, lambda item: item["choices"][int(item["id"][1:]) % 4]).correct == 100
    run("export", gold, "-o", "questions.jsonl")
    first = json.loads(Path("questions.jsonl").read_text().splitlines()[0])
    assert first == {"id": "q0", "question": "What colour is door 0?", "context": "", "choices": COLOURS}
    card = card_file("quiz.yaml", task="choice", files=pinned(gold), audio=str(tones("recordings", RIGHT)))
    run("export", card, "--audio", "clips", "-o", "heard.jsonl")
    first = json.loads(Path("heard.jsonl").read_text().splitlines()[0])
    assert first == {"id": "q0", "audio": "clips/q0.wav", "context": "", "choices": COLOURS}


def test_stored_answers_are_refused_once_the_options_are_reordered():
    spokenqa.run(save("gold.json", ROWS), "first-option", "p.json")
    save("gold.json", [{**row, "choices": COLOURS[::-1]} for row in ROWS])
    assert "answers another question" in refusal("score", "gold.json", "p.json")


def test_a_card_of_choices_is_ranked_on_a_board():
    rows = [{**dict(zip("ABCD", COLOURS, strict=True)), **row, "choices": None} for row in ROWS]
    card_file(
        "benchmarks/quiz.yaml", task="choice", files=pinned(sheet("benchmarks/quiz.csv", rows)), publish_text=True
    )
    nearly = {**RIGHT, "q0": "I don't know", "q1": "A", "q2": "A"}
    run("submit", "mine", "--benchmark", "quiz", "--predictions", save("p.json", nearly), *ABOUT)
    run("run", "quiz", "first-option", "-o", "first.json")
    run("submit", "first", "--benchmark", "quiz", "--predictions", "first.json", *ABOUT)
    run("check")
    run("build")
    ranked = [(row["slug"], row["correct"]) for row in load("site/leaderboard.json")["results"]]
    assert ranked == [("mine", 75), ("first", 25)]
    run("score", "quiz", "mine", "--html", "report.html", "--csv", "scores.csv")
    assert "picks no option: it abstains" in Path("scores.csv").read_text()


def test_voicebench_output_with_options_scores_alone():
    rows = [{"prompt": row["question"], "reference": row["answer"], "response": "It's (a)."} for row in IN_QUESTION]
    found = report("score", save("out.jsonl", "\n".join(map(json.dumps, rows))))
    assert (found["correct"], found["guessing"]) == (25, 25)
