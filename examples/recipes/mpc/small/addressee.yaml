# Addressee recognition in about ten minutes, after pretraining.yaml.
extends: base.yaml
task: addressee
backbone: runs/mpc/small/pretraining
output: runs/mpc/small/addressee
data:
  max_train: 3200
training:
  max_steps: 400
