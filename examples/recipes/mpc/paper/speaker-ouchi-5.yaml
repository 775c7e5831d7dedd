# Speaker identification on the Ouchi corpus at length 5.
extends: speaker.yaml
output: runs/mpc/paper/speaker-ouchi-5
data:
  train: ouchi-5:train
  validation: ouchi-5:validation
model:
  max_turns: 5
  max_tokens: 120
training:
  num_train_epochs: 5
  per_device_train_batch_size: 40
