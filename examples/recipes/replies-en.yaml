# The reply starter: a ranker over frozen sentence embeddings. Three teachers label the rest of the logs.
task: replies
backbone: sentence-transformers/all-MiniLM-L6-v2
backbone_learning_rate: 0
output: runs/replies-en
data:
  train: irc:train
  validation: irc:validation
  teacher_seeds: [1, 2, 42]
  teacher_settings:  # they have a third of the messages
    model: {dropout: 0.5}
    training: {num_train_epochs: 14, per_device_train_batch_size: 1, learning_rate: 3e-3}
model:
  ranker_size: 96
  text_size: 24
  dropout: 0.35
training:
  num_train_epochs: 12
  per_device_train_batch_size: 2
  per_device_eval_batch_size: 1
  learning_rate: 4e-3
  weight_decay: 0.05
  warmup_steps: 0.03
  logging_steps: 100
  eval_strategy: epoch
  save_strategy: epoch
card:
  language: en
  license: cc-by-4.0
  data: >-
    Ubuntu IRC logs with reply links labelled by Kummerfeld et al. (2019), CC BY 4.0, and model-labelled links
    for the rest of the same logs.
  limits: It has seen only English technical support chat, and looks 50 messages back.
