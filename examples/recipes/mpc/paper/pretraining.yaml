# MPC-BERT's pre-training, with the settings of Section 5.3.
extends: base.yaml
task: mpc-pretraining
backbone: google-bert/bert-base-uncased
output: runs/mpc/paper/pretraining
data:
  max_replies: 4
  max_masked_speakers: 2
  max_pointers: 2
model:
  pointer_margin: 0.4
training:
  num_train_epochs: 10
  per_device_train_batch_size: 4
  learning_rate: 5e-5
