format: 1
name: DistilBERT SQuAD, tuned threshold
authors: Hugging Face; run by the spokenqa contributors
date: '2027-01-02'
description: A small SQuAD model with the no-answer threshold that is best on MeeQA dev. Its spans are so seldom
  right that this threshold nearly always abstains.
training_data: DistilBERT's pretraining, then SQuAD 1.1 train with distillation.
trained_on: []
tuned_on:
- meeqa.dev
model:
  id: distilbert/distilbert-base-cased-distilled-squad
  revision: 564e9b582944a57a3e586bbb98fd6f0a4118db7f
  parameters: 65192450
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
    null_threshold: -12.3338
