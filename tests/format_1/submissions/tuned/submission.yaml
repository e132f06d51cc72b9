format: 1
name: Old
authors: Team
date: '2027-01-02'
training_data: None
trained_on: []
tuned_on: []
model:
  parameters: 65193988
results:
- benchmark: sample-typed
  split: dev
  input: typed
  settings:
    max_tokens: 512
    max_answer_tokens: 30
    windows: all
    overlap: 128
    abstain: false
    null_threshold: 0.0
