# The post-training under the ablation table's CoDiaBERT rows.
extends: ../pronouns-zh.yaml
output: runs/ablation/codiabert
backbone_options:
  num_hidden_layers: 2
  attention_probs_dropout_prob: 0.0
  hidden_dropout_prob: 0.0
model:
  turn_causal: true
training:
  num_train_epochs: 2
