# Response selection in about two minutes, after pretraining.yaml.
extends: base.yaml
task: response
backbone: runs/mpc/small/pretraining
output: runs/mpc/small/response
data:
  max_train: 600
model:
  max_turn_tokens: 16
training:
  max_steps: 150
  per_device_train_batch_size: 4
