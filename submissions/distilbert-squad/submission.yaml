format: 1
name: DistilBERT SQuAD
authors: Hugging Face; run by the spokenqa contributors
date: '2027-01-02'
description: A small SQuAD model with no training on speech or meetings.
links:
  model: https://huggingface.co/distilbert/distilbert-base-cased-distilled-squad
training_data: DistilBERT's pretraining, then SQuAD 1.1 train with distillation.
trained_on: []
tuned_on: []
model:
  id: distilbert/distilbert-base-cased-distilled-squad
  revision: 564e9b582944a57a3e586bbb98fd6f0a4118db7f
  parameters: 65192450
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
- benchmark: spoken-squad
  split: dev
  input: clean-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
- benchmark: spoken-squad-wer44
  split: dev
  input: wer44-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
- benchmark: spoken-squad-wer54
  split: dev
  input: wer54-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
