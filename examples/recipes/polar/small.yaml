# The ablation table's full model: the small protocol on the lowest two layers of BERT.
# benchmarks/polar_ablation.py lists the settings that make each variant.
task: roles
backbone: runs/ablation/codiabert
output: runs/ablation/polar
data:
  train: duconv-small:train
backbone_options:
  num_hidden_layers: 2
  attention_probs_dropout_prob: 0.0
  hidden_dropout_prob: 0.0
model:
  context_layers: 1
  context_size: 128
  graph_size: 128
  edge_size: 32
  unique_roles: true
  outside_penalty: 1.0
adapter:
  r: 8
  lora_alpha: 16
training:
  num_train_epochs: 3
  per_device_train_batch_size: 1
  learning_rate: 2e-3
  warmup_steps: 0.05
  logging_steps: 30
  save_strategy: epoch
  save_total_limit: 1
