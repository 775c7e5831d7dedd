# Your own dialogues and role set. docs/training.md describes the file format.
task: roles
backbone: intfloat/e5-small-v2
output: runs/own-roles
data:
  train: examples/chats/roles.jsonl
  validation: examples/chats/roles.jsonl  # use a held-out file for real work
model:
  roles: [WHO, ITEM, PLACE]
  layer_mix: true
  unique_roles: true
adapter:
  r: 16
training:
  num_train_epochs: 30
  per_device_train_batch_size: 4
  learning_rate: 1e-3
  warmup_steps: 0.05
  save_steps: 500
card:
  language: en
