# Speaker identification in about ten minutes, after pretraining.yaml.
extends: base.yaml
task: speaker
backbone: runs/mpc/small/pretraining
output: runs/mpc/small/speaker
data:
  max_train: 3200
training:
  max_steps: 400
