# A label for each turn: the dialogue acts of the AMI meetings. docs/hub.md describes the format for your own.
task: turn-classification
backbone: sentence-transformers/all-MiniLM-L6-v2
output: runs/dialogue-acts
data:
  train: ami:train
  validation: ami:validation
model:
  pooling: mean
adapter:
  r: 8
training:
  num_train_epochs: 1
  per_device_train_batch_size: 8
  learning_rate: 1e-3
  warmup_steps: 0.05
card:
  language: en
  license: cc-by-4.0
  data: The AMI Meeting Corpus (Carletta et al., 2005), CC BY 4.0.
