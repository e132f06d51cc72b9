"""Gold files of multiple choice are read in every usual shape, and no other file is taken for one."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spokenqa.common.errors import InputError
from spokenqa.inputs.columns import Columns
from spokenqa.inputs.gold_files import TASKS, read_gold
from spokenqa.inputs.option_text import options_in
from spokenqa_metrics.choices import LETTERS
from support import save, sheet

CITIES = ["London", "Paris", "Rome"]
BY_LETTER = dict(zip("ABC", CITIES, strict=True))
INSTRUCTION = "What is the answer to the above multiple choice question? Select one of the following: A, B, C, or D."


def rows_with(*fields):
    return [{"id": f"q{i}", "question": f"Which is city {i}?", **own} for i, own in enumerate(fields)]


def read(rows, columns=None, task=None):
    return read_gold(save("gold.json", rows), TASKS.get(task), Columns.of(columns))


def right_letters(rows, **options):
    questions, task = read(rows, **options)
    assert task.name == "choice"
    return ["".join(judge[0][0] for judge in question.judges) for question in questions]


SHAPES = [
    {"choices": CITIES},
    {"Options": CITIES},
    {"choices": {"label": ["A", "B", "C"], "text": CITIES}},
    {"choices": [{"label": label, "text": text} for label, text in BY_LETTER.items()]},
    {"options": dict(reversed(BY_LETTER.items()))},
    {"options": ["(A) London", "(B) Paris", "(C) Rome"]},
    {"options": "A. London B. Paris C. Rome"},
    {"options": "London | Paris | Rome"},
    BY_LETTER,
    {"Option A": "London", "Option B": "Paris", "Option C": "Rome", "Option D": None},
    {"choice1": "London", "choice2": "Paris", "choice3": "Rome"},
    {"opa": "London", "opb": "Paris", "opc": "Rome"},
    {"question": f"Which?\nA. London\nB. Paris\nC. Rome\n\n{INSTRUCTION}"},
    {"question": f"Which? A. London B. Paris C. Rome {INSTRUCTION}"},
    {"question": "The capital is (a) London, (b) Paris, or (c) Rome?"},
    {"question": "Which?\nA) London   B) Paris\nC) Rome"},
    {"question": "Which?\r\n**A:** London\r\n**B:** Paris\r\n**C:** Rome\r\nAnswer:"},
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", ["json", "csv", "parquet", "csv of parquet"])
def test_options_are_read_in_every_shape(shape, kind):
    rows = rows_with(*({**shape, "answer": answer} for answer in ("B", "paris", "(b)", "B. Paris")))
    path = save("gold.json", rows)
    if kind == "csv":
        path = sheet("gold.csv", rows)
    elif kind != "json":
        pd.DataFrame(rows).to_parquet(path := path.with_suffix(".parquet"))
        if kind == "csv of parquet":  # Lists are then printed as NumPy's arrays.
            pd.read_parquet(path).to_csv(path := path.with_suffix(".csv"), index=False)
    questions, task = read_gold(path)
    assert task.name == "choice"
    assert {(question.choices, question.judges) for question in questions} == {(tuple(CITIES), (("B. Paris",),))}
    assert bool(questions[0].item().choices) == ("question" not in shape)


def test_options_in_both_the_question_and_a_column_are_not_given_twice():
    (question,), _ = read(
        rows_with({"question": "Which?\nA. London\nB. Paris\nC. Rome", "choices": CITIES, "answer": "A"})
    )
    assert question.item().choices == ()


def test_an_empty_option_leaves_the_others_their_letters():
    (question,), _ = read(rows_with({**BY_LETTER, "B": "", "answer": "Rome"}))
    assert (question.choices, question.judges) == (("London", "", "Rome"), (("C. Rome",),))


@pytest.mark.parametrize(
    ("choices", "answers", "letters"),
    [
        (CITIES, [0, 1], ["A", "B"]),
        (CITIES, [3, 1], ["C", "A"]),
        ({"label": ["1", "2", "3"], "text": CITIES}, ["1", "2"], ["A", "B"]),
        ([2, 4, 8], [8, 2], ["C", "A"]),
        (["O", "A", "B"], ["O", "A"], ["A", "B"]),
        (["O", "A", "B"], ["C", "A"], ["C", "A"]),
        (["O", "A", "B"], ["B. A"], ["B"]),
        (["BB", "Bb", "bb"], ["Bb"], ["B"]),
        (["tea; jam", "unanswerable", "ink"], ["tea; jam", "unanswerable"], ["A", "B"]),
        (["tea", "jam", "tea"], ["C"], ["AC"]),
        (CITIES, [["A", "C"]], ["AC"]),
    ],
)
def test_the_whole_answer_column_shows_how_to_read_it(choices, answers, letters):
    assert right_letters(rows_with(*({"choices": choices, "answer": answer} for answer in answers))) == letters


@pytest.mark.parametrize(
    ("choices", "answers", "fault"),
    [
        (CITIES, [1, 2], "option B counted from 0 and option A counted from 1"),
        (CITIES, [0, 3], "do not settle"),
        (["O", "A", "B"], ["A", "B"], "option A as a label and option B as an option's text"),
        ([2, 3, 1], [3, 1], "as an option's text and option C counted from 1"),
        (CITIES, ["A", "D"], "row 'q1': the answer 'D' is none of its options"),
        (CITIES, ["A", ""], "row 'q1': it has no answer"),
        (list(range(100, 130)), [100], "30 options"),
    ],
)
def test_an_answer_in_doubt_is_never_guessed(choices, answers, fault):
    with pytest.raises(InputError, match=fault):
        read(rows_with(*({"choices": choices, "answer": answer} for answer in answers)))


@pytest.mark.parametrize(
    ("fields", "offered"),
    [
        ({"candidates": CITIES, "answer": "Paris"}, "choices=candidates"),
        ({"sol1": "London", "sol2": "Paris", "answer": "B"}, "choices=sol1,choices=sol2"),
        ({"answer1": "London", "answer2": "Paris", "correct": 2}, "choices=answer1,choices=answer2,answer=correct"),
    ],
)
def test_columns_that_may_be_options_are_asked_about(fields, offered):
    rows = rows_with(fields, fields)
    with pytest.raises(InputError, match=f"--columns {offered}\n"):
        read(rows)
    assert right_letters(rows, columns=offered) == ["B", "B"]


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ([{"answer": letter} for letter in "ABCA"], "its answers are all letters"),
        ([{"options": "London, Paris, Rome", "answer": "Paris"}], "not two options in options"),
        ([{"question": "Which?\n1. London\n2. Paris", "answer": "2"}], "numbered options"),
        (
            [{"question": "Which?\nA. x\nB. y", "answer": "B"}, {"answer": "Rome"}, {"answer": "Oslo"}],
            "most rows are not",
        ),
    ],
)
def test_a_sheet_that_hints_at_options_is_free_text_only_if_the_user_says_so(fields, fault):
    with pytest.raises(InputError, match=fault):
        read(rows_with(*fields))
    assert read(rows_with(*fields), columns="choices=,context=")[1].name == "passage"
    assert read(rows_with(*fields), columns="context=", task="passage")[1].name == "passage"


@pytest.mark.parametrize(
    "fields",
    [
        {
            "question": "Carrots have vitamin A. Liver has vitamin B. Lemons have vitamin C. Which is for sight?",
            "answer": "A",
        },
        {"question": "We tried plan A. Then came plan B. Which worked?", "answer": "B"},
        {"question": "Did A. Smith, B. Jones or C. Brown write it?", "answer": "B. Jones"},
        {"question": "Who met A. Lincoln and B. Franklin?", "answer": "nobody"},
        {"question": "Name (a) the capital and (b) the river.", "answer": "Paris and the Seine"},
        {"a": 20, "b": 30, "answer": 50},
        {"options": {"temperature": 0}, "answer": "Paris"},
        {"choices": [{"message": {"content": "x"}}, {"message": {"content": "y"}}], "answer": "Paris"},
        {"aliases": ["Paris", "Lutetia"], "answer": "Paris"},
        {"answer": "Paris", "answer_2": "Lutetia", "answer_3": "the capital"},
        {"tags": ["europe", "cities"], "answer": "7"},
    ],
)
def test_free_text_is_not_taken_for_choices(fields):
    assert read(rows_with(fields, fields))[1].name == "passage"


def test_a_stated_task_names_what_is_lacking():
    with pytest.raises(InputError, match="row 'q0': its question lists no options"):
        read(rows_with({"answer": "A"}), task="choice")
    with pytest.raises(InputError, match="Write task: choice"):
        read(rows_with({"choices": CITIES, "answer": "A"}), columns="choices=choices", task="passage")
    with pytest.raises(InputError, match="with different options"):
        read([*rows_with({"choices": CITIES, "answer": "A"}), *rows_with({"choices": CITIES[1:], "answer": "A"})])


WORDS = st.text("abcdefgh", min_size=2, max_size=6) | st.integers(0, 999).map(str)
OPTIONS = st.lists(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), min_size=2, max_size=26, unique=True)


@given(
    OPTIONS, st.sampled_from(["{}.", "({})", "{})", "{}:"]), st.sampled_from(["\n", " "]), st.booleans(), st.booleans()
)
def test_listed_options_are_read_back(options, label, gap, small, instructs):
    letters = LETTERS.lower() if small else LETTERS
    lines = [f"{label.format(letter)} {text}" for letter, text in zip(letters, options, strict=False)]
    listed = options_in(gap.join(["Which one?", *lines, *[INSTRUCTION] * instructs]))
    assert (listed.stem, list(listed.texts)) == ("Which one?", options)


@given(st.text("ABCab.():\n -*", max_size=40))
def test_any_text_has_no_options_or_at_least_two(text):
    listed = options_in(text)
    assert listed is None or (sum(map(bool, listed.texts)) >= 2 and text.strip().startswith(listed.stem))
