# Goes on from the reply starter on a chat of your own that has some platform replies or threads:
#   polar train examples/recipes/own-replies.yaml --set data.train=export.json
task: replies
backbone: replies
backbone_learning_rate: 0
output: runs/own-replies
data:
  train: export.json
training:
  num_train_epochs: 6
  per_device_train_batch_size: 1
  learning_rate: 3e-4
  warmup_steps: 0.1
  save_strategy: epoch
