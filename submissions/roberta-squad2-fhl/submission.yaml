format: 1
name: RoBERTa-base SQuAD 2.0, FHL
authors: The spokenqa contributors
date: '2027-01-02'
description: Trained with spokenqa train on 49 of the 61 dev meetings, with thresholds tuned on the other 12. Flat-Hierarchical
  Loss, 192 tokens, learning rate 3e-5, warm-up 0.1, seed 0.
training_data: deepset/roberta-base-squad2, fine-tuned on meeqa dev
trained_on:
- meeqa.dev
tuned_on:
- meeqa.dev
recipe:
- meeqa deepset/roberta-base-squad2 --split dev --max-tokens 192 --warmup 0.1 --output roberta-squad2-fhl
model:
  parameters: 124648708
results:
- benchmark: meeqa
  split: test
  input: transcript
  representation: k1
  settings:
    max_tokens: 192
    max_answer_tokens: 100
    windows: first
    abstain: true
