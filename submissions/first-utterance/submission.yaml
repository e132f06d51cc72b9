format: 1
name: First Utterance
authors: The MeeQA paper (Apel, Braude, Kantor and Kolman)
date: '2027-01-02'
description: Answers with everything up to the next change of speaker.
links:
  paper: https://arxiv.org/abs/2305.08502
training_data: None
trained_on: []
tuned_on: []
baseline: first-utterance
results:
- benchmark: meeqa
  split: dev
  input: transcript
  representation: k1
- benchmark: meeqa
  split: test
  input: transcript
  representation: k1
