# What the paper's runs share. The Hu and Ouchi corpora go in $POLAR_DATA/hu and $POLAR_DATA/ouchi.
data:
  train: hu:train
  validation: hu:validation
model:
  max_turns: 7
  max_tokens: 230
training:
  per_device_eval_batch_size: 16
  warmup_steps: 0.1
  weight_decay: 0.01
  logging_steps: 500
  eval_strategy: epoch
  save_strategy: epoch
card:
  language: en
  data: Ubuntu IRC conversations, with addressees taken from name mentions.
  limits: It has seen only English technical support chat.
