# POLar with the paper's settings on the full DuConv, for a GPU. Run paper-pronouns.yaml first.
# The paper states no batch size, epoch count or GCN depth; those are ours.
task: roles
backbone: runs/polar/codiabert
backbone_learning_rate: 3e-5
output: runs/polar/paper
data:
  train: duconv:train
  validation: duconv:validation
model:
  turn_causal: false
  context_layers: 0
  graph_size: 350
  dropout: 0.5
  unique_roles: true
training:
  num_train_epochs: 10
  per_device_train_batch_size: 2
  per_device_eval_batch_size: 2
  learning_rate: 5e-4
  weight_decay: 1e-5
  warmup_steps: 0.05
  eval_strategy: epoch
  save_strategy: epoch
  load_best_model_at_end: true
  metric_for_best_model: f1
card:
  language: zh
  license: apache-2.0
  data: DuConv, with roles labelled by Xu et al. (2021), Apache-2.0.
