format: 1
name: SmolLM2 1.7B, Whisper base
authors: OpenAI and Hugging Face; run by the spokenqa contributors
date: '2027-01-04'
description: A recogniser hears the released clip, and a small chat model answers its transcript.
links:
  model: https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct
training_data: 'Whisper: 680,000 hours of audio from the web. SmolLM2: web text, code and mathematics, then instructions
  and preference tuning.'
trained_on: []
tuned_on: []
model:
  id: HuggingFaceTB/SmolLM2-1.7B-Instruct
  revision: 31b70e2e869a7173562077fd711b654946d38674
  parameters: 1711376384
results:
- benchmark: llama-questions
  split: test
  input: audio
  recogniser: openai/whisper-base
  closed_book: true
  settings:
    max_tokens: 8128
    max_answer_tokens: 64
