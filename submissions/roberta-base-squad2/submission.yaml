format: 1
name: RoBERTa-base SQuAD 2.0
authors: deepset; run by the spokenqa contributors
date: '2027-01-02'
description: A SQuAD 2.0 model with no training on speech or meetings.
links:
  model: https://huggingface.co/deepset/roberta-base-squad2
training_data: RoBERTa's pretraining, then SQuAD 2.0 train.
trained_on: []
tuned_on: []
model:
  id: deepset/roberta-base-squad2
  revision: adc3b06f79f797d1c575d5479d6f5efe54a9e3b4
  parameters: 124056578
results:
- benchmark: heysquad-human
  split: dev
  input: human-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
- benchmark: heysquad-machine
  split: dev
  input: machine-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
- benchmark: heysquad-text
  split: dev
  input: typed
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
- benchmark: meeqa
  split: dev
  input: transcript
  representation: k1
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 200
    windows: first
    abstain: true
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
- benchmark: noiseqa-human
  split: dev
  input: human-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
- benchmark: noiseqa-machine
  split: dev
  input: machine-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
