format: 1
name: SmolLM2 360M Instruct
authors: Hugging Face; run by the spokenqa contributors
date: '2027-01-04'
description: A small chat model that reads the typed question.
links:
  model: https://huggingface.co/HuggingFaceTB/SmolLM2-360M-Instruct
training_data: Web text, code and mathematics, then the SmolTalk instructions and preference tuning.
trained_on: []
tuned_on: []
model:
  id: HuggingFaceTB/SmolLM2-360M-Instruct
  revision: a10cc1512eabd3dde888204e902eca88bddb4951
  parameters: 361821120
results:
- benchmark: llama-questions
  split: test
  input: typed
  closed_book: true
  settings:
    max_tokens: 8128
    max_answer_tokens: 64
