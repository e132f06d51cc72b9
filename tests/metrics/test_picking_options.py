"""Which option a reply picks. The replies in the files are invented, and model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spokenqa_metrics.choices import LETTERS
from spokenqa_metrics.choices.rule import picked_option
from support import FILES, load

CITIES = ["London", "Paris", "Rome", "Madrid"]
BEYOND_THE_RULE = {
    "The inner core is solid, whereas the outer core is liquid.",
    "It was built in 1961 and fell in 1989.",
    "Nicht der Hund, sondern das Huhn.",
}
"""Each names two options, and only its meaning or its language tells which it offers."""


def letter_of(reply, options, question="", language=None):
    option = picked_option(reply, options, question, language).option
    return "none" if option is None else LETTERS[option]


def picks_in(name):
    """Each reply of a file, with its label and the rule's pick."""
    return [
        (reply, label, letter_of(reply, case["options"], case["question"]))
        for case in load(FILES / name)
        for label, replies in case["replies"].items()
        for reply in replies
    ]


def test_replies_pick_what_they_are_labelled_with():
    missed = {reply: picked for reply, label, picked in picks_in("choice-replies.json") if picked != label}
    assert missed == dict.fromkeys(BEYOND_THE_RULE, "none")


def test_agreement_on_replies_that_the_rule_was_not_written_for():
    agree = [picked == label for _, label, picked in picks_in("choice-replies-held-out.json")]
    print(f"{sum(agree)} of {len(agree)}")
    assert sum(agree) >= 84


def test_a_stated_language_brings_its_negations():
    assert letter_of("Nicht der Hund, sondern das Huhn.", ["Hund", "Huhn"], language="de") == "B"


@pytest.mark.parametrize(
    ("reply", "how"),
    [
        ("", "it gives no answer"),
        ("I don't know.", "it abstains"),
        ("Berlin", "it names none"),
        ("Not Rome.", "it only discusses options or rules them out"),
        ("B or D", "it names B, D and settles on none"),
        ("B) Rome", "it gives the letter B with the text of C"),
    ],
)
def test_picking_none_has_a_reason(reply, how):
    pick = picked_option(reply, CITIES)
    assert (pick.option, pick.how) == (None, how)


def test_a_letter_that_the_question_leaves_out_is_no_option():
    assert [letter_of(reply, ["tea", "", "jam"]) for reply in ("B", "The answer is B.", "C")] == ["none", "none", "C"]


THINGS = [
    "zinc",
    "red clay",
    "a walrus",
    "17",
    "2.5 kg",
    "Oslo",
    "boiling water",
    "the tide",
    "Ada Lovelace",
    "granite",
]
OPTIONS = st.lists(st.sampled_from(THINGS), min_size=2, max_size=10, unique=True)
NAMINGS = st.sampled_from(["{letter}", "({letter})", "**{letter}**", "{letter}. {text}", "{text}", "{text} ({letter})"])
FRAMES = st.sampled_from(
    [
        "{}",
        "The answer is {}.",
        "I think it is {}.",
        "<think>Maybe {other}.</think>{}",
        "It is not {other} but {}.",
        "The answer is {other}. Wait, no, it is {}.",
        "{listing}\n\nSo the answer is {}.",
        '{{"answer": "{}"}}',
    ]
)


def named(naming, options, place):
    return naming.format(letter=LETTERS[place], text=options[place])


@given(OPTIONS, NAMINGS, FRAMES, st.data())
def test_any_option_can_be_picked_in_any_usual_way(options, naming, frame, data):
    place, other, *_ = data.draw(st.permutations(range(len(options))))
    listing = "\n".join(named("{letter}. {text}", options, each) for each in range(len(options)))
    reply = frame.format(named(naming, options, place), other=named("({letter})", options, other), listing=listing)
    assert picked_option(reply, options, "Which is it?").option == place


@given(OPTIONS, NAMINGS, st.sampled_from([", ", " or ", "\n", " and "]), st.data())
def test_naming_several_options_alike_picks_none(options, naming, joiner, data):
    places = data.draw(st.lists(st.sampled_from(range(len(options))), min_size=2, unique=True))
    reply = joiner.join(named(naming, options, place) for place in places)
    assert picked_option(reply, options, "Which is it?").option is None


PIECES = st.sampled_from([*"ABab().:,?\n", " ", " ", "not", "the answer is", "Paris", "option", "bee", "so", "ß", "İ"])


@given(st.text() | st.lists(PIECES).map("".join), st.lists(st.text(max_size=8), min_size=2, max_size=5))
def test_any_reply_picks_a_real_option_or_none_and_says_how(reply, options):
    pick = picked_option(reply, options)
    assert pick.how
    assert pick.option is None or options[pick.option]
