# The ablation without shared node detection.
extends: pretraining.yaml
output: runs/mpc/paper/pretraining-without-snd
model:
  objectives: [rur, iss, pcd, msur, mlm, nsp]
