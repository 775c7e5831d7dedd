# Response selection in about ten minutes, after pretraining.yaml.
extends: base.yaml
task: response
backbone: runs/mpc/small/pretraining
output: runs/mpc/small/response
data:
  max_train: 4000
training:
  max_steps: 1000
  per_device_train_batch_size: 4
