format: 1
name: MiniLM-L12, FHL
authors: The spokenqa contributors
date: '2027-01-02'
description: Trained with spokenqa train on 49 of the 61 dev meetings, with thresholds tuned on the other 12. Flat-Hierarchical
  Loss, 256 tokens, learning rate 1e-4, warm-up 0.1, seed 0.
training_data: sentence-transformers/all-MiniLM-L12-v2, fine-tuned on meeqa dev
trained_on:
- meeqa.dev
tuned_on:
- meeqa.dev
recipe:
- meeqa sentence-transformers/all-MiniLM-L12-v2 --split dev --max-tokens 256 --learning-rate 1e-4 --warmup 0.1 --output minilm-l12-fhl
model:
  parameters: 33361540
results:
- benchmark: meeqa
  split: test
  input: transcript
  representation: k1
  settings:
    max_tokens: 256
    max_answer_tokens: 200
    windows: first
    abstain: true
