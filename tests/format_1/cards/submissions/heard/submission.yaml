format: 1
name: A system
authors: A team
date: '2027-01-04'
training_data: None
trained_on: []
tuned_on: []
results:
- benchmark: faq-phone
  split: test
  input: audio
  settings:
    max_answer_tokens: 8192
