# Speaker identification on the Ouchi corpus at length 15.
extends: speaker.yaml
output: runs/mpc/paper/speaker-ouchi-15
data:
  train: ouchi-15:train
  validation: ouchi-15:validation
model:
  max_turns: 15
  max_tokens: 320
training:
  num_train_epochs: 5
  per_device_train_batch_size: 12
