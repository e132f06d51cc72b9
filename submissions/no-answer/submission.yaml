format: 1
name: No Answer
authors: The spokenqa contributors
date: '2027-01-02'
description: Abstains on every question.
training_data: None
trained_on: []
tuned_on: []
baseline: no-answer
results:
- benchmark: meeqa
  split: dev
  input: transcript
  representation: k1
- benchmark: meeqa
  split: test
  input: transcript
  representation: k1
