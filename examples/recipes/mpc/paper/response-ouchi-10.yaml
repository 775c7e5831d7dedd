# Response selection on the Ouchi corpus at length 10.
extends: response.yaml
output: runs/mpc/paper/response-ouchi-10
data:
  train: ouchi-10:train
  validation: ouchi-10:validation
model:
  max_turns: 10
  max_tokens: 220
training:
  num_train_epochs: 3
  per_device_train_batch_size: 20
