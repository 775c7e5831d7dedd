# The ablation without masked shared utterance restoration.
extends: pretraining.yaml
output: runs/mpc/paper/pretraining-without-msur
model:
  objectives: [rur, iss, pcd, snd, mlm, nsp]
