format: 1
name: Next Speaker
authors: The spokenqa contributors
date: '2027-01-02'
description: Answers with the next speaker's turn, and abstains where the asker keeps talking.
training_data: None
trained_on: []
tuned_on: []
baseline: next-speaker
results:
- benchmark: meeqa
  split: dev
  input: transcript
  representation: k1
- benchmark: meeqa
  split: test
  input: transcript
  representation: k1
