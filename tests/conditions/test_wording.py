"""A voice is given what a person would say."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spokenqa.conditions.voices.wording import as_said


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Is it $5.99?", "Is it 5 dollars and 99 cents?"),
        ("£1.01, €0.50, $20.00 or 20p", "1 pound and 1 penny, 50 cents, 20 dollars or 20 pence"),
        ("$1.5 million, $20k or 30 EUR", "1.5 million dollars, 20 thousand dollars or 30 euros"),
        ("a $5 fee, or $10-$20/month", "a 5 dollar fee, or 10 to 20 dollars per month"),
        ("$1984 in 1984", "1,984 dollars in 19 84"),
        ("1905, 1900, 2005 and the 1990s", "19 oh 5, 19 hundred, 2005 and the 19 nineties"),
        ("on Jan. 5, 2024 or 22 March", "on January 5th, 20 24 or the 22nd of March"),
        ("2024-03-12, 3/14/24 or 14/3/24", "March 12th, 20 24, March 14th, 24 or the 14th of March, 24"),
        ("on 3/4/2024", "on 3, 4, 20 24"),
        ("Dec 24-26", "December 24th to 26th"),
        ("Mon-Fri, 9am-5:30 p.m.?", "Monday to Friday, 9 A-M to 5 30 P-M?"),
        ("at 9:00, 9:05 or 14:00", "at 9 o'clock, 9 oh 5 or 14 hundred"),
        ("5-10% of 500-1000", "5 to 10% of 500 to 1000"),
        ("(800) 555-0199", "8 0 0, 5 5 5, 0 1 9 9"),
        ("call 911 or +44 20 7946 0958", "call 9 1 1 or plus 4 4, 2 0, 7 9 4 6, 0 9 5 8"),
        ("My PIN is 1984, for order #88213", "My PIN is 1 9 8 4, for order number 8 8 2 1 3"),
        ("1 kg, 6 ft or 20°C", "1 kilogram, 6 feet or 20 degrees Celsius"),
        ("1 1/2 tsp. or 1/2 lb", "1 and a half teaspoons or a half pound"),
        ("Is Dr. Lee on Elm Dr. in St. Paul?", "Is Doctor Lee on Elm Drive in Saint Paul?"),
        ("approx. 5 vs. No. 6", "approximately 5 versus number 6"),
        ("Henry VIII before World War II", "Henry the 8th before World War 2"),
        ("John F. Kennedy and the U.S. Army", "John F Kennedy and the U.S Army"),
        ("What is [[this]]?", "What is this?"),
    ],
)
def test_english_is_worded_as_it_is_said(typed, said):
    assert as_said(typed, "en") == said


@pytest.mark.parametrize(
    "text",
    [
        "Is 2.5% of 1,234,567 more than the 21st share?",
        "Can I order 100 units of 2000000?",
        "Tell Mary I called. Jan sat in the Sun.",
        "Is the COVID-19 ward on a 24-hour watch?",
        "No. I am 5 in June.",
        "Is an IV or size XL in version 2.1.3?",
    ],
)
def test_what_is_already_said_rightly_is_left_alone(text):
    assert as_said(text, "en") == text


def test_another_language_gets_no_english_words():
    assert as_said("Kostet es €5,99 am 3.4.1984, Dr. Lang?", "de") == "Kostet es 5,99 € am 3.4.1984, Dr. Lang?"


PIECES = [*"0123456789$£.,:/-–+%# ()'²٣", "19", "am", "k", "kg", "St", "Dr.", "Jan", "May ", "No.", "Vs", "I", "Henry "]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_can_be_worded_and_keeps_the_words_around_it(text):
    said = as_said(f"before {text} after", "en")
    assert (said.startswith("before"), said.endswith("after")) == (True, True)
