format: 1
name: faq
task: passage
conditions:
  typed:
    files:
      test: {path: faq.csv, sha256: bac27137d81478cba024e305ce4af38ead926d53a1c14fffc1a1f0eeb7c8aa18}
  phone:
    files:
      test: {path: faq.csv, sha256: bac27137d81478cba024e305ce4af38ead926d53a1c14fffc1a1f0eeb7c8aa18}
    audio: clips
