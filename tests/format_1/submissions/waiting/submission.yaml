format: 1
name: Old
authors: Team
date: '2027-01-02'
training_data: None
trained_on: []
tuned_on: []
model:
  id: distilbert/distilbert-base-cased-distilled-squad
  revision: 564e9b582944a57a3e586bbb98fd6f0a4118db7f
  parameters: 65192450
results:
- benchmark: sample-typed
  split: dev
  input: typed
  rerun: true
  settings: {}
