# The first run behind roles-zh-chats.yaml, under the small protocol: nine varied copies, then self-training.
task: roles
backbone: google-bert/bert-base-chinese
output: runs/roles-zh
data:
  train: duconv-small:train
  validation: duconv-small:validation
  varied_dialogues: 9
  unlabelled: dialogues-zh
  exclude: ["duconv:test", "newsdialog:test"]
backbone_options:
  attention_probs_dropout_prob: 0.0
model:
  layer_mix: true
  span_softmax: true
  dictionary_verbs: true
  context_size: 192
  graph_size: 192
  edge_size: 32
  dropout: 0.2
adapter:
  r: 16
  lora_alpha: 32
training:
  num_train_epochs: 1
  per_device_train_batch_size: 1
  per_device_eval_batch_size: 1
  learning_rate: 6e-4
  weight_decay: 0.01
  warmup_steps: 0.05
  logging_steps: 45
  eval_strategy: steps
  eval_steps: 0.25
  save_steps: 0.125
card:
  language: zh
  license: apache-2.0
  data: >-
    270 DuConv dialogues with roles labelled by Xu et al. (2021), and unlabelled ones from Wu et al. (2022),
    both Apache-2.0.
  limits: It has seen only two-party talk about films and their stars.
