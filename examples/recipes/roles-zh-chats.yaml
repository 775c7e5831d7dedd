# The Chinese role starter: roles-zh.yaml, continued on model-labelled dialogues about films and much else.
extends: roles-zh.yaml
backbone: roles-zh.yaml
output: runs/chats/roles-zh
data:
  varied_dialogues: 1
  also: {frames-duconv: 1, frames-kdconv: 1, frames-small-talk: 2}
  unlabelled: null
  exclude: []
adapter:
  r: 8
  lora_alpha: 16
training:
  per_device_train_batch_size: 4
  train_sampling_strategy: group_by_length
  learning_rate: 5e-4
  eval_strategy: "no"
card:
  data: >-
    270 DuConv dialogues with roles labelled by Xu et al. (2021), and unlabelled ones from Wu et al. (2022),
    both Apache-2.0; model-made labels on some of the latter and on KdConv (Zhou et al., 2020, Apache-2.0); and
    the project's model-written and model-labelled small talk (CC BY 4.0).
  limits: It has seen only two-party talk. Its real dialogues are about films, music and travel.
