# The ablation without reply-to utterance recognition.
extends: pretraining.yaml
output: runs/mpc/paper/pretraining-without-rur
model:
  objectives: [iss, pcd, msur, snd, mlm, nsp]
