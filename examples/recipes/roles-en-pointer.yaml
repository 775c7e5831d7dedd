# The third run behind roles-en-joint.yaml: a pointer on the frozen tagger of roles-en-chats.yaml.
task: references
backbone: roles-en-chats.yaml
output: runs/pointer/roles-en
data:
  train: [references-everyday, references-persona, references-topical, gum, canard, gecor]
  validation: ["references-everyday:validation", "references-persona:validation"]
model:
  link_pronouns: false
  pointer_size: 192
  pointer_dropout: 0.15
  pointer_exponent: 1.4
  pointer_threshold: 0.3
training:
  label_names: [reference_targets]
  num_train_epochs: 6
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 8
  train_sampling_strategy: group_by_length
  learning_rate: 2e-3
  weight_decay: 0.05
  warmup_steps: 0.04
  logging_steps: 50
  eval_strategy: epoch
  save_strategy: epoch
card:
  language: en
  license: cc-by-sa-4.0
