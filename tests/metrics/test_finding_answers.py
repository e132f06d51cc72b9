"""Finding the answer in a chat model's reply, and the verdict in a grader's."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spokenqa_metrics.alignment import find_quote
from spokenqa_metrics.answers import Unplaced, answer_text
from spokenqa_metrics.replies import answer_in
from spokenqa_metrics.yes_no import yes_or_no
from support import FILES

CONTEXT = "The night train runs from Oslo to Bergen. It was first driven by Ida Moe in 1909, and it stops at Voss."
DRESSED = [json.loads(line) for line in (FILES / "dressed.jsonl").read_text(encoding="utf-8").splitlines()]


def answer(reply, context=CONTEXT, cut=False):
    found = answer_in(reply, context, cut=cut)
    return found and found.rstrip(".。")


@pytest.mark.parametrize("row", DRESSED, ids=lambda row: row["id"])
def test_dressed_replies_give_their_answers_exactly(row):
    assert answer_in(row["reply"], row["context"], cut=False) == row["answer"]


@pytest.mark.parametrize("context", [CONTEXT, ""])
@pytest.mark.parametrize(
    "reply",
    [
        "Bergen. I hope the answer is helpful",
        "Bergen\n\nThe answer is clearly stated in the first sentence.",
        "Bergen. This answer is based on the timetable.",
        "The answer is Bergen. Let me know if the answer is wrong.",
        "Answer: Bergen\n\nThe answer is a city on the west coast.",
        "Answer: Bergen\nReason: the answer is the last stop.",
        "Answer: Bergen\nAnswer:",
        "Answer: The answer is Bergen",
        "Here's my answer: Bergen",
        "The answer is “Bergen”, which lies on the coast.",
        "The answer is **Bergen** because the line ends there.",
    ],
)
def test_an_answer_stands_against_remarks_on_it(reply, context):
    assert answer(reply, context) == "Bergen"


@pytest.mark.parametrize("context", [CONTEXT, ""])
@pytest.mark.parametrize(
    "reply",
    [
        "It starts in Oslo. It passes Voss. The answer is Bergen.",
        "The night train runs from Oslo to Bergen. The answer is Bergen.",
        "Hmm. The answer is Bergen.",
        "Dr. Moe drove it west. The answer is Bergen.",
        "Oslo? No. So the answer is Bergen.",
        "The answer is Oslo. Wait, that is where it starts. The answer is Bergen.",
        "Voss. Actually, the answer is Bergen.",
        "The answer is Voss. But that is only a stop. The answer is Bergen.",
        "One might think the answer is Voss, but the answer is Bergen.",
        "Answer: Voss\n\nThat is only a stop.\n\nFinal answer: Bergen",
        "Question: Where does it start?\nAnswer: Oslo\nQuestion: And then?\nAnswer: Voss\nFinal answer: Bergen",
        "The line has two ends.\nSo where does it stop?\nAnswer: Bergen",
        "Der Zug fährt nach Westen.\nAntwort: Bergen",
    ],
)
def test_a_conclusion_or_a_correction_wins(reply, context):
    assert answer(reply, context) == "Bergen"


@pytest.mark.parametrize(
    "reply",
    [
        "Bergen\n\nQ: Who drove it?\nA: Ida Moe",
        "Bergen. Question: Who drove it? Answer: Ida Moe",
        "Answer: Bergen\n\n**Question 2:** Who drove it?\n**Answer:** Ida Moe",
        "Bergen\n\nWho drove it?\nAnswer: Ida Moe",
        "Bergen\nUser: Thanks. Who drove it?\nAssistant: The answer is Ida Moe",
        "Bergen\n\nPassage: Figs are sweet.\n\nQuestion: What is sweet?\n<answer>Figs</answer>",
        "Question: Where to?\nAnswer: Bergen\nQuestion: Who drove it?\nAnswer: Ida Moe",
        "Let me see.\nPassage: The night train.\nQuestion: Where to?\nAnswer: Bergen",
        "<think>Question: where?</think>Bergen<|im_end|>\n<|im_start|>user\nWho?<think>Hm.</think>Ida Moe",
        "Bergen\nFrage: Wer fuhr ihn?\nAntwort: Ida Moe",
        "答案：Bergen\n问题：谁开的？\n答案：Ida Moe",
        "Bergen\nВопрос: Кто вёл поезд?\nОтвет: Ida Moe",
        "<s> Bergen</s><s>[INST] Who? [/INST] Ida Moe</s>",
        "<|im_start|>assistant\nBergen<|im_end|>",
        "Bergen<|eot_id|><|start_header_id|>assistant<|end_header_id|>Ida Moe",
        "Bergen<｜end▁of▁sentence｜>",
        "Bergen<eos><pad><pad>",
        "The answer is <|begin_of_box|>Bergen<|end_of_box|><|endoftext|>Figs are sweet.",
    ],
)
def test_only_the_first_turn_counts(reply):
    assert answer(reply) == "Bergen"


@pytest.mark.parametrize(
    "reply",
    [
        "by night\n\nThe train goes to Bergen.",
        "Answer: It has these stops:\n\n1. Voss\n\n2. Bergen",
        "Answer: Several towns could be meant here.\n\nMost people mean Bergen.",
        "Answer: Voss\n\nSorry, it is Bergen.",
        "The answer is **Voss**, which is a stop, and **Bergen**.",
        "The answer is **Nordnes**, Bergen.",
        "It is a long ride. The answer is found in the first sentence: Bergen.",
        "Bergen. The answer is a city on the coast.",
        "The answer is Bergen. But for the day train the answer is Voss.",
        "It goes to Bergen, and I am not sure why the answer is so hard to find.",
        "Bergen. The answer is not in the passage.",
        "Sure! Note: it goes to Bergen.",
        "La réponse est Bergen. J'espère que la réponse est utile.",
        "I don't know, but it may be Bergen.",
        "I don't know. Probably Bergen.",
        "Not given. It is Bergen.",
        "The text does not say, but a crew came from Bergen to help.",
        "That is hard to be sure of. Context: the line ends at Bergen.",
        "I cannot tell for sure. However, most trains go to Bergen.",
        "The passage does not say, but it mentions Bergen as the last stop.",
        "The passage does not say, but it is Bergen, please check.",
        "There is no information on that, though I can help: it goes to Bergen.",
        "Bergen, which is not mentioned in the passage.",
    ],
)
def test_text_that_may_hold_the_answer_is_kept(reply):
    assert "Bergen" in answer(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "I don't know, but I can help with something else",
        "I'm sorry, but I don't know who built it. However, you could ask the railway.",
        "The text doesn't give the fare, but it describes the route.",
        "Unanswerable. It names a driver but not a guard.",
        "No answer. They discuss the fare, but nobody gives a figure.",
        "The fare isn't stated in the given passage.",
        "It is about a train. The answer is not mentioned in the passage.",
        "Not specified",
        "Based on the passage, there is not enough information to tell.",
        "I couldn't find the fare in the text.",
        "unanswerable</s>",
        '{"answer": null}',
        '{"answer": []}',
        "</s>",
    ],
)
def test_a_refusal_that_no_answer_follows_is_an_abstention(reply):
    assert answer(reply) == ""


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ('{"answer": 0}', "0"),
        ('{"answer": false}', "false"),
        ('{"Answer": 2.50}', "2.50"),
        ('{"answer": ["Oslo", "Voss"]}', "Oslo\nVoss"),
        ('{"answer": "Voss", "finalAnswer": "Bergen"}', "Bergen"),
        ('Here you go:\n```json\n{"result": {"answer": "Troms\\u00f8"}}\n```\nEnjoy!', "Tromsø"),
        ('{"answer": "Bergen", "reason": "the answer is in th', "Bergen"),
        ("<answer>x < 5</answer>", "x < 5"),
        ("「ベルゲン」。", "ベルゲン"),
    ],
)
def test_a_field_or_a_tag_gives_its_value(reply, text):
    assert answer(reply) == text


def test_words_of_the_context_are_never_taken_for_a_new_turn():
    spoken = "That is settled. Question: do we ship?"
    assert answer(spoken, f"& SPEAKER_1: {spoken} & SPEAKER_2: Yes.") == spoken


def test_words_of_the_context_are_never_taken_for_a_remark():
    assert answer("The answer is pulled by two engines.", "It is pulled by two engines.") == "pulled by two engines"


def test_a_reply_that_is_cut_at_a_label_keeps_only_an_answer_that_it_gave():
    assert answer("It passes Voss on its way, so the answer is", cut=True) is None
    assert answer("Answer: Bergen\n\nSo the answer is", cut=True) == "Bergen"
    assert answer("Bergen\nQuestion: Who dro", cut=True) == "Bergen"


PIECES = [
    *"\"'“*_`:?.,{}\n ",
    "<think>",
    "</think>",
    "Answer",
    "the answer is",
    "Question",
    "Yes",
    "no",
    " but ",
    "</s>",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.booleans())
def test_any_reply_is_read_and_nothing_is_added_to_it(reply, cut):
    letters = iter(reply)
    assert all(letter in letters for letter in answer_in(reply, CONTEXT, cut=cut) or "")
    assert yes_or_no(reply, cut=cut) in (True, False, None)


@given(st.sampled_from(["Bergen", "Answer: Ida Moe", "unanswerable"]), st.text())
def test_nothing_after_the_end_of_a_turn_matters(reply, run_on):
    assert answer(f"{reply}<|im_end|>{run_on}") == answer(reply)


def test_a_quote_is_found_in_a_very_long_reply():
    context = "& SPEAKER_1: We ship on Friday. & SPEAKER_2: Fine."
    assert find_quote(context, "x" * 300_000) == (Unplaced(1),)
    reply = " 'tis" * 60_000 + "\nShe said 'ship on Friday' twice."
    assert answer_text(context, find_quote(context, reply)) == "ship on Friday"


@pytest.mark.parametrize(
    "reply",
    [
        "yes",
        '"Yes."',
        "**Yes**, it is.",
        "Yes it is",
        "Yes. There is no difference between the two.",
        "Yes, the accepted answer is no.",
        "Yes, but it is wordy.",
        "<think>No? No.</think>YES</s>",
        "Correct.",
        "The reply is correct because it names the city.",
        "Both name the same city.\n\n### Verdict\nYes",
        "Both name the same city, so the answer is yes.",
        "Is the reply right? Yes.",
        "Answer: yes",
        "No. Wait, they are the same city. Verdict: yes",
        '```json\n{"reason": "No difference.", "correct": true}\n```',
        "They match. \\boxed{yes}",
        "Yes\n\nQuestion: Who lost?\nIs the reply right? No",
    ],
)
def test_a_grader_says_yes(reply):
    assert yes_or_no(reply, cut=False) is True


@pytest.mark.parametrize(
    "reply",
    [
        'No. The correct answer is "yes".',
        "No. The answer is yes.",
        "No - the reply says yes.",
        "Verdict: no",
        "Correct: no",
        "They differ.\nAnswer: No\nI hope that helps.",
        "Correct answer: Paris, so no",
        "Not correct",
        "Incorrect. It should be yes.",
        "The reply isn't right.",
        "Reply: yes\nAccepted answer: no\n**Verdict:**\nNo",
        "The reply names another city.\n\nNo.",
        "Right, they differ. Therefore, no.",
        '{"answer": "yes", "verdict": "no"}',
        '{"is_correct": false}',
    ],
)
def test_a_grader_says_no(reply):
    assert yes_or_no(reply, cut=False) is False


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Paris",
        "Yes and no.",
        "Yes or no?",
        "Yes, partly.",
        "Yesterday",
        "No doubt the two are close.",
        "Correct answer: yes",
        "The correct answer is:\nyes",
        'The reply says "yes".',
        "The reply is partially correct.",
        "I cannot say whether the reply is correct.",
        "Yes. The reply is wrong.",
        "<think>Yes",
        '{"verdict": "unsure"}',
    ],
)
def test_a_grader_is_unclear(reply):
    assert yes_or_no(reply, cut=False) is None


def test_a_cut_reply_gives_a_verdict_only_if_it_began_with_one():
    assert yes_or_no("Yes, because the rep", cut=True) is True
    assert yes_or_no("They name one city, so no", cut=True) is None
