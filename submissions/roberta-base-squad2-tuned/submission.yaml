format: 1
name: RoBERTa-base SQuAD 2.0, tuned threshold
authors: deepset; run by the spokenqa contributors
date: '2027-01-02'
description: A SQuAD 2.0 model with the no-answer threshold that is best on MeeQA dev. Its spans are so seldom right
  that this threshold nearly always abstains.
training_data: RoBERTa's pretraining, then SQuAD 2.0 train.
trained_on: []
tuned_on:
- meeqa.dev
model:
  id: deepset/roberta-base-squad2
  revision: adc3b06f79f797d1c575d5479d6f5efe54a9e3b4
  parameters: 124056578
results:
- benchmark: meeqa
  split: test
  input: transcript
  representation: k1
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 200
    windows: first
    abstain: true
    null_threshold: -2.1409
