# CoDiaBERT's post-training. Name its output as the `backbone` of a roles recipe.
task: pronouns
backbone: google-bert/bert-base-chinese
output: runs/codiabert-zh
data:
  train: dialogues-zh
  exclude: ["duconv:validation", "duconv:test", "newsdialog:test"]
adapter:
  r: 16
training:
  num_train_epochs: 3
  per_device_train_batch_size: 4
  learning_rate: 1e-3
  warmup_steps: 0.05
  logging_steps: 25
  save_strategy: epoch
card:
  language: zh
  license: apache-2.0
  data: Unlabelled DuConv dialogues, as released by Wu et al. (2022), Apache-2.0.
