format: 1
name: SmolLM2 1.7B Instruct
authors: Hugging Face; run by the spokenqa contributors
date: '2027-01-04'
description: A small chat model that reads the typed question.
links:
  model: https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct
training_data: Web text, code and mathematics, then the SmolTalk instructions and preference tuning.
trained_on: []
tuned_on: []
model:
  id: HuggingFaceTB/SmolLM2-1.7B-Instruct
  revision: 31b70e2e869a7173562077fd711b654946d38674
  parameters: 1711376384
results:
- benchmark: llama-questions
  split: test
  input: typed
  closed_book: true
  settings:
    max_tokens: 8128
    max_answer_tokens: 64
