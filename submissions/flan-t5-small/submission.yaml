format: 1
name: Flan-T5 small
authors: Google; run by the spokenqa contributors
date: '2027-01-02'
description: A small instruction-tuned generator, with the stock prompt and greedy decoding.
links:
  model: https://huggingface.co/google/flan-t5-small
training_data: T5's pretraining, then the Flan instruction mixture, which includes SQuAD.
trained_on: []
tuned_on: []
model:
  id: google/flan-t5-small
  revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab
  parameters: 76961152
results:
- benchmark: heysquad-human
  split: dev
  input: human-transcripts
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
- benchmark: heysquad-machine
  split: dev
  input: machine-transcripts
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 30
