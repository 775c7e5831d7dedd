# Response selection in about five minutes, after pretraining.yaml.
extends: base.yaml
task: response
backbone: runs/mpc/small/pretraining
output: runs/mpc/small/response
data:
  max_train: 1200
model:
  max_turn_tokens: 12
training:
  max_steps: 300
  per_device_train_batch_size: 4
