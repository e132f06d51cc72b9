format: 1
name: Old
authors: Team
date: '2027-01-02'
training_data: None
trained_on: []
tuned_on: []
model:
  id: google/flan-t5-small
  revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab
  parameters: 76961152
results:
- benchmark: sample-meetings
  split: dev
  input: transcript
  rerun: true
  settings:
    max_tokens: 512
    max_answer_tokens: 200
