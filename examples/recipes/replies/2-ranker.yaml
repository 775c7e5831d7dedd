# The second run behind replies.yaml freezes the encoder, and trains the ranker on ten times as many messages.
task: replies
backbone: 1-encoder.yaml
backbone_learning_rate: 0
output: runs/replies-2
data:
  train:  # how many times an epoch goes through each corpus
    everyday:train: 1.6
    gitter-links:train: 1.3
    gitter:train: 1
    irc:train: 1
    zulip:train: 0.4
    ami:train: 0.3
    ami-addressees:train: 1.3
    mrmp:train: 0.42
    molweni-logs:train: 0.4
    diaasq:train: 0.4
  validation: everyday:validation
  int8: true
  lead_in: 40
  pack: 280
  other_rhythms: 0.4
  move_threads: 0.3
  silent_bots: 0.25
model:
  dropout: 0.35
  temperature: 1.15  # calibrates the scores on the validation splits, and plays no part in training
training:
  num_train_epochs: 4
  per_device_train_batch_size: 1
  per_device_eval_batch_size: 1
  learning_rate: 2e-3
  weight_decay: 0.05
  warmup_steps: 0.03
  logging_steps: 100
  save_strategy: epoch
card:
  language: multilingual
  license: cc-by-sa-4.0
  data: >-
    The project's everyday chats (model-written and model-labelled, CC BY 4.0); Ubuntu IRC logs labelled by
    Kummerfeld et al. (2019, CC BY 4.0); the AMI meetings labelled by Carletta et al. (2005, CC BY 4.0); the
    Bytecode Alliance's Zulip archive with its writers' topics (Apache-2.0 with the LLVM exception); Japanese
    chats of Tsuda et al. (2025, CC BY-SA 4.0); Molweni (Li et al., 2020, Apache-2.0); DiaASQ (Li et al., 2023,
    MIT); and Gitter rooms of Shi et al. (2021, MIT), with their threads and with model-labelled links.
  limits: >-
    It looks 50 messages back and reads the first 62 tokens of each. The family and team chats that it has seen
    were written by a model, and more than half of them are in English.
