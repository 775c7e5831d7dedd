# What the runs for one CPU core share: MiniLM-L6 on the gold IRC threads.
data:
  train: irc:train
  validation: irc:validation
  max_validation: 200
  freeze_word_embeddings: true
backbone_options:
  attention_probs_dropout_prob: 0.0
  hidden_dropout_prob: 0.0
model:
  max_turn_tokens: 24
  pooling: mean
  speaker_init_range: 0.03
backbone_learning_rate: 1e-4
training:
  per_device_train_batch_size: 8
  train_sampling_strategy: group_by_length
  learning_rate: 3e-4
  warmup_steps: 0.1
  weight_decay: 0.01
  logging_steps: 50
  save_steps: 200
card:
  language: en
  license: cc-by-4.0
  data: Ubuntu IRC logs with reply links labelled by Kummerfeld et al. (2019), CC BY 4.0.
  limits: It was trained for minutes, on English technical support chat, and reads only the start of each turn.
