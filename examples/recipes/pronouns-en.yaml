# CoDiaBERT's post-training in English, at a size that learns in a few minutes of one core.
extends: pronouns-zh.yaml
backbone: sentence-transformers/all-MiniLM-L6-v2
output: runs/codiabert-en
data:
  train: dialogues-en
  exclude: ["persona:validation", "persona:test"]
backbone_options:
  num_hidden_layers: 2
  attention_probs_dropout_prob: 0.0
  hidden_dropout_prob: 0.0
training:
  learning_rate: 1e-3 # at 3e-3 the model collapses to a constant answer
card:
  language: en
  data: Unlabelled Persona-Chat dialogues, as released by Wu et al. (2022), Apache-2.0.
