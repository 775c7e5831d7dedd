# Speaker identification in about two minutes, after pretraining.yaml.
extends: base.yaml
task: speaker
backbone: runs/mpc/small/pretraining
output: runs/mpc/small/speaker
data:
  max_train: 1600
training:
  max_steps: 200
