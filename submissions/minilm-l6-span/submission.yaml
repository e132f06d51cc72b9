format: 1
name: MiniLM-L6, span loss
authors: The spokenqa contributors
date: '2027-01-02'
description: Trained with spokenqa train on 49 of the 61 dev meetings, with thresholds tuned on the other 12. Standard
  span loss, 256 tokens, learning rate 1.5e-4, warm-up 0.1, seed 0.
training_data: sentence-transformers/all-MiniLM-L6-v2, fine-tuned on meeqa dev
trained_on:
- meeqa.dev
tuned_on:
- meeqa.dev
recipe:
- meeqa sentence-transformers/all-MiniLM-L6-v2 --split dev --max-tokens 256 --learning-rate 1.5e-4 --warmup 0.1 --loss span --output minilm-l6-span
model:
  parameters: 22714756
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
    null_threshold: -1.25
