format: 1
name: RoBERTa-base, FHL, MeetingQA
authors: The spokenqa contributors
date: '2027-01-02'
description: Trained with spokenqa train on the 5,248 questions that scripts/meetingqa_to_meeqa.py takes from MeetingQA,
  and then on 49 of MeeQA's 61 dev meetings.
  The window and the thresholds were chosen on the other 12.
links:
  MeetingQA: https://github.com/adobe-research/meetingqa
training_data: deepset/roberta-base-squad2, fine-tuned on MeetingQA's train, dev and test splits (Prasad et al., 2023, CC BY-NC-SA 4.0) without
  the meetings that are in MeeQA's dev or test, and then on MeeQA dev.
trained_on:
- meeqa.dev
tuned_on:
- meeqa.dev
recipe:
- git clone https://github.com/adobe-research/meetingqa
- python scripts/meetingqa_to_meeqa.py meetingqa meetingqa.json train dev test
- meeqa deepset/roberta-base-squad2 --data meetingqa.json --holdout 0 --epochs 1 --max-tokens 256 --warmup 0.1 --output stage-1
- meeqa stage-1 --split dev --max-tokens 256 --warmup 0.1 --output stage-2
- meeqa stage-2 --split dev --epochs 0 --max-tokens 512 --output roberta-meetingqa
model:
  parameters: 124648708
results:
- benchmark: meeqa
  split: test
  input: transcript
  representation: k1
  settings:
    max_tokens: 512
    max_answer_tokens: 200
    windows: first
    abstain: true
