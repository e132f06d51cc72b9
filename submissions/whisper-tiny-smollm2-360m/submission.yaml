format: 1
name: SmolLM2 360M, Whisper tiny
authors: OpenAI and Hugging Face; run by the spokenqa contributors
date: '2027-01-04'
description: A recogniser hears the released clip, and a small chat model answers its transcript.
links:
  model: https://huggingface.co/HuggingFaceTB/SmolLM2-360M-Instruct
training_data: 'Whisper: 680,000 hours of audio from the web. SmolLM2: web text, code and mathematics, then instructions
  and preference tuning.'
trained_on: []
tuned_on: []
model:
  id: HuggingFaceTB/SmolLM2-360M-Instruct
  revision: a10cc1512eabd3dde888204e902eca88bddb4951
  parameters: 361821120
results:
- benchmark: llama-questions
  split: test
  input: audio
  recogniser: openai/whisper-tiny
  closed_book: true
  settings:
    max_tokens: 8128
    max_answer_tokens: 64
