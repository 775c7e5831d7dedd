# The ablation without pointer consistency distinction.
extends: pretraining.yaml
output: runs/mpc/paper/pretraining-without-pcd
model:
  objectives: [rur, iss, msur, snd, mlm, nsp]
