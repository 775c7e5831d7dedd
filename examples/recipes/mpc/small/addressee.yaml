# Addressee recognition in about two minutes, after pretraining.yaml.
extends: base.yaml
task: addressee
backbone: runs/mpc/small/pretraining
output: runs/mpc/small/addressee
data:
  max_train: 1600
training:
  max_steps: 200
