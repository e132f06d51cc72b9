format: 1
name: SmolLM2 135M Instruct, closed book
authors: Hugging Face; run by the spokenqa contributors
date: '2027-01-02'
description: A small chat model that is given the question and no passage.
links:
  model: https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct
training_data: Web text, code and mathematics, then the smol-smoltalk instructions and preference tuning.
trained_on: []
tuned_on: []
model:
  id: HuggingFaceTB/SmolLM2-135M-Instruct
  revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
  parameters: 134515008
results:
- benchmark: heysquad-human
  split: dev
  input: human-transcripts
  closed_book: true
  settings:
    max_tokens: 4096
    max_answer_tokens: 4096
