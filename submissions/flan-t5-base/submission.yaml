format: 1
name: Flan-T5 base
authors: Google; run by the spokenqa contributors
date: '2027-01-02'
description: An instruction-tuned generator, with the stock prompt and greedy decoding.
links:
  model: https://huggingface.co/google/flan-t5-base
training_data: T5's pretraining, then the Flan instruction mixture, which includes SQuAD.
trained_on: []
tuned_on: []
model:
  id: google/flan-t5-base
  revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2
  parameters: 247577856
results:
- benchmark: heysquad-human
  split: dev
  input: human-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
- benchmark: heysquad-machine
  split: dev
  input: machine-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
- benchmark: heysquad-text
  split: dev
  input: typed
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
