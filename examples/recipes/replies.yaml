# The reply starter. Run replies-encoder.yaml first: this run freezes that encoder, and trains the ranker for longer.
task: replies
backbone: runs/replies-encoder
backbone_learning_rate: 0
output: runs/replies
data:
  train:  # how many times an epoch goes through each corpus
    everyday:train: 1
  validation: everyday:validation
  pack: 300
  other_rhythms: 0.4
  move_threads: 0.3
model:
  dropout: 0.35
training:
  num_train_epochs: 4
  per_device_train_batch_size: 1
  per_device_eval_batch_size: 1
  learning_rate: 2e-3
  weight_decay: 0.05
  warmup_steps: 0.03
  logging_steps: 100
  save_strategy: epoch
