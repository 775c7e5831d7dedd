# The ablation without identical speaker searching.
extends: pretraining.yaml
output: runs/mpc/paper/pretraining-without-iss
model:
  objectives: [rur, pcd, msur, snd, mlm, nsp]
