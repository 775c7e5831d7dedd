# The first run behind roles-en-joint.yaml: one pass over six differently varied copies of EWT.
task: roles
backbone: intfloat/e5-small-v2
output: runs/roles-en
data:
  train: ewt:train
  validation: ewt:validation
  sentence_dialogues: 6
backbone_options:
  attention_probs_dropout_prob: 0.0
  hidden_dropout_prob: 0.0
model:
  roles: from-data
  layer_mix: true
  dropout: 0.15
  max_tokens: 384
  context_turns: 2
  within_sentences: true
  link_pronouns: true
adapter:
  r: 32
  lora_alpha: 32
training:
  num_train_epochs: 1
  per_device_train_batch_size: 10
  per_device_eval_batch_size: 8
  train_sampling_strategy: group_by_length
  learning_rate: 1e-3
  weight_decay: 0.01
  warmup_steps: 0.04
  logging_steps: 50
  eval_strategy: steps
  eval_steps: 0.25
  save_steps: 0.125
card:
  language: en
  license: cc-by-sa-4.0
  data: >-
    The English Web Treebank (Silveira et al., 2014) with frames labelled by the PropBank project,
    CC BY-SA 4.0, rewritten by rule into short dialogues.
  limits: It has seen no labelled conversation. Rules link its pronouns, and about half of the links are wrong.
